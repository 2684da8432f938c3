package pca

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/testkit"
	"github.com/lowrank-go/lowrank/svd"
)

func filled(rows, cols int, f func(i, j int) float64) *mat.Dense {
	x := mat.NewDense(rows, cols, nil)
	x.Apply(func(i, j int, _ float64) float64 { return f(i, j) }, x)
	return x
}

func gaussian(rows, cols int) *mat.Dense {
	rng := rand.New(rand.NewPCG(uint64(rows), uint64(cols)))
	return filled(rows, cols, func(_, _ int) float64 { return rng.NormFloat64() })
}

// mixed has full columns with large means beside columns that are mostly zero.
func mixed(rng *rand.Rand, rows, cols int) *mat.Dense {
	return filled(rows, cols, func(_, j int) float64 {
		if j%7 == 3 && rng.IntN(50) > 0 {
			return 30 + rng.NormFloat64()
		}
		return float64(rng.IntN(3)/2) * (1 + rng.NormFloat64()) * 9 / float64(3+j%11)
	})
}

func mustFit(t rapid.TB, x mat.Matrix, k int, opts Options) *Model {
	t.Helper()
	m, err := Fit(context.Background(), x, k, opts)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// standardized is R's scale, with the mean found in two passes.
func standardized(x mat.Matrix, opts Options) *mat.Dense {
	rows, cols := x.Dims()
	out := mat.NewDense(rows, cols, nil)
	for j := range cols {
		column := mat.Col(nil, j, x)
		if !opts.NoCenter {
			first := column[0]
			rest := slices.Clone(column)
			floats.AddConst(-first, rest)
			floats.AddConst(-(first + floats.SumCompensated(rest)/float64(rows)), column)
		}
		if norm := floats.Norm(column, 2); opts.Scale && norm > 0 {
			floats.Scale(math.Sqrt(float64(max(1, rows-1)))/norm, column)
		}
		out.SetCol(j, column)
	}
	return out
}

func tolerance(x mat.Matrix) float64 {
	if operand.Is32(x) {
		return 3e-4
	}
	return 3e-8
}

func near(t rapid.TB, what string, got, want mat.Matrix, tol float64) {
	t.Helper()
	var diff mat.Dense
	diff.Sub(got, want)
	for _, d := range diff.RawMatrix().Data {
		if !(math.Abs(d) <= tol) {
			t.Fatalf("%s: off by %g, beyond %g", what, d, tol)
		}
	}
}

func vector(v []float64) mat.Matrix { return mat.NewVecDense(len(v), v) }

// checkDefinition compares m with a dense SVD of the centred and scaled x.
func checkDefinition(t rapid.TB, name string, x mat.Matrix, m *Model, opts Options) {
	t.Helper()
	a, k, tol := standardized(x, opts), len(m.StdDev), tolerance(x)
	rows, _ := a.Dims()
	var dense mat.SVD
	if !dense.Factorize(a, mat.SVDNone) {
		t.Fatal("no reference")
	}
	values, shares := dense.Values(nil), make([]float64, k)
	top, norm := values[0], floats.Norm(values, 2)
	for i := range k {
		if norm > 0 {
			shares[i] = (values[i] / norm) * (values[i] / norm)
		}
		values[i] /= math.Sqrt(float64(max(1, rows-1)))
	}
	near(t, name+": sdev", vector(m.StdDev), vector(values[:k]), tol*values[0])
	near(t, name+": proportion", vector(m.Proportion), vector(shares), tol)
	near(t, name+": cumulative", vector(m.Cumulative), vector(floats.CumSum(shares, shares)), tol)

	var scores, gram mat.Dense
	scores.Mul(a, m.Rotation)
	near(t, name+": scores", m.Scores, &scores, tol*top)
	gram.Mul(m.Rotation.T(), m.Rotation)
	near(t, name+": orthonormality", &gram, mat.NewDiagDense(k, slices.Repeat([]float64{1}, k)), tol)
	projected, err := m.Project(x)
	if err != nil {
		t.Fatal(name, err)
	}
	near(t, name+": projection", projected, m.Scores, tol*top)
}

func TestDefinition(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		rng := testkit.Rand(t)
		rows, cols := 1+rng.IntN(45), 1+rng.IntN(45)
		k, opts := 1+rng.IntN(min(rows, cols)), Options{NoCenter: rng.IntN(3) == 0, Scale: rng.IntN(2) == 0}
		for name, x := range testkit.Storages(mixed(rng, rows, cols)) {
			checkDefinition(t, name, x, mustFit(t, x, k, opts), opts)
		}
	})
}

