package prep

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/blas/sparse"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

// Columns returns the matrix whose column i is column from[i] of a, or zero where
// from[i] is negative. No column may be taken twice.
func Columns(p *par.Pool, a mat.Matrix, from []int) (mat.Matrix, error) {
	// Choosing columns is the only step, and does not need them in order.
	_, cols := a.Dims()
	return Steps{Columns: cols, Keep: from}.Apply(p, a)
}

func selectColumns[T kernels.Float](w *work[T], from []int) (operand.Matrix[T], error) {
	rows, cols := w.Dims()
	if w.Sparse == nil {
		out := blas.NewDense[T](rows, len(from), nil)
		w.eachRange(func(lo, hi, _ int) {
			for i := lo; i < hi; i++ {
				x, y := w.Dense.Row(i), out.Row(i)
				for to, j := range from {
					if j >= 0 {
						y[to] = x[j]
					}
				}
			}
		})
		return operand.Matrix[T]{Dense: out}, nil
	}

	place := slices.Repeat([]int32{-1}, cols)
	for to, j := range from {
		if j >= 0 {
			place[j] = int32(to)
		}
	}
	indptr := make([]int, rows+1)
	w.eachRange(func(lo, hi, _ int) {
		for i := lo; i < hi; i++ {
			indices, _ := w.Sparse.Row(i)
			kept := 0
			for _, j := range indices {
				kept += int(uint32(^place[j]) >> 31)
			}
			indptr[i+1] = kept
		}
	})
	for i := range rows {
		indptr[i+1] += indptr[i]
	}
	outIndices, outValues := mem.Make[int32](indptr[rows]), mem.Make[T](indptr[rows])
	w.eachRange(func(lo, hi, _ int) {
		for i := lo; i < hi; i++ {
			// Every entry is written and only a kept one advances, which spares a
			// branch that cannot be predicted.
			indices, values := w.Sparse.Row(i)
			for q, at, end := 0, indptr[i], indptr[i+1]; at < end; q++ {
				to := place[indices[q]]
				outIndices[at], outValues[at] = to, values[q]
				at += int(uint32(^to) >> 31)
			}
		}
	})
	out, err := sparse.NewCSR(rows, len(from), indptr, outIndices, outValues)
	return operand.Matrix[T]{Sparse: out}, err
}
