package pca

import (
	"context"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/blas/sparse"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

// isTall reports whether m has many short rows over few columns, as a table of
// indicators does. Summing the products of each row's pairs of entries then gives
// the Gram matrix sooner than the fewest iterations would end.
func isTall[T kernels.Float](m operand.Matrix[T]) bool {
	const maxCols, maxPairs = 1024, 24 // the sums stay in cache; pairs for each entry
	rows, cols := m.Dims()
	if m.Transposed || cols > maxCols || rows < 16*cols {
		return false
	}
	indptr, _, _ := m.Sparse.Raw()
	pairs := 0.0
	for i := range rows {
		n := float64(indptr[i+1] - indptr[i])
		pairs += n * n / 2
	}
	return pairs <= maxPairs*float64(indptr[rows])
}

// inPlace is the operator of a matrix that is multiplied too seldom to repay a
// transposed copy.
type inPlace[T kernels.Float] struct{ *sparse.CSR[T] }

func (a inPlace[T]) Entries() int { return a.NNZ() }

func (a inPlace[T]) Mul(p *par.Pool, t blas.Transpose, dst, x blas.Dense[T]) error {
	if t {
		a.MulTrans(p, dst, x)
	} else {
		a.CSR.Mul(p, dst, x)
	}
	return nil
}

// A tallOp is a sparseOp whose X is tall.
type tallOp[T kernels.Float] struct {
	*sparseOp[T]
	x *sparse.CSR[T]
}

// Gram sets dst to A'A, the only side that a solver asks of a tall matrix. With s
// the column sums of X, that is X'X - s mean' - mean s' + rows mean mean'.
func (a tallOp[T]) Gram(ctx context.Context, p *par.Pool, _ blas.Transpose, dst blas.Dense[T]) error {
	rows, n := a.Dims()
	sums := make([]float64, n*n+n) // the lower triangle of X'X, and then s
	par.Sum(p, sums, rows, max(taskEntries, 2*n*n)/(a.x.NNZ()/rows+1), func(acc []float64, lo, hi, _ int) {
		if ctx.Err() != nil {
			return
		}
		for i := lo; i < hi; i++ {
			indices, values := a.x.Row(i)
			values = values[:len(indices)]
			for q, j := range indices {
				v, row := float64(values[q]), acc[int(j)*n:]
				acc[n*n+int(j)] += v
				for r, l := range indices[:q+1] {
					row[l] += v * float64(values[r])
				}
			}
		}
	})
	s, mean := sums[n*n:], a.mean.Data
	for i := range n {
		for j := range i + 1 {
			mi, mj := float64(mean[i]), float64(mean[j])
			g := T(sums[i*n+j] - s[i]*mj - mi*(s[j]-float64(rows)*mj))
			dst.Data[i*n+j], dst.Data[j*n+i] = g, g
		}
	}
	return ctx.Err()
}
