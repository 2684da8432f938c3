package nmf

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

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
