// Package themes finds what a corpus is about, by the non-negative factorization
// W H of its weighted matrix of documents by terms. Each row of H is a theme, a
// weighted list of terms, and each row of W says how much of each theme a document
// has.
package themes

import (
	"context"
	"fmt"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/nmf"
	"github.com/lowrank-go/lowrank/text"
	"github.com/lowrank-go/lowrank/text/internal/job"
	"github.com/lowrank-go/lowrank/text/internal/nearest"
)

// DefaultK is the number of themes that a k of zero asks for.
const DefaultK = 10

// Options adjust [Fit]. The zero value gives the defaults.
type Options struct {
	text.Options
	// These are as in [nmf.Options].
	Loss     nmf.Loss
	Tol      float64
	MaxIter  int
	Restarts int
	Seed     uint64
}

// A Model holds the themes of a corpus, which are numbered from 0, heaviest first.
// Its methods are safe for many goroutines, as long as its fields are left alone.
type Model struct {
	// Vectorizer holds the terms and their weights.
	Vectorizer *text.Vectorizer
	// IDs names the documents.
	IDs []string
	// Factors holds W and H. The row of W for a document without a known term is zero.
	Factors *nmf.Result
	// Workers is the number of goroutines for Project, or zero for GOMAXPROCS.
	Workers int

	termIndex, docIndex func() *nearest.Index
}

// Fit returns k themes of a corpus. A k of zero means [DefaultK], or as many as a
// smaller corpus allows.
//
// If the error wraps [nmf.ErrNotConverged], the model is still returned.
func Fit(ctx context.Context, docs text.Corpus, k int, opts Options) (*Model, error) {
	v, a, err := text.Vectorize(ctx, docs, opts.Options)
	if err != nil {
		return nil, err
	}
	if k, err = job.Rank(k, DefaultK, a.Weights); err != nil {
		return nil, fmt.Errorf("themes: %w", err)
	}
	solver := nmf.Options{
		Loss: opts.Loss, Tol: opts.Tol, MaxIter: opts.MaxIter, Restarts: opts.Restarts, Seed: opts.Seed, Workers: opts.Workers,
	}
	if opts.Progress != nil {
		solver.Progress = func(p nmf.Progress) { opts.Progress(text.Progress{Stage: text.Factoring, Done: p.Iterations}) }
	}
	fit, err := nmf.Factorize(ctx, a.Weights, k, solver)
	if fit == nil {
		return nil, err
	}
	m := &Model{Vectorizer: v, IDs: a.IDs, Factors: fit, Workers: opts.Workers}
	m.init()
	return m, err
}

// init makes the indexes wait for the first search that needs them.
func (m *Model) init() {
	const noise = 1e-9
	weights := m.Factors.Weights
	m.termIndex = sync.OnceValue(func() *nearest.Index {
		terms := blas.View(mat.DenseCopyOf(m.Factors.H.T()))
		return nearest.New(len(weights), weights, noise).Append(m.Vectorizer.Terms(), terms)
	})
	m.docIndex = sync.OnceValue(func() *nearest.Index {
		return nearest.New(len(weights), nil, noise).Append(m.IDs, blas.View(m.Factors.W))
	})
}

// TopTerms returns the n terms that weigh most in a theme. Like the other rankings
// it leaves out zeros, and so may return fewer.
func (m *Model) TopTerms(theme, n int) []text.Match {
	return named(m.Factors.TopColumns(theme, n), m.Vectorizer.Terms())
}

// TopDocuments returns the n documents that have most of a theme.
func (m *Model) TopDocuments(theme, n int) []text.Match {
	return named(m.Factors.TopRows(theme, n), m.IDs)
}

// TopThemes returns the n themes that a document, given by its row, has most of.
func (m *Model) TopThemes(document, n int) []nmf.Entry { return m.Factors.TopFeatures(document, n) }

func named(entries []nmf.Entry, names []string) []text.Match {
	matches := make([]text.Match, len(entries))
	for i, e := range entries {
		matches[i] = text.Match{Index: e.Index, Name: names[e.Index], Score: e.Value}
	}
	return matches
}

// Project returns the ids of new documents, and their rows of W.
func (m *Model) Project(ctx context.Context, docs text.Corpus) (ids []string, w *mat.Dense, err error) {
	a, err := job.Transform(ctx, m.Vectorizer, docs, m.Workers)
	if err != nil {
		return nil, nil, err
	}
	w, err = m.Factors.Project(ctx, a.Weights, nmf.ProjectOptions{Workers: m.Workers})
	return a.IDs, w, err
}

// Search returns the n documents whose mixture of themes is nearest to a query's,
// with their cosines. If the query has no known word, the error wraps
// [text.ErrUnknownWords].
func (m *Model) Search(query string, n int) ([]text.Match, error) {
	q, err := m.Vectorizer.Query(query)
	if err != nil {
		return nil, err
	}
	w, err := m.Factors.Project(context.Background(), q, nmf.ProjectOptions{Workers: 1})
	if err != nil {
		return nil, err
	}
	return m.docIndex().Search(query, w.RawRowView(0), n)
}

// SimilarDocuments returns the n other documents nearest to the one with that id.
func (m *Model) SimilarDocuments(id string, n int) ([]text.Match, error) {
	return m.docIndex().NeighborsOf(id, n)
}

// SimilarTerms returns the n other terms that are spread over the themes most as a
// word is.
func (m *Model) SimilarTerms(word string, n int) ([]text.Match, error) {
	t, err := m.Vectorizer.Find(word)
	if err != nil {
		return nil, err
	}
	return m.termIndex().Neighbors(t, n)
}
