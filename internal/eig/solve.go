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

// solve fills values and vectors with the leading eigenpairs of a.
func solve(ctx context.Context, p *par.Pool, a input, values []float64, vectors blas.Dense[float64]) error {
	room := new(arena)
	defer room.Release()
	n, k := vectors.Dims()
	d, e := room.floats(n), room.floats(n)
	q, b, err := reduce(ctx, p, room, a, k, d, e)
	if err != nil {
		return err
	}
	if !fewPairs(n, k) || !isolate(ctx, p, room, d, e, values, vectors) {
		if err := divide(ctx, p, room, d, e, a.Dense, values, vectors); err != nil {
			return err
		}
	}

	p.Range(k, stripWidth, func(lo, hi, _ int) {
		if ctx.Err() == nil {
			transformBack(q, b, vectors.ColRange(lo, hi))
		}
	})
	return ctx.Err()
}

// transformBack undoes reduce on a strip of vectors, in a copy that stays in cache
// while all the reflectors pass over it. The copy is padded with zeros: above and
// below for the band, and to whole registers, which are faster than masked ones.
func transformBack(q reflectors, b *band, strip blas.Dense[float64]) {
	n, k := strip.Dims()
	rows, cols := bandwidth+n+1, mem.RoundUp(k, kernels.Lanes[float64]())
	padded := blas.NewDense(rows, cols, mem.Take[float64](rows*cols))
	defer mem.Give(padded.Data)
	clear(padded.Data)
	z := padded.RowRange(bandwidth, rows)
	kernels.Pack(n, k, strip.Data, strip.Stride, z.Data, cols)
	if b != nil {
		b.apply(padded)
	}
	q.apply(z)
	kernels.Pack(n, k, z.Data, cols, strip.Data, strip.Stride)
}

// reduce sets d and e to the tridiagonal form of a. The band is nil unless it took
// two stages.
func reduce(ctx context.Context, p *par.Pool, room *arena, a input, k int, d, e []float64) (reflectors, *band, error) {
	n, dense := a.Rows, a.dense
	if !worthBand(n, dense, k) {
		q, err := tridiagonalize(ctx, p, room, lowerBlocks(p, room, a.Dense, a.scale, kernels.SymBlock), d, e)
		return q, nil, err
	}
	b := newBand(room, n)
	for i := dense; i < n; i++ {
		row := a.Row(i)[i-bandwidth : i+1]
		kernels.Scale(a.scale, row, row)
		b.setRow(i, a.Row(i))
	}
	q, err := reduceToBand(ctx, p, room, lowerBlocks(p, room, a.Slice(0, dense, 0, dense), a.scale, denseBlock), dense, b)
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

// lowerBlocks returns scale times a, padded with zeros to whole blocks. Only the
// blocks on and below the diagonal are set.
func lowerBlocks(p *par.Pool, room *arena, a blas.Dense[float64], scale float64, block int) blas.Dense[float64] {
	n := mem.RoundUp(a.Rows, block)
	b := room.matrix(n, n)
	p.Range(n, rowsPerTask(n), func(lo, hi, _ int) {
		for i := lo; i < hi; i++ {
			row, set := b.Row(i)[:mem.RoundUp(i+1, block)], 0
			if i < a.Rows {
				set = min(len(row), a.Cols)
				kernels.Scale(scale, a.Row(i)[:set], row)
			}
			clear(row[set:])
		}
	})
	return b
}
