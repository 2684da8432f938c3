package text

import (
	"context"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/blas/sparse"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/kernels"
)

// The least and the most words whose pairs are counted in one step, not counting
// the end of the last document.
const (
	minStretch = 1 << 21
	maxStretch = 1 << 30
)

// windows counts pairs of nearby terms. A table of all pairs would miss the cache
// at each of them. So it lists where each term occurs in a stretch of text, and
// sums one term's row at a time in a dense array that stays in the cache.
type windows struct {
	pool    *blas.Pool
	weights []float64 // by distance less one; whole numbers, so their sums are exact
	rows    []pairRow
	sums    []rowSum // for each worker
}

type pairRow struct {
	terms  []int32
	counts []float32
}

// A rowSum is a dense row, with a bit for each element that is not zero.
type rowSum struct {
	counts []float64
	marks  []uint64
}

func newWindows(pool *blas.Pool, terms int, opts WindowOptions) *windows {
	w := &windows{pool, make([]float64, opts.Window), make([]pairRow, terms), make([]rowSum, pool.Workers())}
	for d := range w.weights {
		w.weights[d] = 1
		if !opts.Flat {
			w.weights[d] = float64(opts.Window - d)
		}
	}
	return w
}

func (w *windows) nnz() int {
	n := 0
	for _, row := range w.rows {
		n += len(row.terms)
	}
	return n
}

// add counts the pairs of whole documents, which have noTerm on both sides.
func (w *windows) add(ctx context.Context, tokens []int32) error {
	if len(tokens) > math.MaxInt32 {
		return fmt.Errorf("text: a document has more than %d words", maxStretch)
	}
	starts, places := invert(tokens, len(w.rows))
	w.pool.Range(len(w.rows), 8, func(lo, hi, worker int) {
		sum := &w.sums[worker]
		if sum.counts == nil {
			*sum = rowSum{make([]float64, len(w.rows)), make([]uint64, len(w.rows)/64+1)}
		}
		for term := lo; term < hi && ctx.Err() == nil; term++ {
			if at := places[starts[term]:starts[term+1]]; len(at) > 0 {
				sum.addWindows(tokens, at, w.weights)
				sum.mergeInto(&w.rows[term])
			}
		}
	})
	return ctx.Err()
}

// invert returns the places of term t in tokens as places[starts[t]:starts[t+1]].
func invert(tokens []int32, terms int) (starts []int, places []int32) {
	// The ends of documents are sorted too, as a term before the first.
	next := make([]int, terms+3)
	for _, t := range tokens {
		next[t+3]++
	}
	for i := 1; i < len(next); i++ {
		next[i] += next[i-1]
	}
	places = mem.Make[int32](len(tokens))
	for p, t := range tokens {
		places[next[t+2]] = int32(p)
		next[t+2]++
	}
	return next[1 : terms+2], places
}

func (s *rowSum) add(term int32, count float64) {
	s.counts[term] += count
	s.marks[term>>6] |= 1 << (term & 63)
}

func (s *rowSum) addWindows(tokens []int32, places []int32, weights []float64) {
	// Each place misses the cache. Loading the first neighbours of a run of places
	// in a loop of their own lets those misses overlap.
	var next, previous [32]int32
	for run := range slices.Chunk(places, len(next)) {
		for i, p := range run {
			next[i], previous[i] = tokens[p+1], tokens[p-1]
		}
		for i, p := range run {
			s.addSide(next[i], tokens, p+1, 1, weights)
			s.addSide(previous[i], tokens, p-1, -1, weights)
		}
	}
}

// addSide adds term, which is tokens[p], and those beyond it in its document.
func (s *rowSum) addSide(term int32, tokens []int32, p, step int32, weights []float64) {
	for _, weight := range weights {
		if term == noTerm {
			return
		}
		s.add(term, weight)
		p += step
		term = tokens[p]
	}
}

// mergeInto adds the sum to a row, and clears it.
func (s *rowSum) mergeInto(row *pairRow) {
	for p, term := range row.terms {
		s.add(term, float64(row.counts[p]))
	}
	n := 0
	for _, word := range s.marks {
		n += bits.OnesCount64(word)
	}
	terms, counts := make([]int32, 0, n), make([]float32, 0, n)
	for i, word := range s.marks {
		for ; word != 0; word &= word - 1 {
			term := i<<6 + bits.TrailingZeros64(word)
			terms, counts = append(terms, int32(term)), append(counts, float32(s.counts[term]))
			s.counts[term] = 0
		}
	}
	clear(s.marks)
	*row = pairRow{terms, counts}
}

// matrix returns the counts, scaled so that adjacent terms count 1.
func (w *windows) matrix() (*sparse.CSR[float32], error) {
	n := len(w.rows)
	indptr := make([]int, n+1)
	for i, row := range w.rows {
		indptr[i+1] = indptr[i] + len(row.terms)
	}
	indices, values := mem.Make[int32](indptr[n]), mem.Make[float32](indptr[n])
	w.pool.Range(n, 64, func(lo, hi, _ int) {
		for i := lo; i < hi; i++ {
			copy(indices[indptr[i]:], w.rows[i].terms)
			kernels.Scale(float32(1/w.weights[0]), w.rows[i].counts, values[indptr[i]:])
		}
	})
	return sparse.NewCSR(n, n, indptr, indices, values)
}
