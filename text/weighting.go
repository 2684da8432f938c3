package text

import (
	"fmt"
	"math"
	"strings"

	"github.com/lowrank-go/lowrank/blas/sparse"
)

// A Weighting turns the count c of a term in a document into a weight. Below, n is
// the number of documents that have any term.
type Weighting int

const (
	// TFIDF is (1 + ln c) (1 + ln((1 + n) / (1 + df))) for a term in df documents.
	// Each document is then scaled to unit length.
	TFIDF Weighting = iota
	// LogEntropy is ln(1 + c) (1 - H / ln n), where H is the entropy of the term's
	// spread over the documents. Each document is then scaled to unit length.
	LogEntropy
	// Count is c itself.
	Count
)

var weightingNames = [...]string{"tfidf", "logentropy", "count"}

func (w Weighting) valid() bool { return w >= 0 && int(w) < len(weightingNames) }

// String returns the name of the weighting in lower case.
func (w Weighting) String() string {
	if !w.valid() {
		return fmt.Sprintf("Weighting(%d)", int(w))
	}
	return weightingNames[w]
}

// MarshalText returns the name of the weighting.
func (w Weighting) MarshalText() ([]byte, error) { return []byte(w.String()), nil }

// UnmarshalText sets the weighting from its name, in any letter case and with or
// without a hyphen.
func (w *Weighting) UnmarshalText(text []byte) error {
	for i, name := range weightingNames {
		if strings.EqualFold(strings.ReplaceAll(string(text), "-", ""), name) {
			*w = Weighting(i)
			return nil
		}
	}
	return fmt.Errorf("unknown weighting %q: choose from %s", text, strings.Join(weightingNames[:], ", "))
}

// global returns the factor of each term's weight that is the same in every
// document, from the counts of terms by documents.
func (w Weighting) global(counts *sparse.CSR[float64]) []float64 {
	terms, documents := counts.Dims()
	_, indices, _ := counts.Raw()
	used, n := make([]bool, documents), 0.0
	for _, doc := range indices {
		if !used[doc] {
			used[doc] = true
			n++
		}
	}
	global := make([]float64, terms)
	for t := range global {
		switch _, row := counts.Row(t); {
		case w == TFIDF:
			global[t] = 1 + math.Log((1+n)/float64(1+len(row)))
		case w == LogEntropy && n > 1:
			// An even spread must weigh exactly nothing, or scaling to unit length
			// would make a document of its rounding error.
			if g := 1 - entropy(row)/math.Log(n); g > 1e-12 {
				global[t] = g
			}
		default:
			global[t] = 1
		}
	}
	return global
}

func entropy(counts []float64) float64 {
	var total, sum float64
	for _, c := range counts {
		total += c
		sum += c * logCount(c/counts[0])
	}
	return math.Log(total/counts[0]) - sum/total
}

// logCount returns ln c, from a table for the small whole numbers that most
// counts are.
func logCount(c float64) float64 {
	if c < float64(len(smallLogs)) && c == float64(int(c)) {
		return smallLogs[int(c)]
	}
	return math.Log(c)
}

var smallLogs = func() (logs [64]float64) {
	for i := range logs {
		logs[i] = math.Log(float64(i))
	}
	return logs
}()

// apply turns the counts of one document into weights.
func (w Weighting) apply(terms []int32, counts, global []float64) {
	if w == Count {
		return
	}
	squares := 0.0
	for p, c := range counts {
		if w == TFIDF {
			c = 1 + logCount(c)
		} else {
			c = logCount(1 + c)
		}
		c *= global[terms[p]]
		counts[p] = c
		squares += c * c
	}
	if squares > 0 {
		scale := 1 / math.Sqrt(squares)
		for p := range counts {
			counts[p] *= scale
		}
	}
}
