package svd_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/svd"
)

// These sizes try a Gram matrix from float32. Its answer stands at once, after a
// correction, or not at all.
func TestRoughGram(t *testing.T) {
	const m, n, k = 900, 150, 8
	falling := func(count int, first, last float64) []float64 {
		values := span(count, math.Log(first), math.Log(last))
		for i, v := range values {
			values[i] = math.Exp(v)
		}
		return values
	}
	for name, c := range map[string]struct {
		values []float64
		tol    float64
	}{
		"gentle":          {values: falling(n, 1, 1e-3)},
		"tight tolerance": {values: falling(n, 1, 1e-3), tol: 1e-10},
		"steep":           {values: slices.Concat(falling(k, 1, 1e-2), falling(n-k, 5e-3, 1e-3))},
		"too steep":       {values: slices.Concat(falling(k, 1, 1e-5), falling(n-k, 5e-6, 1e-6))},
		"near tie":        {values: slices.Concat(falling(k, 1, 0.1), []float64{0.1 - 1e-7}, falling(n-k-1, 0.05, 1e-3))},
		"above a cluster": {values: slices.Concat(falling(k, 1, 0.5), span(n-k, 0.1, 0.0999))},
		"copies":          {values: slices.Concat(repeat(k-1, 1), falling(n-k+1, 0.5, 1e-3))},
		"low rank":        {values: slices.Concat(falling(3, 1, 0.1), repeat(n-3, 0))},
	} {
		t.Run(name, func(t *testing.T) {
			a, p := withSpectrum(newRand(1), m, n, c.values), double
			if c.tol != 0 {
				p.tol = c.tol
			}
			for _, scale := range []float64{1, 1e-25} {
				var scaled mat.Dense
				scaled.Scale(scale, a)
				res := factor(t, &scaled, k, svd.Options{Tol: c.tol})
				checkFactors(t, a, scale, res, p)
				checkConverged(t, c.values, scale, res, p)
			}
		})
	}
}

// Pictures and counts hold few values, whose rounding errors must not add up.
func TestRoughGramOfRecurringValues(t *testing.T) {
	rng, a := newRand(2), mat.NewDense(3000, 130, nil)
	a.Apply(func(i, j int, _ float64) float64 { return float64(rng.IntN(2+i%3*(j%4))) / 255 }, a)
	res := factor(t, a, 3, svd.Options{})
	checkFactors(t, a, 1, res, double)
	checkConverged(t, denseValues(t, a), 1, res, double)
}

// A sum of equal terms has the largest error that float32 can give it, and here both
// leading vectors have no residual, so only the gap can show a wrong order.
func TestRoughGramOfNearlyTiedIndicators(t *testing.T) {
	a := mat.NewDense(1600, 80, nil)
	for i := range 64 {
		a.Set(i, 0, 1)
		a.Set(64+i, 1, 1-1e-7)
	}
	for i := range 120 {
		a.Set(200, 2, float64(i)/200) // changes the norm, and so the rounding
		checkConverged(t, []float64{8}, 1, factor(t, a, 1, svd.Options{}), double)
	}
}
