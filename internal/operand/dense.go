package operand

import (
	"context"
	"errors"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

type denseOp[T kernels.Float] struct {
	Matrix[T]
	fused Fused[T]
}

func (d *denseOp[T]) Entries() int { return d.Dense.Rows * d.Dense.Cols }

// stored converts a transposition of the user's matrix to one of the stored matrix.
func (m Matrix[T]) stored(t blas.Transpose) blas.Transpose { return bool(t) != m.Transposed }

func (d *denseOp[T]) Mul(p *par.Pool, t blas.Transpose, dst, x blas.Dense[T]) error {
	blas.Gemm(p, d.stored(t), blas.NoTrans, 1, d.Dense, x, 0, dst)
	return nil
}

func (d *denseOp[T]) Gram(ctx context.Context, p *par.Pool, t blas.Transpose, dst blas.Dense[T]) error {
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

func (d *denseOp[T]) MulGram(p *par.Pool, _ blas.Transpose, dst, x blas.Dense[T]) {
	d.fused.Mul(p, dst, x, d.Dense.Rows, func(lo, hi, _ int) blas.Dense[T] { return d.Dense.RowRange(lo, hi) })
}

// GramCost is that of the dense matrix m. Syrk takes n/2 multiply-adds for each
// entry, and a column takes two, at two thirds of the speed.
func (m Matrix[T]) GramCost(t blas.Transpose) float64 {
	if m.stored(t) {
		return float64(m.Dense.Rows) / 6
	}
	return float64(m.Dense.Cols) / 6
}

// Coarsen pays for blocks wide enough to fill a vector of float32.
func (d *denseOp[T]) Coarsen(p *par.Pool, t blas.Transpose, width int) Op[float32] {
	if !d.Fuses(t, width) || width < kernels.Lanes[float32]() {
		return nil
	}
	return &coarseDense[T]{Matrix: d.Matrix, panels: make([]Buffer[float32], p.Workers())}
}

// A coarseDense rounds a panel at a time to float32, so that the matrix is not copied.
type coarseDense[T kernels.Float] struct {
	Matrix[T]
	panels []Buffer[float32] // for each worker
	fused  Fused[float32]
}

func (d *coarseDense[T]) Entries() int { return d.Dense.Rows * d.Dense.Cols }

func (d *coarseDense[T]) Mul(*par.Pool, blas.Transpose, blas.Dense32, blas.Dense32) error {
	return errors.ErrUnsupported
}

func (d *coarseDense[T]) MulGram(p *par.Pool, _ blas.Transpose, dst, x blas.Dense32) {
	d.fused.Mul(p, dst, x, d.Dense.Rows, func(lo, hi, worker int) blas.Dense32 {
		panel := d.panels[worker].Get(hi-lo, d.Dense.Cols)
		for i := range panel.Rows {
			kernels.Convert(1, d.Dense.Row(lo+i), panel.Row(i))
		}
		return panel
	})
}
