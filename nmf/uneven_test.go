package nmf

import (
	"context"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// enlarged returns a with its first row, or its first column, multiplied.
func enlarged(a *mat.Dense, row bool, by float64) *mat.Dense {
	var c mat.Dense
	c.Apply(func(i, j int, v float64) float64 {
		if row && i == 0 || !row && j == 0 {
			return by * v
		}
		return v
	}, a)
	return &c
}

// restError returns the relative error of a fit outside the first row and column.
func restError(a *mat.Dense, res *Result) float64 {
	rows, cols := a.Dims()
	return distance(product(res.W, res.H).Slice(1, rows, 1, cols), a.Slice(1, rows, 1, cols))
}

func TestHugeRowOrColumnDoesNotEndTheRun(t *testing.T) {
	eachLoss(t, func(t *testing.T, opts Options) {
		for _, size := range [][2]int{{60, 40}, {160, 120}} { // the second starts in float32
			a := noisy(3, size[0], size[1], 4)
			for _, row := range []bool{false, true} {
				want := restError(a, mustFit(t, enlarged(a, row, 1e3), 5, opts))
				for seed, by := range []float64{1e6, 1e9, 1e11, 1e12, 1e13} {
					opts.Seed = uint64(seed)
					if res := mustFit(t, enlarged(a, row, by), 5, opts); restError(a, res) > 1.02*want || res.Dead > 0 {
						t.Errorf("%v, row %v times %v: error %v in the other cells and %d dead, want %v",
							size, row, by, restError(a, res), res.Dead, want)
					}
				}
			}
		}
	})
}

func TestHugeRowDoesNotChangeOtherProjections(t *testing.T) {
	eachLoss(t, func(t *testing.T, opts Options) {
		a := noisy(3, 60, 40, 4)
		res := mustFit(t, a, 5, opts)
		w, err := res.Project(context.Background(), enlarged(a, true, 1e9), ProjectOptions{})
		if err != nil {
			t.Fatal(err)
		}
		if d := distance(w.Slice(1, 60, 0, 5), res.W.Slice(1, 60, 0, 5)); d > 1e-6 {
			t.Errorf("the other rows moved by %v", d)
		}
	})
}

func TestLargeColumnDoesNotChooseShrink(t *testing.T) {
	for seed := range uint64(4) {
		a := noisy(seed, 100, 30, 4)
		want := restError(a, mustFit(t, a, 4, Options{}))
		gappy, rng := enlarged(a, false, 1e4), seeded(seed+9)
		gappy.Apply(func(_, _ int, v float64) float64 {
			if rng.Float64() < 0.1 {
				return math.NaN()
			}
			return v
		}, gappy)
		res := mustFit(t, gappy, 5, Options{Missing: Missing{NaN: true}})
		if got := restError(a, res); got > 1.2*want {
			t.Errorf("seed %d: the other columns have error %v with Shrink %v, want about %v", seed, got, res.Shrink, want)
		}
	}
}

// rankOneAcrossScales returns a matrix near rank one, with rows and columns of very
// different sizes.
func rankOneAcrossScales(seed uint64, rows, cols int) *mat.Dense {
	rng := seeded(seed)
	w, h := randomMatrix(rng, rows, 1, 1), randomMatrix(rng, 1, cols, 1)
	a := randomMatrix(rng, rows, cols, 1)
	a.Apply(func(i, j int, v float64) float64 {
		return (1 + v/10) * math.Pow(10, 6*(math.Pow(w.At(i, 0), 8)-h.At(0, j)))
	}, a)
	return a
}

// unevenlyPlanted returns a nearly exact matrix, with rows and columns of very different sizes.
func unevenlyPlanted(seed uint64, rows, cols, k int) *mat.Dense {
	a, _ := planted(seed, rows, cols, k)
	rng := seeded(seed + 77)
	w, h, noise := randomMatrix(rng, rows, 1, 1), randomMatrix(rng, 1, cols, 1), math.Pow(10, -1-7*rng.Float64())
	a.Apply(func(i, j int, v float64) float64 {
		return (v + noise*rng.Float64()) * math.Pow(10, 5*(w.At(i, 0)+h.At(0, j)))
	}, a)
	return a
}

// The last iterate may be far worse than the best, and a revival may clear a feature
// that the best still uses.
func TestRunEndsAtItsLowestLoss(t *testing.T) {
	check := func(a *mat.Dense, k int, opts Options) {
		res, _ := Factorize(t.Context(), a, k, opts)
		lowest, exact := res.Losses[res.Iterations-1], lossOf(Frobenius, a, nil, res.W, res.H)
		if rounding := 1e-14 * math.Pow(mat.Norm(a, 2), 2); exact > lowest+rounding || math.Abs(res.Objective-exact) > rounding {
			t.Errorf("seed %d: the loss is %g, given as %g, and the run reached %g", opts.Seed, exact, res.Objective, lowest)
		}
	}
	for seed := range uint64(600) {
		k, opts := 2+int(seed%2), Options{Start: Random, Seed: seed, MaxIter: 50}
		check(rankOneAcrossScales(seed, 30, 12), k, opts)
		if opts.MaxIter = 300; seed < 100 {
			check(unevenlyPlanted(seed, 30, 12, k), k, opts)
		}
	}
}

// A fit that float32 cannot resolve starts again, but not if no iteration is left.
func TestLastIterationIsNotUndone(t *testing.T) {
	a := enlarged(noisy(3, 160, 120, 4), true, 1e6)
	for limit := 1; limit <= 4; limit++ {
		res, _ := Factorize(t.Context(), a, 8, Options{Start: Random, MaxIter: limit})
		if res.RelativeError > 0.01 {
			t.Errorf("%d iterations leave an error of %g", limit, res.RelativeError)
		}
	}
}
