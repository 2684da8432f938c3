package nmf

import (
	"math"
	"slices"
	"sort"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/blas/sparse"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/kernels"
)

// A view is the scaled input or its transpose, in the precision of a solver, and
// laid out for work on one row at a time.
type view[T kernels.Float] struct {
	rows, cols int
	alpha      T              // the entries are alpha times what is stored
	sparse     *sparse.CSR[T] // the entries, unless they are in dense
	dense      blas.Dense[T]
	flipped    *sparse.CSR[T] // the transpose, in a view that serves only mul
	trans      blas.Transpose // of dense
	gaps       *sparse.CSR[float32]
	unstored   bool
}

// views holds an input in one precision. It transposes on demand.
type views[T kernels.Float] struct {
	*input
	stored operand.Matrix[T]
	alpha  T
	made   [2]*view[T]
}

// viewsOf returns the views of in, which keeps them. They use the matrix in place if
// its precision is T and its products with the factors cannot leave the range of T.
func viewsOf[T kernels.Float](in *input) *views[T] {
	made, ok := any(&in.singles).(**views[T])
	if !ok {
		made = any(&in.doubles).(**views[T])
	}
	if *made != nil {
		return *made
	}
	vs := &views[T]{input: in, alpha: 1}
	m, same := any(&in.double).(*operand.Matrix[T])
	safeBits := 800.
	if in.is32 {
		m, same = any(&in.single).(*operand.Matrix[T])
		safeBits = 40
	}
	switch {
	case same && math.Abs(math.Log2(in.scale)) < safeBits:
		vs.stored, vs.alpha = *m, T(1/in.scale)
	case in.is32:
		vs.stored = converted[T](in.ws, in.single, 1/in.scale)
	default:
		vs.stored = converted[T](in.ws, in.double, 1/in.scale)
	}
	*made = vs
	return vs
}

// The two factors.
const (
	sideW = iota
	sideH
)

// view returns the view that a factor is fitted to: A for W, and A' for H.
func (vs *views[T]) view(side int) *view[T] {
	if v := vs.made[side]; v != nil {
		return v
	}
	v := &view[T]{
		rows: vs.rows, cols: vs.cols, alpha: vs.alpha, gaps: vs.gaps, unstored: vs.unstored,
		sparse: vs.stored.Sparse, dense: vs.stored.Dense, trans: (side == sideH) != vs.stored.Transposed,
	}
	if v.trans && v.sparse != nil {
		v.sparse = v.sparse.Transposed(vs.ws.Pool)
	}
	if side == sideH {
		v.rows, v.cols = v.cols, v.rows
		if v.gaps != nil {
			v.gaps = v.gaps.Transposed(vs.ws.Pool)
		}
	}
	vs.made[side] = v
	return v
}

// productView returns a view for W that is to be multiplied just once, which does
// not repay transposing a sparse matrix.
func (vs *views[T]) productView() *view[T] {
	if vs.made[sideW] != nil || vs.stored.Sparse == nil || !vs.stored.Transposed || !vs.complete() {
		return vs.view(sideW)
	}
	return &view[T]{rows: vs.rows, cols: vs.cols, alpha: vs.alpha, flipped: vs.stored.Sparse, trans: blas.Trans}
}

func (v *view[T]) complete() bool { return v.gaps == nil && !v.unstored }

// rowCost is the work of updating a row apart from its entries, in entries.
const rowCost = 32

// cost returns the work in rows [0, i).
func (v *view[T]) cost(i int) int {
	work := rowCost * i
	if v.gaps != nil {
		indptr, _, _ := v.gaps.Raw()
		work += 4 * indptr[i]
	}
	if v.sparse == nil {
		return work + v.cols/4*i // dense products are faster for each entry
	}
	indptr, _, _ := v.sparse.Raw()
	return work + indptr[i]
}

// rowAt returns the first row whose work starts at cost or later.
func (v *view[T]) rowAt(cost int) int {
	return sort.Search(v.rows, func(i int) bool { return v.cost(i) >= cost })
}

// fuses reports whether a product is best made a block of rows at a time, by the
// worker that then uses the block. The alternative is to make it all at once.
func (v *view[T]) fuses() bool {
	return v.sparse != nil || !bool(v.trans) && v.rows >= v.cols
}

// mul sets dst to the product of the view and x.
func (v *view[T]) mul(ws workspace, dst, x blas.Dense[T]) {
	if v.flipped != nil {
		v.flipped.MulTrans(ws.Pool, dst, x)
		kernels.Scale(v.alpha, dst.Data, dst.Data)
		return
	}
	if v.sparse == nil {
		blas.Gemm(ws.Pool, v.trans, blas.NoTrans, v.alpha, v.dense, x, 0, dst)
		return
	}
	v.eachRange(ws, func(first, end int) { v.mulRows(first, dst.RowRange(first, end), x) })
}

// eachRange calls f in parallel on ranges of rows that have about the same work.
func (v *view[T]) eachRange(ws workspace, f func(first, end int)) {
	ws.Range(v.cost(v.rows), 1<<15, func(lo, hi, _ int) {
		if first, end := v.rowAt(lo), v.rowAt(hi); first < end {
			f(first, end)
		}
	})
}

// mulRows sets dst to rows of the product with x, from row first on. The view
// must fuse.
func (v *view[T]) mulRows(first int, dst, x blas.Dense[T]) {
	if v.sparse == nil {
		blas.Gemm(nil, blas.NoTrans, blas.NoTrans, v.alpha, v.dense.RowRange(first, first+dst.Rows), x, 0, dst)
		return
	}
	indptr, indices, values := v.sparse.Raw()
	kernels.Gather(indptr[first:first+dst.Rows+1], indices, values, x.Cols, x.Data, x.Stride, dst.Data, dst.Stride)
	if v.alpha != 1 {
		for i := range dst.Rows {
			kernels.Scale(v.alpha, dst.Row(i), dst.Row(i))
		}
	}
}

// totals sets the one column of dst to the sums of the rows.
func (v *view[T]) totals(ws workspace, dst blas.Dense[T]) {
	v.mul(ws, dst, blas.NewDense(v.cols, 1, slices.Repeat([]T{1}, v.cols)))
}

// empty reports whether row i is all zeros.
func (v *view[T]) empty(i int) bool {
	empty := true
	v.eachEntry(i, func(_ int, a T) { empty = empty && a == 0 })
	return empty
}

// eachEntry calls f for the stored entries of row i.
func (v *view[T]) eachEntry(i int, f func(j int, a T)) {
	switch {
	case v.sparse != nil:
		indices, values := v.sparse.Row(i)
		for q, j := range indices {
			f(int(j), v.alpha*values[q])
		}
	case bool(v.trans):
		for j := range v.cols {
			f(j, v.alpha*v.dense.Row(j)[i])
		}
	default:
		for j, a := range v.dense.Row(i) {
			f(j, v.alpha*a)
		}
	}
}
