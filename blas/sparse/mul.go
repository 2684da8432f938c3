package sparse

import (
	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/spmm"
	"github.com/lowrank-go/lowrank/kernels"
)

func (a *CSR[T]) parts() *spmm.CSR[T] {
	return &spmm.CSR[T]{Rows: a.rows, Cols: a.cols, Indptr: a.indptr, Indices: a.indices, Values: a.values}
}

// Mul sets dst to A X. It panics if the dimensions do not agree.
func (a *CSR[T]) Mul(p *blas.Pool, dst, x blas.Dense[T]) {
	if checkBlocks(dst, x, a.rows, a.cols) {
		a.parts().Mul(p, dst, x)
	}
}

// MulTrans sets dst to A'X. It panics if the dimensions do not agree. For many
// products it is faster to call Transposed once, and Mul on the result.
func (a *CSR[T]) MulTrans(p *blas.Pool, dst, x blas.Dense[T]) {
	if checkBlocks(dst, x, a.cols, a.rows) {
		a.parts().MulTrans(p, dst, x)
	}
}

// checkBlocks panics unless dst and x are whole matrices with the given numbers
// of rows and the same width. It reports whether there is anything to multiply,
// and clears dst if not.
func checkBlocks[T kernels.Float](dst, x blas.Dense[T], dstRows, xRows int) bool {
	if dst.Rows != dstRows || x.Rows != xRows || dst.Cols != x.Cols {
		panic(mat.ErrShape)
	}
	if dst.Rows == 0 || dst.Cols == 0 {
		return false
	}
	if x.Rows == 0 {
		for i := range dst.Rows {
			clear(dst.Row(i))
		}
		return false
	}
	for _, d := range [...]blas.Dense[T]{dst, x} {
		if d.Stride < d.Cols || len(d.Data) < (d.Rows-1)*d.Stride+d.Cols {
			panic(mat.ErrShape)
		}
	}
	return true
}

// Transposed returns A' as a matrix of its own.
func (a *CSR[T]) Transposed(p *blas.Pool) *CSR[T] {
	t := a.parts().Transposed(p)
	return &CSR[T]{t.Rows, t.Cols, t.Indptr, t.Indices, t.Values}
}
