package lsa

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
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

func sample(name string) text.Corpus { return text.Open("../../testdata/"+name, text.FileOptions{}) }

func counted(stopWords []string) Options {
	return Options{Weighting: text.Count, StopWords: stopWords}
}

func titles(t *testing.T) *Model {
	stop := must(text.ReadStopWords("../../testdata/investing_stop_words.txt"))
	return must(Fit(t.Context(), sample("investing_titles.txt"), 3, counted(stop)))
}

func generated(docs int) []string {
	var texts []string
	for _, text := range workload.Corpus(docs, 2000, 5) {
		texts = append(texts, text)
	}
	return texts
}

func TestInvestingTitles(t *testing.T) {
	m := titles(t)
	testkit.Near(t, m.Values, []float64{3.909418044290, 2.609118806810, 1.996827836065}, 1e-12)
	testkit.Near(t, m.Terms.RawRowView(must(m.Vectorizer.Find("book"))), []float64{0.15, -0.27, 0.04}, 0.005)
	var got []string
	for _, c := range must(m.Clusters()) {
		got = append(got, fmt.Sprintln(c.Signs, c.Documents, c.Borderline, m.Vectorizer.Terms()[c.Terms[0]]))
	}
	if want := []string{"++ [6 8] [] estate\n", "+- [5] [] rich\n", "-+ [1 3 4] [] book\n", "-- [0 2 7] [7] stock\n"}; !slices.Equal(got, want) {
		t.Errorf("clusters %q, want %q", got, want)
	}
	if all := must(m.Clusters(1)); len(all) != 1 || all[0].Signs != "+" || len(all[0].Documents) != 9 {
		t.Errorf("dimension 1 gives %v", all)
	}
	for _, dims := range [][]int{{0}, {4}, {2, 2}} {
		if _, err := m.Clusters(dims...); err == nil {
			t.Errorf("clustered by %v", dims)
		}
	}
}

func TestDeerwester(t *testing.T) {
	m := must(Fit(t.Context(), sample("deerwester.csv"), 0, counted(nil)))
	testkit.Near(t, m.Values, []float64{3.34, 2.54, 2.35, 1.64, 1.50, 1.31, 0.85, 0.56, 0.36}, 0.005)

	m = must(Fit(t.Context(), sample("deerwester.csv"), 2, counted(nil)))
	_, docs := m.Documents()
	var rank2 mat.Dense
	rank2.Mul(m.Scaled(m.Terms), docs.T())
	human := rank2.RawRowView(must(m.Vectorizer.Find("human")))
	testkit.Near(t, human, []float64{0.16, 0.40, 0.38, 0.47, 0.18, -0.05, -0.12, -0.16, -0.09}, 0.005)
}

func cosine(x, y []float64) float64 { return floats.Dot(x, y) / floats.Norm(x, 2) / floats.Norm(y, 2) }

// checkNearest compares matches with the cosines of query and every row but skip.
func checkNearest(t *testing.T, got []text.Match, query []float64, rows *mat.Dense, skip int) {
	t.Helper()
	var all []float64
	for i := range rows.RawMatrix().Rows {
		if i != skip {
			all = append(all, cosine(query, rows.RawRowView(i)))
		}
	}
	slices.Sort(all)
	if len(got) != 7 {
		t.Fatalf("%d matches", len(got))
	}
	for rank, match := range got {
		want := []float64{all[len(all)-1-rank], cosine(query, rows.RawRowView(match.Index))}
		testkit.Near(t, []float64{match.Score, match.Score}, want, 1e-5)
	}
}

func TestProjectAndSearch(t *testing.T) {
	texts := generated(400)
	for _, w := range []text.Weighting{text.TFIDF, text.LogEntropy, text.Count} {
		m := must(Fit(t.Context(), text.Strings(texts...), 19, Options{Weighting: w}))
		ids, docs := m.Documents()
		if again, folded, err := m.Project(t.Context(), text.Strings(texts...)); err != nil || !slices.Equal(again, ids) || !mat.EqualApprox(folded, docs, 1e-7) {
			t.Errorf("%v: the corpus does not fold in to its own vectors: %v", w, err)
		}
		docs, terms := m.Scaled(docs), m.Scaled(m.Terms)
		checkNearest(t, must(m.Search(texts[5], 7)), docs.RawRowView(5), docs, -1)
		checkNearest(t, must(m.SimilarDocuments("6", 7)), docs.RawRowView(5), docs, 5)
		checkNearest(t, must(m.SimilarTerms(m.Vectorizer.Terms()[30], 7)), terms.RawRowView(30), terms, 30)
	}
}

