package nmf

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/testkit"
)

func TestScaleDoesNotMatter(t *testing.T) {
	eachSolver(t, func(t *testing.T, opts Options) {
		exact, _ := planted(1, 60, 40, 4)
		for _, a := range []*mat.Dense{exact, noisy(1, 300, 150, 4)} {
			want := mustFit(t, a, 4, opts).RelativeError
			for _, by := range []float64{1e-280, 1e-10, 1e4, 1e10, 1e300} {
				res := mustFit(t, scaled(by, a), 4, opts)
				if got := distance(product(scaled(1/by, res.W), res.H), a); math.Abs(got-want) > 1e-4 || res.Dead > 0 {
					t.Errorf("times %v: error %v and %d dead, want %v", by, got, res.Dead, want)
				}
			}
		}
	})
}

func TestExactFitsInEveryStorage(t *testing.T) {
	eachLoss(t, func(t *testing.T, opts Options) {
		for _, size := range sizes {
			a, _ := planted(2, size[0], size[1], 4)
			for _, by := range []float64{1, 1e-30, 1e30} {
				for name, stored := range testkit.Storages(scaled(by, a)) {
					if by != 1 && !strings.HasSuffix(name, "32") {
						continue
					}
					res := mustFit(t, stored, 4, opts)
					got := distance(product(res.W, res.H), stored)
					if got > 1e-5 || math.Abs(got-res.RelativeError) > 2e-7 {
						t.Errorf("%v %s times %v: error %v, reported as %v", size, name, by, got, res.RelativeError)
					}
				}
			}
		}
	})
}

func TestDegenerateMatrices(t *testing.T) {
	constant := func(rows, cols int, v float64) *mat.Dense {
		a := mat.NewDense(rows, cols, nil)
		a.Apply(func(_, _ int, _ float64) float64 { return v }, a)
		return a
	}
	holed, _ := planted(3, 60, 40, 4)
	holed.SetRow(7, make([]float64, 40))
	holed.SetCol(0, make([]float64, 60))
	x, _ := planted(4, 60, 40, 4)
	lone, identity := constant(30, 20, 0), constant(20, 20, 0)
	lone.Set(3, 4, 5)
	for i := range 20 {
		identity.Set(i, i, 1)
	}
	eachSolver(t, func(t *testing.T, opts Options) {
		for name, c := range map[string]struct {
			a mat.Matrix
			k int
		}{
			"zero rows and columns": {holed, 4}, "ones": {constant(60, 40, 1), 4}, "many ones": {constant(300, 200, 1), 4},
			"zeros": {constant(60, 40, 0), 4}, "k = n": {x, 40}, "large k = n": {noisy(4, 300, 40, 4), 40}, "one entry": {lone, 3}, "identity": {identity, 20},
			"one row": {x.Slice(1, 2, 0, 40), 1}, "one column": {x.Slice(0, 60, 1, 2), 1}, "one cell": {constant(1, 1, 3), 1},
		} {
			tol := 1e-3
			if opts.Method == Multiplicative {
				tol = 1e-2
			}
			res := mustFit(t, c.a, c.k, opts)
			if got := distance(product(res.W, res.H), c.a); got > tol {
				t.Errorf("%s: error %v with %d dead after %d iterations", name, got, res.Dead, res.Iterations)
			}
		}
	})
}

func TestFullRankIsExact(t *testing.T) {
	eachSolver(t, func(t *testing.T, opts Options) {
		for seed := range uint64(20) {
			a := randomMatrix(seeded(seed), 30, 6, 0.5)
			for _, stored := range []mat.Matrix{a, a.T()} {
				if res := mustFit(t, stored, 6, opts); distance(product(res.W, res.H), stored) > 1e-7 {
					t.Errorf("seed %d: error %v", seed, res.RelativeError)
				}
			}
		}
	})
}

func TestHeavyPenaltyReportsDeadFeatures(t *testing.T) {
	for _, size := range sizes {
		for _, opts := range []Options{{L1W: 1e3}, {L1H: 1e3}, {L1W: 1e300, L1H: 1e300}, {L1W: 1e3, Method: Multiplicative}} {
			if res := mustFit(t, noisy(5, size[0], size[1], 4), 4, opts); res.Dead != 4 || math.Abs(res.RelativeError-1) > 1e-6 {
				t.Errorf("%v %+v: %d dead and error %v, want 4 and 1", size, opts, res.Dead, res.RelativeError)
			}
		}
		for _, opts := range []Options{{L1W: 1e3, L1H: 1e3}, {L1W: 1e300, L2: 1e300}} {
			opts.Loss = KullbackLeibler
			if res := mustFit(t, noisy(5, size[0], size[1], 4), 4, opts); res.RelativeError < 0.95 {
				t.Errorf("%v %+v: error %v, want nearly 1", size, opts, res.RelativeError)
			}
		}
	}
}

