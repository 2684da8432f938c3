package sparse

import (
	"slices"
	"sort"
	"unsafe"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

const (
	rowCost     = 8       // of starting a row, where an entry costs 1
	scatterCost = 1 << 12 // rows that stay cached between a gather and a scatter
	taskCost    = 1 << 14 // the work of one task, in the units of cost
	maxWarm     = 1 << 20 // the most elements of X that a cache is trusted to keep
	maxRun      = 1 << 12 // the most terms that are added one after another in float32
	stripBytes  = 256     // of a row of X, taken in one pass over A
)

// cost is the work in rows [0, i): their entries, and a few more for each row,
// so that neither heavy rows nor runs of empty ones unbalance the tasks.
func (a *CSR[T]) cost(i int) int { return a.indptr[i] + rowCost*i }

// rowsAt returns the rows whose work starts in [lo, hi).
func (a *CSR[T]) rowsAt(lo, hi int) (first, end int) {
	find := func(c int) int { return sort.Search(a.rows, func(i int) bool { return a.cost(i) >= c }) }
	return find(lo), find(hi)
}

// Mul sets dst to A X. It panics if the dimensions do not agree.
func (a *CSR[T]) Mul(p *blas.Pool, dst, x blas.Dense[T]) {
	if !checkBlocks(dst, x, a.rows, a.cols) {
		return
	}
	// A strip of a wide X is worth a copy if its rows are each fetched many times:
	// then they start on cache lines, and lie close enough together to stay cached.
	width := stripBytes / int(unsafe.Sizeof(T(0)))
	if x.Stride <= width || a.NNZ() < 16*x.Rows {
		a.gather(p, dst, x)
		return
	}
	room := mem.Take[T](x.Rows * min(width, mem.Padded[T](x.Cols)))
	defer mem.Give(room)
	for j := 0; j < x.Cols; j += width {
		n := min(width, x.Cols-j)
		strip := blas.Dense[T]{Rows: x.Rows, Cols: n, Stride: mem.Padded[T](n), Data: room}
		p.Range(x.Rows, 1024, func(lo, hi, _ int) {
			kernels.Pack(hi-lo, n, x.Data[lo*x.Stride+j:], x.Stride, room[lo*strip.Stride:], strip.Stride)
		})
		a.gather(p, dst.ColRange(j, j+n), strip)
	}
}

func (a *CSR[T]) gather(p *blas.Pool, dst, x blas.Dense[T]) {
	// X has most likely just been written by other cores. Reading it through once
	// brings it over far faster than scattered loads would.
	var cold []bool
	if p.Workers() > 1 && x.Stride == x.Cols && x.Rows*x.Stride <= maxWarm && a.NNZ() >= 2*x.Rows*p.Workers() {
		cold = slices.Repeat([]bool{true}, p.Workers())
	}
	p.Range(a.cost(a.rows), taskCost, func(lo, hi, worker int) {
		if cold != nil && cold[worker] {
			cold[worker] = false
			all := x.Data[:(x.Rows-1)*x.Stride+x.Cols]
			kernels.Dot(all, all)
		}
		if first, end := a.rowsAt(lo, hi); first < end {
			a.gatherRows(first, dst.RowRange(first, end), x)
		}
	})
}

// gatherRows sets dst to the rows of A X from first on.
func (a *CSR[T]) gatherRows(first int, dst, x blas.Dense[T]) {
	indptr := a.indptr[first : first+dst.Rows+1]
	for lo := 0; lo < dst.Rows; lo++ {
		// Rounding errors grow with the length of a sum, and in proportion to it if the
		// terms are alike. In float32 they would soon pass a solver's tolerance.
		hi := dst.Rows
		if unsafe.Sizeof(T(0)) == 4 {
			hi = lo + shortRows(indptr[lo:])
		}
		kernels.Gather(indptr[lo:hi+1], a.indices, a.values, x.Cols, x.Data, x.Stride, dst.Data[lo*dst.Stride:], dst.Stride)
		if lo = hi; lo < dst.Rows {
			a.gatherPairwise(indptr[lo], indptr[lo+1], dst.Row(lo), x)
		}
	}
}

// shortRows returns the number of rows before the first of more than maxRun entries.
func shortRows(indptr []int) (n int) {
	const stride = 32
	for {
		switch {
		case n+stride < len(indptr) && indptr[n+stride]-indptr[n] <= maxRun:
			n += stride
		case n+1 < len(indptr) && indptr[n+1]-indptr[n] <= maxRun:
			n++
		default:
			return n
		}
	}
}

// gatherPairwise sets dst to the product of the entries [lo, hi) of one row with X.
func (a *CSR[T]) gatherPairwise(lo, hi int, dst []T, x blas.Dense[T]) {
	if hi-lo <= maxRun {
		kernels.Gather([]int{lo, hi}, a.indices, a.values, x.Cols, x.Data, x.Stride, dst, x.Cols)
		return
	}
	rest, mid := mem.Take[T](x.Cols), (lo+hi)/2
	defer mem.Give(rest)
	a.gatherPairwise(lo, mid, dst, x)
	a.gatherPairwise(mid, hi, rest, x)
	kernels.Axpy(1, rest, dst)
}

// MulTrans sets dst to A'X. It panics if the dimensions do not agree. For many
// products it is faster to call Transposed once, and Mul on the result.
func (a *CSR[T]) MulTrans(p *blas.Pool, dst, x blas.Dense[T]) {
	if !checkBlocks(dst, x, a.cols, a.rows) {
		return
	}
	// Strips keep each task's sums in the cache, and bound their memory.
	width := mem.Padded[T](max(1, min(stripBytes, 2<<20/a.cols)/int(unsafe.Sizeof(T(0)))))
	for j := 0; j < x.Cols; j += width {
		last := min(x.Cols, j+width)
		a.scatter(p, dst.ColRange(j, last), func(first, end, _ int) blas.Dense[T] { return x.Slice(first, end, j, last) })
	}
}

// MulGram sets dst to A'A X, in one pass over A. It panics if the dimensions do
// not agree.
func (a *CSR[T]) MulGram(p *blas.Pool, dst, x blas.Dense[T]) {
	if !checkBlocks(dst, x, a.cols, a.cols) {
		return
	}
	each := mem.Padded[T]((scatterCost/rowCost + 1) * x.Cols)
	room := mem.Take[T](p.Workers() * each)
	defer mem.Give(room)
	a.scatter(p, dst, func(first, end, worker int) blas.Dense[T] {
		y := blas.NewDense(end-first, x.Cols, room[worker*each:][:(end-first)*x.Cols])
		a.gatherRows(first, y, x)
		return y
	})
}

// scatter sets dst to A'Y, where rows supplies Y a few rows at a time.
func (a *CSR[T]) scatter(p *blas.Pool, dst blas.Dense[T], rows func(first, end, worker int) blas.Dense[T]) {
	sum := dst
	if dst.Stride != dst.Cols {
		sum = blas.NewDense(dst.Rows, dst.Cols, mem.Take[T](dst.Rows*dst.Cols))
		defer mem.Give(sum.Data)
	}
	// Each part has its own copy of dst, so it needs many entries for each row of it.
	total := a.cost(a.rows)
	grain := par.Grain(total, max(taskCost, 4*a.cols, min(32*a.cols, total/2)))
	par.Sum(p, sum.Data[:dst.Rows*dst.Cols], total, grain, func(acc []T, lo, hi, worker int) {
		for ; lo < hi; lo += scatterCost {
			if first, end := a.rowsAt(lo, min(hi, lo+scatterCost)); first < end {
				y := rows(first, end, worker)
				kernels.Scatter(a.indptr[first:end+1], a.indices, a.values, y.Cols, y.Data, y.Stride, acc, y.Cols)
			}
		}
	})
	if dst.Stride != dst.Cols {
		kernels.Pack(dst.Rows, dst.Cols, sum.Data, sum.Stride, dst.Data, dst.Stride)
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
	nnz := a.NNZ()
	t := &CSR[T]{a.cols, a.rows, make([]int, a.cols+1), nil, nil}

	// Each part counts its entries in every column, and then fills its own stretch
	// of that column. The counts take at most a third of the matrix's bytes.
	parts := max(1, min(p.Workers(), nnz/taskCost, nnz/(3*a.cols+1)))
	rowsOf := func(part int) (first, end int) {
		share := a.cost(a.rows)/parts + 1
		return a.rowsAt(part*share, (part+1)*share)
	}
	next := make([][]int, parts)
	if nnz < 2*taskCost {
		p = nil
	}
	p.Run(1+parts, func(task, _ int) {
		if task == 0 { // clearing this memory takes as long as counting
			t.values = mem.Make[T](nnz)
			return
		}
		part := task - 1
		if part == 0 {
			t.indices = mem.Make[int32](nnz)
		}
		first, end := rowsOf(part)
		counts := make([]int, a.cols)
		for _, j := range a.indices[a.indptr[first]:a.indptr[end]] {
			counts[j]++
		}
		next[part] = counts
	})
	at := 0
	for j := range a.cols {
		for _, counts := range next {
			at, counts[j] = at+counts[j], at
		}
		t.indptr[j+1] = at
	}
	p.Run(parts, func(part, _ int) {
		first, end := rowsOf(part)
		next, outIndices, outValues := next[part], t.indices, t.values[:len(t.indices)]
		for i := first; i < end; i++ {
			indices, values := a.Row(i)
			values = values[:len(indices)]
			for q, j := range indices {
				at := next[j]
				next[j] = at + 1
				outIndices[at], outValues[at] = int32(i), values[q]
			}
		}
	})
	return t
}