func TestAgainstGonum(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		rng := testkit.Rand(t)
		cols := 2 + rng.IntN(12)
		x := mixed(rng, 30+rng.IntN(100), cols)
		var pc stat.PC
		if !pc.PrincipalComponents(x, nil) {
			t.Fatal("no reference")
		}
		var axes mat.Dense
		pc.VectorsTo(&axes)
		m := mustFit(t, x, cols, Options{})
		for i, variance := range pc.VarsTo(nil) {
			cos := mat.Dot(axes.ColView(i), m.Rotation.ColView(i))
			if math.Abs(m.StdDev[i]*m.StdDev[i]/variance-1) > 1e-10 || math.Abs(cos) < 1-1e-10 {
				t.Fatalf("component %d: sdev %v for variance %v, cosine %v", i, m.StdDev[i], variance, cos)
			}
		}
	})
}

func TestEveryMethodAndWorkerCount(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, a := range []*mat.Dense{mixed(rng, 900, 130), mixed(rng, 120, 700)} {
		for name, x := range testkit.Storages(a) {
			for _, method := range []svd.Method{svd.Lanczos, svd.Direct} {
				opts := Options{Method: method, Scale: method == svd.Direct, Workers: 1}
				m := mustFit(t, x, 3, opts)
				if m.Method != method {
					t.Errorf("%s: ran %v, not %v", name, m.Method, method)
				}
				if name == "dense64" || name == "sparse32T" {
					checkDefinition(t, name, x, m, opts)
				}
				opts.Workers = 7
				if other := mustFit(t, x, 3, opts); !mat.Equal(other.Scores, m.Scores) || !mat.Equal(other.Rotation, m.Rotation) {
					t.Errorf("%s, %v: the bits depend on the workers", name, method)
				}
			}
		}
	}
}

func TestTallSparseDataTakesOnePass(t *testing.T) {
	for name, x := range testkit.Storages(mixed(rand.New(rand.NewPCG(9, 10)), 2000, 40)) {
		if name != "sparse64" && name != "sparse32" {
			continue
		}
		for _, opts := range []Options{{}, {Scale: true}} {
			m := mustFit(t, x, 5, opts)
			if checkDefinition(t, name, x, m, opts); m.Iterations != 1 {
				t.Errorf("%s: %d iterations", name, m.Iterations)
			}
		}
	}
}

func TestUnproject(t *testing.T) {
	x := mixed(rand.New(rand.NewPCG(3, 4)), 40, 8)
	for i := range 8 {
		m := mustFit(t, x, 8, Options{NoCenter: i&1 != 0, Scale: i&2 != 0, Whiten: i&4 != 0})
		back, err := m.Unproject(m.Scores)
		if err != nil {
			t.Fatal(err)
		}
		near(t, "full rank", back, x, 1e-11)
		if _, err := m.Unproject(x.T()); err == nil {
			t.Error("accepted scores of the wrong width")
		}
	}
}

func TestFitShare(t *testing.T) {
	g := gaussian(300, 120)
	x := filled(300, 120, func(i, j int) float64 { return g.At(i, j) / math.Sqrt(float64(1+j)) })
	all := mustFit(t, x, 120, Options{})
	for _, share := range []float64{1e-9, 0.5, 0.8, 0.97, 1} {
		want, _ := slices.BinarySearch(all.Cumulative, share-1e-12)
		m, err := FitShare(t.Context(), x, share, Options{})
		if err != nil || len(m.StdDev) != want+1 {
			t.Fatalf("share %v: %d components, want %d: %v", share, len(m.StdDev), want+1, err)
		}
		checkDefinition(t, "share", x, m, Options{})
	}
	for name, x := range testkit.Storages(rank3(0)) {
		if m, err := FitShare(t.Context(), x, 1, Options{}); err != nil || len(m.StdDev) != 3 {
			t.Errorf("%s: all of the variance of rank 3 took %d components: %v", name, len(m.StdDev), err)
		}
	}
	for _, share := range []float64{0, 1.1, math.NaN()} {
		if _, err := FitShare(t.Context(), x, share, Options{}); err == nil {
			t.Errorf("accepted a share of %v", share)
		}
	}
}

