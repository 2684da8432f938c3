package wordvec

import (
	"context"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/kernels"
	"github.com/lowrank-go/lowrank/text"
	"github.com/lowrank-go/lowrank/text/internal/job"
)

// Vector returns a copy of the vector of a word. If the word is not in the
// vocabulary, the error wraps [text.ErrUnknownWords], here and in each search.
func (m *Model) Vector(word string) ([]float32, error) {
	t, err := m.Vocabulary.Find(word)
	if err != nil {
		return nil, err
	}
	return slices.Clone(m.Vectors.Row(t)), nil
}

// SimilarTerms returns the n other terms nearest to a word, with their cosines.
func (m *Model) SimilarTerms(word string, n int) ([]text.Match, error) {
	return m.Nearest([]string{word}, nil, n)
}

// Analogy returns the n best answers to "a is to b as c is to what?"
func (m *Model) Analogy(a, b, c string, n int) ([]text.Match, error) {
	return m.Nearest([]string{b, c}, []string{a}, n)
}

// Nearest returns the n other terms nearest to the sum of the unit vectors of plus,
// less those of minus.
func (m *Model) Nearest(plus, minus []string, n int) ([]text.Match, error) {
	direction := make([]float32, m.Vectors.Cols)
	var given []int
	for i, word := range slices.Concat(plus, minus) {
		t, err := m.Vocabulary.Find(word)
		if err != nil {
			return nil, err
		}
		if err := m.index().HasDirection(t); err != nil {
			return nil, err
		}
		sign := float32(1)
		if i >= len(plus) {
			sign = -1
		}
		kernels.Axpy(sign, m.index().Unit(t), direction)
		given = append(given, t)
	}
	query := strings.Join(append([]string{strings.Join(plus, " + ")}, minus...), " - ")
	return m.index().Along(query, direction, n, given...)
}

// Project returns the ids of documents and the mean vector of each one's known
// words, which is zero if it has none.
func (m *Model) Project(ctx context.Context, docs text.Corpus) (ids []string, vectors *mat.Dense, err error) {
	counter := text.Vectorizer{Vocabulary: m.Vocabulary, Weighting: text.Count}
	a, err := job.Transform(ctx, &counter, docs, m.Workers)
	if err != nil {
		return nil, nil, err
	}
	vectors = mat.NewDense(len(a.IDs), m.Vectors.Cols, nil)
	pool := blas.NewPool(m.Workers)
	defer pool.Close()
	pool.Range(len(a.IDs), 64, func(lo, hi, _ int) {
		mean := make([]float32, m.Vectors.Cols)
		for i := lo; i < hi; i++ {
			clear(mean)
			terms, counts := a.Weights.Row(i)
			total := floats.Sum(counts)
			for p, t := range terms {
				kernels.Axpy(float32(counts[p]/total), m.Vectors.Row(int(t)), mean)
			}
			vector := vectors.RawRowView(i)
			for j, x := range mean {
				vector[j] = float64(x)
			}
		}
	})
	return a.IDs, vectors, nil
}
