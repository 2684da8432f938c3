package nmf

import (
	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/blas/sparse"
	"github.com/lowrank-go/lowrank/kernels"
)

// A residual is A - W H in the known cells, and zero in the others. Under the
// divergence, its rows and columns have the weights that make squares resemble that loss.
type residual[T kernels.Float] struct {
	ws      workspace
	views   *views[T]
	weights [2][]T            // nil under the Frobenius loss
	factors [2]blas.Dense[T]  // with the weights
	listed  [2]*sparse.CSR[T] // their product in the cells that the input lists as known or as missing
}

func newResidual[T kernels.Float](ws workspace, j *job, r *run) *residual[T] {
	// The constant of the start would hide faint blocks. But in a row that is nearly empty,
	// a lesser one also magnifies whatever the fit has put in the missing cells.
	constant := 0.003
	if !j.in.complete() {
		constant = 0.03
	}
	rest := &residual[T]{ws: ws, views: j.in.views[T]()}
	for side, x := range []blas.Dense[float64]{r.w, r.h} {
		rest.factors[side] = ws.cloneBlock[T](x)
		if j.opts.Loss == KullbackLeibler {
			rest.weights[side] = marginWeights(ws, rest.views, side, constant)
			scaleRows(ws, rest.factors[side], rest.factors[side], rest.weights[side])
		}
	}
	for side, own := range rest.factors {
		switch v := rest.views.view(side); {
		case v.unstored:
			rest.listed[side] = productAt(ws, v.sparse, own, rest.factors[1-side])
		case v.gaps != nil:
			rest.listed[side] = productAt(ws, v.gaps, own, rest.factors[1-side])
		}
	}
	return rest
}

// productAt returns X Y' in the stored cells of a pattern.
func productAt[T, S kernels.Float](ws workspace, pattern *sparse.CSR[S], x, y blas.Dense[T]) *sparse.CSR[T] {
	indptr, indices, _ := pattern.Raw()
	values := ws.arena.Borrow[T](len(indices))
	ws.Range(x.Rows, blockRows, func(lo, hi, _ int) {
		for i := lo; i < hi; i++ {
			for q := indptr[i]; q < indptr[i+1]; q++ {
				values[q] = kernels.Dot(x.Row(i), y.Row(int(indices[q])))
			}
		}
	})
	return sparse.WithValues(pattern, values)
}

// mul sets the block dst to the product of the residual and x, or for sideH that of
// its transpose.
func (r *residual[T]) mul(side int, dst, x blas.Dense[T]) {
	ws := r.ws.stage()
	defer ws.release()
	if v := r.views.view(side); r.weights[side] == nil {
		v.mul(ws, dst, x)
	} else {
		weighted := ws.newBlock[T](x.Rows, x.Cols)
		scaleRows(ws, weighted, x, r.weights[1-side])
		v.mul(ws, dst, weighted)
		scaleRows(ws, dst, dst, r.weights[side])
	}
	sign := T(-1)
	if !r.views.unstored {
		inner := ws.newBlock[T](r.factors[side].Cols, x.Cols)
		blas.Gemm(ws.Pool, blas.Trans, blas.NoTrans, 1, r.factors[1-side], x, 0, inner)
		blas.Gemm(ws.Pool, blas.NoTrans, blas.NoTrans, -1, r.factors[side], inner, 1, dst)
		sign = 1 // the missing cells get back what this took from them
	}
	if r.listed[side] != nil {
		part := ws.newBlock[T](dst.Rows, dst.Cols)
		r.listed[side].Mul(ws.Pool, part, x)
		kernels.Axpy(sign, part.Data, dst.Data)
	}
}