func TestDeadStartIsRevived(t *testing.T) {
	a, h := planted(6, 60, 40, 4)
	h.SetRow(2, make([]float64, 40))
	eachSolver(t, func(t *testing.T, opts Options) {
		for _, start := range [][2]mat.Matrix{{nil, h}, {mat.NewDense(60, 4, nil), mat.NewDense(4, 40, nil)}} {
			opts.W, opts.H = start[0], start[1]
			if res := mustFit(t, a, 4, opts); res.Dead != 0 || res.RelativeError > 1e-2 {
				t.Errorf("%d dead and error %v", res.Dead, res.RelativeError)
			}
		}
	})
}

// If a penalty could be dodged, a long run would return to the plain fit.
func TestOneSidedPenaltyHolds(t *testing.T) {
	a := noisy(7, 60, 40, 4)
	zeros := func(m *mat.Dense) (n int) {
		for _, v := range m.RawMatrix().Data {
			if v == 0 {
				n++
			}
		}
		return n
	}
	plain := mustFit(t, a, 4, Options{Tol: 1e-10})
	onW, onH := mustFit(t, a, 4, Options{L1W: 2, Tol: 1e-10}), mustFit(t, a, 4, Options{L1H: 2, Tol: 1e-10})
	if zeros(onW.W) < zeros(plain.W)+20 || zeros(onH.H) < zeros(plain.H)+20 {
		t.Errorf("zeros of W: %d, with a penalty %d; of H: %d, with one %d", zeros(plain.W), zeros(onW.W), zeros(plain.H), zeros(onH.H))
	}
	// With one feature, a ridge divides the fit by 1 + L2.
	one, ridge := mustFit(t, a, 1, Options{Tol: 1e-10}), mustFit(t, a, 1, Options{L2: 0.25, Tol: 1e-10})
	testkit.Near(t, []float64{one.Weights[0] / ridge.Weights[0]}, []float64{1.25}, 1e-6)
}

func TestMultiplicativeUpdatesLeaveZero(t *testing.T) {
	a, _ := planted(8, 60, 40, 4)
	eachLoss(t, func(t *testing.T, opts Options) {
		opts.Method, opts.W, opts.H = Multiplicative, randomMatrix(seeded(1), 60, 4, 0.5), randomMatrix(seeded(2), 4, 40, 0.5)
		if res := mustFit(t, a, 4, opts); res.RelativeError > 1e-2 {
			t.Errorf("error %v", res.RelativeError)
		}
	})
}

// Multiplicative steps alone stall up to 13% above the minimum on these matrices.
func TestMultiplicativeUpdatesDoNotEndOnAPlateau(t *testing.T) {
	eachLoss(t, func(t *testing.T, opts Options) {
		for _, seed := range []uint64{1, 9, 10} {
			a := noisy(seed, 60, 40, 6)
			res := mustFit(t, a, 6, Options{Loss: opts.Loss, Method: Multiplicative, Start: Random, Seed: seed})
			opts.W, opts.H, opts.Tol = res.W, res.H, 1e-8
			if least := mustFit(t, a, 6, opts).Objective; res.Objective > 1.001*least {
				t.Errorf("seed %d: converged at %v, but descent goes on to %v", seed, res.Objective, least)
			}
		}
	})
}

func TestBadEntryIsNamed(t *testing.T) {
	for _, bad := range []float64{-1e-30, math.NaN(), math.Inf(1)} {
		a := noisy(9, 60, 40, 4)
		a.Set(17, 5, bad)
		for name, stored := range testkit.Storages(a) {
			res, err := Factorize(context.Background(), stored, 4, Options{})
			if cell, ok := errors.AsType[*operand.CellError](err); res != nil || !ok || cell.Row != 17 || cell.Col != 5 {
				t.Errorf("%s with %v: %v", name, bad, err)
			}
		}
	}
	a := noisy(9, 60, 40, 4)
	a.Set(17, 5, math.Copysign(0, -1))
	mustFit(t, a, 4, Options{})
}

