package wordvec

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/bench/workload"
	"github.com/lowrank-go/lowrank/internal/testkit"
	"github.com/lowrank-go/lowrank/text"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func generated(terms int) text.Corpus {
	var texts []string
	for _, text := range workload.Corpus(300, terms, 5) {
		texts = append(texts, text)
	}
	return text.Strings(texts...)
}

func ppmiByFormula(counts mat.Matrix, smoothing, shift float64) *mat.Dense {
	a := mat.DenseCopyOf(counts)
	n, _ := a.Dims()
	totals, smoothed := make([]float64, n), 0.0
	for w := range n {
		totals[w] = floats.Sum(a.RawRowView(w))
		smoothed += math.Pow(totals[w], smoothing)
	}
	a.Apply(func(w, c int, count float64) float64 {
		if count == 0 {
			return 0
		}
		return max(0, math.Log(count/totals[w]/(math.Pow(totals[c], smoothing)/smoothed))-math.Log(shift))
	}, a)
	return a
}

// The inner products of the vectors are U S^2p U', whatever the signs.
func TestFitMatchesTheFormula(t *testing.T) {
	const k = 4
	docs := generated(150)
	counts := must(text.Cooccur(t.Context(), docs, text.WindowOptions{})).Counts
	for _, c := range []struct {
		opts                    Options
		smoothing, shift, power float64
	}{
		{Options{Tol: 1e-5}, 0.75, 1, 0.25},
		{Options{Tol: 1e-5, Smoothing: 1, Shift: 1.5, Power: -1}, 1, 1.5, 0},
	} {
		m := must(Fit(t.Context(), docs, k, c.opts))
		a := ppmiByFormula(counts, c.smoothing, c.shift)
		var dense mat.SVD
		dense.Factorize(a, mat.SVDThin)
		values := dense.Values(nil)[:k]
		testkit.Near(t, m.Values, values, 1e-4*values[0])

		var u, got, want mat.Dense
		dense.UTo(&u)
		scaled := u.Slice(0, m.Vectors.Rows, 0, k).(*mat.Dense)
		scaled.Apply(func(_, j int, x float64) float64 { return x * math.Pow(values[j], c.power) }, scaled)
		want.Mul(scaled, scaled.T())
		got.Mul(m.Vectors, m.Vectors.T())
		testkit.Near(t, got.RawMatrix().Data, want.RawMatrix().Data, 1e-2*mat.Max(&want))

		entries := a.RawMatrix().Data
		density := float64(floats.Count(func(x float64) bool { return x > 0 }, entries)) / float64(len(entries))
		testkit.Near(t, []float64{m.Density(), m.Share()}, []float64{density, floats.Dot(values, values) / floats.Dot(entries, entries)}, 1e-4)
	}
}

// family has words that differ in two ways, each shown by its contexts.
func family(t *testing.T, a text.Analyzer) *Model {
	docs := text.Strings("he king", "king crown", "she queen", "queen crown", "he man", "man field", "she woman", "woman field", "alone")
	return must(Fit(t.Context(), docs, 0, Options{Analyzer: a, MinCount: 1}))
}

func TestSearch(t *testing.T) {
	m := family(t, text.Analyzer{})
	if best := must(m.Analogy("Man", "king", "woman", 1))[0]; best.Name != "queen" {
		t.Errorf("got %v", best)
	}
	near := must(m.SimilarTerms("king", 100))
	if len(near) != 7 || near[0].Name+near[1].Name != "manqueen" && near[0].Name+near[1].Name != "queenman" {
		t.Errorf("near king: %v", near)
	}
	if _, err := m.SimilarTerms("alone", 1); err == nil {
		t.Error("a word with no context has neighbours")
	}
	if _, err := m.Nearest([]string{"king"}, []string{"king"}, 1); err == nil {
		t.Error("a zero direction has neighbours")
	}
	if _, err := m.Analogy("man", "king", "zebra", 1); !errors.Is(err, text.ErrUnknownWords) {
		t.Errorf("an unknown word gives %v", err)
	}
}

func TestProject(t *testing.T) {
	m := family(t, text.Analyzer{})
	_, got, err := m.Project(t.Context(), text.Strings("king zebra King she", "zebra"))
	if err != nil {
		t.Fatal(err)
	}
	want := make([]float64, 2*m.Vectors.Cols)
	for j, x := range must(m.Vector("king")) {
		want[j] = float64(2*x+must(m.Vector("she"))[j]) / 3
	}
	testkit.Near(t, got.RawMatrix().Data, want, 1e-6)
}

func TestFitRefuses(t *testing.T) {
	docs := text.Strings(strings.Repeat("ant bee ", 9))
	for want, opts := range map[string]Options{
		"smoothing is 2":  {Smoothing: 2},
		"shift is 0.5":    {Shift: 0.5},
		"power is NaN":    {Power: math.NaN()},
		"no two words":    {Shift: 100},
		"window is -1":    {WindowOptions: text.WindowOptions{Window: -1}},
		"thinning is 2":   {WindowOptions: text.WindowOptions{Thin: 2}},
		"occurs 10 times": {WindowOptions: text.WindowOptions{Limits: text.Limits{MinCount: 10}}},
		"has 2 terms":     {},
	} {
		if _, err := Fit(t.Context(), docs, 3, opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestWriteText(t *testing.T) {
	m := must(Fit(t.Context(), generated(3000), 3, Options{}))
	m.Vocabulary.Terms()[0] = "new york"
	var file strings.Builder
	if err := m.WriteText(&file); err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(file.String(), "\n")
	if lines[0] != fmt.Sprint(m.Vectors.Rows, 3) || len(lines) != m.Vectors.Rows+2 || !strings.HasPrefix(lines[1], "new_york ") {
		t.Fatalf("%d lines, starting %q", len(lines), lines[:2])
	}
	for i, term := range m.Vocabulary.Terms() {
		fields := strings.Split(lines[i+1], " ")
		for j, x := range m.Vectors.Row(i) {
			if i > 0 && fields[0] != term || float32(must(strconv.ParseFloat(fields[j+1], 32))) != x {
				t.Fatalf("line %q is not %s %v", lines[i+1], term, m.Vectors.Row(i))
			}
		}
	}
}

func TestSaveAndLoad(t *testing.T) {
	m := family(t, text.Analyzer{Stem: "english"})
	var file bytes.Buffer
	if err := m.Save(&file); err != nil {
		t.Fatal(err)
	}
	loaded := must(Load(&file))
	for _, word := range []string{"kings", "she"} {
		if !reflect.DeepEqual(must(loaded.SimilarTerms(word, 9)), must(m.SimilarTerms(word, 9))) || loaded.Density() != m.Density() {
			t.Error("the loaded model differs")
		}
	}
}

func TestVersion1File(t *testing.T) {
	m := must(Load(bytes.NewReader(must(os.ReadFile("../../testdata/models/wordvec-v1.npz")))))
	if best := must(m.SimilarTerms("trees", 1))[0]; m.Words != 29 || best.Name != "survey" || math.Abs(best.Score-0.89097) > 1e-5 {
		t.Errorf("%d words, and %v is nearest", m.Words, best)
	}
}

// Leaving such a word out would answer another question than the one asked.
func TestAnalogyRefusesAWordWithoutContext(t *testing.T) {
	var opts Options
	opts.MinCount = 1
	m, err := Fit(t.Context(), text.Strings("ant bee cat dog ant bee", "lonely"), 2, opts)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := m.Analogy("lonely", "ant", "bee", 1); err == nil || !strings.Contains(err.Error(), `"lonely" has no weight`) {
		t.Errorf("got %v, %v", got, err)
	}
}
