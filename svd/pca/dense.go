package pca

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

// copyOf returns dense data with the map c. For small data that is cheaper than to centre
// it in each product.
func (c columns) copyOf(room *operand.Buffer[float64], x operand.Matrix[float64]) operand.Matrix[float64] {
	from := x.Dense
	x.Dense = room.Get(from.Rows, from.Cols)
	if !x.Transposed {
		kernels.CenterCols(from.Rows, from.Cols, from.Data, from.Stride, c.center, c.gain, mem.Zeros(from.Cols), x.Dense.Data, from.Cols)
		return x
	}
	for j, gain := range c.gain {
		kernels.Center(c.center[j], gain, 0, from.Row(j), x.Dense.Row(j))
	}
	return x
}

// A lazyOp multiplies by dense data as it is stored, and scales and centres the blocks
// instead. That spares each product a copy of every panel.
type lazyOp[T kernels.Float] struct {
	operand.DenseOp[T] // centres the data itself, for Gram matrices and once refined
	refined            bool

	raw        operand.DenseOp[T]
	transposed bool // the variables are the stored rows
	gain       []float64
	ones, mean blas.Dense[T]
	scaled     operand.Buffer[T]
}

// isTame reports whether data with the map c, whose columns then have those spreads, loses
// no digit that matters to a lazyOp.
func (c columns) isTame(spreads []float64) bool {
	// The means are in units of the spread, over all columns and in each.
	const maxMeans, maxMean, maxGain = 2, 1 << 10, 0x1p100
	means := floats.MulTo(make([]float64, len(c.gain)), c.center, c.gain)
	for j, gain := range c.gain {
		if !(math.Abs(means[j]) <= maxMean*spreads[j]) || gain > maxGain || gain < 1/maxGain {
			return false
		}
	}
	return floats.Norm(means, 2) <= maxMeans*floats.Norm(spreads, 2)
}

// newLazyOp returns op, which is stored with the map c, or a lazyOp for it if that pays.
func newLazyOp[T kernels.Float](op operand.Op[T], stored operand.Matrix[T], c columns, spreads []float64) operand.Op[T] {
	if operand.Single[T]() || stored.Sparse != nil || !c.centers() || op.Entries() < taskEntries || !c.isTame(spreads) {
		return op
	}
	rows, cols := stored.Dims()
	l := &lazyOp[T]{
		DenseOp: op.(operand.DenseOp[T]), raw: stored.Op().(operand.DenseOp[T]), transposed: stored.Transposed,
		gain: c.gain, ones: blas.NewDense(rows, 1, slices.Repeat([]T{1}, rows)), mean: blas.NewDense[T](cols, 1, nil),
	}
	kernels.Convert(1, c.center, l.mean.Data)
	return l
}

func (l *lazyOp[T]) Refine(*par.Pool) { l.refined = true }

// scale sets dst, which has a row for each variable, to x times the gains.
func (l *lazyOp[T]) scale(dst, x blas.Dense[T]) blas.Dense[T] {
	for j, gain := range l.gain {
		out := dst.Row(j)
		for i, v := range x.Row(j) {
			out[i] = T(gain) * v
		}
	}
	return dst
}

func (l *lazyOp[T]) Mul(p *par.Pool, t blas.Transpose, dst, x blas.Dense[T]) error {
	if l.refined {
		return l.DenseOp.Mul(p, t, dst, x)
	}
	if t {
		defer l.scale(dst, dst)
	} else {
		x = l.scale(l.scaled.Get(x.Rows, x.Cols), x)
	}
	return mulCentered(p, l.raw, t, l.ones, l.mean, dst, x)
}

func (l *lazyOp[T]) MulGram(p *par.Pool, t blas.Transpose, dst, x blas.Dense[T]) {
	if l.refined || l.transposed {
		l.DenseOp.MulGram(p, t, dst, x)
		return
	}
	x = l.scale(l.scaled.Get(x.Rows, x.Cols), x)
	l.raw.MulGram(p, t, dst, x)
	subtractRankOne(p, T(l.ones.Rows), l.mean, l.mean, dst, x)
	l.scale(dst, dst)
}

// mulCentered is Mul for op - ones mean'.
func mulCentered[T kernels.Float](p *par.Pool, op operand.Op[T], t blas.Transpose, ones, mean, dst, x blas.Dense[T]) error {
	if err := op.Mul(p, t, dst, x); err != nil {
		return err
	}
	if t {
		ones, mean = mean, ones
	}
	subtractRankOne(p, 1, ones, mean, dst, x)
	return nil
}

// subtractRankOne takes alpha left right' x from dst.
func subtractRankOne[T kernels.Float](p *par.Pool, alpha T, left, right, dst, x blas.Dense[T]) {
	weights := blas.NewDense[T](1, x.Cols, nil)
	blas.Gemm(p, blas.Trans, blas.NoTrans, alpha, right, x, 0, weights)
	blas.Gemm(p, blas.NoTrans, blas.NoTrans, -1, left, weights, 1, dst)
}
