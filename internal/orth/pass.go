package orth

import (
	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

const (
	// narrowChunk is the rows of a narrow block that are worked on together. They
	// stay cached while other blocks stream by, in runs long enough to prefetch.
	narrowChunk = 384
	// wideChunk is the rows of a wide block: enough to repay packing the other factor.
	wideChunk = 192
	// taskWork is the fewest multiply-adds that repay a task.
	taskWork = 1 << 18
)

// chunks returns the rows to work on at a time and the rows of a task, for the
// product of a rows x depth matrix with one of that width.
func chunks(rows, depth, width int) (chunk, grain int) {
	if width <= 16 {
		return narrowChunk, par.Grain(rows, max(taskWork/(depth*width), 2*narrowChunk))
	}
	return wideChunk, par.Grain(rows, max(taskWork/(depth*width), min(2*width, 4*wideChunk), wideChunk/2))
}

// room returns a matrix for the worker's own use, until its next call.
func (w *Workspace[T]) room(worker, rows, cols int) blas.Dense[T] {
	return w.scratch[worker].Get(rows, cols)
}

// A probe says what a pass measures: Q'X for the blocks of q, and X'X if self.
type probe[T kernels.Float] struct {
	q    []blas.Dense[T]
	self bool
}

// pass replaces X by (X - Q c.h) c.m, where Q is the blocks of from. An empty c.m
// stands for the identity. While each row is at hand it then measures p.
func (w *Workspace[T]) pass(x blas.Dense[T], from []blas.Dense[T], c correction, p probe[T]) (h, gram Small) {
	width, b := Width(p.q), x.Cols
	coefs, m := As[T](nil, c.h), As[T](nil, c.m)
	measured := width
	if p.self {
		measured += b
	}
	chunk, grain := chunks(x.Rows, max(measured, c.h.Rows+c.m.Rows, 1), b)
	rows := func(acc []T, lo, hi, worker int) {
		sums := blas.NewDense(measured, b, acc)
		for ; lo < hi; lo += chunk {
			end := min(hi, lo+chunk)
			part := x.RowRange(lo, end)
			rest := part
			if m.Rows > 0 {
				rest = w.room(worker, end-lo, b)
				Copy(rest, part)
			}
			eachBlock(from, lo, end, coefs, func(q, coefs blas.Dense[T]) {
				blas.Gemm(nil, blas.NoTrans, blas.NoTrans, -1, q, coefs, 1, rest)
			})
			if m.Rows > 0 {
				blas.Gemm(nil, blas.NoTrans, blas.NoTrans, 1, rest, m, 0, part)
			}
			eachBlock(p.q, lo, end, sums, func(q, sums blas.Dense[T]) {
				blas.Gemm(nil, blas.Trans, blas.NoTrans, 1, q, part, 1, sums)
			})
			if p.self {
				addGram(sums.RowRange(width, measured), part)
			}
		}
	}
	if measured == 0 {
		w.pool.Range(x.Rows, grain, func(lo, hi, worker int) { rows([]T{}, lo, hi, worker) })
		return h, gram
	}
	sums := blas.NewDense[T](measured, b, nil)
	par.Sum(w.pool, sums.Data, x.Rows, grain, rows)
	all := As[float64](nil, sums)
	h, gram = all.RowRange(0, width), all.RowRange(width, measured)
	kernels.Mirror(gram.Rows, 0, gram.Rows, gram.Data, b, true)
	return h, gram
}

// addGram adds X'X to at least the upper triangle of sum.
func addGram[T kernels.Float](sum, x blas.Dense[T]) {
	if x.Cols <= 48 {
		blas.Gemm(nil, blas.Trans, blas.NoTrans, 1, x, x, 1, sum)
		return
	}
	blas.Syrk(nil, blas.Upper, blas.Trans, 1, x, 1, sum)
}

// eachBlock calls f with rows [lo, hi) of each block and its rows of coefs.
func eachBlock[T kernels.Float](blocks []blas.Dense[T], lo, hi int, coefs blas.Dense[T], f func(q, coefs blas.Dense[T])) {
	at := 0
	for _, q := range blocks {
		f(q.RowRange(lo, hi), coefs.RowRange(at, at+q.Cols))
		at += q.Cols
	}
}

// Project removes from x its components along the orthonormal columns of q.
func (w *Workspace[T]) Project(x, q blas.Dense[T]) {
	if q.Cols == 0 {
		return
	}
	h := blas.NewDense[T](q.Cols, x.Cols, nil)
	blas.Gemm(w.pool, blas.Trans, blas.NoTrans, 1, q, x, 0, h)
	blas.Gemm(w.pool, blas.NoTrans, blas.NoTrans, -1, q, h, 1, x)
}

// Combine sets the blocks of dst, side by side, to those of src times coefs.
// A block may be in both.
func (w *Workspace[T]) Combine(dst, src []blas.Dense[T], coefs Small) {
	c := As[T](w.pool, coefs)
	_, grain := chunks(src[0].Rows, c.Rows, c.Cols)
	w.pool.Range(src[0].Rows, grain, func(lo, hi, worker int) {
		for ; lo < hi; lo += wideChunk {
			end := min(hi, lo+wideChunk)
			both := w.room(worker, end-lo, c.Rows+c.Cols)
			in := blas.NewDense(end-lo, c.Rows, both.Data[:(end-lo)*c.Rows])
			out := blas.NewDense(end-lo, c.Cols, both.Data[len(in.Data):])
			at := 0
			for _, q := range src {
				Copy(in.ColRange(at, at+q.Cols), q.RowRange(lo, end))
				at += q.Cols
			}
			if len(dst) == 1 {
				blas.Gemm(nil, blas.NoTrans, blas.NoTrans, 1, in, c, 0, dst[0].RowRange(lo, end))
				continue
			}
			blas.Gemm(nil, blas.NoTrans, blas.NoTrans, 1, in, c, 0, out)
			at = 0
			for _, q := range dst {
				Copy(q.RowRange(lo, end), out.ColRange(at, at+q.Cols))
				at += q.Cols
			}
		}
	})
}
