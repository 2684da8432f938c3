// Package spmm multiplies sparse matrices by dense blocks. It checks nothing: package
// sparse does that, for its users and for the solvers.
package spmm

import (
	"sort"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

const (
	rowCost  = 8       // of starting a row, where an entry costs 1
	taskCost = 1 << 14 // the work of one task, in the units of cost
)

// CSR is the parts of a sparse.CSR.
type CSR[T kernels.Float] struct {
	Rows, Cols int
	Indptr     []int
	Indices    []int32
	Values     []T
}

// cost is the work in rows [0, i): their entries, and a few more for each row,
// so that neither heavy rows nor runs of empty ones unbalance the tasks.
func (a *CSR[T]) cost(i int) int { return a.Indptr[i] + rowCost*i }

// grain returns the work of a task. Less than two full ones do not repay a second core.
func (a *CSR[T]) grain() int {
	if a.cost(a.Rows) < 2*taskCost {
		return 2 * taskCost
	}
	return taskCost
}

// rowsAt returns the rows whose work starts in [lo, hi).
func (a *CSR[T]) rowsAt(lo, hi int) (first, end int) {
	find := func(from, to, c int) int {
		return from + sort.Search(min(to, a.Rows)-from, func(i int) bool { return a.cost(from+i) >= c })
	}
	first = find(0, a.Rows, lo)
	return first, find(first, first+(hi-lo)/rowCost+1, hi)
}

// Range calls f on ranges of rows that cover them all, each about as much work.
func (a *CSR[T]) Range(p *par.Pool, f func(first, end, worker int)) {
	p.Range(a.cost(a.Rows), taskCost, func(lo, hi, worker int) {
		first, end := a.rowsAt(lo, hi)
		f(first, end, worker)
	})
}

// Mul sets dst to A X.
func (a *CSR[T]) Mul(p *par.Pool, dst, x blas.Dense[T]) {
	gather(p, dst, x, len(a.Values), a.cost(a.Rows), a.grain(), func(lo, hi int, dst, x blas.Dense[T]) {
		if first, end := a.rowsAt(lo, hi); first < end {
			a.mulRows(first, dst.RowRange(first, end), x)
		}
	})
}

// mulRows sets dst to the rows of A X from first on.
func (a *CSR[T]) mulRows(first int, dst, x blas.Dense[T]) {
	indptr := a.Indptr[first : first+dst.Rows+1]
	mul := func(indptr []int, y []T) {
		kernels.Gather(indptr, a.Indices, a.Values, x.Cols, x.Data, x.Stride, y, dst.Stride)
	}
	eachRun[T](indptr, func(lo, hi int) { mul(indptr[lo:hi+1], dst.Data[lo*dst.Stride:]) },
		func(i int) { pairwise(indptr[i], indptr[i+1], dst.Row(i), mul) })
}

// MulTrans sets dst to A'X.
func (a *CSR[T]) MulTrans(p *par.Pool, dst, x blas.Dense[T]) {
	// Strips keep each task's sums in the cache, and bound their memory.
	width := mem.Padded[T](max(1, min(stripBytes, 2<<20/a.Cols)/mem.SizeOf[T]()))
	for j := 0; j < x.Cols; j += width {
		last := min(x.Cols, j+width)
		a.scatter(p, dst.ColRange(j, last), func(sum blas.Dense[T], first, end int) {
			a.addRows(sum, first, x.Slice(first, end, j, last))
		})
	}
}

// addRows adds to sum the product with X of the transposed rows of A from first on.
func (a *CSR[T]) addRows(sum blas.Dense[T], first int, x blas.Dense[T]) {
	kernels.Scatter(a.Indptr[first:first+x.Rows+1], a.Indices, a.Values, x.Cols, x.Data, x.Stride, sum.Data, sum.Stride)
}

// MulGram sets dst to A'A X, in one pass over A.
func (a *CSR[T]) MulGram(p *par.Pool, dst, x blas.Dense[T]) {
	a.scatter(p, dst, func(sum blas.Dense[T], first, end int) {
		indptr := a.Indptr[first : end+1]
		eachRun[T](indptr, func(lo, hi int) {
			kernels.GatherScatter(indptr[lo:hi+1], a.Indices, a.Values, x.Cols, x.Data, x.Stride, sum.Data, sum.Stride)
		}, func(i int) {
			row := blas.NewDense(1, x.Cols, mem.Take[T](x.Cols))
			defer mem.Give(row.Data)
			a.mulRows(first+i, row, x)
			a.addRows(sum, first+i, row)
		})
	})
}

// scatter sets dst to a sum over the rows of A, of which add adds a range.
func (a *CSR[T]) scatter(p *par.Pool, dst blas.Dense[T], add func(sum blas.Dense[T], first, end int)) {
	sum := dst
	if dst.Stride != dst.Cols {
		sum = blas.NewDense(dst.Rows, dst.Cols, mem.Take[T](dst.Rows*dst.Cols))
		defer mem.Give(sum.Data)
	}
	// Each part has its own copy of dst, so it needs many entries for each row of it.
	total := a.cost(a.Rows)
	grain := par.Grain(total, max(taskCost, 4*a.Cols, min(32*a.Cols, total/2)))
	par.Sum(p, sum.Data[:dst.Rows*dst.Cols], total, grain, func(acc []T, lo, hi, _ int) {
		for ; lo < hi; lo += taskCost { // assembly cannot be preempted
			if first, end := a.rowsAt(lo, min(hi, lo+taskCost)); first < end {
				add(blas.NewDense(dst.Rows, dst.Cols, acc), first, end)
			}
		}
	})
	if dst.Stride != dst.Cols {
		kernels.Pack(dst.Rows, dst.Cols, sum.Data, sum.Stride, dst.Data, dst.Stride)
	}
}
