package nmf

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/testkit"
)

func TestProjectionGivesTheFittedW(t *testing.T) {
	eachSolver(t, func(t *testing.T, base Options) {
		for _, size := range sizes {
			a, mask := scaled(1e3, noisy(1, size[0], size[1], 4)), randomMatrix(seeded(2), size[0], size[1], 0.2)
			for name, opts := range map[string]Options{
				"plain": {}, "penalised": {L1W: 0.3, L1H: 0.2, L2: 0.05}, "masked": {Missing: Missing{Mask: mask}, Shrink: 2},
			} {
				opts.Loss, opts.Method, opts.Tol = base.Loss, base.Method, 1e-3
				res := mustFit(t, a, 4, opts)
				w, err := res.Project(context.Background(), a, ProjectOptions{Missing: opts.Missing})
				if err != nil || distance(w, res.W) > 1e-5 {
					t.Fatalf("%v %s: off by %v, %v", size, name, distance(w, res.W), err)
				}
				if opts.Missing.Mask != nil {
					continue
				}
				// Beside a row a million times its size, a row comes out the same.
				batch := mat.NewDense(2, size[1], append(scaled(1e6, a.RowView(3)).RawMatrix().Data, a.RawRowView(9)...))
				w, err = res.Project(context.Background(), batch, ProjectOptions{})
				if err != nil || distance(w.RowView(1), res.W.RowView(9)) > 1e-5 {
					t.Errorf("%v %s: got %v, want %v, %v", size, name, w.RawRowView(1), res.W.RawRowView(9), err)
				}
			}
		}
	})
}

// Coordinate descent alone would need millions of sweeps.
func TestProjectionOntoFeaturesThatAreAlike(t *testing.T) {
	h, want := randomMatrix(seeded(3), 5, 40, 1), randomMatrix(seeded(4), 70, 5, 0.7)
	h.Apply(func(_, _ int, v float64) float64 { return 100 + v }, h)
	for _, loss := range []Loss{Frobenius, KullbackLeibler} {
		w, err := (&Model{H: h, Loss: loss}).Project(context.Background(), product(want, h), ProjectOptions{})
		if err != nil || distance(w, want) > 1e-6 {
			t.Errorf("%v: off by %v, %v", loss, distance(w, want), err)
		}
	}
}

func TestProjectionIgnoresColumnsThatNoFeatureHas(t *testing.T) {
	for _, loss := range []Loss{Frobenius, KullbackLeibler} {
		m := Model{H: mat.NewDense(2, 3, []float64{1, 0, 0, 0, 1, 0}), Loss: loss}
		w, err := m.Project(context.Background(), mat.NewDense(3, 3, []float64{2, 3, 9, 0, 0, 9, 0, 0, 0}), ProjectOptions{})
		if err != nil {
			t.Fatal(err)
		}
		testkit.Near(t, w.RawMatrix().Data, []float64{2, 3, 0, 0, 0, 0}, 1e-9)
	}
}

func TestProjectionOfOneSparseRow(t *testing.T) {
	h := randomMatrix(seeded(5), 3, 400, 0.5)
	rows := randomMatrix(seeded(6), 40, 400, 0.05)
	for _, loss := range []Loss{Frobenius, KullbackLeibler} {
		m := Model{H: h, Loss: loss}
		all, errAll := m.Project(context.Background(), rows, ProjectOptions{})
		one, errOne := m.Project(context.Background(), rows.Slice(7, 8, 0, 400), ProjectOptions{})
		if err := cmp.Or(errAll, errOne); err != nil {
			t.Fatal(err)
		}
		testkit.Near(t, one.RawRowView(0), all.RawRowView(7), 1e-9)
	}
}

func TestProjectionOfFewDenseRows(t *testing.T) {
	rows := randomMatrix(seeded(6), 40, 50, 0.8)
	for _, k := range []int{1, 2, 4, 11} {
		m := Model{H: randomMatrix(seeded(5), k, 50, 0.5), Penalty: scaled(0.2, randomMatrix(seeded(7), 3, k, 1))}
		all, err := m.Project(t.Context(), rows, ProjectOptions{})
		if err != nil {
			t.Fatal(err)
		}
		for n := 1; n <= 5; n++ {
			for name, few := range testkit.Storages(rows.Slice(0, n, 0, 50)) {
				if w, err := m.Project(t.Context(), few, ProjectOptions{}); err != nil || distance(w, all.Slice(0, n, 0, k)) > 1e-6 {
					t.Errorf("k = %d, %d rows, %s: got %v, %v", k, n, name, w, err)
				}
			}
		}
	}
}

// The formula for one or two features must agree with the active-set method, also where
// the features are nearly the same, and must leave those that are the same to that method.
func TestDirectSolutionIsTheOptimum(t *testing.T) {
	for seed := range uint64(200) {
		rng, k := seeded(seed), 1+int(seed%2)
		y, a := randomMatrix(rng, 9, k, 1), randomMatrix(rng, 20, 9, 0.5)
		offset := math.Pow(10, float64(rng.IntN(9))) - 1
		y.Apply(func(_, _ int, v float64) float64 { return (v + offset) / (1 + offset) }, y)
		gram, penalty, s := product(y.T(), y).RawMatrix().Data, newRowPenalty(k), newSystem[float64](workspace{}, k)
		if seed%3 == 0 {
			penalty.linear[0], penalty.ridge[k-1] = rng.Float64(), rng.Float64()
		}
		s.setPenalty(penalty)
		if s.setGram(gram); !s.isDirect() {
			if offset < 100 {
				t.Errorf("seed %d: features that are apart have no direct solution", seed)
			}
			continue
		}
		b, x, want := blas.View(product(a, y)), workspace{}.newBlock[float64](20, k), workspace{}.newBlock[float64](20, k)
		loss := s.solveDirectly(gram, b, x) + math.Pow(mat.Norm(a, 2), 2)
		for i := range b.Rows {
			new(activeSet).solveExactly(s, b.Row(i), want.Row(i))
		}
		testkit.Near(t, x.Data, want.Data, 1e-6)
		testkit.Near(t, []float64{loss}, []float64{lossOf(Frobenius, a, nil, x, y.T())}, 1e-12)
	}
}

func TestBadProjections(t *testing.T) {
	h := mat.NewDense(1, 2, []float64{1, 1})
	for want, c := range map[string]struct {
		m Model
		a mat.Matrix
	}{
		"no H":                         {Model{}, h},
		"1 columns, but the model has": {Model{H: h}, h.T()},
		"row 0, column 0":              {Model{H: h}, scaled(-1, h)},
		"Penalty: it is 1 x 2":         {Model{H: h, Penalty: h}, h},
	} {
		if _, err := c.m.Project(context.Background(), c.a, ProjectOptions{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestTopIsASortedPrefix(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		values, n := rapid.SliceOf(rapid.IntRange(0, 9)).Draw(t, "values"), rapid.IntRange(0, 12).Draw(t, "n")
		var want []Entry
		for i, v := range values {
			if v > 0 {
				want = append(want, Entry{i, float64(v)})
			}
		}
		slices.SortStableFunc(want, func(a, b Entry) int { return cmp.Compare(b.Value, a.Value) })
		if got := top(len(values), n, func(i int) float64 { return float64(values[i]) }); !slices.Equal(got, want[:min(n, len(want))]) {
			t.Fatalf("got %v, want the first of %v", got, want)
		}
	})
}
