package nmf

import (
	"context"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas/sparse"
	"github.com/lowrank-go/lowrank/internal/testkit"
)

// hidden returns a with NaN where mask is not zero.
func hidden(a, mask mat.Matrix) *mat.Dense {
	var holed mat.Dense
	holed.Apply(func(i, j int, v float64) float64 {
		if mask.At(i, j) != 0 {
			return math.NaN()
		}
		return v
	}, a)
	return &holed
}

// known returns the cells of a outside mask as a sparse matrix, zeros too.
func known(a, mask mat.Matrix) *sparse.CSR[float64] {
	rows, cols := a.Dims()
	indptr, indices, values := []int{0}, []int32{}, []float64{}
	for i := range rows {
		for j := range cols {
			if mask.At(i, j) == 0 {
				indices, values = append(indices, int32(j)), append(values, a.At(i, j))
			}
		}
		indptr = append(indptr, len(values))
	}
	s, _ := sparse.NewCSR(rows, cols, indptr, indices, values)
	return s
}

func TestMissingCellsAreImputed(t *testing.T) {
	a, _ := planted(1, 60, 40, 4)
	mask := randomMatrix(seeded(2), 60, 40, 0.2)
	eachSolver(t, func(t *testing.T, opts Options) {
		for _, c := range []struct {
			a       mat.Matrix
			missing Missing
		}{{hidden(a, mask), Missing{Mask: mask}}, {hidden(a, mask), Missing{NaN: true}}, {known(a, mask), Missing{Unstored: true}}} {
			opts.Missing = c.missing
			res := mustFit(t, c.a, 4, opts)
			if got := distance(product(res.W, res.H), a); got > 5e-3 || opts.Method == HALS && got > 1e-5 {
				t.Errorf("%T, NaN %v: error %v with shrink %v", c.a, c.missing.NaN, got, res.Shrink)
			}
		}
	})
}

func TestHeldOutErrorLevelsOffAtTheRank(t *testing.T) {
	a, _ := planted(3, 60, 40, 4)
	mask := randomMatrix(seeded(4), 60, 40, 0.2)
	eachLoss(t, func(t *testing.T, opts Options) {
		opts.Missing.Mask = mask
		for _, stored := range []mat.Matrix{hidden(a, mask), known(a, mask)} {
			k, trials, err := ChooseK(context.Background(), stored, []int{5, 4, 3, 2}, opts)
			if err != nil || k != 4 || trials[1].HeldOut > 1e-3 || trials[2].HeldOut < 0.1 || trials[0].HeldOut > 0.1 {
				t.Errorf("%T: chose %d from %+v, %v", stored, k, trials, err)
			}
		}
	})
	if k, trials, err := ChooseK(context.Background(), noisy(5, 100, 60, 3), []int{1, 2, 3, 4, 8}, Options{}); k != 3 {
		t.Errorf("with noise: chose %d from %+v, %v", k, trials, err)
	}
	if _, _, err := ChooseK(context.Background(), noisy(5, 3, 3, 1), []int{1}, Options{}); err == nil {
		t.Error("nine cells were enough to choose k")
	}
}

// Ratings are few and noisy, and some films have none. A plain fit then predicts
// worse than each film's mean.
func TestRatingsBeatTheMeanOfEachFilm(t *testing.T) {
	const users, films = 150, 200
	rng := seeded(6)
	truth := product(randomMatrix(rng, users, 3, 1), scaled(2.5, randomMatrix(rng, 3, films, 1)))
	b, sums, counts := sparse.NewBuilder[float64](users, films), make([]float64, films), make([]float64, films)
	for i := range users {
		for j := range films {
			if rng.Float64() < 8/float64(j+10) && j < films-5 {
				rating := max(0.5, truth.At(i, j)+0.8*rng.NormFloat64())
				b.Add(i, j, rating)
				sums[j], counts[j] = sums[j]+rating, counts[j]+1
			}
		}
	}
	ratings, _ := b.Build()
	var means mat.Dense
	means.Apply(func(_, j int, _ float64) float64 { return (sums[j] + 0.03) / (counts[j] + 0.01) }, truth)
	eachSolver(t, func(t *testing.T, opts Options) {
		opts.Missing.Unstored = true
		res := mustFit(t, ratings, 5, opts)
		if got, plain := distance(product(res.W, res.H), truth), distance(&means, truth); got > 0.8*plain {
			t.Errorf("error %v with shrink %v, and of the means %v", got, res.Shrink, plain)
		}
		testkit.Near(t, []float64{res.Predict(0, films-1) / res.Predict(0, Unknown)}, []float64{1}, 0.15)
		seen, _ := ratings.Row(0)
		for _, e := range res.TopUnseen(0, films, seen) {
			if ratings.At(0, e.Index) != 0 || math.Abs(e.Value-res.Predict(0, e.Index)) > 1e-12 {
				t.Errorf("recommended %+v", e)
			}
		}
	})
}

