package accuracy_test

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/bench/accuracy"
	"github.com/lowrank-go/lowrank/bench/workload"
	"github.com/lowrank-go/lowrank/kernels"
	"github.com/lowrank-go/lowrank/svd"
)

// stored returns the baseline as it comes back from a file, after edit.
func stored(t *testing.T, b *accuracy.Baseline, edit *strings.Replacer) (*accuracy.Baseline, error) {
	t.Helper()
	var text bytes.Buffer
	if err := b.Write(&text); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "baseline.json")
	if err := os.WriteFile(path, []byte(edit.Replace(text.String())), 0o600); err != nil {
		t.Fatal(err)
	}
	return accuracy.ReadBaseline(path)
}

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

// rotate turns columns i and j of m by an angle.
func rotate(m mat.Matrix, i, j int, angle float64) {
	x, y := mat.Col(nil, i, m), mat.Col(nil, j, m)
	kernels.Rot(math.Cos(angle), math.Sin(angle), x, y)
	m.(*mat.Dense).SetCol(i, x)
	m.(*mat.Dense).SetCol(j, y)
}

func TestBaselineComparesSubspaces(t *testing.T) {
	// k = 4 takes in one tied pair, and cuts through another.
	a := mat.NewDiagDense(8, []float64{4, 3, 3, 2, 2, 1, 0.5, 0.1})
	changed := func(change func(accuracy.SVD)) accuracy.SVD {
		f := must(denseSVD(a, 8))
		change(f)
		return accuracy.SVD{U: f.U.(*mat.Dense).Slice(0, 8, 0, 4), V: f.V.(*mat.Dense).Slice(0, 8, 0, 4), Values: f.Values[:4]}
	}
	baseline := must(stored(t, must(accuracy.NewSVDBaseline(t.Context(), a, changed(func(accuracy.SVD) {}))), strings.NewReplacer()))
	for _, c := range []struct {
		name    string
		change  func(accuracy.SVD)
		metrics []string
	}{
		{"signs", func(f accuracy.SVD) { scaleColumn(f.U, 0, -1); scaleColumn(f.V, 2, -1) }, nil},
		{"within a tie", func(f accuracy.SVD) { rotate(f.U, 1, 2, 1); rotate(f.V, 1, 2, 1) }, nil},
		{"within a cut tie", func(f accuracy.SVD) { rotate(f.U, 3, 4, 1); rotate(f.V, 3, 4, 1) }, nil},
		{"within the tolerance", func(f accuracy.SVD) { rotate(f.V, 0, 7, 1e-8) }, nil},
		{"U across a gap", func(f accuracy.SVD) { rotate(f.U, 0, 1, 1e-6) }, []string{"subspace"}},
		{"V out of the subspace", func(f accuracy.SVD) { rotate(f.V, 2, 6, 1e-6) }, []string{"subspace"}},
		{"a value", func(f accuracy.SVD) { f.Values[0] += 1e-6 }, []string{"value"}},
		{"NaN", func(f accuracy.SVD) { scaleColumn(f.V, 3, math.NaN()) }, []string{"subspace"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			wantFailures(t, baseline.CompareSVD(changed(c.change), accuracy.Options{}), c.metrics...)
		})
	}
	wantFailures(t, baseline.CompareSVD(must(denseSVD(a, 3)), accuracy.Options{}), "answer")
}

func TestBaselineHoldsAcrossSolvers(t *testing.T) {
	a := workload.Text(150, 400)
	for _, known := range []mat.Matrix{a, nil} {
		baseline := must(accuracy.NewSVDBaseline(t.Context(), known, must(denseSVD(a, 12))))
		for seed := range uint64(3) {
			f := must(truncated(a, 12, svd.Options{Method: svd.Lanczos, Seed: seed}))
			wantFailures(t, baseline.CompareSVD(f, accuracy.Options{}))
		}
	}
}

func TestNMFBaseline(t *testing.T) {
	a := mat.NewDense(2, 2, []float64{1, 1, 3, 3})
	fit := func(w0 float64) accuracy.NMF {
		return accuracy.NMF{W: mat.NewDense(2, 1, []float64{w0, 3}), H: mat.NewDense(1, 2, []float64{1, 1})}
	}
	for kl, want := range map[bool]float64{false: 2.0 / 20, true: 2 * (1 - math.Ln2) / 8} {
		opts := accuracy.Options{KullbackLeibler: kl}
		baseline := must(stored(t, must(accuracy.NewNMFBaseline(a, fit(2), opts)), strings.NewReplacer()))
		if got := baseline.CompareNMF(a, fit(2), opts)[0].Error; math.Abs(got-want) > 1e-15 {
			t.Errorf("the objective is %v, want %v", got, want)
		}
		wantFailures(t, baseline.CompareNMF(a, fit(1), opts))
		wantFailures(t, baseline.CompareNMF(a, fit(2.01), opts), "objective")
		wantFailures(t, baseline.CompareNMF(a, fit(-1), opts), "answer")
		wantFailures(t, baseline.CompareNMF(a, fit(math.NaN()), opts), "answer")
		wantFailures(t, baseline.CompareNMF(a, fit(1), accuracy.Options{KullbackLeibler: !kl}), "answer")
	}
}

func TestBadBaselines(t *testing.T) {
	if _, err := accuracy.ReadBaseline(filepath.Join(t.TempDir(), "missing.json")); err == nil {
		t.Error("a missing baseline was read")
	}
	f := must(denseSVD(workload.Decay(6, 5), 2))
	baseline := must(accuracy.NewSVDBaseline(t.Context(), nil, f))
	for _, edit := range [][]string{{`"version":1`, `"version":2`}, {`"k":2`, `"k":3`}, {"u_sketch", "x"}, {"}", ""}} {
		if _, err := stored(t, baseline, strings.NewReplacer(edit...)); err == nil {
			t.Errorf("a baseline was read after the edit %q", edit)
		}
	}
	f.Values[1] = math.NaN()
	if _, err := accuracy.NewSVDBaseline(t.Context(), nil, f); err == nil {
		t.Error("a NaN became a baseline")
	}
}

func TestJSONHoldsNaN(t *testing.T) {
	got := string(must(json.Marshal(accuracy.Measure{Solver: "s", Case: "c", Metric: "value", Error: math.NaN(), Budget: 1})))
	if want := `{"solver":"s","case":"c","metric":"value","error":null,"budget":1,"passed":false}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestSummaryKeepsEveryFailure(t *testing.T) {
	var report accuracy.Report
	for i, e := range []float64{0.1, 0.9, 0.5, 0.2, math.NaN(), 0.3, 2} {
		report = append(report, accuracy.Measure{Solver: string(rune('a' + min(1, i/3))), Case: string(rune('0' + i)), Error: e, Budget: 1})
	}
	var got []string
	for _, m := range report.Summary() {
		got = append(got, m.Case)
	}
	if strings.Join(got, " ") != "1 4 6" {
		t.Errorf("the summary has the cases %s, want 1, 4 and 6", got)
	}
}
