package eig

import (
	"context"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

// stripWidth is the most vectors that are transformed back together.
const stripWidth = 24

// solve fills values and vectors with the leading eigenpairs of scale times a.
func solve(ctx context.Context, p *par.Pool, a blas.Dense[float64], scale float64, values []float64, vectors blas.Dense[float64]) error {
	room := &arena{arrays: make([][]float64, 0, 12)}
	defer room.release()
	n, k := vectors.Dims()
	if n < minShared {
		p = nil
	}

	d, e := room.floats(n), room.floats(n)
	q, b, err := reduce(ctx, p, room, a, scale, k, d, e)
	if err != nil {
		return err
	}
	if !fewPairs(n, k) || !isolate(ctx, p, room, d, e, values, vectors) {
		if err := divide(ctx, p, room, d, e, a, values, vectors); err != nil {
			return err
		}
	}

	// A strip of vectors stays in cache while all the reflectors pass over it.
	rows := bandwidth + n + 1
	strips := room.matrix(p.Workers(), rows*stripWidth)
	p.Range(k, stripWidth, func(lo, hi, worker int) {
		if ctx.Err() != nil {
			return
		}
		// Whole vectors are faster than masked ones, so the strip is padded with zeros.
		width := mem.RoundUp(hi-lo, kernels.Lanes[float64]())
		padded := blas.NewDense(rows, width, strips.Row(worker)[:rows*width])
		clear(padded.Data)
		z := padded.RowRange(bandwidth, rows)
		kernels.Pack(n, hi-lo, vectors.Data[lo:], vectors.Stride, z.Data, width)
		if b != nil {
			b.apply(padded)
		}
		q.apply(z)
		kernels.Pack(n, hi-lo, z.Data, width, vectors.Data[lo:], vectors.Stride)
	})
	return ctx.Err()
}

// reduce sets d and e to the tridiagonal form of scale times a. The band is nil
// unless it took two stages.
func reduce(ctx context.Context, p *par.Pool, room *arena, a blas.Dense[float64], scale float64, k int, d, e []float64) (reflectors, *band, error) {
	n, dense := a.Rows, denseOrder(a)
	if !worthBand(n, dense, k) {
		q, err := tridiagonalize(ctx, p, room, lowerBlocks(room, a, scale, kernels.SymBlock), d, e)
		return q, nil, err
	}
	b := newBand(room, n)
	for i := dense; i < n; i++ {
		row := a.Row(i)[i-bandwidth : i+1]
		kernels.Scale(scale, row, row)
		b.setRow(i, a.Row(i))
	}
	q, err := reduceToBand(ctx, p, room, lowerBlocks(room, a.Slice(0, dense, 0, dense), scale, denseBlock), dense, b)
	if err != nil {
		return q, nil, err
	}
	return q, b, b.tridiagonalize(ctx, d, e)
}

// worthBand reports whether a band repays its second set of reflectors, for k vectors
// of a matrix of order n that has dense rows outside it. Tests replace it.
var worthBand = func(n, dense, k int) bool {
	return n >= 200+(50*k+950*(dense*dense/n))/n
}

// denseOrder returns the order of the leading block outside which a is a band.
// The matrices of block Lanczos have none, or after a restart, a small one.
// An entry whose square underflows is far below rounding.
func denseOrder(a blas.Dense[float64]) int {
	for i := a.Rows - 1; i > bandwidth; i-- {
		if kernels.Dot(a.Row(i)[:i-bandwidth], a.Row(i)) > 0 {
			return i + 1
		}
	}
	return min(a.Rows, bandwidth)
}

// lowerBlocks returns scale times a, padded with zeros to whole blocks. Only the
// blocks on and below the diagonal are set.
func lowerBlocks(room *arena, a blas.Dense[float64], scale float64, block int) blas.Dense[float64] {
	n := mem.RoundUp(a.Rows, block)
	b := room.matrix(n, n)
	for i := range n {
		row, set := b.Row(i)[:mem.RoundUp(i+1, block)], 0
		if i < a.Rows {
			set = min(len(row), a.Cols)
			kernels.Scale(scale, a.Row(i)[:set], row)
		}
		clear(row[set:])
	}
	return b
}
