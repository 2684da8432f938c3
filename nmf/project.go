package nmf

import (
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

// A Model is all that it takes to place new rows among fitted features. It is safe
// to use from many goroutines. One can be made from a bare H.
type Model struct {
	// H is k x n, with a feature in each row.
	H *mat.Dense
	// Loss is the loss that rows are fitted under.
	Loss Loss
	// Penalty, if not nil, is what the penalties of the fit came to for a row w of
	// W, in the units of A. It is 3 x k: with l, p and r its rows, the loss of w
	// gains (l - p) w + r w²/2, summed over the features.
	Penalty *mat.Dense
}

// ProjectOptions adjust a projection. The zero value gives the defaults.
type ProjectOptions struct {
	// Missing names the cells of the new rows to skip.
	Missing Missing
	// Workers is the number of goroutines, the caller's among them. The default is
	// GOMAXPROCS.
	Workers int
}

// Project returns the non-negative W for which W H fits a best. Each row is fitted
// on its own, so the rows that were factored come back as the W of the Result,
// provided that the features are linearly independent.
func (m *Model) Project(ctx context.Context, a mat.Matrix, opts ProjectOptions) (*mat.Dense, error) {
	p := par.New(opts.Workers)
	defer p.Close()
	w, err := m.project(ctx, p, a, opts.Missing)
	if err != nil {
		return nil, fmt.Errorf("nmf: %w", err)
	}
	return w, nil
}

func (m *Model) project(ctx context.Context, p *par.Pool, a mat.Matrix, missing Missing) (*mat.Dense, error) {
	if m.H == nil || m.H.IsEmpty() || !named(m.Loss, lossNames) {
		return nil, errors.New("the model has no H, or an unknown loss")
	}
	k, n := m.H.Dims()
	h, err := userFactor("the model's H", m.H, k, n, true)
	if err != nil {
		return nil, err
	}
	in, err := newInput(p, a, missing, m.Loss)
	if err != nil {
		return nil, err
	}
	if in.cols != n {
		return nil, fmt.Errorf("the matrix has %d columns, but the model has %d", in.cols, n)
	}
	f := &finalFit{
		ctx: ctx, pool: p, in: in, loss: m.Loss, tol: defaultTol, onlyW: true,
		w: newBlock[float64](in.rows, k), h: h, penalty: newRowPenalty(k),
	}
	if m.Penalty != nil {
		if _, err := userFactor("the model's Penalty", m.Penalty, 3, k, false); err != nil {
			return nil, err
		}
		for r, unit := range f.penaltyUnits() {
			kernels.Scale(1/unit, m.Penalty.RawRowView(r), f.penalty.rows()[r])
		}
	}
	if err := solveRows(f, new(*views[float64])); err != nil {
		return nil, err
	}
	order := make([]int, k)
	for j := range order {
		order[j] = j
	}
	return f.unscaledW(order), nil
}

// A finalFit solves W for a given H, which ends a factorization and is all of a
// projection.
type finalFit struct {
	ctx     context.Context
	pool    *par.Pool
	in      *input
	loss    Loss
	tol     float64
	penalty rowPenalty
	onlyW   bool // whether the losses can be left out
	w, h    blas.Dense[float64]

	moments             moments // of the new w
	value, squaredError float64 // the loss, and the Frobenius loss
}

// solveRows carries out f in the precision T, starting from f.w.
func solveRows[T kernels.Float](f *finalFit, made **views[T]) error {
	vs, err := cachedViews(f.pool, f.in, made)
	if err != nil {
		return err
	}
	w := blockAs[T](f.pool, f.w)
	u := &update[T]{
		view: vs.view(f.pool, sideW), into: w,
		own: newFactor(f.pool, w), fixed: newFactor(f.pool, blockAs[T](f.pool, f.h)),
		penalty: f.penalty, effort: solve, tol: f.tol, wantLoss: !f.onlyW,
	}
	lossUnder := func(loss Loss) float64 {
		d := newUpdater[T](f.pool, f.in, w.Cols, loss)
		value, _ := d.run(f.ctx, u)
		return max(0, value+d.rule.offset(f.in))
	}
	f.value = lossUnder(f.loss)
	f.squaredError = f.value
	if f.loss != Frobenius && !f.onlyW {
		u.effort = measureOnly
		f.squaredError = lossUnder(Frobenius)
	}
	f.w, f.moments = blockAs[float64](f.pool, w), u.own.moments
	return f.ctx.Err()
}

// penaltyUnits returns what takes the rows of f.penalty to the units of A.
func (f *finalFit) penaltyUnits() [3]float64 {
	if f.loss == KullbackLeibler {
		return [3]float64{1, 1, 1 / f.in.scale}
	}
	return [3]float64{f.in.scale, f.in.scale, 1}
}

// unscaledW returns the given columns of W, in the units of A.
func (f *finalFit) unscaledW(order []int) *mat.Dense {
	out := blas.NewDense[float64](f.w.Rows, len(order), nil)
	f.pool.Range(out.Rows, 1+1<<15/out.Cols, func(lo, hi, _ int) {
		for i := lo; i < hi; i++ {
			src, dst := f.w.Row(i), out.Row(i)[:len(order)]
			for c, j := range order {
				dst[c] = f.in.scale * src[j]
			}
		}
	})
	return mat.NewDense(out.Rows, out.Cols, out.Data)
}
