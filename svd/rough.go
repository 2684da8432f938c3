package svd

import (
	"math"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/orth"
	"github.com/lowrank-go/lowrank/kernels"
)

// A rough Gram matrix takes half the time of an exact one, and its eigenvectors are
// often within the tolerance as they are. They are measured against A like any others.
// If they fall short, what was measured corrects the matrix for a second try, which
// about squares their error.

// roughNoise bounds the error of a gap in a rough Gram matrix, as a share of its norm.
// Each value may be off by 66 roundings in float32, as when all the terms are alike.
const roughNoise = 8e-6

// roughPays reports whether to try a rough Gram matrix. It must save more than
// measuring A'U costs and more than a second search, and leave iterations for the
// usual way.
func (s *solver[T]) roughPays() bool {
	op, ok := s.op.(operand.RoughGrammer)
	return ok && op.HasRoughGram() && s.opts.Method == Auto && s.opts.Tol >= 1e-10 && s.opts.MaxIter >= 4*s.n &&
		s.size > 0 && s.n >= 8*(s.k+8) && s.gramPays(s.gramCost()/2) &&
		float64(s.expectedColumns()*s.n)/float64(s.m) <= s.gramCost()/4
}

// tryRough returns all k triplets by way of a rough Gram matrix, or none.
func (s *solver[T]) tryRough() (triplets[T], error) {
	var none triplets[T]
	var room operand.Buffer[float64]
	defer room.Release()
	gram := room.Get(s.n, s.n)
	if err := s.op.(operand.RoughGrammer).RoughGram(s.ctx, s.pool, s.flip, s.size, gram); err != nil {
		return none, err
	}
	s.step()
	for range 2 {
		v, err := s.findApart(orth.As[T](nil, gram))
		if v.Cols == 0 {
			return none, err
		}
		t, err := s.rayleighRitz(v)
		if err != nil {
			return none, err
		}
		if s.within(t) == s.k {
			s.method, s.state.Converged = Lanczos, s.k
			s.report()
			return t, nil
		}
		s.correct(orth.As[T](nil, gram), t)
	}
	return none, nil
}

// findApart returns the k leading eigenvectors of a rough Gram matrix, or none unless
// the next value is so far below that the matrix's error cannot have ranked them wrongly.
func (s *solver[T]) findApart(gram blas.Dense[T]) (blas.Dense[T], error) {
	k := s.k
	rough := &solver[T]{ctx: s.ctx, pool: s.pool, work: s.work, op: s.op, search: s.search, gram: gram}
	rough.k, rough.guarded, rough.method = k+1, true, Lanczos
	rough.opts.MaxIter = s.state.Iterations + s.n/2
	rough.block, rough.margin = rough.chooseBlock(), lanczosMargin/4 // most of the tolerance is left for the matrix
	v := blas.NewDense[T](s.n, k+1, nil)
	complete, err := rough.find(v)
	s.state.Iterations = rough.state.Iterations
	if err != nil || complete <= k || s.state.Iterations >= rough.opts.MaxIter {
		return blas.Dense[T]{}, err
	}
	value := func(j int) float64 {
		x, y := blas.NewDense[T](s.n, 1, nil), blas.NewDense[T](s.n, 1, nil)
		orth.Copy(x, v.ColRange(j, j+1))
		blas.Gemm(s.pool, blas.NoTrans, blas.NoTrans, 1, gram, x, 0, y)
		return float64(kernels.Dot(x.Data, y.Data) / kernels.Dot(x.Data, x.Data))
	}
	if !(value(k-1)-value(k) > roughNoise*math.Abs(value(0))) {
		return blas.Dense[T]{}, nil
	}
	leading := blas.NewDense[T](s.n, k, nil)
	orth.Copy(leading, v.ColRange(0, k))
	return leading, nil
}

// correct makes a rough Gram matrix G exact on the right vectors V of t. With
// D = A'A V - G V and E = D - V V'D/2, it adds E V' + V E'.
func (s *solver[T]) correct(gram blas.Dense[T], t triplets[T]) {
	d, overlap := t.atu, blas.NewDense[T](s.k, s.k, nil)
	for i := range d.Rows {
		for j, value := range t.values {
			d.Row(i)[j] *= T(value)
		}
	}
	blas.Gemm(s.pool, blas.NoTrans, blas.NoTrans, -1, gram, t.v, 1, d)
	blas.Gemm(s.pool, blas.Trans, blas.NoTrans, 1, t.v, d, 0, overlap)
	blas.Gemm(s.pool, blas.NoTrans, blas.NoTrans, -0.5, t.v, overlap, 1, d)
	blas.Gemm(s.pool, blas.NoTrans, blas.Trans, 1, d, t.v, 1, gram)
	blas.Gemm(s.pool, blas.NoTrans, blas.Trans, 1, t.v, d, 1, gram)
}
