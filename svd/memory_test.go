// Under the race detector a sync.Pool drops a quarter of what it is given, at random,
// so counts of allocated bytes say nothing about the solver.
//go:build !race

package svd_test

import (
	"errors"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/svd"
)

// All that a call allocates bounds its peak. A typical step allocates only small
// matrices of coefficients, which take less room than any block of vectors here.
func TestMemory(t *testing.T) {
	const k, steps, perStep = 4, 45, 24 << 10
	const columns = 4*k + 200
	rng := newRand(1)
	flat, dense := sparseDiagonal(t, span(20000, 1, 0.5)), gaussian(rng, 3000, 1000)
	full := toSparse[float64](dense)
	for name, c := range map[string]struct {
		a      mat.Matrix
		copies int // the bytes allowed for copies of a
	}{
		"sparse":            {flat, 2 * 20 * flat.NNZ()},
		"sparse transposed": {full.T(), 2 * 12 * full.NNZ()},
		"dense":             {dense, 0},
		"dense transposed":  {dense.T(), 0},
	} {
		t.Run(name, func(t *testing.T) {
			var stats runtime.MemStats
			var sizes []int
			record := func(svd.Progress) {
				before := stats.TotalAlloc
				runtime.ReadMemStats(&stats)
				sizes = append(sizes, int(stats.TotalAlloc-before))
			}
			runtime.GC() // twice, so that no recycled scratch is left
			runtime.GC()
			defer debug.SetGCPercent(debug.SetGCPercent(-1)) // and none is taken away
			runtime.ReadMemStats(&stats)
			start := stats.TotalAlloc
			_, err := svd.Truncated(t.Context(), c.a, k, svd.Options{Method: svd.Lanczos, MaxIter: steps, Workers: 2, Progress: record})
			if err != nil && !errors.Is(err, svd.ErrNotConverged) {
				t.Fatal(err)
			}
			runtime.ReadMemStats(&stats)
			m, n := c.a.Dims()
			if got, limit := int(stats.TotalAlloc-start), c.copies+8*(m+n)*columns+8<<20; got > limit {
				t.Errorf("the call allocated %d bytes, beyond %d", got, limit)
			}
			// The basis takes its memory a few blocks at a time.
			if slices.Sort(sizes); sizes[len(sizes)/2] > perStep {
				t.Errorf("the steps allocated %v bytes, mostly beyond %d", sizes, perStep)
			}
		})
	}
}
