package spmm

import (
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

// Transposed returns A'.
func (a *CSR[T]) Transposed(p *par.Pool) CSR[T] {
	t := CSR[T]{Rows: a.Cols, Cols: a.Rows, Indptr: make([]int, a.Cols+1)}
	a.transpose(p, 1, func(columns []int) ([]int32, []T) {
		for j, n := range columns {
			columns[j], t.Indptr[j+1] = t.Indptr[j], t.Indptr[j]+n
		}
		t.Indices, t.Values = mem.Make[int32](len(a.Indices)), mem.Make[T](len(a.Values))
		return t.Indices, t.Values
	})
	return t
}

// transpose copies the columns of a to the arrays that layout returns. Layout gets
// the length of each column, and replaces it by the place of the column's first
// entry. The others follow at intervals of step.
func (a *CSR[T]) transpose(p *par.Pool, step int, layout func(columns []int) ([]int32, []T)) {
	// Each part counts its entries in every column, and then fills its own stretch
	// of that column. The counts take at most a third of the matrix's bytes.
	nnz := len(a.Values)
	parts := max(1, min(p.Workers(), nnz/taskCost, nnz/(3*a.Cols+1)))
	rowsOf := func(part int) (first, end int) {
		share := a.cost(a.Rows)/parts + 1
		return a.rowsAt(part*share, (part+1)*share)
	}
	stride := mem.Padded[int](a.Cols)
	table := mem.Take[int]((parts + 1) * stride)
	defer mem.Give(table)
	next := func(part int) []int { return table[part*stride:][:a.Cols] }
	p.Run(parts, func(part, _ int) {
		first, end := rowsOf(part)
		counts := next(part + 1)
		clear(counts)
		for _, j := range a.Indices[a.Indptr[first]:a.Indptr[end]] {
			counts[j]++
		}
	})
	eachColumn := func(f func(column []int)) {
		p.Range(a.Cols, taskCost/parts, func(lo, hi, _ int) {
			for j := lo; j < hi; j++ {
				f(table[j:])
			}
		})
	}
	eachColumn(func(column []int) {
		column[0] = 0
		for part := range parts {
			column[0] += column[(part+1)*stride]
		}
	})
	indices, values := layout(next(0))
	eachColumn(func(column []int) {
		for part := range parts - 1 {
			column[(part+1)*stride] = column[part*stride] + step*column[(part+1)*stride]
		}
	})
	p.Run(parts, func(part, _ int) {
		for first, end := rowsOf(part); first < end; {
			_, last := a.rowsAt(a.cost(first), min(a.cost(first)+taskCost, a.cost(end))) // assembly cannot be preempted
			kernels.Distribute(a.Indptr[first:last+1], a.Indices, a.Values, first, step, next(part), indices, values)
			first = last
		}
	})
}
