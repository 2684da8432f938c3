package text

import (
	"context"
	"fmt"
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
func countCorpus(ctx context.Context, docs Corpus, e encoder, workers int, progress func(Progress)) ([]string, []*bag, error) {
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
		newWorker: func() func([]string) bag { return (&counter{encoder: e}).count },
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

// renumber gives each term in the bags its place in the vocabulary, or noTerm.
func renumber(pool *blas.Pool, bags []*bag, place []int32) {
	pool.Run(len(bags), func(task, _ int) {
		counts := bags[task].counts
		for i, c := range counts {
			counts[i].term = place[c.term]
		}
	})
}

// byTerm returns the counts as a matrix of terms by documents, and empties the
// bags. Its rows fill in order, so this and a transpose take the place of sorting.
func byTerm(bags []*bag, terms, documents int) (*sparse.CSR[float64], error) {
	// Sizes go two places ahead, so that filling the rows leaves indptr behind.
	next := make([]int, terms+2)
	for _, b := range bags {
		for _, c := range b.counts {
			next[c.term+2]++
		}
	}
	next[noTerm+2] = 0
	for t := range terms {
		next[t+2] += next[t+1]
	}
	indices, values := mem.Make[int32](next[terms+1]), mem.Make[float64](next[terms+1])
	doc := int32(0)
	for _, b := range bags {
		start := 0
		for _, end := range b.ends {
			for _, c := range b.counts[start:end] {
				if c.term != noTerm {
					at := &next[c.term+1]
					indices[*at], values[*at] = doc, float64(c.count)
					*at++
				}
			}
			start = end
			doc++
		}
		*b = bag{}
	}
	return sparse.NewCSR(terms, documents, next[:terms+1], indices, values)
}
