package kernels_test

import (
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/testkit"
	"github.com/lowrank-go/lowrank/kernels"
)

// reflector returns a random reflector of n elements, followed by guards.
func reflector(rng *rand.Rand, n int) []float64 {
	u := guarded(rng, n)[:n]
	kernels.Householder(u)
	return u
}

func TestSymStep(t *testing.T) {
	checkEigenKernel(t, func(t *rapid.T, rng *rand.Rand) {
		n := rng.IntN(50)
		first, padded := rng.IntN(n+1)/kernels.SymBlock*kernels.SymBlock, mem.RoundUp(n, kernels.SymBlock)
		a := testkit.Padded[float64](rng, padded, padded)
		arrays := [][]float64{a.Data}
		for range 4 {
			v := guarded(rng, padded)
			clear(v[n:padded])
			arrays = append(arrays, v)
		}
		againstTwin(t, eigenTol, arrays, func(v [][]float64) float64 {
			kernels.SymStep(first, n, v[0], a.Stride, v[1], v[2], v[3], v[4])
			clear(v[4][n:padded])
			return 0
		})
	})
}

func TestChase(t *testing.T) {
	checkEigenKernel(t, func(t *rapid.T, rng *rand.Rand) {
		const b = kernels.Bandwidth
		a, u := testkit.Padded[float64](rng, b+1, 2*b), reflector(rng, b)
		if rng.IntN(4) == 0 { // nothing to clear
			for i := range a.Rows {
				kernels.Scale(kernels.Negligible/64, a.Row(i)[:b-1], a.Row(i))
			}
		}
		againstTwin(t, eigenTol, [][]float64{a.Data, guarded(rng, b)}, func(v [][]float64) float64 {
			kernels.Chase(v[0], a.Stride, (*[b]float64)(u), (*[b]float64)(v[1]))
			return 0
		})
	})
}

func TestReflectPair(t *testing.T) {
	checkEigenKernel(t, func(t *rapid.T, rng *rand.Rand) {
		m, n := 1+rng.IntN(20), rng.IntN(70)
		a, u, v := testkit.Padded[float64](rng, m, n), reflector(rng, m), reflector(rng, m)
		writesAsTwin(t, eigenTol, a.Data, func(out []float64) { kernels.ReflectPair(n, u, v, out, a.Stride) })
	})
}
