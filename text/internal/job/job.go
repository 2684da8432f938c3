// Package job holds the steps that the three text jobs share.
package job

import (
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/lowrank-go/lowrank/blas/sparse"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/kernels"
	"github.com/lowrank-go/lowrank/svd"
	"github.com/lowrank-go/lowrank/text"
)

// Transform returns the matrix of documents to project, which must be some: a
// dense matrix cannot be empty.
func Transform(ctx context.Context, v *text.Vectorizer, docs text.Corpus, workers int) (*text.Matrix, error) {
	a, err := v.Transform(ctx, docs, workers)
	if err == nil && len(a.IDs) == 0 {
		return nil, errors.New("text: the corpus has no documents")
	}
	return a, err
}

// factorCopies is how many float64 arrays the size of both factors a solver holds.
const factorCopies = 4

// Rank returns k, or for zero as much of the usual rank as a allows. It refuses a
// rank that a does not have, and one that cannot fit in memory.
func Rank[T kernels.Float](k, usual int, a *sparse.CSR[T]) (int, error) {
	rows, terms := a.Dims()
	most := min(rows, terms)
	if k == 0 {
		k = min(usual, most)
	}
	if k < 1 || k > most {
		limit := fmt.Sprintf("the vocabulary has %d terms", terms)
		if rows < terms {
			limit = fmt.Sprintf("the corpus has %d documents", rows)
		}
		return 0, fmt.Errorf("k is %d, but must be from 1 to %d, because %s", k, most, limit)
	}
	bytes := 24*float64(a.NNZ()) + factorCopies*8*(float64(rows)+float64(terms))*float64(k)
	return k, mem.Check(fmt.Sprintf("k = %d on a %d x %d matrix", k, rows, terms), bytes)
}

// SVDProgress passes the progress of a factorization to f, if that is not nil.
func SVDProgress(f func(text.Progress)) func(svd.Progress) {
	if f == nil {
		return nil
	}
	return func(p svd.Progress) { f(text.Progress{Stage: text.Factoring, Done: p.Iterations}) }
}

// Share returns the share of a squared Frobenius norm that singular values hold.
func Share(values []float64, norm float64) float64 {
	if norm == 0 {
		return 0
	}
	return min(1, floats.Dot(values, values)/(norm*norm))
}