// Two features fit these eight cells whatever they put in the ninth.
func TestTinyTableIsImputedWithinReason(t *testing.T) {
	a := mat.NewDense(3, 3, []float64{1, 2, 0.1, 2, 4, math.NaN(), 0, 0.1, 3})
	eachLoss(t, func(t *testing.T, opts Options) {
		opts.Missing.NaN = true
		if got := mustFit(t, a, 2, opts).Predict(1, 2); got > 4 {
			t.Errorf("imputed %v", got)
		}
	})
}

// Beyond the rank, the start has features that are only rounding. An update of H then
// inflates them, and the floor of W must not carry that into the missing cells.
func TestSpareFeaturesDoNotBlowUpMissingCells(t *testing.T) {
	for seed := range uint64(60) {
		rng := seeded(seed)
		a := mat.NewDense(20, 7, nil)
		a.Apply(func(i, j int, _ float64) float64 {
			if i/4 != j*5/7 {
				return 0
			}
			return float64((1 + i%3) * (1 + j%2))
		}, a)
		res := mustFit(t, a, 7, Options{Loss: KullbackLeibler, Missing: Missing{Mask: randomMatrix(rng, 20, 7, 0.4)}, Shrink: 1})
		if top := mat.Max(product(res.W, res.H)); top > 10*mat.Max(a) {
			t.Errorf("seed %d: the fit reaches %g", seed, top)
		}
	}
}

// No row or column joins one block of known cells to another.
func TestKnownCellsInSeparateBlocks(t *testing.T) {
	eachLoss(t, func(t *testing.T, opts Options) {
		opts.Missing.NaN = true
		// With the last few, the free scale of a block puts a peak in the gaps.
		for _, seed := range []uint64{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 25, 26, 32, 80} {
			rng, blocks := seeded(seed), 2+int(seed%3)
			a := product(randomMatrix(rng, 12*blocks, 1, 1), randomMatrix(rng, 1, 9*blocks, 1))
			a.Apply(func(i, j int, v float64) float64 {
				if i%blocks != j%blocks {
					return math.NaN()
				}
				return v * float64(1+i%blocks)
			}, a)
			if res := mustFit(t, a, 1, opts); res.RelativeError > 1e-3 {
				t.Errorf("seed %d: relative error %g, but the cells have rank one", seed, res.RelativeError)
			}
		}
	})
}

// The best H may be from an earlier iteration than the last W, whose mean is another.
func TestShrinkingEndsAtTheLowestLoss(t *testing.T) {
	eachLoss(t, func(t *testing.T, opts Options) {
		opts.Missing.NaN, opts.Shrink = true, 0.5
		for seed := range uint64(100) {
			a := hidden(noisy(seed, 30, 20, 2), randomMatrix(seeded(seed), 30, 20, 0.3))
			res := mustFit(t, a, 5, opts)
			if lowest := res.Losses[res.Iterations-1]; res.Objective > lowest*(1+1e-9) {
				t.Errorf("seed %d: the objective is %g, after %g", seed, res.Objective, lowest)
			}
		}
	})
}

// These are among the few seeds on which a spare feature, unshrunk, runs off into a gap.
func TestNoFeatureRunsAwayInAGap(t *testing.T) {
	for _, c := range []struct {
		loss Loss
		seed uint64
		gaps float64
	}{
		{Frobenius, 63, 0.02}, {Frobenius, 88, 0.3}, {KullbackLeibler, 7, 0.3}, {KullbackLeibler, 26, 0.3},
	} {
		rng, rank := seeded(c.seed), 2+int(c.seed%6)
		rows, cols := 20+rng.IntN(60), 10+rng.IntN(30)
		a := product(randomMatrix(rng, rows, rank, 0.5), randomMatrix(rng, rank, cols, 0.5))
		a.Apply(func(_, _ int, v float64) float64 { return v * (1 + 0.02*rng.Float64()) }, a)
		counts := map[int]int{} // of each run's iterations
		res := mustFit(t, a, rank+int(c.seed/6%3), Options{
			Loss: c.loss, Missing: Missing{Mask: randomMatrix(rng, rows, cols, c.gaps)},
			Progress: func(p Progress) {
				if counts[p.Run]++; counts[p.Run] != p.Iterations {
					t.Fatalf("%+v: report %d of its run is %+v", c, counts[p.Run], p)
				}
			},
		})
		if top := mat.Max(product(res.W, res.H)); top > 3*mat.Max(a) {
			t.Errorf("%+v: the fit reaches %g, and the data %g", c, top, mat.Max(a))
		}
	}
}

