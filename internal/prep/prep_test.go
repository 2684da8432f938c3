package prep

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/lowrank-go/lowrank/internal/modelfile"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/testkit"
)

// reference does each step as its definition reads. It takes the choice of columns
// from the steps, having checked it, since rounding may break a tie either way.
func reference(t *rapid.T, a *mat.Dense, o Options, s Steps) *mat.Dense {
	x := mat.DenseCopyOf(a)
	rows, cols := x.Dims()
	for i := range rows {
		row := x.RawRowView(i)
		if total := floats.Sum(row); o.NormalizeRows && total > 0 {
			floats.Scale(s.RowTotal/total, row)
		}
	}
	if o.Log1p {
		x.Apply(func(_, _ int, v float64) float64 { return math.Log1p(v) }, x)
	}
	var kept [][]float64
	least, most := math.Inf(1), 0.0
	for j := range cols {
		column := mat.Col(nil, j, x)
		if spread := stat.PopStdDev(column, nil); s.Keep == nil || slices.Contains(s.Keep, j) {
			kept, least = append(kept, column), min(least, spread)
		} else {
			most = max(most, spread)
		}
	}
	if most > least*(1+1e-4)+1e-4 || o.TopVariable > 0 && len(kept) != min(cols, o.TopVariable) {
		t.Fatalf("kept %v, with a spread of %v, and dropped one of %v", s.Keep, least, most)
	}
	out := mat.NewDense(rows, len(kept), nil)
	for j, column := range kept {
		if norm := floats.Norm(column, 2); o.Scale && norm > 0 {
			floats.Scale(math.Sqrt(float64(rows-1))/norm, column)
		}
		out.SetCol(j, column)
	}
	return out
}

func TestAgainstDefinition(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		rng := testkit.Rand(t)
		a := mat.NewDense(2+rng.IntN(90), 1+rng.IntN(20), nil)
		a.Apply(func(_, _ int, _ float64) float64 { return []float64{0, 0, 0, 1, 2, 0.25, 256, 300}[rng.IntN(8)] }, a)
		o := Options{NormalizeRows: rng.IntN(2) == 0, Log1p: rng.IntN(2) == 0, Scale: rng.IntN(2) == 0, TopVariable: rng.IntN(15)}
		for name, x := range testkit.Storages(a) {
			s, got, err := Fit(nil, x, o)
			if err != nil {
				t.Fatal(name, err)
			}
			tol := 1e-12
			if operand.Is32(x) {
				tol = 1e-5
			}
			if want := reference(t, a, o, s); !mat.EqualApprox(got, want, tol) {
				t.Fatalf("%s, %+v: got\n%v\nwant\n%v", name, o, mat.Formatted(got), mat.Formatted(want))
			}
			stored, _ := operand.Untranspose(got)
			if _, isSparse := stored.(mat.NonZeroDoer); isSparse != strings.Contains(name, "sparse") || operand.Is32(got) != operand.Is32(x) {
				t.Fatalf("%s became %T", name, got)
			}
			if again, err := reloaded(t, s).Apply(nil, x); err != nil || !mat.Equal(again, got) {
				t.Fatalf("%s: the saved steps give another matrix: %v", name, err)
			}
			if !mat.Equal(x, a) {
				t.Fatalf("%s: the input changed", name)
			}
		}
	})
}

func reloaded(t *rapid.T, s Steps) Steps {
	f := modelfile.New("test")
	s.Put(f, nil)
	var b bytes.Buffer
	if err := f.Write(&b); err != nil {
		t.Fatal(err)
	}
	s, err := modelfile.Read(&b, "test", func(f *modelfile.File) Steps {
		loaded, _ := Get(f)
		return loaded
	})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestRowsGoToTheMedianTotal(t *testing.T) {
	s, _, err := Fit(nil, mat.NewDense(5, 1, []float64{1, 0, 100, 2, 4}), Options{NormalizeRows: true})
	if err != nil || s.RowTotal != 3 {
		t.Errorf("got %v, %v", s.RowTotal, err)
	}
}

func TestBadCellsAreNamed(t *testing.T) {
	for _, c := range []struct {
		value float64
		o     Options
	}{
		{-0.5, Options{NormalizeRows: true}},
		{-1, Options{Log1p: true}},
		{math.NaN(), Options{Log1p: true}},
		{math.NaN(), Options{TopVariable: 1}},
		{math.Inf(1), Options{Scale: true, Missing: true}},
	} {
		for name, x := range testkit.Storages(mat.NewDense(2, 3, []float64{1, 2, 3, 4, 5, c.value})) {
			_, _, err := Fit(nil, x, c.o)
			if cell, ok := errors.AsType[*operand.CellError](err); !ok || cell.Row != 1 || cell.Col != 2 {
				t.Errorf("%s, %v, %+v: %v", name, c.value, c.o, err)
			}
		}
	}
}

func TestMissingCellsStayMissing(t *testing.T) {
	a := mat.NewDense(3, 3, []float64{1, 2, 3, 2, math.NaN(), 6, 1, 2, 3})
	for name, x := range testkit.Storages(a) {
		_, got, err := Fit(nil, x, Options{NormalizeRows: true, Scale: true, Missing: true})
		if err != nil {
			t.Fatal(name, err)
		}
		// Row 1 is twice the others, and every column ends up constant.
		if want := math.Sqrt(2.0 / 3); !math.IsNaN(got.At(1, 1)) || math.Abs(got.At(1, 0)-want) > 1e-6 || math.Abs(got.At(0, 1)-want) > 1e-6 {
			t.Errorf("%s: got %v", name, mat.Formatted(got))
		}
	}
}

func TestColumns(t *testing.T) {
	want := mat.NewDense(2, 3, []float64{3, 0, 1, 0, 0, 4})
	for name, x := range testkit.Storages(mat.NewDense(2, 3, []float64{1, 2, 3, 4, 5, 0})) {
		if got, err := Columns(nil, x, []int{2, -1, 0}); err != nil || !mat.Equal(got, want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}
