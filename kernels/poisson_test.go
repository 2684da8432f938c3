package kernels_test

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/lowrank-go/lowrank/internal/testkit"
	"github.com/lowrank-go/lowrank/kernels"
)

func TestPoisson(t *testing.T) {
	testkit.CheckTiers(t, poissonProperty[float64], poissonProperty[float32])
}

func poissonProperty[T kernels.Float](t *rapid.T) {
	rng, k := testkit.Rand(t), rapid.IntRange(1, 9).Draw(t, "k")
	n := kernels.Lanes[T]() * rapid.IntRange(1, 11).Draw(t, "vectors")
	a, u, panel, x := positives[T](rng, n), positives[T](rng, n), positives[T](rng, k*n), positives[T](rng, k)
	terms := positives[T](rng, 2*k)
	clear(a[n-rng.IntN(n):])
	for j := range k {
		terms[2*j] *= T(n) / T(2*k)
	}
	arrays := [][]T{a, u, panel, x, terms}
	againstTwin(t, float64(8*k), arrays, func(v [][]T) float64 {
		kernels.Mix(0.125, v[3], v[2], v[1])
		return 0
	})
	againstTwin(t, float64(16*n), arrays, func(v [][]T) float64 {
		kernels.Quotients(v[0], v[1], v[2], v[3])
		return 0
	})
	kernels.Mix(0, x, panel, u)
	againstTwin(t, 1000, arrays, func(v [][]T) float64 {
		return kernels.Newton(0.25, 0.125, v[0], v[1], v[2], v[4], v[3])
	})
}

func TestDivergence(t *testing.T) {
	testkit.CheckTiers(t, divergenceProperty[float64], divergenceProperty[float32])
}

// One term at a time shows the error of the logarithm, at any size of quotient.
func divergenceProperty[T kernels.Float](t *rapid.T) {
	rng, n := testkit.Rand(t), kernels.Lanes[T]()*rapid.IntRange(1, 3).Draw(t, "vectors")
	a, u, at := positives[T](rng, n), positives[T](rng, n), rng.IntN(n)
	againstTwin(t, float64(n), [][]T{a, u}, func(v [][]T) float64 { return kernels.Divergence(v[0], v[1]) })

	clear(a)
	a[at] = T(math.Ldexp(1+rng.Float64(), rapid.IntRange(-60, 60).Draw(t, "exponent")))
	want := float64(a[at]) * math.Log(float64(a[at])/float64(u[at]))
	tol := 2 * testkit.Eps[T]() * (math.Abs(want) + float64(a[at]))
	testkit.Near(t, []float64{kernels.Divergence(a, u)}, []float64{want}, tol)
}

// With one non-zero and one feature the optimum is a/cost, and a step down finds it.
func TestNewtonStepsDownExactlyForOneNonZero(t *testing.T) {
	testkit.EachTier(t, func(t *testing.T) {
		for _, start := range []float64{2, 3, 50} {
			n := kernels.Lanes[float64]()
			a, u, panel, x := make([]float64, n), make([]float64, n), make([]float64, n), []float64{start}
			a[0], panel[0] = 6, 2
			kernels.Mix(1e-100, x, panel, u)
			kernels.Newton(0, 0, a, u, panel, []float64{3, 0}, x)
			testkit.Near(t, x, []float64{2}, 1e-12)
		}
	})
}
