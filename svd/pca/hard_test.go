package pca

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/testkit"
	"github.com/lowrank-go/lowrank/svd"
)

func TestLargeMean(t *testing.T) {
	for _, g := range []*mat.Dense{gaussian(500, 10), gaussian(150, 90), gaussian(90, 150)} {
		rows, cols := g.Dims()
		for _, offset := range []float64{1e3, 1e6, 1e9} {
			for name, x := range testkit.Storages(filled(rows, cols, func(i, j int) float64 { return g.At(i, j) + offset })) {
				if offset == 1e9 && operand.Is32(x) || cols > 10 && offset == 1e6 {
					continue
				}
				opts := Options{Method: svd.Lanczos}
				checkDefinition(t, fmt.Sprint(name, " + ", offset), x, mustFit(t, x, 4, opts), opts)
			}
		}
	}
}

// The mean of such a column is no float64, and the shares must be those of the
// matrix that its rounded mean leaves.
func TestSpreadOfOneUlp(t *testing.T) {
	g := gaussian(50, 3)
	for _, size := range []float64{1, 0x1p-700} {
		a := filled(50, 3, func(i, j int) float64 { return size * (1 + 0x1p-52*math.Round(g.At(i, j)+0.4)) })
		for name, x := range testkit.Storages(a) {
			if !operand.Is32(x) {
				checkDefinition(t, name, x, mustFit(t, x, 3, Options{Scale: true}), Options{Scale: true})
			}
		}
	}
}

func TestExtremeMagnitudes(t *testing.T) {
	g := gaussian(60, 7)
	for _, size := range []float64{1e-300, 1e-30, 1e30, 1e300} {
		a := filled(60, 7, func(i, j int) float64 { return size * max(0, g.At(i, j)+float64(j*j)) })
		for name, x := range testkit.Storages(a) {
			if operand.Is32(x) && math.Abs(math.Log10(size)) > 31 {
				continue
			}
			for _, opts := range []Options{{}, {Scale: true}, {NoCenter: true}} {
				checkDefinition(t, fmt.Sprint(name, " times ", size), x, mustFit(t, x, 3, opts), opts)
			}
		}
	}
}

func TestNoVariance(t *testing.T) {
	for name, x := range testkit.Storages(filled(300, 7, func(_, _ int) float64 { return 0.1 })) {
		for _, opts := range []Options{{}, {Scale: true, Whiten: true}} {
			m := mustFit(t, x, 2, opts)
			if floats.Max(m.StdDev) != 0 || m.Cumulative[1] != 0 || mat.Norm(m.Scores, 1) != 0 || len(m.Constant) != 7 {
				t.Errorf("%s: sdev %v, proportion %v, constant %v", name, m.StdDev, m.Proportion, m.Constant)
			}
		}
		if m, err := FitShare(t.Context(), x, 0.9, Options{}); err != nil || len(m.StdDev) != 1 {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestScalingConstantAndTinyColumns(t *testing.T) {
	g := gaussian(200, 4)
	a := filled(200, 4, func(i, j int) float64 { return []float64{g.At(i, j), 0.1, 1e-20 * g.At(i, j), g.At(i, j)}[j] })
	for name, x := range testkit.Storages(a) {
		m := mustFit(t, x, 4, Options{Scale: true})
		checkDefinition(t, name, x, m, Options{Scale: true})
		if total := floats.Dot(m.StdDev, m.StdDev); math.Abs(total-3) > tolerance(x) || !slices.Equal(m.Constant, []int{1}) {
			t.Errorf("%s: total variance %v, constant columns %v", name, total, m.Constant)
		}
	}
}

func rank3(offset float64) *mat.Dense {
	var x mat.Dense
	x.Mul(gaussian(80, 3), gaussian(3, 12))
	floats.AddConst(offset, x.RawMatrix().Data)
	return &x
}

func TestWhiteningLeavesNullAxesAlone(t *testing.T) {
	for _, offset := range []float64{0, 1e5} {
		for name, x := range testkit.Storages(rank3(offset)) {
			m := mustFit(t, x, 6, Options{Whiten: true})
			projected, err := m.Project(x)
			if err != nil {
				t.Fatal(err)
			}
			near(t, name, projected, m.Scores, tolerance(x))
			var cov mat.SymDense
			stat.CovarianceMatrix(&cov, m.Scores, nil)
			near(t, fmt.Sprint(name, " + ", offset), &cov, mat.NewDiagDense(6, []float64{1, 1, 1, 0, 0, 0}), tolerance(x))
		}
	}
}

func TestWhiteningKeepsSmallRealAxes(t *testing.T) {
	g := gaussian(100, 3)
	x := filled(100, 3, func(i, j int) float64 { return []float64{1e9 + 1e4*g.At(i, j), 1e-7 * g.At(i, j), 1e20}[j] })
	var cov mat.SymDense
	stat.CovarianceMatrix(&cov, mustFit(t, x, 3, Options{Whiten: true}).Scores, nil)
	near(t, "covariance", &cov, mat.NewDiagDense(3, []float64{1, 1, 0}), 1e-8)
}

// Small means are taken from the scores, and large ones from the data.
func TestProjectionKeepsItsDigitsAtAnyMean(t *testing.T) {
	g := gaussian(300, 40)
	for _, scale := range []float64{1e-200, 1, 1e200} {
		for _, offset := range []float64{0, 1, 100, 1e3, 1e9} {
			x := filled(300, 40, func(i, j int) float64 { return scale * (g.At(i, j) + offset) })
			m := mustFit(t, x, 5, Options{})
			var want mat.Dense
			want.Mul(filled(300, 40, func(i, j int) float64 { return x.At(i, j) - m.Center[j] }), m.Rotation)
			for _, stored := range []mat.Matrix{x, mat.DenseCopyOf(x.T()).T()} {
				got, err := m.Project(stored)
				if err != nil {
					t.Fatal(err)
				}
				if miss := floats.Distance(got.RawMatrix().Data, want.RawMatrix().Data, math.Inf(1)); !(miss <= 1e-12*m.StdDev[4]) {
					t.Errorf("scale %g, offset %g: a score is off by %g", scale, offset, miss)
				}
			}
			x.Set(7, 3, math.Inf(1))
			if _, err := m.Project(x); err == nil {
				t.Errorf("scale %g, offset %g: projected an infinity", scale, offset)
			}
		}
	}
}
