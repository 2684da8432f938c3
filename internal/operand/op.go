package operand

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/blas/sparse"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

// An Op is a matrix A as the iterative solvers see it. It serves one solve at a
// time, so it may keep scratch. Products must have the same bits on any pool.
type Op[T kernels.Float] interface {
	Dims() (rows, cols int)
	// Mul sets dst to A x, or with blas.Trans to A'x. Blocks have any width and stride.
	Mul(p *par.Pool, t blas.Transpose, dst, x blas.Dense[T]) error
	// Entries returns the multiply-adds of a product with one column.
	Entries() int
}

// A Normal is an Op that can apply its Gram matrix in one pass over its entries.
type Normal[T kernels.Float] interface {
	// MulGram sets the contiguous dst to A'A x, or with blas.Trans to A A'x. It
	// returns false, and does nothing, if it has no fast path for that side.
	MulGram(p *par.Pool, t blas.Transpose, dst, x blas.Dense[T]) bool
}

// A Grammer is an Op that can form its Gram matrix as fast as Syrk does.
type Grammer[T kernels.Float] interface {
	// Gram sets all of the contiguous dst to A'A, or with blas.Trans to A A'. It
	// stops early, with the context's error, if ctx is cancelled.
	Gram(ctx context.Context, p *par.Pool, t blas.Transpose, dst blas.Dense[T]) error
}

// A Coarsener is an Op that has a faster twin in float32, at little cost in memory.
type Coarsener interface {
	Coarsen(p *par.Pool) Op[float32]
}

// A Source is a matrix that is not stored as such, a centred one for instance.
// svd.Truncated factors it through its Op, and never calls At.
type Source[T kernels.Float] interface {
	mat.Matrix
	// Open returns the operator and its Frobenius norm.
	Open(p *par.Pool) (op Op[T], norm float64, err error)
}

// Op returns m as an operator. That of a sparse matrix makes a transposed copy
// when it is first needed.
func (m Matrix[T]) Op() Op[T] {
	if m.Sparse != nil {
		return &sparseOp[T]{Matrix: m}
	}
	return denseOp[T]{m}
}

type sparseOp[T kernels.Float] struct {
	Matrix[T]
	flipped *sparse.CSR[T]
}

func (s *sparseOp[T]) Entries() int { return s.Sparse.NNZ() }

func (s *sparseOp[T]) Mul(p *par.Pool, t blas.Transpose, dst, x blas.Dense[T]) error {
	if bool(t) == s.Transposed {
		s.Sparse.Mul(p, dst, x)
		return nil
	}
	s.flip(p).Mul(p, dst, x)
	return nil
}

func (s *sparseOp[T]) flip(p *par.Pool) *sparse.CSR[T] {
	if s.flipped == nil {
		s.flipped = s.Sparse.Transposed(p)
	}
	return s.flipped
}

func (s *sparseOp[T]) Coarsen(p *par.Pool) Op[float32] {
	both := [...]*sparse.CSR[T]{s.Sparse, s.flip(p)}
	var coarse [2]*sparse.CSR[float32]
	p.Run(2, func(i, _ int) { coarse[i] = sparse.Convert[float32](both[i]) })
	return &sparseOp[float32]{Matrix[float32]{Sparse: coarse[0], Transposed: s.Transposed}, coarse[1]}
}

type denseOp[T kernels.Float] struct{ Matrix[T] }

func (d denseOp[T]) Entries() int { return d.Dense.Rows * d.Dense.Cols }

// stored converts a transposition of the user's matrix to one of the stored matrix.
func (m Matrix[T]) stored(t blas.Transpose) blas.Transpose { return bool(t) != m.Transposed }

func (d denseOp[T]) Mul(p *par.Pool, t blas.Transpose, dst, x blas.Dense[T]) error {
	blas.Gemm(p, d.stored(t), blas.NoTrans, 1, d.Dense, x, 0, dst)
	return nil
}

func (d denseOp[T]) Gram(ctx context.Context, p *par.Pool, t blas.Transpose, dst blas.Dense[T]) error {
	t = !d.stored(t)
	terms := d.Dense.Cols
	if t {
		terms = d.Dense.Rows
	}
	// Slabs are a fraction of a second's work, so that a cancellation is seen.
	slab := max(1024, int(1<<33/int64(dst.Rows*dst.Rows+4)))
	for lo := 0; lo < terms; lo += slab {
		if err := ctx.Err(); err != nil {
			return err
		}
		hi, part, beta := min(terms, lo+slab), blas.Upper, T(min(lo, 1))
		if hi == terms {
			part = blas.Full
		}
		if t {
			blas.Syrk(p, part, t, 1, d.Dense.RowRange(lo, hi), beta, dst)
		} else {
			blas.Syrk(p, part, t, 1, d.Dense.ColRange(lo, hi), beta, dst)
		}
	}
	return nil
}

// MulGram sums P'(P x) over panels P of stored rows, each of which is still in
// the cache for its second product.
func (d denseOp[T]) MulGram(p *par.Pool, t blas.Transpose, dst, x blas.Dense[T]) bool {
	const panelLen, maxCols = 1 << 16, 1 << 15
	a := d.Dense
	if bool(d.stored(t)) || a.Cols > maxCols {
		return false
	}
	tile, _ := kernels.TileShape[T]()
	rows := tile * min(max(panelLen/a.Cols/tile, 2), 30)
	room := blas.NewDense[T](p.Workers()*rows, mem.Padded[T](x.Cols), nil)
	par.Sum(p, dst.Data[:dst.Rows*dst.Cols], a.Rows, 480, func(acc []T, lo, hi, worker int) {
		sum := blas.NewDense(dst.Rows, dst.Cols, acc)
		for ; lo < hi; lo += rows {
			panel := a.RowRange(lo, min(hi, lo+rows))
			y := room.Slice(worker*rows, worker*rows+panel.Rows, 0, x.Cols)
			blas.Gemm(nil, blas.NoTrans, blas.NoTrans, 1, panel, x, 0, y)
			blas.Gemm(nil, blas.Trans, blas.NoTrans, 1, panel, y, 1, sum)
		}
	})
	return true
}
