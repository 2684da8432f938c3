package text

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/blas/sparse"
)

// DefaultMinDF is the default of [Limits.MinDF] in [Options].
const DefaultMinDF = 2

// Options adjust [Vectorize]. The zero value gives the defaults.
type Options struct {
	Analyzer
	// Limits default to the terms that are in two documents or more.
	Limits
	Weighting Weighting

	// Workers is the number of goroutines, the caller's among them. The default is
	// GOMAXPROCS.
	Workers int
	// Progress, if not nil, is called on the caller's goroutine from time to time.
	Progress func(Progress)
}

// A Matrix holds documents as rows of term weights. A document without a term of
// the vocabulary keeps its id and has an empty row.
type Matrix struct {
	IDs     []string
	Weights *sparse.CSR[float64]
}

// A Vectorizer weights new texts as those of a corpus were weighted. It is safe
// for many goroutines.
type Vectorizer struct {
	*Vocabulary
	Weighting Weighting
	// Global holds the factor of each term's weight that came from the corpus, such
	// as its inverse document frequency.
	Global []float64
}

// Vectorize reads a corpus, chooses its vocabulary, and returns its weighted matrix.
func Vectorize(ctx context.Context, docs Corpus, opts Options) (*Vectorizer, *Matrix, error) {
	if !opts.Weighting.valid() {
		return nil, nil, fmt.Errorf("text: unknown %v", opts.Weighting)
	}
	r, err := opts.compile()
	if err = cmp.Or(err, opts.check()); err != nil {
		return nil, nil, err
	}
	opts.MinDF = cmp.Or(opts.MinDF, DefaultMinDF)

	var lex lexicon
	newWorker := func() func([]string) bag { return (&counter{rules: r, number: lex.number}).count }
	ids, bags, err := countCorpus(ctx, docs, newWorker, opts.Workers, opts.Progress)
	if err != nil {
		return nil, nil, err
	}
	freq, documents := frequencies(bags, int(lex.size.Load()))
	terms, place, err := lex.choose(freq, documents, opts.Limits)
	if err != nil {
		return nil, nil, err
	}
	pool := blas.NewPool(opts.Workers)
	defer pool.Close()
	a, err := countMatrix(pool, bags, place, len(terms))
	if err != nil {
		return nil, nil, err
	}
	v := &Vectorizer{newVocabulary(terms, r), opts.Weighting, opts.Weighting.global(a)}
	v.weigh(pool, a)
	return v, &Matrix{ids, a}, nil
}

// Transform returns the weighted matrix of new documents. Workers is as in [Options].
func (v *Vectorizer) Transform(ctx context.Context, docs Corpus, workers int) (*Matrix, error) {
	ids, bags, err := countCorpus(ctx, docs, func() func([]string) bag { return v.count }, workers, nil)
	if err != nil {
		return nil, err
	}
	pool := blas.NewPool(workers)
	defer pool.Close()
	a, err := countMatrix(pool, bags, nil, len(v.terms))
	if err != nil {
		return nil, err
	}
	v.weigh(pool, a)
	return &Matrix{ids, a}, nil
}

// weigh turns counts into weights, in place.
func (v *Vectorizer) weigh(pool *blas.Pool, a *sparse.CSR[float64]) {
	rows, _ := a.Dims()
	pool.Range(rows, 512, func(lo, hi, _ int) {
		for i := lo; i < hi; i++ {
			terms, values := a.Row(i)
			v.Weighting.apply(terms, values, v.Global)
		}
	})
}

// Query returns the weights of one text as a matrix of one row, or an error that
// wraps [ErrUnknownWords].
func (v *Vectorizer) Query(text string) (*sparse.CSR[float64], error) {
	tokens, _ := v.Encode(text)
	if len(tokens) == 0 {
		return nil, unknownWords(text)
	}
	slices.Sort(tokens)
	var (
		terms  []int32
		counts []float64
	)
	for i, term := range tokens {
		if i == 0 || term != tokens[i-1] {
			terms, counts = append(terms, int32(term)), append(counts, 0)
		}
		counts[len(counts)-1]++
	}
	v.Weighting.apply(terms, counts, v.Global)
	return sparse.NewCSR(1, len(v.terms), []int{0, len(terms)}, terms, counts)
}
