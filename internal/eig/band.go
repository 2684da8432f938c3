package eig

import (
	"context"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/kernels"
)

// bandwidth is the number of diagonals on each side of a band's main one.
const bandwidth = kernels.Bandwidth

// A band is a symmetric band matrix on its way to tridiagonal form. It is padded
// with zeros, above and to an even order, so that every step has the same shape.
type band struct {
	n    int       // the even order
	data []float64 // with room for twice the bandwidth below the diagonal, and once above

	// The sweep that clears row i has a reflector for each run of bandwidth indices
	// below i, numbered from i down. Sweeps go in pairs, an even i and the next. A
	// record is their reflectors for one run with a zero between, which extends both
	// to the rows that the pair covers.
	records []float64
}

const (
	bandStride = 3 * bandwidth
	recordLen  = 2*bandwidth + 1
)

func newBand(room *arena, n int) *band {
	n = mem.RoundUp(n, 2)
	return &band{n, room.zeros(inBand(n+1, n)), room.floats(firstRecord(n) * recordLen)}
}

// inBand returns the place of element (i, j) in the data of a band.
func inBand(i, j int) int { return (i+2*bandwidth)*bandStride + j + 2*bandwidth }

// firstRecord leaves room for the runs of each pair before sweep i, and for one more.
func firstRecord(i int) int { return i*i/(4*bandwidth) + i }

// pair returns the records of the sweeps i and i+1, and their number.
func (b *band) pair(i int) (records []float64, runs int) {
	return b.records[firstRecord(i)*recordLen:], i/bandwidth + 1
}

// setRow copies the part of row i that lies in the band, and its mirror image.
func (b *band) setRow(i int, row []float64) {
	for j := max(0, i-bandwidth); j <= i; j++ {
		b.data[inBand(i, j)], b.data[inBand(j, i)] = row[j], row[j]
	}
}

// tridiagonalize reduces b to diagonal d and off-diagonal e. Clearing a row makes
// a bulge above it, and each later reflector of the sweep clears the last row of
// the bulge and moves it up (Lang's method).
func (b *band) tridiagonalize(ctx context.Context, d, e []float64) error {
	// The second sweep of a pair follows close behind the first, in cache.
	const lag = 3
	for i := b.n - 2; i >= 0; i -= 2 {
		if i%bandwidth == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		records, runs := b.pair(i)
		for run := range runs + lag {
			if run < runs {
				records[run*recordLen+bandwidth] = 0
				b.step(i+1, run, records[bandwidth+1:])
			}
			if run >= lag {
				b.step(i, run-lag, records)
			}
		}
	}
	for i := range d {
		d[i], e[i] = b.data[inBand(i, i)], b.data[inBand(i+1, i)]
	}
	return nil
}

// step applies a reflector of sweep i, and makes the next. The first starts records.
func (b *band) step(i, run int, records []float64) {
	u, next := (*[bandwidth]float64)(records[run*recordLen:]), (*[bandwidth]float64)(records[(run+1)*recordLen:])
	if run == 0 {
		copy(u[:], b.data[inBand(i, i-bandwidth):])
		b.data[inBand(i, i-1)] = kernels.Householder(u[:])
	}
	lo := i - (run+1)*bandwidth
	kernels.Chase(b.data[inBand(lo-1, lo-bandwidth):], bandStride, u, next)
}

// apply multiplies z by the orthogonal matrix of tridiagonalize. z has the padding
// of b: bandwidth rows above, and a row for the even order.
func (b *band) apply(z blas.Dense[float64]) {
	// A group of sweeps shares each chunk of rows while it is in the first-level cache.
	// Each sweep lies a row further down than the last, so chunks go upwards.
	const groupSweeps, chunkRuns = 32, 6
	for first := 0; first < b.n; first += groupSweeps {
		end := min(b.n, first+groupSweeps)
		for chunk := 0; chunk*bandwidth < end; chunk += chunkRuns {
			for i := first; i < end; i += 2 {
				records, runs := b.pair(i)
				for run := chunk; run < min(runs, chunk+chunkRuns); run++ {
					record, rows := records[run*recordLen:], z.Data[(i-run*bandwidth)*z.Stride:]
					kernels.ReflectPair(z.Cols, record[:bandwidth+1], record[bandwidth:], rows, z.Stride)
				}
			}
		}
	}
}
