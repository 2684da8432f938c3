package nmf

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/testkit"
	"github.com/lowrank-go/lowrank/kernels"
)

// anyProblem draws a matrix, a rank and options, with or without a mask.
func anyProblem(t *rapid.T) (a *mat.Dense, k int, opts Options) {
	rng, rows, cols := testkit.Rand(t), rapid.IntRange(1, 80).Draw(t, "rows"), rapid.IntRange(1, 40).Draw(t, "cols")
	a = randomMatrix(rng, rows, cols, rapid.SampledFrom([]float64{0.03, 0.4, 1}).Draw(t, "density"))
	opts = Options{
		Loss: Loss(rng.IntN(2)), Method: HALS + Method(rng.IntN(2)), Start: Start(rng.IntN(2)),
		MaxIter: 12, Workers: 1, Seed: rng.Uint64(),
	}
	if share := rapid.SampledFrom([]float64{0, 0, 0.2, 0.7}).Draw(t, "missing"); share > 0 {
		mask := randomMatrix(rng, rows, cols, share)
		mask.Set(0, 0, 0)
		opts.Missing.Mask, opts.Shrink = mask, -1
	}
	return a, rapid.IntRange(1, min(rows, cols, 10)).Draw(t, "k"), opts
}

func TestResultsDescribeTheirFactors(t *testing.T) {
	testkit.EachTier(t, func(t *testing.T) {
		testkit.Check(t, func(t *rapid.T) {
			a, k, opts := anyProblem(t)
			before := mat.DenseCopyOf(a)
			res, err := Factorize(context.Background(), a, k, opts)
			if res == nil || res.Converged != (err == nil) || err != nil && !errors.Is(err, ErrNotConverged) {
				t.Fatalf("got %+v, %v", res, err)
			}
			checkResult(t, res)
			mask, size := opts.Missing.Mask, 1+mat.Sum(a)
			squares := lossOf(Frobenius, a, mask, scaled(0, res.W), res.H)
			testkit.Near(t,
				[]float64{res.Objective, res.RelativeError * res.RelativeError * squares},
				[]float64{lossOf(opts.Loss, a, mask, res.W, res.H), lossOf(Frobenius, a, mask, res.W, res.H)}, 1e-7*size)
			if last := res.Losses[res.Iterations-1]; res.Objective > last+1e-9*size || !mat.Equal(a, before) {
				t.Fatalf("the last step took the loss from %v to %v, or the input changed", last, res.Objective)
			}
		})
	})
}

// plainStep updates H and then W with no extrapolation, and returns the objective
// before the step and after each half.
func plainStep(t rapid.TB, a mat.Matrix, w, h blas.Dense[float64], opts Options) (objectives []float64) {
	opts, in, err := prepare(workspace{}, a, opts)
	if err != nil {
		t.Fatal(err)
	}
	vs := in.views[float64]()
	kernels.Scale(1/in.scale, w.Data, w.Data)
	defer kernels.Scale(in.scale, w.Data, w.Data)
	opts.Shrink = max(0, opts.Shrink)
	j := &job{ctx: context.Background(), in: in, k: w.Cols, opts: &opts, penalties: newPenalties(in, &opts)}
	s := newSolver(workspace{}, j, &run{method: opts.Method}, vs, w, h)
	s.w.last, s.h.last = w, h
	measure := func() {
		loss := lossOf(opts.Loss, scaled(1/in.scale, a), opts.Missing.Mask, w, h.T())
		objectives = append(objectives, loss+j.penalties.value(s.w.moments, s.h.moments))
	}
	measure()
	s.update(sideH, h)
	measure()
	s.update(sideW, w)
	measure()
	return objectives
}

func positiveBlock(t *rapid.T, rows, k int) blas.Dense[float64] {
	x, _ := userFactor("", randomMatrix(testkit.Rand(t), rows, k, 1), rows, k, false)
	return x
}

func TestPlainUpdatesNeverRaiseTheObjective(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		a, k, opts := anyProblem(t)
		for _, penalty := range []*float64{&opts.L1W, &opts.L1H, &opts.L2, &opts.Shrink} {
			*penalty = rapid.SampledFrom([]float64{0, 0, 0.5}).Draw(t, "penalty")
		}
		rows, cols := a.Dims()
		w, h := positiveBlock(t, rows, k), positiveBlock(t, cols, k)
		for step := range 6 {
			o := plainStep(t, a, w, h, opts)
			if slack := 1e-10 * (1 + o[0]); !(o[1] <= o[0]+slack && o[2] <= o[1]+slack) {
				t.Fatalf("%v %v, step %d: the objective went %v", opts.Loss, opts.Method, step, o)
			}
		}
	})
}

