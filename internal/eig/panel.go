package eig

import (
	"context"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

const (
	// denseBlock is the order of the blocks in which reduceToBand takes a matrix.
	denseBlock = 48
	// sumParts is about the number of tasks in one pass over the matrix.
	sumParts = 16
)

// A bandReduction turns a dense symmetric matrix into a band, a panel of rows at
// a time from the bottom up. Nearly all of its work is in products.
type bandReduction struct {
	pool *par.Pool
	a    blas.Dense[float64] // set up to the right edge of its diagonal blocks

	// The reflectors V of the last panel have yet to take W'V + V'W from the rows
	// above it. vwv stacks V, W and V again, so that this is one product.
	vwv  blas.Dense[float64]
	y, x blas.Dense[float64] // V' and A V' for the next panel
}

// reduceToBand sets the leading rows of b from a, of order n, in which it leaves
// the reflectors.
func reduceToBand(ctx context.Context, p *par.Pool, room *arena, a blas.Dense[float64], n int, b *band) (reflectors, error) {
	r := bandReduction{
		pool: p, a: a, vwv: room.matrix(3*bandwidth, n),
		y: blas.NewDense(n, bandwidth, room.floats(n*bandwidth)),
		x: blas.NewDense(n, bandwidth, room.floats(n*bandwidth)),
	}
	clear(r.vwv.Data)
	for hi := n; hi > bandwidth; hi -= bandwidth {
		if err := ctx.Err(); err != nil {
			return reflectors{}, err
		}
		lo := max(bandwidth, hi-bandwidth)
		r.update(lo, hi, 0, hi)
		r.factor(lo, hi, b)
		r.advance(a.Slice(lo, hi, 0, lo))
	}
	rest := min(n, bandwidth)
	r.update(0, rest, 0, rest)
	for i := range rest {
		b.setRow(i, a.Row(i))
	}
	return reflectors{a.RowRange(0, n), bandwidth}, nil
}

// update applies the pending reflectors to rows [i, k) and columns [j, l).
func (r *bandReduction) update(i, k, j, l int) {
	blas.Gemm(nil, blas.Trans, blas.NoTrans, -1,
		r.vwv.Slice(bandwidth, 3*bandwidth, i, k), r.vwv.Slice(0, 2*bandwidth, j, l), 1, r.a.Slice(i, k, j, l))
}

// factor clears rows [lo, hi) outside the band, and moves the rest of them to b.
func (r *bandReduction) factor(lo, hi int, b *band) {
	for i := hi - 1; i >= lo; i-- {
		row, edge := r.a.Row(i), i-bandwidth
		v := row[:edge+1]
		kept := kernels.Householder(v)
		row[edge], kept = kept, row[edge]
		b.setRow(i, row)
		row[edge] = kept
		clear(row[edge+1 : i])
		for j := lo; j < i; j++ {
			above := r.a.Row(j)
			kernels.Axpy(-kernels.Dot(v, above), v, above)
		}
	}
}

// advance finishes the pending update, and makes that of the reflectors in v the
// pending one: with X = A V' T, its W is X' - (X' V' T / 2) V.
func (r *bandReduction) advance(v blas.Dense[float64]) {
	k, m := v.Dims()
	y, x := r.y.Slice(0, m, 0, k), r.x.Slice(0, m, 0, k)
	kernels.Transpose(k, m, v.Data, v.Stride, y.Data, y.Stride)
	grain := mem.RoundUp(m/sumParts+1, denseBlock)
	par.Sum(r.pool, r.x.Data[:m*bandwidth], m, grain, func(acc []float64, lo, hi, _ int) {
		// The longest rows go first, which evens out the workers' shares.
		end := mem.RoundUp(m, denseBlock)
		for i := end - lo - denseBlock; i >= 0 && i > end-hi-denseBlock; i -= denseBlock {
			r.pass(i, min(m, i+denseBlock), y, blas.NewDense(m, bandwidth, acc).ColRange(0, k))
		}
	})

	var room [3][bandwidth * bandwidth]float64
	t, xy, half := blas.NewDense(k, k, room[0][:k*k]), blas.NewDense(k, k, room[1][:k*k]), blas.NewDense(k, k, room[2][:k*k])
	blas.Gemm(nil, blas.Trans, blas.NoTrans, 1, y, y, 0, xy)
	triangularFactor(xy, t)
	if k < bandwidth {
		clear(r.vwv.Data)
	}
	w := r.vwv.Slice(bandwidth, bandwidth+k, 0, m)
	blas.Gemm(nil, blas.Trans, blas.Trans, 1, t, x, 0, w)
	blas.Gemm(nil, blas.NoTrans, blas.NoTrans, 1, w, y, 0, xy)
	blas.Gemm(nil, blas.NoTrans, blas.NoTrans, 0.5, xy, t, 0, half)
	blas.Gemm(nil, blas.NoTrans, blas.NoTrans, -1, half, v, 1, w)
	for i := range k {
		copy(r.vwv.Row(i), v.Row(i))
		copy(r.vwv.Row(2*bandwidth+i), v.Row(i))
	}
}

// triangularFactor sets the zero matrix t to the lower triangular T for which
// I - V' T V applies the reflectors in the rows of V, first to last. gram is V V'.
func triangularFactor(gram, t blas.Dense[float64]) {
	for i := range t.Rows {
		kernels.Combine(i, -1, t.Data, t.Stride, gram.Row(i), 1, t.Row(i))
		t.Row(i)[i] = 1
	}
}

// pass updates the block of rows [lo, hi), and adds its terms of A Y to x while
// each piece is still in cache.
func (r *bandReduction) pass(lo, hi int, y, x blas.Dense[float64]) {
	for j := 0; j < hi; j += denseBlock {
		l := min(hi, j+denseBlock)
		r.update(lo, hi, j, l)
		block := r.a.Slice(lo, hi, j, l)
		blas.Gemm(nil, blas.NoTrans, blas.NoTrans, 1, block, y.RowRange(j, l), 1, x.RowRange(lo, hi))
		if j < lo {
			blas.Gemm(nil, blas.Trans, blas.NoTrans, 1, block, y.RowRange(lo, hi), 1, x.RowRange(j, l))
		}
	}
}
