package text

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"sync"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/blas/sparse"
	"github.com/lowrank-go/lowrank/internal/mem"
)

// MaxWindow is the largest window of [Cooccur].
const MaxWindow = 1000

// WindowOptions adjust [Cooccur]. The zero value gives the defaults.
type WindowOptions struct {
	// Analyzer has no stop words by default: thinning deals with common words, and
	// they keep their rows.
	Analyzer
	// Limits default to the 30,000 commonest terms that occur 5 times or more. A
	// negative MaxTerms lifts the cap.
	Limits

	// Window is the greatest distance between two terms that count as a pair. The
	// default is 5.
	Window int
	// Flat counts each pair as 1. Otherwise a pair at distance d counts
	// (Window + 1 - d) / Window.
	Flat bool
	// Thin is the share of the text above which a term is thinned: one of share f
	// keeps each occurrence with probability sqrt(Thin / f). The default is
	// [DefaultThin], and 1 keeps everything.
	Thin float64

	// Seed selects the occurrences that thinning drops.
	Seed uint64
	// Workers and Progress are as in [Options].
	Workers  int
	Progress func(Progress)
}

// The values that zero stands for in [WindowOptions].
const (
	DefaultMinCount = 5
	DefaultMaxTerms = 30000
	DefaultWindow   = 5
	DefaultThin     = 1e-3
)

// Cooccurrences holds how often the terms of a corpus occur near each other.
type Cooccurrences struct {
	Vocabulary *Vocabulary
	// Counts is symmetric, with a row and a column for each term.
	Counts *sparse.CSR[float32]
	// Documents and Words give the size of the corpus, without its stop words.
	Documents, Words int
}

// Cooccur reads a corpus, chooses its vocabulary, and counts the pairs of terms
// that are near each other within one document. Distances are measured after words
// outside the vocabulary and thinned ones are taken out.
//
// Past about 15 million words, it keeps two or three bytes for each further word
// in a temporary file until it returns.
func Cooccur(ctx context.Context, docs Corpus, opts WindowOptions) (*Cooccurrences, error) {
	return cooccur(ctx, docs, opts, spoolBudget, minStretch)
}

func (o *WindowOptions) setDefaults() error {
	if o.StopWords == nil {
		o.StopWords = []string{}
	}
	o.MinCount, o.MaxTerms = cmp.Or(o.MinCount, DefaultMinCount), cmp.Or(o.MaxTerms, DefaultMaxTerms)
	o.Window, o.Thin = cmp.Or(o.Window, DefaultWindow), cmp.Or(o.Thin, DefaultThin)
	switch {
	case o.Window < 1 || o.Window > MaxWindow:
		return fmt.Errorf("text: the window is %d, and must be from 1 to %d", o.Window, MaxWindow)
	case !(o.Thin > 0 && o.Thin <= 1):
		return fmt.Errorf("text: the threshold for thinning is %v, and must be a share from 0 to 1", o.Thin)
	}
	return o.check()
}

func cooccur(ctx context.Context, docs Corpus, opts WindowOptions, budget, stretch int) (_ *Cooccurrences, err error) {
	if err := opts.setDefaults(); err != nil {
		return nil, err
	}
	r, err := opts.compile()
	if err != nil {
		return nil, err
	}
	t := &transcript{budget: budget}
	defer func() { err = errors.Join(err, t.close()) }()
	if err := t.record(ctx, docs, r, opts); err != nil {
		return nil, err
	}
	terms, place, err := t.lex.choose(t.freq, t.used, opts.Limits)
	if err != nil {
		return nil, err
	}
	pool := blas.NewPool(opts.Workers)
	defer pool.Close()
	w := newWindows(pool, len(terms), opts)
	fates := t.fates(place, opts.Thin)
	for next := 0; next < len(t.pages); {
		var tokens []int32
		// A stretch twice as long as the counts so far pays for merging with them.
		if tokens, next, err = t.replay(pool, next, max(stretch, 2*min(w.nnz(), maxStretch/2)), fates, opts.Seed); err != nil {
			return nil, err
		}
		if err := w.add(ctx, tokens); err != nil {
			return nil, err
		}
		// The rows, the matrix made of them, and a stretch each take 8 bytes a pair or more.
		if err := mem.Check(fmt.Sprintf("text: counting %d different pairs", w.nnz()), 24*float64(w.nnz())); err != nil {
			return nil, err
		}
	}
	counts, err := w.matrix()
	if err != nil {
		return nil, err
	}
	return &Cooccurrences{newVocabulary(terms, r), counts, t.documents, t.words}, nil
}