func TestDocumentsWithoutAPlace(t *testing.T) {
	// The matrix has rank 3, and the last two documents are the third dimension.
	docs := text.Strings("ant bee bee", "", "of the", "ant bee bee", "unique", "ant cat cat", "ant cat cat", "dog", "dog")
	for _, k := range []int{1, 2, 4} {
		m := must(Fit(t.Context(), docs, k, counted(nil)))
		ids, vectors := m.Documents()
		for _, i := range []int{1, 2, 4} {
			if ids[i] != strconv.Itoa(i+1) || floats.Norm(vectors.RawRowView(i), 1) != 0 {
				t.Errorf("k = %d: document %s is at %v", k, ids[i], vectors.RawRowView(i))
			}
		}
		if _, folded, err := m.Project(t.Context(), docs); err != nil || !mat.EqualApprox(folded, vectors, 1e-9) {
			t.Errorf("k = %d: folded in at %v, %v", k, folded, err)
		}
		if found, want := len(must(m.Search("ant", 100))), 4+k/4*2; found != want {
			t.Errorf("k = %d: found %d documents, want %d", k, found, want)
		}
		if _, err := m.Search("dog", 1); (err != nil) != (k < 3) {
			t.Errorf("k = %d: searching the third dimension: %v", k, err)
		}
		if _, err := m.SimilarDocuments("2", 1); err == nil {
			t.Error("an empty document has neighbours")
		}
		if _, err := m.Search("the zebra", 1); !errors.Is(err, text.ErrUnknownWords) {
			t.Errorf("an unknown query gives %v", err)
		}
		for _, c := range must(m.Clusters()) {
			if slices.Contains(c.Documents, 1) {
				t.Errorf("k = %d: an empty document is in %v", k, c)
			}
		}
	}
}

func TestEvenSpreadWeighsNothing(t *testing.T) {
	m := must(Fit(t.Context(), text.Strings("ant bee", "ant bee", "bee ant"), 2, Options{Weighting: text.LogEntropy}))
	if _, vectors := m.Documents(); m.Share() != 0 || mat.Norm(vectors, 1) != 0 || len(must(m.Clusters())) > 0 {
		t.Errorf("share %v, vectors %v", m.Share(), vectors)
	}
}

func TestRankOutOfRange(t *testing.T) {
	for _, k := range []int{-1, 10, math.MaxInt} {
		if _, err := Fit(t.Context(), sample("deerwester.csv"), k, Options{}); err == nil || !strings.Contains(err.Error(), "from 1 to 9, because the corpus has 9 documents") {
			t.Errorf("k = %d: %v", k, err)
		}
	}
}

func TestAdd(t *testing.T) {
	m := titles(t)
	named := func(ids ...string) text.Corpus {
		return text.Pairs(func(yield func(string, string) bool) {
			for _, id := range ids {
				if !yield(id, "rich dummies") {
					return
				}
			}
		})
	}
	if _, _, err := m.Add(t.Context(), named("new", "3")); err == nil {
		t.Fatal("an id was added twice")
	}
	if ids, _, err := m.Add(t.Context(), named("new", "")); err != nil || !slices.Equal(ids, []string{"new", "11"}) {
		t.Fatal(ids, err)
	}
	if best := must(m.Search("dummies rich", 1))[0]; best.Name != "new" || best.Score < 0.999999 {
		t.Errorf("found %v", best)
	}

	var wg sync.WaitGroup
	for i := range 16 {
		wg.Go(func() {
			id := fmt.Sprint("doc", i)
			if _, _, err := m.Add(t.Context(), named(id)); err != nil {
				t.Error(err)
			}
			if near := must(m.SimilarDocuments(id, 1)); near[0].Name != "new" {
				t.Errorf("%s is nearest to %v", id, near)
			}
			must(m.SimilarTerms("rich", 1))
			must(m.Clusters())
		})
	}
	wg.Wait()
	if ids, _ := m.Documents(); len(ids) != 27 {
		t.Errorf("%d documents", len(ids))
	}
}

func TestSaveAndLoad(t *testing.T) {
	texts := append(generated(60), "Running cats", "Running cats run", "Cats")
	for _, a := range []text.Analyzer{{Stem: "english", StopWords: []string{"run"}}, {StopWords: []string{}}, {Tokenizer: strings.FieldsSeq}} {
		m := must(Fit(t.Context(), text.Strings(texts...), 40, Options{Analyzer: a, Weighting: text.LogEntropy}))
		if _, _, err := m.Add(t.Context(), text.Strings("cats")); err != nil {
			t.Fatal(err)
		}
		var file bytes.Buffer
		if err := m.Save(&file); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(bytes.NewReader(file.Bytes())); (err != nil) != (a.Tokenizer != nil) {
			t.Errorf("without the tokenizer: %v", err)
		}
		loaded, query := must(LoadWith(&file, a.Tokenizer)), "the Running cats run "+texts[0]
		if !reflect.DeepEqual(must(loaded.Search(query, 99)), must(m.Search(query, 99))) || loaded.Share() != m.Share() || !loaded.Converged {
			t.Error("the loaded model differs")
		}
	}
}

func TestVersion1File(t *testing.T) {
	m := must(Load(bytes.NewReader(must(os.ReadFile("../../testdata/models/lsa-v1.npz")))))
	_, want := titles(t).Documents()
	if _, got, err := m.Project(t.Context(), sample("investing_titles.txt")); err != nil || !mat.EqualApprox(got, want, 1e-9) {
		t.Errorf("the titles fold in at %v, %v", got, err)
	}
}

func TestManyShortDocuments(t *testing.T) {
	if testing.Short() {
		t.Skip("factors a large corpus")
	}
	const documents, terms, k = 60000, 20000, 10
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	m := must(Fit(t.Context(), text.Pairs(func(yield func(string, string) bool) {
		for i := 0; i < documents && yield("", fmt.Sprintf("a%d b%d", i%terms, bits.TrailingZeros(uint(i+1)))); i++ {
		}
	}), k, Options{}))
	runtime.ReadMemStats(&after)
	if used, factors := after.TotalAlloc-before.TotalAlloc, uint64(8*(documents+terms)*k); !m.Converged || used > 30*factors {
		t.Errorf("allocated %d bytes for factors of %d", used, factors)
	}
}
