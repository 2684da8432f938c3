package text

import (
	"context"
	"fmt"
	"math/bits"
	"slices"
	"strconv"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/blas/sparse"
	"github.com/lowrank-go/lowrank/internal/mem"
)

// A bag holds the term counts of a batch of documents.
type bag struct {
	ends   []int // where each document's counts end
	counts []termCount
}

type termCount struct {
	term  int32
	count uint32
}

// A counter fills bags, for one goroutine.
type counter struct {
	encoder
	tokens []int32
	tally  []uint32 // by term; zero between documents
	counts []termCount
}

func (c *counter) count(texts []string) bag {
	ends := make([]int, len(texts))
	c.counts = c.counts[:0]
	for i, text := range texts {
		c.tokens = c.encode(c.tokens[:0], text)
		distinct := 0
		for _, term := range c.tokens {
			c.tally = extend(c.tally, term)
			c.tokens[distinct] = term
			if c.tally[term] == 0 {
				distinct++
			}
			c.tally[term]++
		}
		for _, term := range c.tokens[:distinct] {
			c.counts = append(c.counts, termCount{term, c.tally[term]})
			c.tally[term] = 0
		}
		ends[i] = len(c.counts)
	}
	return bag{ends, slices.Clone(c.counts)}
}

// extend returns s, lengthened with zeros if it has no element i.
func extend[T any](s []T, i int32) []T {
	if int(i) < len(s) {
		return s
	}
	return append(s, make([]T, int(i)+1)...)
}

// countCorpus returns the ids and the counts of the documents.
func countCorpus(ctx context.Context, docs Corpus, newWorker func() func([]string) bag, workers int, progress func(Progress)) ([]string, []*bag, error) {
	var ids []string
	bags, err := scanner[bag]{
		workers:  workers,
		progress: progress,
		onID: func(id string) {
			if id == "" {
				id = strconv.Itoa(len(ids) + 1)
			}
			ids = append(ids, id)
		},
		newWorker: newWorker,
	}.scan(ctx, docs)
	if err == nil && len(ids) > sparse.MaxDim {
		err = fmt.Errorf("text: the corpus has %d documents, and the limit is %d", len(ids), sparse.MaxDim)
	}
	return ids, bags, err
}

// frequencies returns those of the terms, and the number of documents that have any.
func frequencies(bags []*bag, terms int) (freq []frequency, documents int) {
	freq = make([]frequency, terms)
	for _, b := range bags {
		for _, c := range b.counts {
			freq[c.term].documents++
			freq[c.term].total += int(c.count)
		}
		start := 0
		for _, end := range b.ends {
			if end > start {
				documents++
			}
			start = end
		}
	}
	return freq, documents
}

// A sorter puts the counts of documents in order, for one goroutine. It marks each
// term in a set of bits, and each word of that set in a smaller one, and reads them
// back. That takes a fraction of the time of comparing.
type sorter struct {
	tally        []uint32
	terms, words []uint64
}

func newSorter(terms int) *sorter {
	return &sorter{mem.Take[uint32](terms), make([]uint64, terms>>6+1), make([]uint64, terms>>12+1)}
}

// sort gives each term in b its place, unless place is nil, drops those that have
// none, and sorts the rest within each document.
func (s *sorter) sort(b *bag, place []int32) {
	start, kept := 0, b.counts[:0]
	for i, end := range b.ends {
		for _, c := range b.counts[start:end] {
			if place != nil {
				c.term = place[c.term]
			}
			if c.term != noTerm {
				s.tally[c.term] = c.count
				s.terms[c.term>>6] |= 1 << (c.term & 63)
				s.words[c.term>>12] |= 1 << (c.term >> 6 & 63)
			}
		}
		kept = s.drain(kept)
		start, b.ends[i] = end, len(kept)
	}
	b.counts = kept
}

// drain appends the marked counts to dst, and clears the marks.
func (s *sorter) drain(dst []termCount) []termCount {
	for i, words := range s.words {
		for ; words != 0; words &= words - 1 {
			w := i<<6 + bits.TrailingZeros64(words)
			for terms := s.terms[w]; terms != 0; terms &= terms - 1 {
				term := w<<6 + bits.TrailingZeros64(terms)
				dst = append(dst, termCount{int32(term), s.tally[term]})
			}
			s.terms[w] = 0
		}
	}
	clear(s.words)
	return dst
}

// countMatrix returns the counts as a matrix of documents by terms, and empties the
// bags. Place is as for [sorter.sort].
func countMatrix(pool *blas.Pool, bags []*bag, place []int32, terms int) (*sparse.CSR[float64], error) {
	sorters := make([]*sorter, pool.Workers())
	pool.Run(len(bags), func(task, worker int) {
		if sorters[worker] == nil {
			sorters[worker] = newSorter(terms)
		}
		sorters[worker].sort(bags[task], place)
	})
	for _, s := range sorters {
		if s != nil {
			mem.Give(s.tally)
		}
	}
	indptr, starts, nnz := []int{0}, make([]int, len(bags)), 0
	for i, b := range bags {
		for _, end := range b.ends {
			indptr = append(indptr, nnz+end)
		}
		starts[i], nnz = nnz, nnz+len(b.counts)
	}
	indices, values := mem.Make[int32](nnz), mem.Make[float64](nnz)
	pool.Range(len(bags), 1, func(i, _, _ int) {
		for p, c := range bags[i].counts {
			indices[starts[i]+p], values[starts[i]+p] = c.term, float64(c.count)
		}
		*bags[i] = bag{}
	})
	return sparse.NewCSR(len(indptr)-1, terms, indptr, indices, values)
}
