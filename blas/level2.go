package blas

import (
	gblas "gonum.org/v1/gonum/blas"

	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/kernels"
)

// rowsAtOnce returns how many rows to give a kernel that walks down strips of
// columns. Prefetchers follow only a few long rows.
func rowsAtOnce(cols int) int {
	if cols <= 64 {
		return 256
	}
	return 8
}

// A vector is n elements of data, inc apart.
type vector[T kernels.Float] struct {
	data   []T
	n, inc int
}

// scale multiplies v by beta, or clears it if beta is zero.
func (v vector[T]) scale(beta T) {
	switch beta {
	case 1:
	case 0:
		for i := range v.n {
			v.data[i*v.inc] = 0
		}
	default:
		for i := range v.n {
			v.data[i*v.inc] *= beta
		}
	}
}

// gather returns a contiguous copy of v, in scratch from mem.Take. A negative
// increment runs backwards.
func (v vector[T]) gather() []T {
	packed := mem.Take[T](v.n)
	first := max(0, (1-v.n)*v.inc)
	for i := range packed {
		packed[i] = v.data[first+i*v.inc]
	}
	return packed
}

// scatter undoes gather, for a positive increment, and gives the scratch back.
func (v vector[T]) scatter(packed []T) {
	for i, x := range packed {
		v.data[i*v.inc] = x
	}
	mem.Give(packed)
}

func gemv[T kernels.Float](t gblas.Transpose, m, n int, alpha T, a []T, lda int, x []T, incX int, beta T, y []T, incY int) bool {
	if !suits(alpha) || below(m, 24) || !holds(m, n, a, lda) {
		return false
	}
	switch t {
	case gblas.NoTrans:
		if below(n, 16) || !holds(n, 1, x, incX) || !holds(m, 1, y, incY) {
			return false
		}
		if incX != 1 {
			x = vector[T]{x, n, incX}.gather()
			defer mem.Give(x)
		}
		vector[T]{y, m, incY}.scale(beta)
		const rows = 256 // bounds the time in assembly
		for i := 0; i < m; i += rows {
			kernels.RowDots(min(rows, m-i), alpha, a[i*lda:], lda, y[i*incY:], incY, x[:n])
		}
	case gblas.Trans, gblas.ConjTrans:
		if !holds(m, 1, x, incX) || !holds(n, 1, y, incY) {
			return false
		}
		out := vector[T]{y, n, incY}
		out.scale(beta)
		if incY != 1 {
			y = out.gather()
			defer out.scatter(y)
		}
		for i, rows := 0, rowsAtOnce(n); i < m; i += rows {
			kernels.Combine(min(rows, m-i), alpha, a[i*lda:], lda, x[i*incX:], incX, y[:n])
		}
	default:
		return false
	}
	return true
}

func ger[T kernels.Float](m, n int, alpha T, x []T, incX int, y []T, incY int, a []T, lda int) bool {
	if alpha == 0 || !holds(m, n, a, lda) || !holds(m, 1, x, max(incX, -incX)) || !holds(n, 1, y, max(incY, -incY)) {
		return false
	}
	// A load stalls behind the masked store at the end of a short row just before.
	lanes := kernels.Lanes[T]()
	thin := below(m, 8) || lda < mem.RoundUp(n, lanes) && below(n, 4*lanes)
	// With a negative increment, the assembly of gonum v0.17 reads outside the vector.
	if (thin || !suits(alpha)) && incX|incY >= 0 {
		return false
	}
	if incX < 0 {
		x, incX = vector[T]{x, m, incX}.gather(), 1
		defer mem.Give(x)
	}
	if incY != 1 {
		y = vector[T]{y, n, incY}.gather()
		defer mem.Give(y)
	}
	for i, rows := 0, rowsAtOnce(n); i < m; i += rows {
		kernels.RankOne(min(rows, m-i), alpha, a[i*lda:], lda, x[i*incX:], incX, y[:n])
	}
	return true
}

// eachBlock divides a triangle of order n into blocks of leafOrder rows, from the
// top or from the bottom. f gets the rows, and their columns off the diagonal block.
func (part Triangle) eachBlock(n int, fromTop bool, f func(rows, cols span)) {
	for done := 0; done < n; done += leafOrder {
		rows := span{done, min(n, done+leafOrder)}
		if !fromTop {
			rows = span{n - rows.hi, n - rows.lo}
		}
		if part == Upper {
			f(rows, span{rows.hi, n})
		} else {
			f(rows, span{0, rows.lo})
		}
	}
}

func symv[T kernels.Float](ul gblas.Uplo, n int, alpha T, a []T, lda int, x []T, incX int, beta T, y []T, incY int) bool {
	args := newCall(alpha)
	part := args.triangle(ul)
	if args.declined || !holds(n, n, a, lda) || !holds(n, 1, x, incX) || !holds(n, 1, y, incY) {
		return false
	}
	out := vector[T]{y, n, incY}
	out.scale(beta)
	x, y = vector[T]{x, n, incX}.gather(), out.gather()
	defer mem.Give(x)
	defer out.scatter(y)
	part.eachBlock(n, true, func(rows, cols span) {
		m, block := rows.hi-rows.lo, a[rows.lo*lda+cols.lo:]
		kernels.RowDots(m, alpha, block, lda, y[rows.lo:], 1, x[cols.lo:cols.hi])
		kernels.Combine(m, alpha, block, lda, x[rows.lo:], 1, y[cols.lo:cols.hi])
		for i := rows.lo; i < rows.hi; i++ {
			lo, hi := part.stored(i, rows.hi)
			sum, weight := a[i*lda+i]*x[i], alpha*x[i]
			for j := max(lo, rows.lo); j < hi; j++ {
				sum += a[i*lda+j] * x[j]
				y[j] += a[i*lda+j] * weight
			}
			y[i] += alpha * sum
		}
	})
	return true
}

func trsv[T kernels.Float](ul gblas.Uplo, t gblas.Transpose, d gblas.Diag, n int, a []T, lda int, x []T, incX int) bool {
	args := newCall[T](1)
	tri := args.triangular(ul, t, d, n, a, lda)
	if args.declined || !holds(n, 1, x, incX) {
		return false
	}
	out := vector[T]{x, n, incX}
	x = out.gather()
	defer out.scatter(x)
	tri.part.eachBlock(n, tri.lower(), func(rows, cols span) {
		m, block := rows.hi-rows.lo, a[rows.lo*lda+cols.lo:]
		if !tri.trans {
			kernels.RowDots(m, -1, block, lda, x[rows.lo:], 1, x[cols.lo:cols.hi])
		}
		for step := range m {
			i, before := tri.row(rows, step)
			sum := x[i]
			for j := before.lo; j < before.hi; j++ {
				sum -= tri.at(i, j) * x[j]
			}
			if !tri.unit {
				sum /= tri.at(i, i)
			}
			x[i] = sum
		}
		if tri.trans {
			kernels.Combine(m, -1, block, lda, x[rows.lo:], 1, x[cols.lo:cols.hi])
		}
	})
	return true
}
