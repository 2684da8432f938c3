package operand

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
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
	// Fuses reports whether MulGram serves that side, for blocks of that width.
	Fuses(t blas.Transpose, width int) bool
	// MulGram sets the contiguous dst to A'A x, or with blas.Trans to A A'x.
	MulGram(p *par.Pool, t blas.Transpose, dst, x blas.Dense[T])
}

// A Keeper is a Normal that can also keep the product in the middle.
type Keeper[T kernels.Float] interface {
	// MulBoth is MulGram, and sets ax to the first of its two products. If that would
	// not save a pass, it does nothing and returns false.
	MulBoth(p *par.Pool, t blas.Transpose, dst, ax, x blas.Dense[T]) bool
}

// A Grammer is an Op that may have a fast way to form its Gram matrix.
type Grammer[T kernels.Float] interface {
	// GramCost returns the number of columns whose product with the Gram operator
	// takes as long as Gram does. It is infinite if Gram does not serve that side.
	GramCost(t blas.Transpose) float64
	// Gram sets all of the contiguous dst to A'A, or with blas.Trans to A A'. It
	// stops early, with the context's error, if ctx is cancelled.
	Gram(ctx context.Context, p *par.Pool, t blas.Transpose, dst blas.Dense[T]) error
}

// A RoughGrammer is a Grammer of float64 that may do most of the work in float32.
type RoughGrammer interface {
	// HasRoughGram reports whether RoughGram can be used. It takes half the time of Gram.
	HasRoughGram() bool
	// RoughGram is Gram with an error that is typically 1e-9 of the result's norm, and
	// falls with the number of terms. Norm is the Frobenius norm of A, and not zero.
	RoughGram(ctx context.Context, p *par.Pool, t blas.Transpose, norm float64, dst blas.Dense[float64]) error
}

// A Coarsener is an Op that has a faster twin in float32, at little cost in memory.
type Coarsener interface {
	// Coarsen returns the twin, or nil if there is none for that side of the Gram
	// operator and that width.
	Coarsen(p *par.Pool, t blas.Transpose, width int) Op[float32]
}

// A Refiner is an Op that can give up some speed for smaller rounding errors.
type Refiner interface {
	// Refine makes that choice for all later products.
	Refine(p *par.Pool)
}

// A Releaser is an Op whose scratch is worth handing on to other solves.
type Releaser interface {
	// Release does that. The Op can still be used, unless it is a twin from Coarsen.
	Release()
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
	return denseOp[T, T]{Matrix: m}
}

// A Buffer is scratch that is reused from one product to the next.
type Buffer[T kernels.Float] []T

// Get returns a contiguous matrix with arbitrary contents, valid until the next call.
func (b *Buffer[T]) Get(rows, cols int) blas.Dense[T] {
	if cap(*b) < rows*cols {
		b.Release()
		*b = mem.Take[T](rows * cols)
	}
	return blas.NewDense(rows, cols, (*b)[:rows*cols])
}

// Release hands the memory on to other solves. The buffer can still be used.
func (b *Buffer[T]) Release() {
	mem.Give(*b)
	*b = nil
}