// A transcript is a corpus as numbers of a lexicon, with noTerm after each document.
type transcript struct {
	spool
	lex   lexicon
	pages []*page
	freq  []frequency

	documents, used, words int // used counts the documents that have a term
}

// A recorder adds to a transcript, for one goroutine.
type recorder struct {
	encoder
	tokens  []int32
	scratch []byte
	seen    []sighting
	used    int
}

type sighting struct {
	frequency
	last int // the latest document with the term, counted as recorder.used
}

func (r *recorder) transcribe(texts []string) []int32 {
	r.tokens = r.tokens[:0]
	for _, text := range texts {
		start := len(r.tokens)
		if r.tokens = r.encode(r.tokens, text); len(r.tokens) == start {
			continue
		}
		r.used++
		for _, term := range r.tokens[start:] {
			r.seen = extend(r.seen, term)
			s := &r.seen[term]
			s.total++
			s.documents += min(1, r.used-s.last)
			s.last = r.used
		}
		r.tokens = append(r.tokens, noTerm)
	}
	return r.tokens
}

func (t *transcript) record(ctx context.Context, docs Corpus, rules *rules, opts WindowOptions) (err error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var (
		mu        sync.Mutex
		recorders []*recorder
		spoolErr  error
	)
	t.pages, err = scanner[page]{
		workers:  opts.Workers,
		progress: opts.Progress,
		onID:     func(string) { t.documents++ },
		newWorker: func() func([]string) page {
			r := &recorder{rules: rules, number: t.lex.number}
			mu.Lock()
			defer mu.Unlock()
			recorders = append(recorders, r)
			return func(texts []string) page {
				p, err := t.put(r.transcribe(texts), &r.scratch)
				if err != nil {
					mu.Lock()
					defer mu.Unlock()
					spoolErr = err
					fail(err)
				}
				return p
			}
		},
	}.scan(ctx, docs)
	if err != nil {
		return cmp.Or(spoolErr, err)
	}
	t.freq = make([]frequency, t.lex.size.Load())
	for _, r := range recorders {
		t.used += r.used
		for term, s := range r.seen[:min(len(r.seen), len(t.freq))] {
			t.freq[term].documents += s.documents
			t.freq[term].total += s.total
			t.words += s.total
		}
	}
	return nil
}

// A fate says what becomes of a number of the transcript.
type fate struct {
	term   int32
	chance uint32 // of keeping one occurrence, out of certain
}

const certain = 1 << 31

// minThinned is the count below which no term is thinned, so that a small corpus,
// where every word has a large share, keeps its evidence.
const minThinned = 100

// fates returns the fate of each number n, from noTerm up, at n+1.
func (t *transcript) fates(place []int32, thin float64) []fate {
	fates := make([]fate, 1+len(place))
	fates[0] = fate{noTerm, certain}
	threshold := max(minThinned, thin*float64(t.words))
	for n, term := range place {
		if term != noTerm {
			fates[n+1] = fate{term, uint32(certain * min(1, math.Sqrt(threshold/float64(t.freq[n].total))))}
		}
	}
	return fates
}

// replay returns noTerm and then the surviving terms of the pages from first on
// that hold about size numbers, and the page after those.
func (t *transcript) replay(pool *blas.Pool, first, size int, fates []fate, seed uint64) (tokens []int32, next int, err error) {
	starts := []int{1}
	for next = first; next < len(t.pages) && starts[next-first] <= size; next++ {
		starts = append(starts, starts[next-first]+t.pages[next].numbers)
	}
	tokens = mem.Make[int32](starts[next-first])
	kept, errs := make([][]int32, next-first), make([]error, next-first)
	pool.Run(next-first, func(i, _ int) {
		numbers := tokens[starts[i]:starts[i+1]]
		if errs[i] = t.get(numbers, t.pages[first+i]); errs[i] == nil {
			kept[i] = thin(numbers, fates, seed, uint64(first+i))
		}
	})
	tokens = append(tokens[:0], noTerm)
	for _, k := range kept {
		tokens = append(tokens, k...)
	}
	return tokens, next, cmp.Or(errs...)
}

// thin replaces numbers by the terms that survive, in place.
func thin(numbers []int32, fates []fate, seed, page uint64) []int32 {
	rng := rand.NewPCG(seed, page)
	kept := 0
	for _, n := range numbers {
		f := fates[n+1]
		numbers[kept] = f.term
		if uint32(rng.Uint64())%certain < f.chance {
			kept++
		}
	}
	return numbers[:kept]
}
