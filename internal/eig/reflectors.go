package eig

import (
	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

// maxBlock is the most reflectors that are applied at once.
const maxBlock = 32

// minBlocked is the least size of the vectors, in elements, that repays blocks.
const minBlocked = 16000

// reflectors is the orthogonal matrix of a reduction to a band. Row i of v starts
// with the vector, of i-gap+1 elements, that cleared that row. The first row's
// reflector is the first to act on an eigenvector.
type reflectors struct {
	v   blas.Dense[float64]
	tau []float64
	gap int // the width of the band on each side of the diagonal

	block int
	t     []float64 // for each block of rows V, the T that makes it I - V' T V
}

// rows returns the rows of v from lo that form a block.
func (q *reflectors) rows(lo int) blas.Dense[float64] {
	hi := min(len(q.tau), lo+q.block)
	return q.v.Slice(lo, hi, 0, hi-q.gap)
}

// prepare gathers the reflectors into blocks, if that pays for k vectors.
func (q *reflectors) prepare(p *par.Pool, room *arena, k int) {
	n := len(q.tau)
	if n*k < minBlocked {
		return
	}
	q.block = maxBlock
	if n < 8*maxBlock {
		q.block /= 2
	}
	q.t = room.floats((n + q.block) * q.block)
	p.Range(n-q.gap, q.block, func(lo, _, _ int) {
		lo += q.gap
		v := q.rows(lo)
		for i := range v.Rows {
			clear(v.Row(i)[lo+i-q.gap+1:])
		}
		triangularFactor(v, q.tau[lo:], q.t[lo*q.block:])
	})
}

// triangularFactor sets t to the square, lower triangular T for which I - V' T V
// applies the reflectors in the rows of v, first to last.
func triangularFactor(v blas.Dense[float64], tau, t []float64) {
	b := v.Rows
	clear(t[:b*b])
	for i := range b {
		var dots [maxBlock]float64
		for j := range i {
			dots[j] = kernels.Dot(v.Row(i), v.Row(j))
		}
		for j := range i {
			kernels.Axpy(-tau[i]*dots[j], t[j*b:][:b], t[i*b:])
		}
		t[i*b+i] = tau[i]
	}
}

// apply multiplies z, at most stripWidth wide, by the orthogonal matrix.
func (q *reflectors) apply(z blas.Dense[float64]) {
	if q.block == 0 {
		for i := q.gap; i < len(q.tau); i++ {
			kernels.ReflectRows(i-q.gap+1, z.Cols, q.v.Data[i*q.v.Stride:], q.tau[i:i+1], z.Data, z.Stride)
		}
		return
	}
	var w, tw [maxBlock * stripWidth]float64
	_, width := kernels.TileShape[float64]()
	for lo := q.gap; lo < len(q.tau); lo += q.block {
		v := q.rows(lo)
		for j := 0; j < z.Cols; j += width {
			k := min(width, z.Cols-j)
			kernels.Tile(v.Rows, k, v.Cols, 1, v.Data, v.Stride, 1, z.Data[j:], z.Stride, 0, w[:], k)
			kernels.Tile(v.Rows, k, v.Rows, 1, q.t[lo*q.block:], v.Rows, 1, w[:], k, 0, tw[:], k)
			kernels.Tile(v.Cols, k, v.Rows, -1, v.Data, 1, v.Stride, tw[:], k, 1, z.Data[j:], z.Stride)
		}
	}
}
