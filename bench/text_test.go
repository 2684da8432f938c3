package bench_test

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"io"
	"iter"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/lowrank-go/lowrank/bench/workload"
	"github.com/lowrank-go/lowrank/kernels"
	"github.com/lowrank-go/lowrank/text"
	"github.com/lowrank-go/lowrank/text/lsa"
	"github.com/lowrank-go/lowrank/text/themes"
	"github.com/lowrank-go/lowrank/text/wordvec"
)

// The text benchmarks report quality beside time. Without these flags they run on
// generated text, whose labels are its topics.
var (
	corpusFlag    = flag.String("corpus", "", "a corpus `file` for the text benchmarks")
	labelFlag     = flag.String("label", "", "the `field` of -corpus that holds each document's class")
	wordsimFlag   = flag.String("wordsim", "", "a `pattern` of files with two words and their similarity on each line")
	analogiesFlag = flag.String("analogies", "", "a `file` with an analogy of four words on each line")
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// textCorpus returns the corpus, and its labels if it has any.
func textCorpus() (docs text.Corpus, labels []string) {
	if *corpusFlag == "" {
		var texts []string
		for topic, words := range workload.Corpus(10000, 20000, 10) {
			texts, labels = append(texts, words), append(labels, strconv.Itoa(topic))
		}
		return text.Strings(texts...), labels
	}
	if *labelFlag != "" {
		for doc, err := range text.Open(*corpusFlag, text.FileOptions{Fields: text.Fields{Text: []string{*labelFlag}}}) {
			labels = append(labels, must(doc.Text, err))
		}
	}
	return text.Open(*corpusFlag, text.FileOptions{}), labels
}

func BenchmarkVectorize(b *testing.B) {
	docs, _ := textCorpus()
	for b.Loop() {
		if _, _, err := text.Vectorize(b.Context(), docs, text.Options{}); err != nil {
			b.Fatal(err)
		}
	}
}

// benchModel times what every text model does after it is fitted.
func benchModel[M interface {
	Save(io.Writer) error
	SimilarTerms(string, int) ([]text.Match, error)
	Project(context.Context, text.Corpus) ([]string, *mat.Dense, error)
}](b *testing.B, fitted func() M, load func(io.Reader) (M, error), docs text.Corpus, word func() string) {
	b.Run("step=project", func(b *testing.B) {
		m := fitted()
		for b.Loop() {
			if _, _, err := m.Project(b.Context(), docs); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("step=similar", func(b *testing.B) {
		m, w := fitted(), word()
		for b.Loop() {
			must(m.SimilarTerms(w, 10))
		}
	})
	var file bytes.Buffer
	save := func(m M) {
		file.Reset()
		if err := m.Save(&file); err != nil {
			b.Fatal(err)
		}
	}
	b.Run("step=save", func(b *testing.B) {
		m := fitted()
		for b.Loop() {
			save(m)
		}
	})
	b.Run("step=load", func(b *testing.B) {
		save(fitted())
		for b.Loop() {
			must(load(bytes.NewReader(file.Bytes())))
		}
	})
}

// benchFit times fit, has report judge the model, and returns a function that
// gives the model even if that step was not chosen.
func benchFit[M any](b *testing.B, fit func() (*M, error), report func(*testing.B, *M)) func() *M {
	var m *M
	b.Run("step=fit", func(b *testing.B) {
		for b.Loop() {
			m = must(fit())
		}
		report(b, m)
	})
	return func() *M {
		if m == nil {
			m = must(fit())
		}
		return m
	}
}

func benchSearch[M interface {
	Search(string, int) ([]text.Match, error)
}](b *testing.B, fitted func() M, vectorizer func(M) *text.Vectorizer) {
	b.Run("step=search", func(b *testing.B) {
		m := fitted()
		query := strings.Join(vectorizer(m).Terms()[:3], " ")
		for b.Loop() {
			must(m.Search(query, 10))
		}
	})
}

func BenchmarkLSA(b *testing.B) {
	docs, labels := textCorpus()
	fitted := benchFit(b, func() (*lsa.Model, error) { return lsa.Fit(b.Context(), docs, 100, lsa.Options{}) },
		func(b *testing.B, m *lsa.Model) {
			if labels != nil {
				b.ReportMetric(neighbourShare(m, labels), "neighbour-share")
			}
		})
	benchSearch(b, fitted, func(m *lsa.Model) *text.Vectorizer { return m.Vectorizer })
	benchModel(b, fitted, lsa.Load, docs, func() string { return fitted().Vectorizer.Terms()[0] })
}

// neighbourShare returns the share of each document's ten nearest that have its
// label. A document that has no neighbours scores none.
func neighbourShare(m *lsa.Model, labels []string) float64 {
	const neighbours = 10
	ids, _ := m.Documents()
	same := 0
	for i, id := range ids {
		near, _ := m.SimilarDocuments(id, neighbours)
		for _, other := range near {
			if labels[other.Index] == labels[i] {
				same++
			}
		}
	}
	return float64(same) / float64(neighbours*len(ids))
}

func BenchmarkThemes(b *testing.B) {
	docs, labels := textCorpus()
	k := len(slices.Compact(slices.Sorted(slices.Values(labels))))
	fitted := benchFit(b, func() (*themes.Model, error) { return themes.Fit(b.Context(), docs, k, themes.Options{}) },
		func(b *testing.B, m *themes.Model) {
			if labels != nil {
				b.ReportMetric(themeNMI(m, labels), "NMI")
			}
		})
	benchSearch(b, fitted, func(m *themes.Model) *text.Vectorizer { return m.Vectorizer })
	benchModel(b, fitted, themes.Load, docs, func() string { return fitted().TopTerms(0, 1)[0].Name })
}

// themeNMI returns the mutual information of each document's main theme and its
// label, over the mean of their entropies. Having no theme counts as one more.
func themeNMI(m *themes.Model, labels []string) float64 {
	var mains, pairs []string
	for i, label := range labels {
		main := "none"
		for _, theme := range m.TopThemes(i, 1) {
			main = strconv.Itoa(theme.Index)
		}
		mains, pairs = append(mains, main), append(pairs, main+" "+label)
	}
	return 2 - 2*entropyOf(pairs)/(entropyOf(mains)+entropyOf(labels))
}

func entropyOf(values []string) float64 {
	shares := map[string]float64{}
	for _, v := range values {
		shares[v] += 1 / float64(len(values))
	}
	return stat.Entropy(slices.Collect(maps.Values(shares)))
}

func BenchmarkWordvec(b *testing.B) {
	docs, _ := textCorpus()
	fitted := benchFit(b, func() (*wordvec.Model, error) { return wordvec.Fit(b.Context(), docs, 300, wordvec.Options{}) },
		func(b *testing.B, m *wordvec.Model) {
			for _, path := range must(filepath.Glob(*wordsimFlag)) {
				b.ReportMetric(similarityScore(m, path), strings.Join(strings.Fields(filepath.Base(path)), "_"))
			}
			if *analogiesFlag != "" {
				b.ReportMetric(analogyScore(m, *analogiesFlag), "analogies")
			}
		})
	b.Run("step=write", func(b *testing.B) {
		m := fitted()
		for b.Loop() {
			if err := m.WriteText(io.Discard); err != nil {
				b.Fatal(err)
			}
		}
	})
	benchModel(b, fitted, wordvec.Load, docs, func() string { return fitted().Vocabulary.Terms()[0] })
}

// linesOf yields the lines of a file that have n fields.
func linesOf(path string, n int) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for line := range strings.Lines(string(must(os.ReadFile(path)))) {
			if fields := strings.Fields(line); len(fields) == n && !yield(fields) {
				return
			}
		}
	}
}

// similarityScore returns Spearman's correlation of the cosines with the file's
// scores, over the pairs whose words are both known.
func similarityScore(m *wordvec.Model, path string) float64 {
	var cosines, scores []float64
	for pair := range linesOf(path, 3) {
		u, errU := m.Vector(pair[0])
		v, errV := m.Vector(pair[1])
		if score, err := strconv.ParseFloat(pair[2], 64); errors.Join(errU, errV, err) == nil {
			cosines = append(cosines, float64(kernels.Dot(u, v))/math.Sqrt(float64(kernels.Dot(u, u)*kernels.Dot(v, v))))
			scores = append(scores, score)
		}
	}
	return stat.Correlation(midRanks(cosines), midRanks(scores), nil)
}

// midRanks gives equal values the mean of their ranks.
func midRanks(x []float64) []float64 {
	sorted, ranks := slices.Sorted(slices.Values(x)), make([]float64, len(x))
	for i, v := range x {
		first, _ := slices.BinarySearch(sorted, v)
		end, _ := slices.BinarySearch(sorted, math.Nextafter(v, math.Inf(1)))
		ranks[i] = float64(first+end) / 2
	}
	return ranks
}

// analogyScore returns the share of right first answers, over the analogies whose
// words are all known.
func analogyScore(m *wordvec.Model, path string) float64 {
	var right []float64
	for words := range linesOf(path, 4) {
		want, errWant := m.Vocabulary.Find(words[3])
		if got, err := m.Analogy(words[0], words[1], words[2], 1); errors.Join(errWant, err) == nil {
			right = append(right, 0)
			if got[0].Index == want {
				right[len(right)-1] = 1
			}
		}
	}
	return floats.Sum(right) / float64(len(right))
}
