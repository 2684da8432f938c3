package workload

import (
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lowrank-go/lowrank/blas/sparse"
)

// A mixture draws rows of tokens. Half of a row's tokens come from a background
// that all rows share, and the rest from two topics. Each of these ranks the
// columns in an order of its own, and draws from them by Zipf's law.
type mixture struct {
	topics int
	head   float64 // flattens the law: rank r has weight 1/(r+head)
	length func(*rand.Rand) float64
}

var prose = mixture{topics: 200, head: 10, length: logNormal(80, 0.8)}

func logNormal(median, spread float64) func(*rand.Rand) float64 {
	return func(r *rand.Rand) float64 { return median * math.Exp(spread*r.NormFloat64()) }
}

// zipf returns a generator of ranks in [0, n) with weights near 1/(rank+head).
func zipf(r *rand.Rand, n int, head float64) func() int {
	span := math.Log1p(float64(n) / head)
	return func() int { return min(n-1, int(head*math.Expm1(span*r.Float64()))) }
}

// draw yields the main topic and the tokens of each row, in a reused slice.
func (m mixture) draw(rows, cols int) iter.Seq2[int, []int32] {
	return func(yield func(int, []int32) bool) {
		r := newRand()
		column := r.Perm(cols) // real vocabularies are not sorted by frequency
		topic, rank := zipf(r, m.topics, 3), zipf(r, cols, m.head)
		start, step := make([]int, m.topics), make([]int, m.topics)
		for t := range start {
			start[t], step[t] = r.IntN(cols), 1+r.IntN(cols)
		}
		var tokens []int32
		for range rows {
			main, other := topic(), topic()
			tokens = tokens[:0]
			for range int(m.length(r)) {
				j := rank()
				if u := r.Float64(); u < 0.35 {
					j = (start[main] + j*step[main]) % cols
				} else if u < 0.5 {
					j = (start[other] + j*step[other]) % cols
				}
				tokens = append(tokens, int32(column[j]))
			}
			if !yield(main, tokens) {
				return
			}
		}
	}
}

func (m mixture) counts(rows, cols int) *sparse.CSR[float64] {
	var (
		indptr  = []int{0}
		indices []int32
		values  []float64
	)
	for _, tokens := range m.draw(rows, cols) {
		slices.Sort(tokens)
		for p, j := range tokens {
			if p == 0 || j != tokens[p-1] {
				indices, values = append(indices, j), append(values, 0)
			}
			values[len(values)-1]++
		}
		indptr = append(indptr, len(values))
	}
	return mustCSR(rows, cols, indptr, indices, values)
}

// Text returns documents by terms, weighted by TF-IDF with rows of unit length.
// A document has about 100 distinct terms, and the spectrum falls slowly.
func Text(docs, terms int) *sparse.CSR[float64] {
	a := prose.counts(docs, terms)
	_, indices, _ := a.Raw()
	df := make([]float64, terms)
	for _, j := range indices {
		df[j]++
	}
	for i := range docs {
		indices, values := a.Row(i)
		for p, j := range indices {
			values[p] = (1 + math.Log(values[p])) * (1 + math.Log(float64(docs)/df[j]))
		}
		floats.Scale(1/floats.Norm(values, 2), values)
	}
	return a
}

// Corpus yields the main topic, of the given number, and the words of each
// document. The words are made up, and their frequencies are those of Text.
func Corpus(docs, terms, topics int) iter.Seq2[int, string] {
	const consonants, vowels = "bdfgklmnprstvz", "aeiou"
	m := prose
	m.topics = topics
	return func(yield func(int, string) bool) {
		var text []byte
		for topic, tokens := range m.draw(docs, terms) {
			text = text[:0]
			for _, token := range tokens {
				const syllables = len(consonants) * len(vowels)
				for n := int(token) + syllables; n > 0; n /= syllables {
					text = append(text, consonants[n%len(consonants)], vowels[n%syllables/len(consonants)])
				}
				text = append(text, ' ')
			}
			if !yield(topic, string(text)) {
				return
			}
		}
	}
}

// Counts returns cells by genes, as single-cell sequencing counts them: small
// integers in about 6% of the places, and a few columns that are nearly full.
func Counts(cells, genes int) *sparse.CSR[float64] {
	return mixture{topics: 30, head: 3, length: logNormal(max(10, float64(genes)/12), 0.4)}.counts(cells, genes)
}

// LogCounts returns log(1 + x) of Counts.
func LogCounts(cells, genes int) *sparse.CSR[float64] {
	a := Counts(cells, genes)
	_, _, values := a.Raw()
	for p, v := range values {
		values[p] = math.Log1p(v)
	}
	return a
}

// Skewed returns counts whose rows have Pareto lengths, as the links of a graph
// do. Most rows are nearly empty, and a few hold much of the matrix.
func Skewed(rows, cols int) *sparse.CSR[float64] {
	pareto := func(r *rand.Rand) float64 { return min(float64(cols), 2/(1-r.Float64())-2) }
	return mixture{topics: 200, head: 100, length: pareto}.counts(rows, cols)
}
