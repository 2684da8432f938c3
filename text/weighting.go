package text

import (
	"cmp"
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

// A spread sums up the counts of a term in the documents that have it.
type spread struct {
	documents int
	// The sums of c and of c ln(c / first). Taking each count relative to the first
	// makes the entropy of an even spread exact.
	first, total, logs float64
}

func (s spread) entropy() float64 { return math.Log(s.total/s.first) - s.logs/s.total }

// global returns the factor of each term's weight that is the same in every
// document, from the counts of documents by terms.
func (w Weighting) global(counts *sparse.CSR[float64]) []float64 {
	documents, terms := counts.Dims()
	spreads, n := make([]spread, terms), 0.0
	for i := range documents {
		present, row := counts.Row(i)
		n += float64(min(1, len(row)))
		for p, t := range present {
			s := &spreads[t]
			if s.documents++; w == LogEntropy {
				s.first = cmp.Or(s.first, row[p])
				s.total += row[p]
				s.logs += row[p] * (logCount(row[p]) - logCount(s.first))
			}
		}
	}
	global := make([]float64, terms)
	for t, s := range spreads {
		switch {
		case w == TFIDF:
			global[t] = 1 + math.Log((1+n)/float64(1+s.documents))
		case w == LogEntropy && n > 1:
			// An even spread must weigh exactly nothing, or scaling to unit length
			// would make a document of its rounding error.
			if g := 1 - s.entropy()/math.Log(n); g > 1e-12 {
				global[t] = g
			}
		default:
			global[t] = 1
		}
	}
	return global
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
