package lsa

import (
	"context"
	"fmt"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/blas/sparse"
	"github.com/lowrank-go/lowrank/text"
	"github.com/lowrank-go/lowrank/text/internal/job"
)

// fold returns A U / S, which for the documents of the corpus is V.
func (m *Model) fold(pool *blas.Pool, a *sparse.CSR[float64]) blas.Dense[float64] {
	rows, _ := a.Dims()
	vectors := blas.NewDense[float64](rows, len(m.Values), nil)
	a.Mul(pool, vectors, blas.View(m.Terms))
	values := m.Values[:m.rank()]
	pool.Range(rows, 512, func(lo, hi, _ int) {
		for i := lo; i < hi; i++ {
			floats.Div(vectors.Row(i)[:len(values)], values)
		}
	})
	return vectors
}

// Project folds documents into the space, and returns their ids and unscaled
// vectors. It leaves the model as it is.
func (m *Model) Project(ctx context.Context, docs text.Corpus) (ids []string, vectors *mat.Dense, err error) {
	a, err := job.Transform(ctx, m.Vectorizer, docs, m.Workers)
	if err != nil {
		return nil, nil, err
	}
	pool := blas.NewPool(m.Workers)
	defer pool.Close()
	return a.IDs, mat.NewDense(len(a.IDs), len(m.Values), m.fold(pool, a.Weights).Data), nil
}

// Add is Project, and also makes the documents part of the model, to be found by
// later searches. The terms and the dimensions do not change. A document without an
// id gets its position in the model. If any id is taken, nothing is added.
func (m *Model) Add(ctx context.Context, docs text.Corpus) (ids []string, vectors *mat.Dense, err error) {
	m.adding.Lock()
	defer m.adding.Unlock()
	ids, vectors, err = m.Project(ctx, numberedFrom(len(m.ids)+1, docs))
	if err != nil {
		return nil, nil, err
	}
	if err := m.claim(ids); err != nil {
		return nil, nil, err
	}
	index := m.docIndex()
	m.mu.Lock()
	defer m.mu.Unlock()
	m.ids, m.vectors = append(m.ids, ids...), append(m.vectors, vectors.RawMatrix().Data...)
	index.Append(ids, blas.View(vectors))
	return ids, vectors, nil
}

func numberedFrom(first int, docs text.Corpus) text.Corpus {
	return func(yield func(text.Document, error) bool) {
		for doc, err := range docs {
			if doc.ID == "" {
				doc.ID = strconv.Itoa(first)
			}
			if first++; !yield(doc, err) {
				return
			}
		}
	}
}

// claim marks all of the ids as taken, or none.
func (m *Model) claim(ids []string) error {
	if m.taken == nil {
		m.taken = make(map[string]bool, len(m.ids))
		for _, id := range m.ids {
			m.taken[id] = true
		}
	}
	for i, id := range ids {
		if m.taken[id] {
			for _, claimed := range ids[:i] {
				delete(m.taken, claimed)
			}
			return fmt.Errorf("lsa: cannot add the document %q: another has that id", id)
		}
		m.taken[id] = true
	}
	return nil
}

// Search returns the n documents nearest to a query, with their cosines. If the
// query has no known word, the error wraps [text.ErrUnknownWords].
func (m *Model) Search(query string, n int) ([]text.Match, error) {
	q, err := m.Vectorizer.Query(query)
	if err != nil {
		return nil, err
	}
	vector := m.fold(nil, q).Data
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.docIndex().Search(query, vector, n)
}

// SimilarDocuments returns the n other documents nearest to the one with that id.
func (m *Model) SimilarDocuments(id string, n int) ([]text.Match, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.docIndex().NeighborsOf(id, n)
}

// SimilarTerms returns the n other terms nearest to a word.
func (m *Model) SimilarTerms(word string, n int) ([]text.Match, error) {
	t, err := m.Vectorizer.Find(word)
	if err != nil {
		return nil, err
	}
	return m.termIndex().Neighbors(t, n)
}
