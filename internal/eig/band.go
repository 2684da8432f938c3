package eig

import (
	"context"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/kernels"
)

// bandwidth is the number of diagonals on each side of a band's main one.
const bandwidth = kernels.MaxReflector

// A band is a symmetric band matrix on its way to tridiagonal form. Element (i, j)
// is data[i*bandStride+j], which leaves room for twice the bandwidth below the
// diagonal and once above it.
type band struct {
	n    int
	data []float64

	records [][]float64 // for each group of sweeps, by chunk and then by sweep
}

const bandStride = 3 * bandwidth

// The sweep that clears row i has a reflector for each run of bandwidth indices
// below i, numbered from i down, and a last one for those left over. A record
// holds a chunk of a sweep's reflectors. Records lie in the order in which apply
// reads them, where a group of sweeps shares each chunk of rows while it is in
// the first-level cache.
const (
	groupSweeps = 32
	chunkRuns   = 6
	chunkRows   = chunkRuns * bandwidth
	recordLen   = chunkRows + chunkRuns
)

func newBand(room *arena, n int) *band {
	b := &band{n: n, data: room.zeros(n * (bandStride + 1)), records: make([][]float64, (n-1)/groupSweeps+1)}
	size := func(group int) int { return ((group+1)*groupSweeps/chunkRows + 1) * groupSweeps * recordLen }
	total := 0
	for g := range b.records {
		total += size(g)
	}
	all := room.floats(total)
	for g := range b.records {
		b.records[g], all = all[:size(g)], all[size(g):]
	}
	return b
}

// setRow copies the part of row i that lies in the band, and its mirror image.
func (b *band) setRow(i int, row []float64) {
	for j := max(0, i-bandwidth); j <= i; j++ {
		b.data[i*bandStride+j], b.data[j*bandStride+i] = row[j], row[j]
	}
}

// reflector returns the room of a reflector of sweep i, followed by that of the
// lower-numbered ones in its chunk.
func (b *band) reflector(i, run int) (v, tau []float64) {
	record := b.records[i/groupSweeps][(run/chunkRuns*groupSweeps+i%groupSweeps)*recordLen:]
	slot := chunkRuns - 1 - run%chunkRuns
	return record[slot*bandwidth : chunkRows], record[chunkRows+slot : recordLen]
}

// tridiagonalize reduces b to diagonal d and off-diagonal e. Clearing a row makes
// a bulge above it, and each later reflector of the sweep clears the last row of
// the bulge and moves it up (Lang's method).
func (b *band) tridiagonalize(ctx context.Context, d, e []float64) error {
	for i := b.n - 1; i > 0; i-- {
		if i%bandwidth == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		for row, hi := i, i; hi > 0; row, hi = hi-1, hi-bandwidth {
			lo := max(0, hi-bandwidth)
			top := b.data[lo*bandStride:]
			for j := lo + 1; j < hi; j++ {
				top[j] = b.data[j*bandStride+lo] // the rest of the diagonal block is mirrored already
			}
			x := b.data[row*bandStride:][lo:hi]
			v, tau := b.reflector(i, (i-hi)/bandwidth)
			v, tau = v[:len(x)], tau[:1]
			copy(v, x)
			clear(x)
			x[len(x)-1], tau[0] = householder(v)
			left := max(0, lo-bandwidth)
			kernels.ReflectCols(row-lo, v, tau[0], top[lo:], bandStride)
			kernels.ReflectRows(len(v), hi-left, v, tau, top[left:], bandStride)
		}
		d[i], e[i-1] = b.data[i*bandStride+i], b.data[i*bandStride+i-1]
	}
	d[0] = b.data[0]
	return nil
}

// apply multiplies z by the orthogonal matrix of tridiagonalize.
func (b *band) apply(z blas.Dense[float64]) {
	for first := 0; first < b.n; first += groupSweeps {
		// Each sweep lies a row further down than the last, so chunks go upwards.
		end := min(b.n, first+groupSweeps)
		for chunk := 0; chunk*chunkRows < end; chunk++ {
			for i := max(first, chunk*chunkRows+1); i < end; i++ {
				rows := i - chunk*chunkRows
				whole := min(chunkRuns, rows/bandwidth)
				top := rows - whole*bandwidth
				if whole > 0 {
					v, tau := b.reflector(i, chunk*chunkRuns+whole-1)
					kernels.ReflectRows(bandwidth, z.Cols, v, tau, z.Data[top*z.Stride:], z.Stride)
				}
				if whole < chunkRuns {
					v, tau := b.reflector(i, chunk*chunkRuns+whole)
					kernels.ReflectRows(top, z.Cols, v, tau[:1], z.Data, z.Stride)
				}
			}
		}
	}
}
