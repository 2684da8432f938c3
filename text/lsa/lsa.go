// Package lsa is latent semantic analysis: it places the terms and the documents
// of a corpus in one space of few dimensions, where those of like meaning lie near
// each other even if they share no word.
//
// The weighted matrix of terms by documents is factored as U S V'. The rows of U
// are the terms and the rows of V the documents. Cosines are taken after scaling
// by S.
package lsa

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/svd"
	"github.com/lowrank-go/lowrank/text"
	"github.com/lowrank-go/lowrank/text/internal/job"
	"github.com/lowrank-go/lowrank/text/internal/nearest"
)

// DefaultK is the number of dimensions that a k of zero asks for.
const DefaultK = 100

// Options adjust [Fit]. The zero value gives the defaults.
type Options struct {
	text.Options
	// Tol and Seed are those of [svd.Options].
	Tol  float64
	Seed uint64
}

// A Model is the space of a corpus. Its methods are safe for many goroutines, as
// long as its fields are left alone.
type Model struct {
	// Vectorizer holds the terms and their weights.
	Vectorizer *text.Vectorizer
	// Terms is U, with a row for each term.
	Terms *mat.Dense
	// Values, Residuals, Norm and Converged are those of [svd.Result].
	Values    []float64
	Residuals []float64
	Norm      float64
	Converged bool
	// Workers is the number of goroutines for Project, Add and Scaled, or zero for GOMAXPROCS.
	Workers int

	termIndex func() *nearest.Index

	adding sync.Mutex      // held through Add, and guards taken
	taken  map[string]bool // the ids, from the first Add on

	mu       sync.RWMutex // guards the documents, which only grow
	ids      []string
	vectors  []float64
	docIndex func() *nearest.Index
}

// Fit returns the model of a corpus in k dimensions. A k of zero means [DefaultK],
// or as many as a smaller corpus allows.
//
// If the error wraps [svd.ErrNotConverged], the model is still returned.
func Fit(ctx context.Context, docs text.Corpus, k int, opts Options) (*Model, error) {
	v, a, err := text.Vectorize(ctx, docs, opts.Options)
	if err != nil {
		return nil, err
	}
	if k, err = job.Rank(k, DefaultK, a.Weights); err != nil {
		return nil, fmt.Errorf("lsa: %w", err)
	}
	res, err := svd.Truncated(ctx, a.Weights.T(), k, svd.Options{
		Tol: opts.Tol, Seed: opts.Seed, Workers: opts.Workers, Progress: job.SVDProgress(opts.Progress),
	})
	if res == nil {
		return nil, err
	}
	m := &Model{
		Vectorizer: v, Terms: res.U, Workers: opts.Workers,
		Values: res.Values, Residuals: res.Residuals, Norm: res.Norm, Converged: res.Converged,
	}
	// Past the rank the vectors are arbitrary, and would give empty documents a place.
	vectors, rank := blas.View(res.V), m.rank()
	for i := range vectors.Rows {
		if _, weights := a.Weights.Row(i); !slices.ContainsFunc(weights, func(w float64) bool { return w != 0 }) {
			clear(vectors.Row(i))
		}
		clear(vectors.Row(i)[rank:])
	}
	for t := range v.Terms() {
		clear(m.Terms.RawRowView(t)[rank:])
	}
	m.init(a.IDs, res.V)
	return m, err
}

// init sets the documents. The indexes wait for the first search that needs them.
func (m *Model) init(ids []string, vectors *mat.Dense) {
	if blas.View(vectors).Stride != len(m.Values) {
		vectors = mat.DenseCopyOf(vectors)
	}
	m.ids, m.vectors = ids, slices.Clip(vectors.RawMatrix().Data[:len(ids)*len(m.Values)])
	index := func(names []string, vectors *mat.Dense) func() *nearest.Index {
		return sync.OnceValue(func() *nearest.Index {
			return nearest.New(len(m.Values), m.Values, m.noise()).Append(names, blas.View(vectors))
		})
	}
	m.termIndex, m.docIndex = index(m.Vectorizer.Terms(), m.Terms), index(ids, vectors)
}

// rank returns the number of dimensions whose values are more than rounding error.
func (m *Model) rank() int {
	rank := 0
	for rank < len(m.Values) && m.Values[rank] > 1e-12*m.Values[0] {
		rank++
	}
	return rank
}

// noise returns the length of a scaled vector that may be nothing but the error of
// the factorization, as for a document that shares no term with the main body.
func (m *Model) noise() float64 {
	return min(1e-4, max(1e-12*m.Values[0], 100*slices.Max(m.Residuals)))
}

// Share returns the share of the matrix's squared Frobenius norm that the
// dimensions keep.
func (m *Model) Share() float64 { return job.Share(m.Values, m.Norm) }

// Documents returns the ids of the documents, added ones too, and V, with a row
// for each. The caller must not change them. The row of a document without a known
// term is zero, as are the columns of U and V past the rank of the matrix.
func (m *Model) Documents() (ids []string, vectors *mat.Dense) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return slices.Clip(m.ids), mat.NewDense(len(m.ids), len(m.Values), slices.Clip(m.vectors))
}

// Scaled returns vectors of terms or documents with each dimension multiplied by
// its value.
func (m *Model) Scaled(vectors mat.Matrix) *mat.Dense {
	dense, ok := vectors.(*mat.Dense)
	if !ok {
		dense = mat.DenseCopyOf(vectors)
	}
	rows, cols := dense.Dims()
	scaled := blas.NewDense[float64](rows, cols, nil)
	pool := blas.NewPool(m.Workers)
	defer pool.Close()
	pool.Range(rows, 2048, func(lo, hi, _ int) {
		for i := lo; i < hi; i++ {
			floats.MulTo(scaled.Row(i), dense.RawRowView(i), m.Values)
		}
	})
	return mat.NewDense(rows, cols, scaled.Data)
}