func TestBadInput(t *testing.T) {
	good := gaussian(9, 4)
	m := mustFit(t, good, 2, Options{})
	for _, bad := range []float64{math.NaN(), math.Inf(-1)} {
		a := mat.DenseCopyOf(good)
		a.Set(4, 2, bad)
		for name, x := range testkit.Storages(a) {
			_, fitErr := Fit(t.Context(), x, 2, Options{})
			_, projectErr := m.Project(x)
			for _, err := range []error{fitErr, projectErr} {
				if cell, ok := errors.AsType[*operand.CellError](err); !ok || cell.Row != 4 || cell.Col != 2 {
					t.Errorf("%s, %v: %v", name, bad, err)
				}
			}
		}
	}
	for _, x := range []mat.Matrix{nil, (*mat.Dense)(nil), &mat.Dense{}, good.Slice(0, 9, 0, 1)} {
		if _, err := Fit(t.Context(), x, 2, Options{}); err == nil {
			t.Errorf("fitted %T", x)
		}
		if _, err := m.Project(x); err == nil {
			t.Errorf("projected %T", x)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Fit(ctx, good, 2, Options{}); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
	if m, err := Fit(t.Context(), gaussian(300, 200), 5, Options{Method: svd.Lanczos, MaxIter: 2}); m == nil || m.Converged || !errors.Is(err, ErrNotConverged) {
		t.Errorf("a run cut short gave %v", err)
	}
}

func TestExtremeSpreadNamesTheColumnOfTheData(t *testing.T) {
	x := mat.NewDense(2, 3, []float64{5, 0, 1, 5, 1e-310, 2})
	for _, top := range []int{0, 2} {
		_, err := Fit(t.Context(), x, 1, Options{Scale: true, TopVariable: top})
		if line, ok := errors.AsType[*operand.LineError](err); !ok || line.IsRow || line.Index != 1 {
			t.Errorf("keeping %d columns: got %v", top, err)
		}
	}
}

// A bad cell may be found before the columns are chosen, or after.
func TestProjectNamesTheColumnOfTheData(t *testing.T) {
	x := mat.NewDense(3, 4, []float64{1, 9, 1, 0, 1, 0, 1, 9, 1, 4, 1, 2})
	for _, opts := range []Options{{TopVariable: 2}, {TopVariable: 2, Log1p: true}, {TopVariable: 2, NormalizeRows: true}} {
		m := mustFit(t, x, 1, opts)
		for _, j := range m.Kept {
			rows := mat.DenseCopyOf(x)
			rows.Set(2, j, math.NaN())
			_, err := m.Project(rows)
			if cell, ok := errors.AsType[*operand.CellError](err); !ok || cell.Row != 2 || cell.Col != j {
				t.Errorf("%+v, column %d: got %v", opts, j, err)
			}
		}
	}
}

// One row has a path of its own.
func TestProjectRowByRow(t *testing.T) {
	x := mixed(rand.New(rand.NewPCG(1, 2)), 70, 130)
	for _, opts := range []Options{{}, {Scale: true, Whiten: true}, {NoCenter: true}} {
		m := mustFit(t, x, 9, opts)
		for i := range 70 {
			row := x.Slice(i, i+1, 0, 130)
			for _, row := range []mat.Matrix{row, mat.DenseCopyOf(row.T()).T()} {
				got, err := m.Project(row)
				if err != nil || !floats.EqualApprox(got.RawRowView(0), m.Scores.RawRowView(i), 1e-10) {
					t.Fatalf("%+v: row %d has scores %v, want %v: %v", opts, i, got, m.Scores.RawRowView(i), err)
				}
			}
		}
		if _, err := m.Project(mat.NewDense(1, 130, append(make([]float64, 129), math.NaN()))); err == nil {
			t.Errorf("%+v: projected a NaN", opts)
		}
	}
}
