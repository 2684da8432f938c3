package kernels_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/lowrank-go/lowrank/internal/testkit"
	"github.com/lowrank-go/lowrank/kernels"
)

// checkEigenKernel checks a property on every tier. These kernels are float64 only.
func checkEigenKernel(t *testing.T, property func(t *rapid.T, rng *rand.Rand)) {
	t.Helper()
	testkit.EachTier(t, func(t *testing.T) {
		testkit.Check(t, func(t *rapid.T) { property(t, testkit.Rand(t)) })
	})
}

// eigenTol is the tolerance of these kernels, in units of the precision.
const eigenTol = 1 << 12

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

func TestSturm(t *testing.T) {
	checkEigenKernel(t, func(t *rapid.T, rng *rand.Rand) {
		// Equal entries and the weakest couplings bring minors to zero or near it.
		n, weak := rng.IntN(90), rng.Float64()*1.5
		entry := func() float64 { return float64(rng.IntN(3)-1) / 4 }
		d, squares := make([]float64, n), make([]float64, n)
		for i := range d {
			d[i], squares[i] = entry()*float64(n%2), rng.Float64()/16
			if rng.Float64() < weak {
				squares[i] = 0x1p-112
			}
		}
		var x [kernels.SturmBatch]float64
		for j := range x {
			x[j] = entry() + math.Ldexp(rng.Float64()-0.5, -rng.IntN(48))
		}
		writesAsTwin(t, 0, make([]float64, len(x)), func(out []float64) {
			var counts [kernels.SturmBatch]int64
			kernels.Sturm(d, squares, &x, &counts)
			for j, count := range counts {
				out[j] = float64(count)
			}
		})
	})
}

func TestTwist(t *testing.T) {
	checkEigenKernel(t, func(t *rapid.T, rng *rand.Rand) {
		// With a spread diagonal, the twist for each value is on its own row.
		n := rng.IntN(40)
		m := rng.IntN(n + 1)
		d, off, x := guarded(rng, n)[:n], guarded(rng, n+1), guarded(rng, m)[:m]
		for i := range d {
			d[i], off[i] = float64(i)/16, off[i]/512
		}
		off[0], off[n] = 0, 0
		for j, i := range rng.Perm(n)[:m] {
			x[j] = d[i]
		}
		z, scratch := testkit.Padded[float64](rng, n, m), make([]float64, kernels.TwistScratch*n)
		againstTwin(t, eigenTol, [][]float64{x, guarded(rng, m), z.Data}, func(v [][]float64) float64 {
			for i := range scratch {
				scratch[i] = math.NaN()
			}
			kernels.Twist(d, off, v[0], v[1], v[2], z.Stride, scratch)
			return 0
		})
	})
}

func TestSecular(t *testing.T) {
	checkEigenKernel(t, func(t *rapid.T, rng *rand.Rand) {
		m := rng.IntN(kernels.SecularBatch + 1)
		n := m + rng.IntN(30)
		poles, origin, shift := interlaced(rng, n)
		weights := guarded(rng, n+1)
		writesAsTwin(t, eigenTol, make([]float64, 4*m), func(out []float64) {
			var s kernels.SecularSums
			kernels.Secular(poles[:n+1], weights, origin[n-m:n], shift[n-m:], &s)
			copy(out, slices.Concat(s.Left[:m], s.LeftSlope[:m], s.Right[:m], s.RightSlope[:m]))
		})
	})
}

func TestLoewner(t *testing.T) {
	checkEigenKernel(t, func(t *rapid.T, rng *rand.Rand) {
		n := rng.IntN(40)
		poles, origin, shift := interlaced(rng, n)
		m := rng.IntN(n + 2)
		writesAsTwin(t, eigenTol, guarded(rng, m), func(y []float64) { kernels.Loewner(poles, origin[:n], shift, poles[:m], y) })
	})
}

func TestCauchy(t *testing.T) {
	checkEigenKernel(t, func(t *rapid.T, rng *rand.Rand) {
		n := rng.IntN(40)
		poles, _, _ := interlaced(rng, n)
		for i := range n {
			poles[i] += 2
		}
		// The point is zero, as is a pole in a lane past the end.
		againstTwin(t, eigenTol, [][]float64{guarded(rng, n), guarded(rng, n)}, func(v [][]float64) float64 {
			return kernels.Cauchy(poles[:n], v[0], 1, -1, v[1])
		})
	})
}
