package kernels_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/lowrank-go/lowrank/internal/testkit"
	"github.com/lowrank-go/lowrank/kernels"
)

// matchesPortable checks that run, which draws its operands from rng and returns
// every array that the kernel may touch, gives the same on each tier.
func matchesPortable(t *testing.T, run func(rng *rand.Rand) []float64) {
	t.Helper()
	testkit.EachTier(t, func(t *testing.T) {
		testkit.Check(t, func(t *rapid.T) {
			seed := rapid.Uint64().Draw(t, "seed")
			got := run(rand.New(rand.NewPCG(seed, 0)))
			defer kernels.Use(kernels.Use(kernels.Portable))
			testkit.Near(t, got, run(rand.New(rand.NewPCG(seed, 0))), 1e-12)
		})
	})
}

// guarded returns n random values, followed by guards.
func guarded(rng *rand.Rand, n int) []float64 { return testkit.Padded[float64](rng, 1, n).Data }

// interlaced returns n+1 poles and a point between each two.
func interlaced(rng *rand.Rand, n int) (poles, origin, shift []float64) {
	poles, origin, shift = guarded(rng, n+1), guarded(rng, n), guarded(rng, n)
	for i := range n + 1 {
		poles[i] += 4 * float64(i)
	}
	for i := range n {
		side := rng.IntN(2)
		origin[i], shift[i] = poles[i+side], (1+shift[i]/2)*float64(1-2*side)
	}
	return poles, origin, shift
}

func TestSymStep(t *testing.T) {
	matchesPortable(t, func(rng *rand.Rand) []float64 {
		lo := kernels.SymBlock * rng.IntN(6)
		n := lo + kernels.SymBlock
		a, y := testkit.Padded[float64](rng, kernels.SymBlock, n), guarded(rng, n)
		kernels.SymStep(lo, a.Data, a.Stride, guarded(rng, n), guarded(rng, n), guarded(rng, n), y)
		return slices.Concat(a.Data, y)
	})
}

func TestSecular(t *testing.T) {
	matchesPortable(t, func(rng *rand.Rand) []float64 {
		m := rng.IntN(kernels.SecularBatch + 1)
		n := m + rng.IntN(30)
		poles, origin, shift := interlaced(rng, n)
		var s kernels.SecularSums
		kernels.Secular(poles[:n+1], guarded(rng, n+1), origin[n-m:n], shift[n-m:], &s)
		return slices.Concat(s.Left[:m], s.LeftSlope[:m], s.Right[:m], s.RightSlope[:m])
	})
}

func TestLoewner(t *testing.T) {
	matchesPortable(t, func(rng *rand.Rand) []float64 {
		n := rng.IntN(40)
		poles, origin, shift := interlaced(rng, n)
		m := rng.IntN(n + 2)
		y := guarded(rng, m)
		kernels.Loewner(poles, origin[:n], shift, poles[:m], y)
		return y
	})
}

func TestCauchy(t *testing.T) {
	matchesPortable(t, func(rng *rand.Rand) []float64 {
		n := rng.IntN(40)
		y := guarded(rng, n)
		poles, _, _ := interlaced(rng, n)
		for i := range n {
			poles[i] += 2
		}
		// The point is zero, as is a pole in a lane past the end.
		return append(y, kernels.Cauchy(poles[:n], guarded(rng, n), 1, -1, y))
	})
}

func TestReflectRows(t *testing.T) {
	matchesPortable(t, func(rng *rand.Rand) []float64 {
		m, n, k := rng.IntN(20), rng.IntN(70), rng.IntN(4)
		a := testkit.Padded[float64](rng, m*k, n)
		kernels.ReflectRows(m, n, guarded(rng, m*k), guarded(rng, k)[:k], a.Data, a.Stride)
		return a.Data
	})
}

func TestReflectCols(t *testing.T) {
	matchesPortable(t, func(rng *rand.Rand) []float64 {
		m, n := rng.IntN(20), rng.IntN(kernels.MaxReflector+1)
		a := testkit.Padded[float64](rng, m, n)
		kernels.ReflectCols(m, guarded(rng, n)[:n], rng.Float64(), a.Data, a.Stride)
		return a.Data
	})
}