func TestBadArguments(t *testing.T) {
	a := noisy(10, 6, 4, 2)
	for want, c := range map[string]struct {
		a    mat.Matrix
		k    int
		opts Options
	}{
		"nil":                        {nil, 1, Options{}},
		"0 x 0":                      {&mat.Dense{}, 1, Options{}},
		"k is 0, but must be from 1": {a, 0, Options{}},
		"from 1 to 4":                {a, 5, Options{}},
		"unknown loss":               {a, 2, Options{Loss: 7}},
		"unknown method":             {a, 2, Options{Method: -1}},
		"unknown start":              {a, 2, Options{Start: 2}},
		"Tol is NaN":                 {a, 2, Options{Tol: math.NaN()}},
		"L1H is -1":                  {a, 2, Options{L1H: -1}},
		"starting W: it is 6 x 4":    {a, 2, Options{W: a}},
		"starting H: row 0, column":  {a, 1, Options{H: mat.NewDense(1, 4, []float64{1, -1, 1, 1})}},
		"mask is 4 x 6":              {a, 2, Options{Missing: Missing{Mask: a.T()}}},
		"mask is a nil":              {a, 2, Options{Missing: Missing{Mask: (*mat.Dense)(nil)}}},
		"every cell":                 {a, 2, Options{Missing: Missing{Mask: randomMatrix(seeded(1), 6, 4, 1)}}},
	} {
		if res, err := Factorize(context.Background(), c.a, c.k, c.opts); res != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

// Counts on top of a large constant leave float32 no digits to work with.
func TestSmallSignalOnLargeOffset(t *testing.T) {
	a, _ := planted(11, 300, 150, 3)
	signal := mat.Norm(a, 2)
	a.Apply(func(_, _ int, v float64) float64 { return v + 1e3 }, a)
	res := mustFit(t, a, 5, Options{})
	if left := res.RelativeError * mat.Norm(a, 2) / signal; left > 0.05 {
		t.Errorf("%v of the signal is left after %d iterations", left, res.Iterations)
	}
}

// The tails of peaks are far below any floor, yet a fit of zero there would make
// the divergence infinite.
func TestDivergenceStaysFiniteOnTinyEntries(t *testing.T) {
	for _, size := range sizes {
		peaks := mat.NewDense(3, size[1], nil)
		peaks.Apply(func(i, j int, _ float64) float64 {
			return math.Exp(-math.Pow(float64(j*16)/float64(size[1])-float64(3*i+5), 2))
		}, peaks)
		a := product(randomMatrix(seeded(12), size[0], 3, 0.6), peaks)
		a.MulElem(a, randomMatrix(seeded(13), size[0], size[1], 1))
		res := mustFit(t, a, 3, Options{Loss: KullbackLeibler})
		testkit.Near(t, []float64{lossOf(KullbackLeibler, a, nil, res.W, res.H) / res.Objective}, []float64{1}, 1e-4)
	}
}

// Singular vectors mix blocks of equal size, and the start for the divergence clips
// those that are much larger than the rest.
func TestEachBlockGetsAFeature(t *testing.T) {
	for _, loss := range []Loss{Frobenius, KullbackLeibler} {
		for seed := range uint64(40) {
			k, growth := 8+int(seed%5), float64(1+seed%2)
			rng := rand.New(rand.NewPCG(seed, 1))
			rows, cols := 2+rng.IntN(5), 2+rng.IntN(3)
			block := make([]float64, rows+cols)
			for i := range block {
				block[i] = 0.1 + rng.ExpFloat64()
			}
			a := mat.NewDense(k*rows, k*cols, nil)
			for i := range k * rows {
				for j := range cols {
					a.Set(i, i/rows*cols+j, block[i%rows]*block[rows+j]*math.Pow(growth, float64(i/rows)))
				}
			}
			res, err := Factorize(t.Context(), a, k, Options{Loss: loss, Seed: seed})
			if err != nil {
				t.Fatal(err)
			}
			if res.RelativeError > 1e-5 {
				t.Errorf("%v, seed %d: the relative error is %g", loss, seed, res.RelativeError)
			}
		}
	}
}

func TestNoisyBlocks(t *testing.T) {
	const k, rows, cols = 30, 20, 15
	rng := rand.New(rand.NewPCG(1, 1))
	a := mat.NewDense(k*rows, k*cols, nil)
	for i := range k * rows {
		for j := range cols {
			a.Set(i, i/rows*cols+j, rng.Float64())
		}
	}
	for seed := range uint64(12) {
		opts := Options{Loss: []Loss{Frobenius, KullbackLeibler}[seed%2], Seed: seed}
		res, blocks := mustFit(t, a, k, opts), map[int]bool{}
		for c := range k {
			blocks[res.TopColumns(c, 1)[0].Index/cols] = true
		}
		if len(blocks) != k {
			t.Errorf("%v, seed %d: the features cover %d of %d blocks", opts.Loss, seed, len(blocks), k)
		}
	}
}

// countBlocks returns a block-diagonal matrix of counts, whose blocks differ in size and
// in rate, and the factors of its means.
func countBlocks(rng *rand.Rand, k int, leastRate float64) (a, w, h *mat.Dense) {
	var rows, cols []int // the block of each
	for b := range k {
		rows, cols = append(rows, slices.Repeat([]int{b}, 4+rng.IntN(10))...), append(cols, slices.Repeat([]int{b}, 3+rng.IntN(8))...)
	}
	w, h = mat.NewDense(len(rows), k, nil), mat.NewDense(k, len(cols), nil)
	for i, b := range rows {
		w.Set(i, b, (leastRate+float64(b%4*3))*(0.5+rng.Float64()))
	}
	for j, b := range cols {
		h.Set(b, j, 0.5+rng.Float64())
	}
	a = product(w, h)
	a.Apply(func(_, _ int, mean float64) float64 { return distuv.Poisson{Lambda: mean, Src: rng}.Rand() }, a)
	return a, w, h
}

// Descent alone often leaves two features on one block, and none on another.
func TestBlocksOfCountsAreFittedAsWellAsFromTheTruth(t *testing.T) {
	eachSolver(t, func(t *testing.T, opts Options) {
		for seed := range uint64(20) {
			k, rng, opts := []int{2, 5, 12, 24}[seed%4], seeded(seed), opts
			a, w, h := countBlocks(rng, k, 2)
			switch opts.Seed = seed; seed % 5 {
			case 2:
				opts.Start = Random
			case 3:
				opts.Start, opts.L2 = Random, 0.01
			case 4:
				a, w, h = countBlocks(rng, k, 8) // with gaps, a block as faint as the noise of others may be missed
				rows, cols := a.Dims()
				opts.Start, opts.Missing.Mask, opts.Shrink = Random, randomMatrix(rng, rows, cols, 0.03), 0.1
			}
			res := mustFit(t, a, k, opts)
			opts.W, opts.H = w, h
			if want := mustFit(t, a, k, opts).Objective; res.Objective > 1.01*want {
				t.Errorf("seed %d: the objective is %v, want %v", seed, res.Objective, want)
			}
		}
	})
}

// A block of a few counts weighs little beside the noise of the others, and falls apart
// into more pieces than there are features. So single runs may miss, but not by much.
func TestFaintBlocksOfCounts(t *testing.T) {
	const runs, k = 100, 8
	excess := 0.
	for seed := range uint64(runs) {
		a, w, h := countBlocks(seeded(seed), k, 0.3)
		res := mustFit(t, a, k, Options{Loss: KullbackLeibler, Seed: seed})
		excess += max(0, res.Objective/mustFit(t, a, k, Options{Loss: KullbackLeibler, W: w, H: h}).Objective-1)
	}
	if excess/runs > 0.009 {
		t.Errorf("the objective is on average %.2g above that of runs from the truth", excess/runs)
	}
}

// Rows of most widths are padded, and the padding must stay finite.
func TestMultiplicativeUpdatesUnderAPenaltyAtEveryWidth(t *testing.T) {
	a := noisy(1, 40, 30, 9)
	for k := 1; k <= 9; k++ {
		for _, opts := range []Options{{L1W: 0.1}, {L1H: 0.1}, {Shrink: 1}} {
			want := mustFit(t, a, k, opts).Objective
			opts.Method = Multiplicative
			if got := mustFit(t, a, k, opts).Objective; !(got < 1.1*want) {
				t.Errorf("k = %d, %+v: the objective is %v, want %v", k, opts, got, want)
			}
		}
	}
}