func TestMultiplicativeStepIsTheFormula(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		a, k, opts := anyProblem(t)
		opts.Method, opts.Missing = Multiplicative, Missing{}
		a.Apply(func(i, j int, v float64) float64 { return v + float64((i+j+1)%2+max(0, 1-i*j)) }, a) // no empty row
		rows, cols := a.Dims()
		w, h := positiveBlock(t, rows, k), positiveBlock(t, cols, k)

		// update returns X (A Y) / (X Y'Y), or X ((A / X Y') Y) / (1 Y).
		update := func(a, x, y mat.Matrix) *mat.Dense {
			num, den := mat.DenseCopyOf(a), product(x, y.T())
			if opts.Loss == KullbackLeibler {
				num.DivElem(num, den)
				den.DivElem(den, den)
			}
			next := product(num, y)
			next.DivElem(next, product(den, y))
			next.MulElem(next, x)
			return next
		}
		wantH := update(a.T(), h, w)
		wantW := update(a, w, wantH)
		plainStep(t, a, w, h, opts)
		if dw, dh := distance(w, wantW), distance(h, wantH); !(dw < 1e-13 && dh < 1e-13) {
			t.Fatalf("%v: W is off by %v and H by %v", opts.Loss, dw, dh)
		}
	})
}

// kktResidual returns the largest of min(x, gradient), each relative to its scale,
// for the rows x of the fit of a by x y.
func kktResidual(loss Loss, a, x, y mat.Matrix) (worst float64) {
	slope := product(x, y)
	slope.Apply(func(i, j int, u float64) float64 {
		switch v := a.At(i, j); {
		case loss == Frobenius:
			return (u - v) / mat.Max(a)
		case v > 0:
			return 1 - v/u
		}
		return 1
	}, slope)
	gradient, top := product(slope, y.T()), mat.Max(x)
	rows, k := x.Dims()
	for j := range k {
		size := 0.
		for _, v := range mat.Row(nil, j, y) {
			size += v
		}
		for i := range rows {
			worst = max(worst, math.Abs(min(x.At(i, j)/top, gradient.At(i, j)/size)))
		}
	}
	return worst
}

func TestKKTConditions(t *testing.T) {
	eachLoss(t, func(t *testing.T, opts Options) {
		for seed, size := range [][2]int{{20, 30}, {60, 40}, {120, 130}} {
			a := noisy(uint64(seed), size[0], size[1], 5)
			opts.Tol = 1e-12
			res := mustFit(t, a, 5+seed, opts)
			onW, onH := kktResidual(opts.Loss, a, res.W, res.H), kktResidual(opts.Loss, a.T(), res.H.T(), res.W.T())
			if !(onW < 1e-9 && onH < 1e-5) {
				t.Errorf("%v: residuals %v for W and %v for H", size, onW, onH)
			}
		}
	})
}

func TestPlantedSourcesAreRecovered(t *testing.T) {
	eachLoss(t, func(t *testing.T, opts Options) {
		for seed := range uint64(10) {
			a, sources := planted(seed, 100, 50, 2+int(seed))
			k, _ := sources.Dims()
			cosines := product(sources, mustFit(t, a, k, opts).H.T())
			for j := range k {
				if c := mat.Max(cosines.RowView(j)) / mat.Norm(sources.RowView(j), 2); c < 0.999 {
					t.Errorf("seed %d: source %d is found with cosine %v", seed, j, c)
				}
			}
		}
	})
}

