package spmm

import (
	"math"
	"slices"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

// Panels is a wide matrix A cut by columns, with each part copied both ways round. One
// worker makes and uses its part of A'X, which so never moves to another core. For a
// matrix that stays in the cache, that move takes as long as the products.
type Panels[T kernels.Float] []panel[T]

type panel[T kernels.Float] struct {
	CSR[T]
	first      int // the column of A at which it starts
	transposed *Sliced[T]
}

// Panels cuts a, which must have entries, into at most count panels with about as many
// in each.
func (a *CSR[T]) Panels(p *par.Pool, count int) Panels[T] {
	const samples = 128
	sample := make([]int32, count*samples)
	for i := range sample {
		_, at := math.Modf(float64(i) * math.Phi) // even steps could keep time with the rows
		sample[i] = a.Indices[int(at*float64(len(a.Indices)))]
	}
	slices.Sort(sample)
	cuts := []int32{0}
	for i := 1; i < count; i++ {
		cuts = append(cuts, sample[i*samples])
	}
	cuts = slices.Compact(append(cuts, int32(a.Cols)))

	panels := make(Panels[T], len(cuts)-1)
	p.Range(len(panels), 1, func(i, _, _ int) {
		part := a.columns(cuts[i], cuts[i+1])
		panels[i] = panel[T]{part, int(cuts[i]), part.SlicedTranspose(nil)}
	})
	return panels
}

// columns returns the columns [lo, hi) of a, in scratch memory.
func (a *CSR[T]) columns(lo, hi int32) CSR[T] {
	c, starts := CSR[T]{Rows: a.Rows, Cols: int(hi - lo), Indptr: make([]int, a.Rows+1)}, make([]int, a.Rows)
	for i := range a.Rows {
		row := a.Indices[a.Indptr[i]:a.Indptr[i+1]]
		from, _ := slices.BinarySearch(row, lo)
		to, _ := slices.BinarySearch(row, hi)
		starts[i], c.Indptr[i+1] = a.Indptr[i]+from, c.Indptr[i]+to-from
	}
	c.Indices, c.Values = mem.Take[int32](c.Indptr[a.Rows]), mem.Take[T](c.Indptr[a.Rows])
	for i, start := range starts {
		copy(c.Values[c.Indptr[i]:c.Indptr[i+1]], a.Values[start:])
		row := c.Indices[c.Indptr[i]:c.Indptr[i+1]]
		for q, j := range a.Indices[start:][:len(row)] {
			row[q] = j - lo
		}
	}
	return c
}

// Release hands the memory on to other solves. The panels must not be used again.
func (ps Panels[T]) Release() {
	for _, part := range ps {
		mem.Give(part.Indices)
		mem.Give(part.Values)
		part.transposed.Release()
	}
}

// MulTrans sets dst to A'X. X must be finite.
func (ps Panels[T]) MulTrans(p *par.Pool, dst, x blas.Dense[T]) {
	p.Range(len(ps), 1, func(i, _, _ int) {
		ps[i].transposed.Mul(nil, dst.RowRange(ps[i].first, ps[i].first+ps[i].Cols), x)
	})
}

// MulGram sets the contiguous dst to A A'X. X must be finite.
func (ps Panels[T]) MulGram(p *par.Pool, dst, x blas.Dense[T]) {
	par.Sum(p, dst.Data[:dst.Rows*dst.Cols], len(ps), 1, func(acc []T, lo, hi, _ int) {
		for _, part := range ps[lo:hi] {
			room := mem.Take[T]((part.Cols + part.Rows) * x.Cols)
			y, z := room[:part.Cols*x.Cols], room[part.Cols*x.Cols:]
			part.transposed.Mul(nil, blas.NewDense(part.Cols, x.Cols, y), x)
			part.Mul(nil, blas.NewDense(part.Rows, x.Cols, z), blas.NewDense(part.Cols, x.Cols, y))
			kernels.Axpy(1, z, acc)
			mem.Give(room)
		}
	})
}
