package accuracy_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/bench/accuracy"
	"github.com/lowrank-go/lowrank/bench/workload"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/nmf"
	"github.com/lowrank-go/lowrank/svd"
	"github.com/lowrank-go/lowrank/svd/pca"
)

func TestGate(t *testing.T) {
	report, err := accuracy.Gate(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if err := report.Err(); err != nil {
		t.Fatal(err)
	}
	t.Log("\n", report.Summary())
}

func truncated(a mat.Matrix, k int, opts svd.Options) (accuracy.SVD, error) {
	res, err := svd.Truncated(context.Background(), a, k, opts)
	if res == nil {
		return accuracy.SVD{}, err
	}
	return accuracy.SVD{U: res.U, V: res.V, Values: res.Values}, nil
}

// only leaves out every case but one.
func only(name string) accuracy.Options {
	return accuracy.Options{Skip: func(n string, _, _ int) bool { return n != name }}
}

// wantFailures checks that the report fails, in just these metrics.
func wantFailures(t *testing.T, report accuracy.Report, metrics ...string) {
	t.Helper()
	var got []string
	for _, m := range report.Failures() {
		got = append(got, m.Metric)
	}
	slices.Sort(got)
	if got = slices.Compact(got); !slices.Equal(got, metrics) || (report.Err() == nil) != (len(metrics) == 0) {
		t.Errorf("failed in %v, want %v:\n%s", got, metrics, report)
	}
}

func scaleColumn(m mat.Matrix, j int, factor float64) {
	col := m.(*mat.Dense).ColView(j).(*mat.VecDense)
	col.ScaleVec(factor, col)
}

func TestDegradedSVDTripsTheGate(t *testing.T) {
	spoil := func(change func(*accuracy.SVD)) func(mat.Matrix, int) (accuracy.SVD, error) {
		return func(a mat.Matrix, k int) (accuracy.SVD, error) {
			f, err := truncated(a, k, svd.Options{})
			change(&f)
			return f, err
		}
	}
	for _, c := range []struct {
		name, problem string
		solve         func(mat.Matrix, int) (accuracy.SVD, error)
		metrics       []string
	}{
		{"sound", "flat, sparse", spoil(func(*accuracy.SVD) {}), nil},
		{"other signs", "flat, sparse", spoil(func(f *accuracy.SVD) { scaleColumn(f.U, 1, -1); scaleColumn(f.V, 1, -1) }), nil},
		{"one sign", "flat, dense", spoil(func(f *accuracy.SVD) { scaleColumn(f.U, 1, -1) }), []string{"residual"}},
		{"a value off by 1e-7", "flat, sparse", spoil(func(f *accuracy.SVD) { f.Values[3] *= 1 + 1e-7 }), []string{"residual", "value"}},
		{"a vector long by 1e-12", "flat, sparse", spoil(func(f *accuracy.SVD) { scaleColumn(f.V, 9, 1+1e-12) }), []string{"orthogonality"}},
		{"small values lost", "graded, dense", spoil(func(f *accuracy.SVD) { clear(f.Values[22:]) }), []string{"residual", "value"}},
		{"NaN value", "rank 3 times 1e+300, dense", spoil(func(f *accuracy.SVD) { f.Values[4] = math.NaN() }), []string{"residual", "value"}},
		{"NaN vector", "flat, sparse", spoil(func(f *accuracy.SVD) { scaleColumn(f.U, 2, math.NaN()) }), []string{"orthogonality", "residual"}},
		{"too few values", "flat, sparse", spoil(func(f *accuracy.SVD) { f.Values = f.Values[:9] }), []string{"answer"}},
		{"panic", "bad NaN, dense", spoil(func(*accuracy.SVD) { panic("no") }), []string{"answer"}},
		{"stopped early", "large cluster, sparse", func(a mat.Matrix, k int) (accuracy.SVD, error) {
			return truncated(a, k, svd.Options{Method: svd.Lanczos, MaxIter: 5})
		}, []string{"residual", "value"}},
		{"float32 inside", "flat, dense", func(a mat.Matrix, k int) (accuracy.SVD, error) {
			return truncated(workload.Float32(a), k, svd.Options{})
		}, []string{"orthogonality", "residual", "value"}},
		{"a tied value missed", "five tied values, sparse", func(a mat.Matrix, k int) (accuracy.SVD, error) {
			f, err := truncated(a, k+1, svd.Options{})
			drop := func(m mat.Matrix) mat.Matrix { return m.(*mat.Dense).Slice(0, 205, 1, k+1) }
			return accuracy.SVD{U: drop(f.U), V: drop(f.V), Values: f.Values[1:]}, err
		}, []string{"value"}},
		{"NaN accepted", "bad NaN, sparse", func(mat.Matrix, int) (accuracy.SVD, error) { return accuracy.SVD{}, nil }, []string{"refusal"}},
	} {
		t.Run(c.name, func(t *testing.T) { wantFailures(t, accuracy.CheckSVD(c.solve, only(c.problem)), c.metrics...) })
	}
}

func TestTripletsThatAreNotTheLargestFail(t *testing.T) {
	a := workload.Decay(40, 30)
	all := must(denseSVD(a, 6))
	from := func(first int) accuracy.SVD {
		return accuracy.SVD{
			U: all.U.(*mat.Dense).Slice(0, 40, first, first+5), V: all.V.(*mat.Dense).Slice(0, 30, first, first+5),
			Values: all.Values[first : first+5],
		}
	}
	wantFailures(t, accuracy.MeasureSVD(a, from(0), accuracy.Options{}))
	wantFailures(t, accuracy.MeasureSVD(a, from(1), accuracy.Options{}), "largest")
}

func TestDegradedPCATripsTheGate(t *testing.T) {
	solver := func(opts pca.Options, sdFactor float64) func(mat.Matrix, int, bool) (accuracy.PCA, error) {
		return func(x mat.Matrix, k int, _ bool) (accuracy.PCA, error) {
			model := must(pca.Fit(t.Context(), x, k, opts))
			floats.Scale(sdFactor, model.StdDev)
			return accuracy.PCA{Scores: model.Scores, Rotation: model.Rotation, StdDev: model.StdDev}, nil
		}
	}
	wantFailures(t, accuracy.CheckPCA(solver(pca.Options{}, 1), only("iris, dense")))
	wantFailures(t, accuracy.CheckPCA(solver(pca.Options{}, math.Sqrt(149.0/150)), only("iris, dense")), "residual", "value")
	wantFailures(t, accuracy.CheckPCA(solver(pca.Options{}, 1), only("USArrests, scaled, dense")), "residual", "value")
	wantFailures(t, accuracy.CheckPCA(solver(pca.Options{NoCenter: true}, 1), only("large tied values, sparse")), "centring", "residual")
}

func TestRightValuesWithWrongVectorsTripTheGate(t *testing.T) {
	axes := func(m mat.Matrix) mat.Matrix {
		rows, k := m.Dims()
		return mat.DenseCopyOf(mat.NewDiagonalRect(rows, k, slices.Repeat([]float64{1}, k)))
	}
	opts := only("flat, dense")
	opts.ValuesOnly = true
	wantFailures(t, accuracy.CheckSVD(func(a mat.Matrix, k int) (accuracy.SVD, error) {
		f := must(truncated(a, k, svd.Options{}))
		return accuracy.SVD{U: f.U, V: axes(f.V), Values: f.Values}, nil
	}, opts), "quotient")
	opts.Skip = only("iris, dense").Skip
	wantFailures(t, accuracy.CheckPCA(func(x mat.Matrix, k int, _ bool) (accuracy.PCA, error) {
		model := must(pca.Fit(t.Context(), x, k, pca.Options{}))
		return accuracy.PCA{Scores: model.Scores, Rotation: axes(model.Rotation), StdDev: model.StdDev}, nil
	}, opts), "quotient")
}

func TestDegradedNMFTripsTheGate(t *testing.T) {
	early := func(a mat.Matrix, k int) (accuracy.NMF, error) {
		fit, _ := nmf.Factorize(t.Context(), a, k, nmf.Options{Method: nmf.Multiplicative, Start: nmf.Random, MaxIter: 2})
		return accuracy.NMF{W: fit.W, H: fit.H}, nil
	}
	for _, kl := range []bool{false, true} {
		opts := only("planted counts, sparse")
		opts.KullbackLeibler = kl
		wantFailures(t, accuracy.CheckNMF(early, opts), "objective")
	}
}

func TestNothingMeasuredFails(t *testing.T) {
	if accuracy.CheckSVD(denseSVD, only("no such case")).Err() == nil {
		t.Error("an empty report passed")
	}
}

// denseSVD is gonum's full SVD, cut to k.
func denseSVD(a mat.Matrix, k int) (accuracy.SVD, error) {
	rows, cols := a.Dims()
	if err := operand.CheckRank(rows, cols, k); err != nil {
		return accuracy.SVD{}, err
	}
	var full mat.SVD
	if math.IsNaN(0*mat.Sum(a)) || !full.Factorize(a, mat.SVDThin) {
		return accuracy.SVD{}, errors.New("no SVD")
	}
	var u, v mat.Dense
	full.UTo(&u)
	full.VTo(&v)
	return accuracy.SVD{U: u.Slice(0, rows, 0, k), V: v.Slice(0, cols, 0, k), Values: full.Values(nil)[:k]}, nil
}

// A solver that shares no code with ours bears out the known answers.
func TestGonumPasses(t *testing.T) {
	wantFailures(t, accuracy.CheckSVD(denseSVD, accuracy.Options{Skip: func(name string, rows, _ int) bool {
		return rows > 300 || strings.Contains(name, "times") || strings.HasSuffix(name, "sparse")
	}}))
}

func TestAutoIteratesOnLargeCases(t *testing.T) {
	methods := map[bool]svd.Method{}
	accuracy.CheckSVD(func(a mat.Matrix, k int) (accuracy.SVD, error) {
		res, err := svd.Truncated(t.Context(), a, k, svd.Options{})
		if err == nil {
			_, dense := a.(*mat.Dense)
			methods[dense] = res.Method
		}
		return accuracy.SVD{}, err
	}, accuracy.Options{Skip: func(name string, _, _ int) bool { return !strings.HasPrefix(name, "large power law") }})
	if methods[true] != svd.Lanczos || methods[false] != svd.Lanczos {
		t.Errorf("Auto chose %v for the dense form and %v for the sparse", methods[true], methods[false])
	}
}
