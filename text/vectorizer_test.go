package text

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/lowrank-go/lowrank/bench/workload"
	"github.com/lowrank-go/lowrank/internal/testkit"
)

func generated(docs, terms int) []string {
	var texts []string
	for _, text := range workload.Corpus(docs, terms, 5) {
		texts = append(texts, text)
	}
	return texts
}

func drawTexts(t *rapid.T) []string {
	words := rapid.SliceOfN(rapid.SampledFrom(strings.Fields("ant bee cat dog eel fox gnu")), 0, 90)
	texts := []string{"ant bee bee"}
	for _, doc := range rapid.SliceOfN(words, 0, 8).Draw(t, "documents") {
		texts = append(texts, strings.Join(doc, " "))
	}
	return texts
}

// weightsByFormula is the documentation of Weighting, on dense matrices.
func weightsByFormula(w Weighting, texts, terms []string) *mat.Dense {
	a, n := mat.NewDense(len(texts), len(terms), nil), 0.0
	for i, text := range texts {
		for j, term := range terms {
			a.Set(i, j, float64(strings.Count(text, term)))
		}
		n += min(1, float64(len(text)))
	}
	if w == Count {
		return a
	}
	for j := range terms {
		counts := mat.Col(nil, j, a)
		df, h := 0.0, 0.0
		for _, c := range counts {
			if p := c / floats.Sum(counts); p > 0 {
				df, h = df+1, h-p*math.Log(p)/math.Log(max(n, 2))
			}
		}
		for i, c := range counts {
			if c > 0 && w == TFIDF {
				a.Set(i, j, (1+math.Log(c))*(1+math.Log((1+n)/(1+df))))
			} else {
				a.Set(i, j, math.Log1p(c)*(1-h))
			}
		}
	}
	for i := range texts {
		if length := floats.Norm(a.RawRowView(i), 2); length > 1e-10 {
			floats.Scale(1/length, a.RawRowView(i))
		}
	}
	return a
}

func TestWeights(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		texts, w := drawTexts(t), Weighting(rapid.IntRange(0, 2).Draw(t, "weighting"))
		v, a, err := Vectorize(t.Context(), Strings(texts...), Options{Weighting: w, MinDF: 1})
		if err != nil {
			t.Fatal(err)
		}
		want := weightsByFormula(w, texts, v.Terms())
		testkit.Near(t, mat.DenseCopyOf(a.Weights).RawMatrix().Data, want.RawMatrix().Data, 1e-10)

		again, err := v.Transform(t.Context(), Strings(texts...), 0)
		if err != nil || !mat.Equal(again.Weights, a.Weights) {
			t.Fatalf("Transform differs from Vectorize: %v", err)
		}
		for i, text := range texts {
			if q, err := v.Query(text + " zebra"); text == "" != errors.Is(err, ErrUnknownWords) {
				t.Fatalf("Query(%q): %v", text, err)
			} else if err == nil {
				testkit.Near(t, mat.Row(nil, 0, q), want.RawRowView(i), 1e-10)
			}
		}
	})
}

func TestVocabularyOptions(t *testing.T) {
	docs := Strings("The cats ran; cats run", "the cat is running", "", "Dogs don’t run", "of the")
	all := Limits{MinDF: 1}
	for want, opts := range map[string]Options{
		"run":                           {},
		"cats run cat dogs ran running": {Limits: all},
		"cat run dog ran":               {Limits: all, Analyzer: Analyzer{Stem: "English"}},
		"the run":                       {Analyzer: Analyzer{StopWords: []string{}}},
		"the":                           {Analyzer: Analyzer{StopWords: []string{"RUN"}}},
		"cats run cat":                  {Limits: Limits{MinDF: 1, MaxTerms: 3}},
		"cats run":                      {Limits: Limits{MinDF: 1, MinCount: 2}},
		"cats cat dogs ran running":     {Limits: Limits{MinDF: 1, MaxDF: 0.5}},
		"cats run Dogs The":             {Limits: Limits{MinDF: 1, MaxTerms: 4}, Analyzer: Analyzer{Tokenizer: strings.FieldsSeq}},
	} {
		v, a, err := Vectorize(t.Context(), docs, opts)
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(v.Terms(), " "); got != want {
			t.Errorf("terms %q, want %q", got, want)
		}
		if !slices.Equal(a.IDs, []string{"1", "2", "3", "4", "5"}) {
			t.Errorf("ids %q", a.IDs)
		}
	}
}

