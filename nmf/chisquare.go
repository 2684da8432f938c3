package nmf

import (
	"math"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/blas/sparse"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/kernels"
)

// chiSquareStart sets w and h to a rough least squares fit, with rows and columns
// divided by the roots of their totals. That loss is close to the divergence, as in
// correspondence analysis, and its iterations cost a tenth as much.
func (j *job) chiSquareStart[T kernels.Float](vs *views[T], w, h blas.Dense[T]) error {
	ws := j.ws.stage()
	defer ws.release()
	weights := [2][]T{marginWeights(ws, vs, sideW, 1), marginWeights(ws, vs, sideH, 1)}
	typical := T(longDot(vs.view(sideW).times(ws, weights[sideH]), weights[sideW]) / vs.nonzeros)
	mean := T(vs.sum / float64(vs.rows) / float64(vs.cols))
	weighted := &views[T]{alpha: 1}
	for side := range weighted.made {
		weighted.made[side] = vs.view(side).weighted(ws, weights[side], weights[1-side], typical, mean)
	}
	weighted.stored.Sparse = weighted.made[sideW].sparse
	t := survey(ws, weighted.stored, 1)
	weighted.input = &input{
		rows: vs.rows, cols: vs.cols, is32: operand.Single[T](),
		scale: 1, sum: t.Sum, squares: t.Squares, nonzeros: t.Positive, ws: ws,
	}
	*weighted.matrixOf[T]() = weighted.stored

	// The first iterations find the features. The last ones suit the wrong loss.
	opts := Options{Method: HALS, Tol: defaultTol, MaxIter: 15, Seed: j.opts.Seed}
	rough := &job{ctx: j.ctx, ws: ws, in: weighted.input, k: j.k, opts: &opts, rng: j.rng}
	if err := rough.nndsvd(weighted, w, h); err != nil {
		return err
	}
	left, right, _ := newSolver(ws, rough, &run{method: HALS}, weighted, w, h).iterate()
	scaleRows(ws, w, left, inverses(weights[sideW]))
	scaleRows(ws, h, right, inverses(weights[sideH]))
	return nil
}

// marginWeights returns the inverse root of the total of each row of a view,
// relative to their mean. Adding a constant keeps nearly empty rows from ruling the fit.
func marginWeights[T kernels.Float](ws workspace, vs *views[T], side int, constant float64) []T {
	weights := vs.view(side).totals(ws)
	for i, total := range weights {
		weights[i] = T(1 / math.Sqrt(constant+float64(total)*float64(len(weights))/vs.sum))
	}
	return weights
}

// weighted returns a sparse view with its rows and columns multiplied by their margin
// weights, and zeros for its missing cells.
//
// Squares would give a few large counts far more say than the divergence does. So it
// clips those that are far above both the typical weighted non-zero and what their
// margins lead one to expect. Mean is that of all cells.
func (v *view[T]) weighted(ws workspace, byRow, byColumn []T, typical, mean T) *view[T] {
	const outlying = 10
	// A weight w stands for a total of 1/w² - 1 times the mean, here multiplied by w.
	margin := func(w T) T { return 1/w - w }
	indptr, indices, values := v.sparse.Raw()
	products := ws.arena.Borrow[T](len(values))
	ws.Range(v.cost(v.rows), passGrain/4, func(from, to, _ int) {
		for i, end := v.rowAt(from), v.rowAt(to); i < end; i++ {
			by, lo, hi := v.alpha*byRow[i], indptr[i], indptr[i+1]
			columns, row, out := indices[lo:hi], values[lo:hi], products[lo:hi]
			for q, c := range columns {
				x := by * row[q] * byColumn[c]
				if x > outlying*typical {
					x = min(x, outlying*max(typical, mean*margin(byRow[i])*margin(byColumn[c])))
				}
				out[q] = x
			}
		}
	})
	return &view[T]{rows: v.rows, cols: v.cols, entries: v.entries, alpha: 1, sparse: sparse.WithValues(v.sparse, products)}
}

// scaleRows sets row i of dst to that of x times by[i].
func scaleRows[T kernels.Float](ws workspace, dst, x blas.Dense[T], by []T) {
	ws.Range(x.Rows, rowGrain(x), func(lo, hi, _ int) {
		for i := lo; i < hi; i++ {
			kernels.Scale(by[i], x.Row(i), dst.Row(i))
		}
	})
}

// inverses replaces each element of x by its inverse, and returns x.
func inverses[T kernels.Float](x []T) []T {
	for i, v := range x {
		x[i] = 1 / v
	}
	return x
}
