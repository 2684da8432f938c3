// Package pca finds principal components, with the meaning of R's prcomp.
//
// Rows are observations and columns are variables; pass x.T() for data that is
// the other way round. The data is never changed: large dense data is
// centred a panel at a time, and sparse data stays sparse.
//
// Calls are safe from many goroutines, and so is reading a fitted [Model].
package pca

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/orth"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/internal/prep"
	"github.com/lowrank-go/lowrank/svd"
)

// ErrNotConverged is [svd.ErrNotConverged].
var ErrNotConverged = svd.ErrNotConverged

// Options adjust an analysis. The zero value centres the columns and does nothing
// else to them.
type Options struct {
	// NoCenter leaves the mean in each column.
	NoCenter bool
	// Scale divides each column by its standard deviation, or with NoCenter by its
	// root mean square. A column for which that is zero is left as it is.
	Scale bool
	// Whiten divides the scores by their standard deviations. An axis that holds
	// only rounding error gets scores of zero.
	Whiten bool

	// NormalizeRows, Log1p and TopVariable prepare counts, in that order and before
	// centring. They work on a copy, which is sparse if the data is.
	NormalizeRows bool // scale each row to the median row total
	Log1p         bool // replace x by log(1 + x)
	TopVariable   int  // if positive, keep this many columns of largest variance

	// These are as in [svd.Options], for the centred and scaled data.
	Method   svd.Method
	Tol      float64
	MaxIter  int
	Seed     uint64
	Workers  int
	Progress func(svd.Progress)
}

// Fit returns the k leading principal components of x, which may be any matrix
// that [svd.Truncated] takes.
//
// A run that stops short returns its best model together with an error that
// wraps [ErrNotConverged]. With any other error the model is nil.
func Fit(ctx context.Context, x mat.Matrix, k int, opts Options) (*Model, error) {
	return fit(ctx, x, opts, func(a centered) (*svd.Result, error) { return svd.Truncated(ctx, a, k, opts.solver()) })
}

// FitShare is [Fit] for the fewest components that hold at least a share of the
// total variance, which must be above 0 and at most 1.
func FitShare(ctx context.Context, x mat.Matrix, share float64, opts Options) (*Model, error) {
	if !(share > 0 && share <= 1) {
		return nil, fmt.Errorf("pca: the share of variance is %v, but must be above 0 and at most 1", share)
	}
	return fit(ctx, x, opts, func(a centered) (*svd.Result, error) { return reachShare(ctx, a, share, opts.solver()) })
}

func (o Options) solver() svd.Options {
	return svd.Options{Method: o.Method, Tol: o.Tol, MaxIter: o.MaxIter, Seed: o.Seed, Workers: o.Workers, Progress: o.Progress}
}

func fit(ctx context.Context, x mat.Matrix, opts Options, solve func(centered) (*svd.Result, error)) (*Model, error) {
	if err := ctx.Err(); err != nil {
		return nil, fmt.Errorf("pca: %w", err)
	}
	m, a, err := describe(x, opts)
	if err != nil {
		return nil, fmt.Errorf("pca: %w", err)
	}
	defer a.release()
	res, err := solve(a)
	if err != nil {
		err = fmt.Errorf("pca: %w", err)
	}
	if res == nil {
		return nil, err
	}
	m.setAxes(res, a, opts.Whiten)
	return m, err
}

// describe prepares x and measures its columns. It returns a model without axes,
// and the matrix whose singular vectors they are.
func describe(x mat.Matrix, opts Options) (m *Model, a centered, err error) {
	p := par.New(opts.Workers)
	defer p.Close()
	m = &Model{workers: opts.Workers}
	m.steps, x, err = prep.Fit(p, x, prep.Options{NormalizeRows: opts.NormalizeRows, Log1p: opts.Log1p, TopVariable: opts.TopVariable})
	if err != nil {
		return nil, nil, err
	}
	m.Kept = m.steps.Keep
	if operand.Is32(x) {
		a, err = center[float32](p, x, m, opts)
	} else {
		a, err = center[float64](p, x, m, opts)
	}
	return m, a, m.steps.Locate(err)
}

// setAxes completes m from the decomposition of a, whose arrays it takes over.
func (m *Model) setAxes(res *svd.Result, a centered, whiten bool) {
	rows, _ := a.Dims()
	k, root := len(res.Values), math.Sqrt(float64(max(1, rows-1)))
	m.Rotation, m.Scores = res.V, res.U
	m.Residuals, m.Method, m.Iterations, m.Converged = res.Residuals, res.Method, res.Iterations, res.Converged
	m.StdDev, m.Proportion = make([]float64, k), res.Shares()
	for i, value := range res.Values {
		m.StdDev[i] = value / root
	}
	m.Cumulative = cumulative(m.Proportion)

	gain := res.Values
	if whiten {
		gain, m.whitening = slices.Repeat([]float64{root}, k), slices.Clone(m.StdDev)
		for i, noise := range a.noise(m) {
			if m.StdDev[i] <= noise {
				gain[i], m.whitening[i] = 0, 0
			}
		}
	}
	p := par.New(m.workers)
	defer p.Close()
	orth.ScaleColumns(p, blas.View(m.Scores), gain)
}

func cumulative(shares []float64) []float64 {
	sums, sum := make([]float64, len(shares)), 0.0
	for i, share := range shares {
		sum += share
		sums[i] = min(1, sum)
	}
	return sums
}