func TestVectorizeRefuses(t *testing.T) {
	two := Strings("ant", "bee")
	for want, c := range map[string]struct {
		docs Corpus
		opts Options
	}{
		"is empty":                           {Strings(), Options{}},
		"only stop words":                    {Strings("the", ""), Options{}},
		"is in 2 or more of the 2 documents": {two, Options{}},
		"at most 0.1 of":                     {two, Options{MinDF: 1, MaxDF: 0.1}},
		"cannot be negative":                 {two, Options{MinDF: -1}},
		"a share from 0 to 1":                {two, Options{MaxDF: math.NaN()}},
		`no stemmer for "klingon"`:           {two, Options{Stem: "klingon"}},
		"unknown Weighting(7)":               {two, Options{Weighting: 7}},
	} {
		if _, _, err := Vectorize(t.Context(), c.docs, c.opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestFind(t *testing.T) {
	v, err := NewVocabulary([]string{"univers", "cat"}, Analyzer{Stem: "english"})
	if err != nil {
		t.Fatal(err)
	}
	for word, want := range map[string]string{
		"Cats": "1 <nil>", "university": "0 <nil>", "univers": "0 <nil>",
		"dog": "no known word", "the": "no known word", "": "no known word", "cat dog": "is 2 words",
	} {
		if got := fmt.Sprintln(v.Find(word)); !strings.Contains(got, want) {
			t.Errorf("Find(%q) = %s, want %s", word, got, want)
		}
	}
	if _, err := NewVocabulary([]string{"a", "b", "a"}, Analyzer{}); err == nil {
		t.Error("a repeated term was accepted")
	}
}

func TestWorkersChangeNothing(t *testing.T) {
	docs := Strings(generated(1500, 3000)...)
	var first []any
	for _, workers := range []int{1, 2, 7} {
		v, a, err := Vectorize(t.Context(), docs, Options{Workers: workers, Weighting: LogEntropy})
		if err != nil {
			t.Fatal(err)
		}
		c, err := cooccur(t.Context(), docs, WindowOptions{Workers: workers, Window: 2}, 50000, 40000)
		if err != nil {
			t.Fatal(err)
		}
		got := []any{v.Terms(), v.Global, a, c.Vocabulary.Terms(), c.Counts}
		if first == nil {
			first = got
		} else if !reflect.DeepEqual(got, first) {
			t.Errorf("%d workers give another result than 1", workers)
		}
	}
}

// endless yields a text until after says to stop, or gives an error.
func endless(text string, after func(documents int) (stop bool, err error)) Corpus {
	return func(yield func(Document, error) bool) {
		for i := 0; ; i++ {
			if stop, err := after(i); stop || !yield(Document{Text: strings.Clone(text)}, err) {
				return
			}
		}
	}
}

func TestReadingStops(t *testing.T) {
	broken := errors.New("broken")
	for _, want := range []error{broken, context.Canceled} {
		ctx, cancel := context.WithCancel(t.Context())
		docs := endless("ant bee", func(i int) (bool, error) {
			if i < 20000 {
				return false, nil
			}
			if cancel(); errors.Is(want, broken) {
				return false, broken
			}
			return false, nil
		})
		if _, _, err := Vectorize(ctx, docs, Options{Workers: 3}); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
		cancel()
	}
}

func TestCountingDoesNotKeepTheText(t *testing.T) {
	const documents = 400
	text := strings.Repeat("ant bee cat ", 10000)
	live := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	before := live()
	docs := endless(text, func(i int) (bool, error) {
		if i == documents {
			if grown := live() - before; grown > documents*len(text)/8 {
				t.Errorf("%d bytes are held after %d of text", grown, documents*len(text))
			}
		}
		return i == documents, nil
	})
	if _, _, err := Vectorize(t.Context(), docs, Options{Workers: 2}); err != nil {
		t.Fatal(err)
	}
	if _, err := cooccur(t.Context(), docs, WindowOptions{Workers: 2}, 1<<20, 1<<20); err != nil {
		t.Fatal(err)
	}
}
