package blas

import (
	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

// Transpose says whether an operand enters a product as stored or transposed.
type Transpose bool

// The two ways to use an operand.
const (
	NoTrans Transpose = false
	Trans   Transpose = true
)

// A Triangle is the part of a symmetric matrix that is computed.
type Triangle uint8

// The parts of a symmetric matrix.
const (
	Full Triangle = iota
	Upper
	Lower
)

// Gemm sets C to alpha op(A) op(B) + beta C, where op transposes or not. If beta
// is zero, C need not be set on entry. Tall and skinny shapes have paths of their
// own, which read the large operand once and in place.
func Gemm[T kernels.Float](p *Pool, tA, tB Transpose, alpha T, a, b Dense[T], beta T, c Dense[T]) {
	multiply(p, tA, tB, alpha, &a, &b, beta, &c, Full)
}

// Syrk sets one triangle of C to alpha A A' + beta C, or with Trans to
// alpha A'A + beta C, in half the time of Gemm. With Full it computes the upper
// triangle and mirrors it.
func Syrk[T kernels.Float](p *Pool, part Triangle, t Transpose, alpha T, a Dense[T], beta T, c Dense[T]) {
	computed := part
	if _, cols := kernels.TileShape[T](); part == Full && (beta != 0 || c.Cols > cols) {
		computed = Upper // and not Full, as for a single tile, which has nothing to skip
	}
	multiply(p, t, !t, alpha, &a, &a, beta, &c, computed)
	if part == Full {
		par.Mirror(p, c.Rows, c.Data, c.Stride, true)
	}
}

// A factor is op(X): element (i, j) is data[i*rs + j*cs].
type factor[T kernels.Float] struct {
	data   []T
	rs, cs int
	trans  Transpose
}

// set makes f op(d), and returns its size.
func (f *factor[T]) set(t Transpose, d *Dense[T]) (rows, cols int) {
	if f.data, f.trans = d.Data, t; t {
		f.rs, f.cs = 1, d.Stride
		return d.Cols, d.Rows
	}
	f.rs, f.cs = d.Stride, 1
	return d.Rows, d.Cols
}

// from returns the part of f that starts at element (i, j).
func (f factor[T]) from(i, j int) factor[T] {
	f.data = f.data[i*f.rs+j*f.cs:]
	return f
}

// A product is C = alpha A B + beta C for an m x k A and a k x n B, or a block
// of such a product.
type product[T kernels.Float] struct {
	m, n, k     int
	alpha, beta T
	a, b        factor[T]
	c           []T
	ldc         int
	part        Triangle
	diagonal    int // element (i, i+diagonal) of the block is on C's diagonal
}

// multiply computes that part of C. It builds the product in place, because copying
// these structs would take much of the time of a small one.
func multiply[T kernels.Float](p *Pool, tA, tB Transpose, alpha T, a, b *Dense[T], beta T, c *Dense[T], part Triangle) {
	var x product[T]
	var kb int
	x.m, x.k = x.a.set(tA, a)
	kb, x.n = x.b.set(tB, b)
	if x.k != kb || x.m != c.Rows || x.n != c.Cols {
		panic(mat.ErrShape)
	}
	x.alpha, x.beta, x.c, x.ldc, x.part = alpha, beta, c.Data, c.Stride, part
	x.run(p)
}

// block returns the product for rows [i0, i1) and columns [j0, j1) of C.
func (x product[T]) block(i0, i1, j0, j1 int) product[T] {
	x.m, x.n = i1-i0, j1-j0
	x.a, x.b, x.c = x.a.from(i0, 0), x.b.from(0, j0), x.c[i0*x.ldc+j0:]
	x.diagonal += i0 - j0
	return x
}

// terms returns the product over [lo, hi) of the inner dimension.
func (x product[T]) terms(lo, hi int) product[T] {
	x.k, x.a, x.b = hi-lo, x.a.from(0, lo), x.b.from(lo, 0)
	return x
}

// columns returns the range of columns that are computed in row i.
func (x *product[T]) columns(i int) (lo, hi int) {
	switch x.part {
	case Upper:
		return min(max(i+x.diagonal, 0), x.n), x.n
	case Lower:
		return 0, min(max(i+x.diagonal+1, 0), x.n)
	}
	return 0, x.n
}

// merge sets C to S + beta C, where S has stride lds. A nil S is zero.
func (x *product[T]) merge(s []T, lds int) {
	for i := range x.m {
		lo, hi := x.columns(i)
		row := x.c[i*x.ldc:][lo:hi]
		if x.beta == 0 {
			clear(row)
		} else if x.beta != 1 {
			kernels.Scale(x.beta, row, row)
		}
		if s != nil {
			kernels.Axpy(1, s[i*lds:][lo:hi], row)
		}
	}
}
