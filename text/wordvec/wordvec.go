// Package wordvec computes word vectors by counting: the pairs of nearby words in
// a corpus are weighted by positive pointwise mutual information (PPMI), that
// matrix is factored as U S V', and the vectors are the rows of U S^p.
package wordvec

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/svd"
	"github.com/lowrank-go/lowrank/text"
	"github.com/lowrank-go/lowrank/text/internal/job"
	"github.com/lowrank-go/lowrank/text/internal/nearest"
)

// The values that zero stands for in k and in [Options].
const (
	DefaultK         = 300
	DefaultSmoothing = 0.75
	DefaultPower     = 0.25
	DefaultTol       = 1e-2
)

// Options adjust [Fit]. The zero value gives the defaults.
type Options struct {
	// WindowOptions say what is counted. Their seed also starts the factorization.
	text.WindowOptions

	// Smoothing, up to 1, is the power to which the counts of contexts are raised,
	// which keeps rare ones from having too much weight.
	Smoothing float64
	// Shift, if above 1, subtracts its logarithm from the mutual information. It is
	// the counterpart of word2vec's number of negative samples.
	Shift float64
	// Power is p, up to 1. A negative number asks for 0, which gives U itself.
	Power float64
	// Tol bounds the relative error of the singular values, as for [svd.Randomized].
	// Scores on word similarity gain nothing from less than the default.
	Tol float64
}

// A Model holds a vector for each word. Its methods are safe for many goroutines,
// as long as its fields are left alone.
type Model struct {
	Vocabulary *text.Vocabulary
	// Vectors has a row for each term. That of a word with no context is zero.
	Vectors blas.Dense32
	// Values, Residuals, Norm and Converged are those of [svd.Result].
	Values    []float64
	Residuals []float64
	Norm      float64
	Converged bool
	// Words is the length of the corpus, and NonZeros the size of the PPMI matrix.
	Words, NonZeros int
	// Workers is the number of goroutines for Project, or zero for GOMAXPROCS.
	Workers int

	index func() *nearest.Index
}

// Fit returns vectors of k dimensions for the words of a corpus. A k of zero means
// [DefaultK], or as many as a smaller vocabulary allows.
//
// If the error wraps [svd.ErrNotConverged], the model is still returned.
func Fit(ctx context.Context, docs text.Corpus, k int, opts Options) (*Model, error) {
	if err := opts.setDefaults(); err != nil {
		return nil, err
	}
	pairs, err := text.Cooccur(ctx, docs, opts.WindowOptions)
	if err != nil {
		return nil, err
	}
	pool := blas.NewPool(opts.Workers)
	a, err := ppmi(pool, pairs.Counts, opts.Smoothing, opts.Shift)
	pool.Close()
	if err != nil {
		return nil, err
	}
	if a.NNZ() == 0 {
		return nil, errors.New("wordvec: no two words of the vocabulary are near each other in a document more often than the shift asks")
	}
	if k, err = job.Rank(k, DefaultK, a); err != nil {
		return nil, fmt.Errorf("wordvec: %w", err)
	}
	res, err := svd.Truncated(ctx, a, k, svd.Options{
		Method: svd.Randomized, Tol: opts.Tol, Seed: opts.Seed, Workers: opts.Workers, Progress: job.SVDProgress(opts.Progress),
	})
	if res == nil {
		return nil, err
	}
	m := &Model{
		Vocabulary: pairs.Vocabulary, Vectors: blas.NewDense[float32](len(pairs.Vocabulary.Terms()), k, nil),
		Values: res.Values, Residuals: res.Residuals, Norm: res.Norm, Converged: res.Converged,
		Words: pairs.Words, NonZeros: a.NNZ(), Workers: opts.Workers,
	}
	scale := powers(res.Values, opts.Power)
	for i := range m.Vectors.Rows {
		if contexts, _ := a.Row(i); len(contexts) > 0 {
			vector := m.Vectors.Row(i)
			for j, u := range res.U.RawRowView(i) {
				vector[j] = float32(u * scale[j])
			}
		}
	}
	m.init()
	return m, err
}

func (o *Options) setDefaults() error {
	o.Smoothing, o.Shift = cmp.Or(o.Smoothing, DefaultSmoothing), cmp.Or(o.Shift, 1)
	o.Power, o.Tol = max(0, cmp.Or(o.Power, DefaultPower)), cmp.Or(o.Tol, DefaultTol)
	switch {
	case !(o.Smoothing > 0 && o.Smoothing <= 1):
		return fmt.Errorf("wordvec: the smoothing is %v, and must be above 0 and at most 1", o.Smoothing)
	case !(o.Shift >= 1):
		return fmt.Errorf("wordvec: the shift is %v, and must be at least 1", o.Shift)
	case !(o.Power <= 1):
		return fmt.Errorf("wordvec: the power is %v, and must be from 0 to 1", o.Power)
	}
	return nil
}

// powers returns s^p for each value s, but zero past the rank, where the vectors
// are arbitrary and a small power would magnify them.
func powers(values []float64, p float64) []float64 {
	scale := make([]float64, len(values))
	for j, s := range values {
		if s > 1e-5*values[0] {
			scale[j] = math.Pow(s, p)
		}
	}
	return scale
}

// init makes the index wait for the first search.
func (m *Model) init() {
	m.index = sync.OnceValue(func() *nearest.Index {
		return nearest.New(m.Vectors.Cols, nil, 1e-6).Append(m.Vocabulary.Terms(), m.Vectors)
	})
}

// Density returns the share of the PPMI matrix that is not zero.
func (m *Model) Density() float64 {
	n := float64(m.Vectors.Rows)
	return float64(m.NonZeros) / (n * n)
}

// Share returns the share of that matrix's squared Frobenius norm that the
// dimensions keep.
func (m *Model) Share() float64 { return job.Share(m.Values, m.Norm) }