// A large row crosses a large column in a missing cell, which is far above all others.
func TestTruePeakInAGapIsKept(t *testing.T) {
	eachLoss(t, func(t *testing.T, opts Options) {
		opts.Missing.NaN = true
		for seed := range uint64(8) {
			rng := seeded(seed)
			w, h := randomMatrix(rng, 60, 1, 1), randomMatrix(rng, 1, 12, 1)
			w.Set(0, 0, []float64{5, 100}[seed%2])
			h.Set(0, 0, []float64{5, 100}[seed/2%2])
			a := product(w, h)
			want := a.At(0, 0)
			a.Set(0, 0, math.NaN())
			if res := mustFit(t, a, 1, opts); math.Abs(res.Predict(0, 0)/want-1) > 0.1 {
				t.Errorf("seed %d: imputed %g with Shrink %g, want %g", seed, res.Predict(0, 0), res.Shrink, want)
			}
		}
	})
}

// With one large row the peak is in proportion, and no fit is repeated. A second is hard to
// tell from a runaway, and noise must then not hide the harm of shrinking.
func TestTruePeakOfNoisyDataIsKept(t *testing.T) {
	eachLoss(t, func(t *testing.T, opts Options) {
		opts.Missing.NaN = true
		for seed := range uint64(16) {
			rng, large := seeded(seed), 1+int(seed%2)
			w, h := randomMatrix(rng, 60, 1, 1), randomMatrix(rng, 1, 20, 1)
			h.Set(0, 0, []float64{10, 100}[seed/2%2])
			for i := range large {
				w.Set(i, 0, 100)
			}
			a := product(w, h)
			a.Apply(func(i, j int, v float64) float64 {
				if i < large && j == 0 {
					return math.NaN()
				}
				return v * math.Exp(0.3*rng.NormFloat64())
			}, a)
			runs := 0
			opts.Progress = func(p Progress) { runs = p.Run + 1 }
			res := mustFit(t, a, 1, opts)
			if got, want := res.Predict(0, 0), 100*h.At(0, 0); got < want/2 || large == 1 && runs > 1 {
				t.Errorf("seed %d: imputed %g with Shrink %g after %d runs, want %g", seed, got, res.Shrink, runs, want)
			}
		}
	})
}

// A peak that overshoots is given up for a fit that is as close, though in other cells.
func TestRunawayBeyondATruePeak(t *testing.T) {
	const k = 3
	rng := seeded(104)
	rows, cols := 30+rng.IntN(50), 10+rng.IntN(20)
	w, h := randomMatrix(rng, rows, k, 0.8), randomMatrix(rng, k, cols, 0.8)
	for c := range k {
		w.Set(0, c, 10*(0.5+rng.Float64()))
		h.Set(c, 0, 100*(0.5+rng.Float64()))
	}
	a := product(w, h)
	a.Apply(func(_, _ int, v float64) float64 { return v * math.Exp(0.03*rng.NormFloat64()) }, a)
	mask := randomMatrix(rng, rows, cols, 0.1)
	mask.Set(0, 0, 1)
	res := mustFit(t, a, k, Options{Loss: KullbackLeibler, Missing: Missing{Mask: mask}})
	if top := mat.Max(product(res.W, res.H)); top > 3*mat.Max(a) {
		t.Errorf("the fit reaches %g, and the data %g", top, mat.Max(a))
	}
}

// An empty column is imputed as the average one, which may be far above the typical one.
func TestEmptyColumnIsNoRunaway(t *testing.T) {
	eachLoss(t, func(t *testing.T, opts Options) {
		a := product(randomMatrix(seeded(1), 40, 2, 1), randomMatrix(seeded(2), 2, 10, 1))
		for i := range 40 {
			a.Set(i, 0, 1000*a.At(i, 0))
			a.Set(i, 1, math.NaN())
		}
		runs := 0
		opts.Missing.NaN, opts.Progress = true, func(p Progress) { runs = p.Run + 1 }
		if res := mustFit(t, a, 2, opts); runs != 1 {
			t.Errorf("made %d runs, and took Shrink %g", runs, res.Shrink)
		}
	})
}
