package spmm

import (
	"slices"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

const (
	maxWarm    = 1 << 20 // the most elements of X that a cache is trusted to keep
	maxRun     = 1 << 12 // the most entries that one call of a kernel sums in float32
	stripBytes = 256     // of a row of X, taken in one pass over A
)

// gather runs a product in which so many entries each fetch a row of X. Its work is
// [0, n), of which mul does a range of grain at a time, for some columns of dst and x.
func gather[T kernels.Float](p *par.Pool, dst, x blas.Dense[T], entries, n, grain int, mul func(lo, hi int, dst, x blas.Dense[T])) {
	run := func(dst, x blas.Dense[T]) {
		// X has most likely just been written by other cores. Reading it through once
		// brings it over far faster than scattered loads would.
		var cold []bool
		if p.Workers() > 1 && x.Stride == x.Cols && x.Rows*x.Stride <= maxWarm && entries >= 2*x.Rows*p.Workers() {
			cold = slices.Repeat([]bool{true}, p.Workers())
		}
		p.Range(n, grain, func(lo, hi, worker int) {
			if cold != nil && cold[worker] {
				cold[worker] = false
				all := x.Data[:x.Rows*x.Cols]
				kernels.Dot(all, all)
			}
			mul(lo, hi, dst, x)
		})
	}

	// A strip of a wide X is worth a copy if its rows are each fetched many times:
	// then they start on cache lines, and lie close enough together to stay cached.
	width := stripBytes / mem.SizeOf[T]()
	if x.Stride <= width || entries < 16*x.Rows {
		run(dst, x)
		return
	}
	room := mem.Take[T](x.Rows * min(width, mem.Padded[T](x.Cols)))
	defer mem.Give(room)
	for j := 0; j < x.Cols; j += width {
		cols := min(width, x.Cols-j)
		strip := blas.Dense[T]{Rows: x.Rows, Cols: cols, Stride: mem.Padded[T](cols), Data: room}
		p.Range(x.Rows, 1024, func(lo, hi, _ int) {
			kernels.Pack(hi-lo, cols, x.Data[lo*x.Stride+j:], x.Stride, room[lo*strip.Stride:], strip.Stride)
		})
		run(dst.ColRange(j, j+cols), strip)
	}
}

// eachRun covers the runs of entries that indptr delimits. It passes ranges of them
// to short, and to long any one that must be summed pairwise. Rounding errors grow
// with the length of a sum, and in proportion to it if the terms are alike. In
// float32 they would soon pass a solver's tolerance.
func eachRun[T kernels.Float](indptr []int, short func(lo, hi int), long func(i int)) {
	const stride = 32
	lo, n := 0, len(indptr)-1
	for i := 0; i < n && mem.SizeOf[T]() == 4; i++ {
		if i+stride <= n && indptr[i+stride]-indptr[i] <= maxRun {
			i += stride - 1
		} else if indptr[i+1]-indptr[i] > maxRun {
			short(lo, i)
			long(i)
			lo = i + 1
		}
	}
	if lo < n {
		short(lo, n)
	}
}

// pairwise sets dst to a sum over the entries [lo, hi), from those that sum makes of
// one short run at a time. Runs start at multiples of a slice's height from lo.
func pairwise[T kernels.Float](lo, hi int, dst []T, sum func(indptr []int, dst []T)) {
	if hi-lo <= maxRun {
		sum([]int{lo, hi}, dst)
		return
	}
	rest, mid := mem.Take[T](len(dst)), lo+mem.RoundUp((hi-lo)/2, height)
	defer mem.Give(rest)
	pairwise(lo, mid, dst, sum)
	pairwise(mid, hi, rest, sum)
	kernels.Axpy(1, rest, dst)
}
