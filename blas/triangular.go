package blas

import (
	gblas "gonum.org/v1/gonum/blas"

	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/kernels"
)

const (
	leafOrder = 8  // a triangle this small is taken row by row
	stripCols = 96 // right-hand sides that one task takes
)

// A triangular is op(A) for the triangle of A that is stored.
type triangular[T kernels.Float] struct {
	a     Dense[T]
	part  Triangle
	trans Transpose
	unit  bool // the diagonal is ones, whatever is stored
}

func (c *call[T]) triangular(ul gblas.Uplo, t gblas.Transpose, d gblas.Diag, n int, a []T, lda int) triangular[T] {
	return triangular[T]{c.matrix(NoTrans, n, n, a, lda), c.triangle(ul), c.trans(t), c.unit(d)}
}

func (t *triangular[T]) lower() bool { return (t.part == Lower) == (t.trans == NoTrans) }

func (t *triangular[T]) at(i, j int) T {
	if t.trans {
		i, j = j, i
	}
	return t.a.Data[i*t.a.Stride+j]
}

// regular reports whether every entry is finite, as are the reciprocals of the
// diagonal.
func (t *triangular[T]) regular() bool {
	for i := range t.a.Rows {
		lo, hi := t.part.stored(i, t.a.Rows)
		if d := t.at(i, i); !finiteVector(t.a.Row(i)[lo:hi]) || !t.unit && (!isFinite(d) || !isFinite(1/d)) {
			return false
		}
	}
	return true
}

// A span is the rows [lo, hi).
type span struct{ lo, hi int }

// halves splits s so that the second half depends on the first.
func (t *triangular[T]) halves(s span) (first, second span) {
	mid := s.lo + mem.RoundUp((s.hi-s.lo)/2, leafOrder)
	if t.lower() {
		return span{s.lo, mid}, span{mid, s.hi}
	}
	return span{mid, s.hi}, span{s.lo, mid}
}

// row returns the row of s whose turn is step, and those on which it depends.
func (t *triangular[T]) row(s span, step int) (i int, before span) {
	if t.lower() {
		return s.lo + step, span{s.lo, s.lo + step}
	}
	return s.hi - 1 - step, span{s.hi - step, s.hi}
}

// couple adds to some rows of b their terms from others, times sign.
func (t *triangular[T]) couple(p *Pool, sign T, to, from span, b Dense[T]) {
	rows, cols := to, from
	if t.trans {
		rows, cols = from, to
	}
	Gemm(p, t.trans, NoTrans, sign, t.a.Slice(rows.lo, rows.hi, cols.lo, cols.hi), b.RowRange(from.lo, from.hi), 1, b.RowRange(to.lo, to.hi))
}

// coupleRow is couple for one row of a leaf.
func (t *triangular[T]) coupleRow(sign T, i int, from span, b Dense[T]) {
	at, inc := i*t.a.Stride+from.lo, 1
	if t.trans {
		at, inc = from.lo*t.a.Stride+i, t.a.Stride
	}
	if from.lo < from.hi {
		kernels.Combine(from.hi-from.lo, sign, b.Data[from.lo*b.Stride:], b.Stride, t.a.Data[at:], inc, b.Row(i))
	}
}

// solve divides rows s of b, from the left, by that diagonal block.
func (t *triangular[T]) solve(p *Pool, s span, b Dense[T]) {
	if s.hi-s.lo > leafOrder {
		first, second := t.halves(s)
		t.solve(p, first, b)
		t.couple(p, -1, second, first, b)
		t.solve(p, second, b)
		return
	}
	for step := range s.hi - s.lo {
		i, before := t.row(s, step)
		t.coupleRow(-1, i, before, b)
		if !t.unit {
			kernels.Scale(1/t.at(i, i), b.Row(i), b.Row(i))
		}
	}
}

// multiply undoes solve.
func (t *triangular[T]) multiply(p *Pool, s span, b Dense[T]) {
	if s.hi-s.lo > leafOrder {
		first, second := t.halves(s)
		t.multiply(p, second, b)
		t.couple(p, 1, second, first, b)
		t.multiply(p, first, b)
		return
	}
	for step := s.hi - s.lo - 1; step >= 0; step-- {
		i, before := t.row(s, step)
		if !t.unit {
			kernels.Scale(t.at(i, i), b.Row(i), b.Row(i))
		}
		t.coupleRow(1, i, before, b)
	}
}

// thinTriangle reports whether an m x n right-hand side is too small to repay the
// checks and copies of trmm and trsm.
func thinTriangle(side gblas.Side, m, n int) bool {
	if side == gblas.Left {
		return below(m, 20)
	}
	return below(m, 12) || below(m*n*n, 4096)
}

func trmm[T kernels.Float](side gblas.Side, ul gblas.Uplo, t gblas.Transpose, d gblas.Diag, m, n int, alpha T, a []T, lda int, b []T, ldb int) bool {
	return eachStrip((*triangular[T]).multiply, side, ul, t, d, m, n, alpha, a, lda, b, ldb)
}

func trsm[T kernels.Float](side gblas.Side, ul gblas.Uplo, t gblas.Transpose, d gblas.Diag, m, n int, alpha T, a []T, lda int, b []T, ldb int) bool {
	return eachStrip((*triangular[T]).solve, side, ul, t, d, m, n, alpha, a, lda, b, ldb)
}

// eachStrip applies op to strips of the columns of alpha B, which are independent.
// If A is on the right it takes strips of rows, and transposes them.
func eachStrip[T kernels.Float](op func(*triangular[T], *Pool, span, Dense[T]),
	side gblas.Side, ul gblas.Uplo, t gblas.Transpose, d gblas.Diag, m, n int, alpha T, a []T, lda int, b []T, ldb int,
) bool {
	args := newCall(alpha)
	left, order, count := args.left(side), m, n
	if !left {
		order, count = n, m
	}
	tri, mb := args.triangular(ul, t, d, order, a, lda), args.matrix(NoTrans, m, n, b, ldb)
	if args.declined || !tri.regular() || !mb.finite() {
		return false
	}
	if !left {
		tri.trans = !tri.trans
	}

	p := poolFor(2 * m * n * order)
	defer p.Close()
	across, within := p, (*Pool)(nil)
	if count <= stripCols {
		across, within = nil, p
	}
	across.Range(count, stripCols, func(lo, hi, _ int) {
		var strip Dense[T]
		if left {
			strip = mb.ColRange(lo, hi)
		} else {
			room := mem.Take[T](order * (hi - lo))
			defer mem.Give(room)
			strip = NewDense(order, hi-lo, room)
			kernels.Transpose(hi-lo, order, b[lo*ldb:], ldb, strip.Data, strip.Stride)
		}
		for i := 0; alpha != 1 && i < order; i++ {
			kernels.Scale(alpha, strip.Row(i), strip.Row(i))
		}
		op(&tri, within, span{0, order}, strip)
		if !left {
			kernels.Transpose(order, hi-lo, strip.Data, strip.Stride, b[lo*ldb:], ldb)
		}
	})
	return true
}
