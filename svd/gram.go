package svd

import (
	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/eig"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/orth"
	"github.com/lowrank-go/lowrank/kernels"
)

// mul sets dst to A x or A'x, where A is the user's matrix or its transpose,
// whichever is tall.
func (s *solver[T]) mul(t blas.Transpose, dst, x blas.Dense[T]) error {
	if err := s.ctx.Err(); err != nil {
		return err
	}
	return s.op.Mul(s.pool, t != s.flip, dst, x)
}

// mulGram sets the contiguous dst to A'(I - U U')A x, where U holds the locked
// left vectors. Taking these out between the two products, rather than taking V
// out afterwards, is what lets small values be found: the rounding error of the
// large ones is then never squared.
func (s *solver[T]) mulGram(dst, x blas.Dense[T]) error {
	if err := s.ctx.Err(); err != nil {
		return err
	}
	defer s.step()
	if s.locked.len() == 0 {
		if s.gram.Data != nil {
			return operand.Matrix[T]{Dense: s.gram}.Op().Mul(s.pool, blas.NoTrans, dst, x)
		}
		if op, ok := s.op.(operand.Normal[T]); ok && op.Fuses(s.flip, x.Cols) {
			op.MulGram(s.pool, s.flip, dst, x)
			return nil
		}
	}
	y := s.long.Get(s.m, x.Cols)
	if err := s.mul(blas.NoTrans, y, x); err != nil {
		return err
	}
	s.work.Project(y, s.locked.u)
	return s.mul(blas.Trans, dst, y)
}

// formGram returns the matrix that mulGram applies, with the locked right vectors
// projected out on both sides.
func (s *solver[T]) formGram() (blas.Dense[T], error) {
	gram := blas.NewDense[T](s.n, s.n, nil)
	if op, ok := s.op.(operand.Grammer[T]); ok && s.locked.len() == 0 && op.GramCost(s.flip) <= float64(s.n) {
		defer s.step()
		return gram, op.Gram(s.ctx, s.pool, s.flip, gram)
	}
	const width = 32
	var in, out operand.Buffer[T]
	for lo := 0; lo < s.n; lo += width {
		hi := min(s.n, lo+width)
		x, y := in.Get(s.n, hi-lo), out.Get(s.n, hi-lo)
		clear(x.Data)
		for j := range x.Cols {
			x.Row(lo + j)[j] = 1
		}
		s.work.Project(x, s.locked.v)
		if err := s.mulGram(y, x); err != nil {
			return gram, err
		}
		s.work.Project(y, s.locked.v)
		orth.Copy(gram.ColRange(lo, hi), y)
	}
	symmetrize(gram)
	return gram, nil
}

// symmetrize replaces a by the mean of it and its transpose.
func symmetrize[T kernels.Float](a blas.Dense[T]) {
	for i := range a.Rows {
		for j := range i {
			below, above := &a.Data[i*a.Stride+j], &a.Data[j*a.Stride+i]
			*below = (*below + *above) / 2
			*above = *below
		}
	}
}

// direct sets v to the leading eigenvectors of the Gram matrix.
func (s *solver[T]) direct(v blas.Dense[T]) error {
	gram, err := s.formGram()
	if err != nil {
		return err
	}
	_, vectors, err := eig.Top(s.ctx, s.pool, orth.As[float64](s.pool, gram), v.Cols)
	if err != nil {
		return err
	}
	orth.Convert(s.pool, v, vectors)
	return nil
}
