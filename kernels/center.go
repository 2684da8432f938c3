package kernels

import (
	"math"

	"github.com/lowrank-go/lowrank/internal/mem"
)

// Moments adds, for each column j of the row-major m x n matrix X, the sums of d,
// |d| and d² to sum[j], abs[j] and squares[j], where d is X[i, j] - shift[j].
func Moments[T Float](m, n int, x []T, ldx int, shift, sum, abs, squares []T) {
	if m <= 0 || n <= 0 {
		return
	}
	if ldx < 0 {
		panic("kernels: negative stride")
	}
	_, _, _, _, _ = x[(m-1)*ldx+n-1], shift[n-1], sum[n-1], abs[n-1], squares[n-1]
	if active == Portable {
		momentsGo(m, n, x, ldx, shift, sum, abs, squares)
		return
	}
	for i, step := 0, stripRows[T](n); i < m; i += step {
		momentsAsm(variantOf[T](), min(step, m-i), n, ptr(x[i*ldx:]), ldx, ptr(shift), ptr(sum), ptr(abs), ptr(squares))
	}
}

func momentsGo[T Float](m, n int, x []T, ldx int, shift, sum, abs, squares []T) {
	shift, sum, abs, squares = shift[:n], sum[:n], abs[:n], squares[:n]
	for i := range m {
		for j, v := range x[i*ldx:][:n] {
			d := v - shift[j]
			sum[j] += d
			abs[j] += T(math.Abs(float64(d)))
			squares[j] += d * d
		}
	}
}

// stripRows returns how many rows of n elements the assembly walks down at once.
// Long rows are each a stream, and prefetchers follow only a few.
func stripRows[T Float](n int) int { return max(8, 4096/(n*mem.SizeOf[T]())) }

// CenterCols sets Y[i, j] to (X[i, j] - shift[j]) scale[j] + rest[j], for row-major
// m x n matrices. Y may be X itself.
func CenterCols[T Float](m, n int, x []T, ldx int, shift, scale, rest, y []T, ldy int) {
	if m <= 0 || n <= 0 {
		return
	}
	if ldx|ldy < 0 {
		panic("kernels: negative stride")
	}
	_, _, _, _, _ = x[(m-1)*ldx+n-1], y[(m-1)*ldy+n-1], shift[n-1], scale[n-1], rest[n-1]
	if active == Portable {
		centerColsGo(m, n, x, ldx, shift, scale, rest, y, ldy)
		return
	}
	if fold := Lanes[T](); n*fold <= maxFolded && n%fold != 0 && ldx == n && ldy == n && m >= 8*fold {
		done := centerFolded(m/fold, n, fold, x, shift, scale, rest, y)
		m, x, y = m%fold, x[done:], y[done:]
	}
	for i, step := 0, stripRows[T](n); i < m; i += step {
		centerColsAsm(variantOf[T](), min(step, m-i), n, ptr(x[i*ldx:]), ldx, ptr(shift), ptr(scale), ptr(rest), ptr(y[i*ldy:]), ldy)
	}
}

const maxFolded = 256

// centerFolded is CenterCols for m groups of fold contiguous rows. It takes each group
// as one row of whole vectors, and returns the number of elements done.
func centerFolded[T Float](m, n, fold int, x, shift, scale, rest, y []T) int {
	var lists [3][maxFolded]T
	width := n * fold
	for at := 0; at < width; at += n {
		copy(lists[0][at:], shift[:n])
		copy(lists[1][at:], scale[:n])
		copy(lists[2][at:], rest[:n])
	}
	CenterCols(m, width, x, width, lists[0][:], lists[1][:], lists[2][:], y, width)
	return m * width
}

func centerColsGo[T Float](m, n int, x []T, ldx int, shift, scale, rest, y []T, ldy int) {
	shift, scale, rest = shift[:n], scale[:n], rest[:n]
	for i := range m {
		out := y[i*ldy:][:n]
		for j, v := range x[i*ldx:][:n] {
			out[j] = (v-shift[j])*scale[j] + rest[j]
		}
	}
}

// Center sets the first len(x) elements of y to (x - shift) scale + rest. They may
// be x itself.
func Center[T Float](shift, scale, rest T, x, y []T) {
	y = y[:len(x):len(y)]
	if active == Portable {
		centerGo(shift, scale, rest, x, y)
		return
	}
	centerAsm(variantOf[T](), len(x), float64(shift), float64(scale), float64(rest), ptr(x), ptr(y))
}

func centerGo[T Float](shift, scale, rest T, x, y []T) {
	y = y[:len(x)]
	for i, v := range x {
		y[i] = (v-shift)*scale + rest
	}
}