func TestOneFeatureIsTheOptimum(t *testing.T) {
	for _, size := range sizes {
		a := noisy(16, size[0], size[1], 4)
		var exact mat.SVD
		exact.Factorize(a, mat.SVDNone)
		total, top := mat.Norm(a, 2), exact.Values(nil)[0]
		testkit.Near(t, []float64{mustFit(t, a, 1, Options{}).Objective / (total*total - top*top)}, []float64{1}, 1e-6)

		rows, cols := mat.NewDense(size[0], 1, nil), mat.NewDense(1, size[1], nil)
		rows.Apply(func(i, _ int, _ float64) float64 { return mat.Sum(a.RowView(i)) }, rows)
		cols.Apply(func(_, j int, _ float64) float64 { return mat.Sum(a.ColView(j)) / mat.Sum(a) }, cols)
		res := mustFit(t, a, 1, Options{Loss: KullbackLeibler})
		if d := distance(product(res.W, res.H), product(rows, cols)); d > 1e-5 {
			t.Errorf("%v: the fit is %v from the product of the margins", size, d)
		}
	}
}

func TestStoragesAgree(t *testing.T) {
	eachLoss(t, func(t *testing.T, opts Options) {
		for _, size := range sizes {
			for _, mask := range []mat.Matrix{nil, randomMatrix(seeded(1), size[0], size[1], 0.1)} {
				a := noisy(12, size[0], size[1], 4)
				opts.Missing.Mask, opts.Tol = mask, 1e-9
				want := mustFit(t, a, 4, opts)
				for name, stored := range testkit.Storages(a) {
					got := mustFit(t, stored, 4, opts)
					if dw, dh := distance(got.W, want.W), distance(got.H, want.H); dw > 1e-3 || dh > 1e-3 {
						t.Errorf("%v %s: W is off by %v and H by %v", size, name, dw, dh)
					}
				}
			}
		}
	})
}

func TestSameBitsForAnyWorkersAndCallers(t *testing.T) {
	a := noisy(13, 1100, 120, 4)
	eachSolver(t, func(t *testing.T, opts Options) {
		for name, stored := range testkit.Storages(a) {
			if name != "dense64" && name != "sparse32T" {
				continue
			}
			results := make([]*Result, 3)
			var wg sync.WaitGroup
			for i, workers := range []int{1, 2, 7} {
				opts := opts
				opts.Workers, opts.MaxIter, opts.L1H = workers, 4, 0.1
				wg.Go(func() { results[i], _ = Factorize(context.Background(), stored, 5, opts) })
			}
			wg.Wait()
			for _, res := range results[1:] {
				if !mat.Equal(res.W, results[0].W) || !mat.Equal(res.H, results[0].H) || !slices.Equal(res.Losses, results[0].Losses) {
					t.Errorf("%s: the results differ", name)
				}
			}
		}
	})
}

func TestRestartsKeepTheBest(t *testing.T) {
	lowest := make([]float64, 6)
	opts := Options{Restarts: 5, Start: Random, Progress: func(p Progress) { lowest[p.Run] = p.Loss }}
	res := mustFit(t, randomMatrix(seeded(14), 40, 30, 0.3), 6, opts)
	if got := res.Losses[res.Iterations-1]; got != slices.Min(lowest) || got == slices.Max(lowest) {
		t.Errorf("kept %v of %v", got, lowest)
	}
}

// Blocks lead to exchanges, of which some are discarded and some meet the limit.
func TestProgressCountsTheIterationsOfTheResult(t *testing.T) {
	eachLoss(t, func(t *testing.T, opts Options) {
		for seed := range uint64(60) {
			a, _, _ := countBlocks(seeded(seed), 4, 2)
			var last Progress
			opts.Start, opts.Seed, opts.MaxIter = Random, seed, 10+int(seed%20)
			opts.Progress = func(p Progress) {
				if p.Iterations != last.Iterations+1 {
					t.Errorf("seed %d: iteration %d follows %d", seed, p.Iterations, last.Iterations)
				}
				last = p
			}
			res, _ := Factorize(t.Context(), a, 5, opts)
			if last.Iterations != res.Iterations || last.Loss != res.Losses[res.Iterations-1] || res.Objective > last.Loss*(1+1e-9) {
				t.Errorf("seed %d: the last report is %+v, but the result has %v after %d", seed, last, res.Objective, res.Iterations)
			}
		}
	})
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	calls := 0
	res, err := Factorize(ctx, noisy(15, 60, 40, 4), 4, Options{Restarts: 3, Progress: func(Progress) {
		calls++
		cancel()
	}})
	if res != nil || !errors.Is(err, context.Canceled) || calls != 1 {
		t.Errorf("got %v after %d iterations", err, calls)
	}
}
