package nmf

import (
	"math"
	"slices"
	"sort"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/blas/sparse"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/kernels"
)

// A view is the scaled input or its transpose, in the precision of a solver.
type view[T kernels.Float] struct {
	rows, cols int
	entries    int // that are stored
	alpha      T   // the entries are alpha times what is stored
	op         operand.Op[T]
	trans      blas.Transpose // of op
	sparse     *sparse.CSR[T] // the entries, if they are at hand as sparse rows
	gaps       *sparse.CSR[float32]
	unstored   bool
}

// views holds an input in one precision. It transposes on demand.
type views[T kernels.Float] struct {
	*input
	stored  operand.Matrix[T]
	alpha   T
	op      operand.Op[T]
	flipped *sparse.CSR[T] // the transpose of a sparse one
	made    [2]*view[T]
}

// views returns the views of in, which keeps them. They use the matrix in place if
// its precision is T and its products with the factors cannot leave the range of T.
func (in *input) views[T kernels.Float]() *views[T] {
	made, ok := any(&in.singles).(**views[T])
	if !ok {
		made = any(&in.doubles).(**views[T])
	}
	if *made != nil {
		return *made
	}
	vs := &views[T]{input: in, alpha: 1}
	safeBits := 800.
	if in.is32 {
		safeBits = 40
	}
	switch {
	case in.is32 == operand.Single[T]() && math.Abs(math.Log2(in.scale)) < safeBits:
		vs.stored, vs.alpha = *in.matrixOf[T](), T(1/in.scale)
	case in.is32:
		vs.stored = converted[T](in.ws, in.single, 1/in.scale)
	default:
		vs.stored = converted[T](in.ws, in.double, 1/in.scale)
	}
	vs.op, *made = vs.stored.Op(), vs
	return vs
}

// release hands on the memory of any transposed copy.
func (vs *views[T]) release() {
	if vs == nil {
		return
	}
	if op, ok := vs.op.(operand.Releaser); ok {
		op.Release()
	}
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
		rows: vs.rows, cols: vs.cols, entries: vs.op.Entries(), alpha: vs.alpha,
		op: vs.op, trans: side == sideH, gaps: vs.gaps, unstored: vs.unstored,
	}
	if vs.byRows {
		v.sparse = vs.sparseRows(side)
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

// sparseRows returns the rows of a view, or nil if the input is dense.
func (vs *views[T]) sparseRows(side int) *sparse.CSR[T] {
	if vs.stored.Sparse == nil || (side == sideH) == vs.stored.Transposed {
		return vs.stored.Sparse
	}
	if vs.flipped == nil {
		vs.flipped = vs.stored.Sparse.Transposed(vs.ws.Pool)
	}
	return vs.flipped
}

// eachEntry calls f for the stored entries of row i of the scaled input.
func (vs *views[T]) eachEntry(i int, f func(j int, a T)) {
	switch rows := vs.sparseRows(sideW); {
	case rows != nil:
		indices, values := rows.Row(i)
		for q, j := range indices {
			f(int(j), vs.alpha*values[q])
		}
	case vs.stored.Transposed:
		for j := range vs.cols {
			f(j, vs.alpha*vs.stored.Dense.Row(j)[i])
		}
	default:
		for j, a := range vs.stored.Dense.Row(i) {
			f(j, vs.alpha*a)
		}
	}
}

func (v *view[T]) complete() bool { return v.gaps == nil && !v.unstored }

// even reports whether every row costs the same to update.
func (v *view[T]) even() bool { return v.sparse == nil && v.gaps == nil }

// rowCost is the work of updating a row apart from its entries, in entries.
const rowCost = 32

// cost returns the work in rows [0, i), apart from a product with all of them.
func (v *view[T]) cost(i int) int {
	work := rowCost * i
	if v.gaps != nil {
		indptr, _, _ := v.gaps.Raw()
		work += indptr[i]
	}
	if v.sparse != nil {
		indptr, _, _ := v.sparse.Raw()
		work += indptr[i]
	}
	return work
}

// rowAt returns the first row whose work starts at cost or later.
func (v *view[T]) rowAt(cost int) int {
	if v.even() {
		return mem.CeilDiv(cost, rowCost)
	}
	return sort.Search(v.rows, func(i int) bool { return v.cost(i) >= cost })
}

// mul sets the block dst to the product of the view and x.
func (v *view[T]) mul(ws workspace, dst, x blas.Dense[T]) {
	if v.sparse != nil {
		v.sparse.Mul(ws.Pool, dst, x)
	} else {
		_ = v.op.Mul(ws.Pool, v.trans, dst, x) // that of a stored matrix cannot fail
	}
	if v.alpha != 1 {
		ws.setScaled(dst.Data, float64(v.alpha), dst.Data)
	}
}

// times returns the product of the view and a vector.
func (v *view[T]) times(ws workspace, x []T) []T {
	y := ws.arena.Borrow[T](v.rows)
	v.mul(ws, blas.NewDense(v.rows, 1, y), blas.NewDense(v.cols, 1, x))
	return y
}

// totals returns the sum of each row.
func (v *view[T]) totals(ws workspace) []T { return v.times(ws, slices.Repeat([]T{1}, v.cols)) }
