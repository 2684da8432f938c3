package kernels

import (
	"math"
	"unsafe"
)

// The kernels of the symmetric eigensolver, which works in float64 alone.

const (
	// SymBlock is the number of rows that SymStep takes.
	SymBlock = 8
	// SecularBatch is the most points that Secular takes.
	SecularBatch = 8
	// SturmBatch is the number of points that Sturm takes.
	SturmBatch = 32
	// MaxReflector is the longest vector that ReflectCols takes.
	MaxReflector = 16
)

// SymStep subtracts u w' + w u' from a symmetric matrix and multiplies the result
// by v, in one pass over rows [lo, lo+SymBlock), the first of which starts at
// a[0]. lo is a multiple of SymBlock. The matrix is stored up to the right edge
// of its diagonal blocks. Calls with lo ascending from zero leave the product in
// y, which starts as zeros.
func SymStep(lo int, a []float64, lda int, u, w, v, y []float64) {
	if lo%SymBlock != 0 || lo|lda < 0 {
		panic("kernels: bad block of a symmetric matrix")
	}
	last := lo + SymBlock - 1
	_, _, _, _, _ = a[(SymBlock-1)*lda+last], u[last], w[last], v[last], y[last]
	var dots [SymBlock]float64
	if active == Portable {
		symStepGo(lo, a, lda, u, w, v, y, &dots)
	} else {
		symStepAsm(variantOf[float64](), lo, ptr(a), lda, ptr(u), ptr(w), ptr(v), ptr(y), ptr(dots[:]))
	}
	for i, dot := range &dots {
		y[lo+i] += dot
	}
}

// symStepGo adds the rows, weighted by v, to y. The terms that their mirror
// images above the diagonal block contribute go to dots.
func symStepGo(lo int, a []float64, lda int, u, w, v, y []float64, dots *[SymBlock]float64) {
	n := lo + SymBlock
	u, w, v, y = u[:n], w[:n], v[:n], y[:n]
	for r := range dots {
		row, ui, wi, vi := a[r*lda:][:n], u[lo+r], w[lo+r], v[lo+r]
		for j, x := range row {
			x = x - ui*w[j] - wi*u[j]
			row[j] = x
			y[j] += x * vi
		}
		dots[r] = dotGo(row[:lo], v)
	}
}

// Sturm counts the eigenvalues below each point x of a symmetric tridiagonal
// matrix, whose diagonal is d, and in which the square of the entry that joins row
// i to the one before is squares[i]. The eigenvalues and the points must lie in
// [-1, 1], and the squares be at least 2^-112: the assembly follows the
// characteristic polynomial, to spare divisions, and rescales it only now and then.
func Sturm(d, squares []float64, x *[SturmBatch]float64, counts *[SturmBatch]int64) {
	squares = squares[:len(d):len(squares)]
	if active == Portable {
		sturmGo(d, squares, x, counts)
		return
	}
	sturmAsm(variantOf[float64](), len(d), ptr(d), ptr(squares), unsafe.Pointer(x), unsafe.Pointer(counts))
}

// sturmGo counts negative pivots. One that is zero makes the next infinite, which
// does no harm.
func sturmGo(d, squares []float64, x *[SturmBatch]float64, counts *[SturmBatch]int64) {
	var pivots [SturmBatch]float64
	for j := range pivots {
		pivots[j], counts[j] = math.Inf(1), 0
	}
	for i, diagonal := range d {
		for j := range pivots {
			pivots[j] = (diagonal - x[j]) - squares[i]/pivots[j]
			counts[j] += int64(math.Float64bits(pivots[j]) >> 63)
		}
	}
}

// SecularSums holds, for each of a batch of points x, the sums of w/(d-x) and of
// its derivative over the poles d to the left of x and to the right.
type SecularSums struct {
	Left, LeftSlope, Right, RightSlope [SecularBatch]float64
}

// Secular evaluates the terms of a secular equation, with poles d and weights w,
// at up to SecularBatch points origin[j] + shift[j]. Distances are taken as
// (d - origin) - shift, which is accurate if origin is the nearest pole. The
// sums past the last point are left undefined.
func Secular(d, w, origin, shift []float64, sums *SecularSums) {
	w, shift, _ = w[:len(d):len(w)], shift[:len(origin):len(shift)], sums.Left[:len(origin)]
	if active == Portable {
		secularGo(d, w, origin, shift, sums)
		return
	}
	secularAsm(variantOf[float64](), len(d), ptr(d), ptr(w), len(origin), ptr(origin), ptr(shift), ptr(sums.Left[:]))
}

func secularGo(d, w, origin, shift []float64, sums *SecularSums) {
	for j, o := range origin {
		var left, leftSlope, right, rightSlope float64
		for i, pole := range d {
			r := 1 / ((pole - o) - shift[j])
			if term := w[i] * r; r < 0 {
				left, leftSlope = left+term, leftSlope+term*r
			} else {
				right, rightSlope = right+term, rightSlope+term*r
			}
		}
		sums.Left[j], sums.LeftSlope[j], sums.Right[j], sums.RightSlope[j] = left, leftSlope, right, rightSlope
	}
}

// Loewner multiplies each y[i], for each point origin[j] + shift[j], by the
// point's offset from x[i] over the distance from x[i] to the farther of d[j]
// and d[j+1], which ascend.
func Loewner(d, origin, shift, x, y []float64) {
	n := len(origin)
	d, shift, y = d[:n+1:len(d)], shift[:n:len(shift)], y[:len(x):len(y)]
	if active == Portable {
		loewnerGo(d, origin, shift, x, y)
		return
	}
	loewnerAsm(variantOf[float64](), n, ptr(d), ptr(origin), ptr(shift), len(x), ptr(x), ptr(y))
}

func loewnerGo(d, origin, shift, x, y []float64) {
	for j, o := range origin {
		for i, at := range x {
			y[i] *= ((o - at) + shift[j]) / max(at-d[j], d[j+1]-at)
		}
	}
}

// Cauchy sets y[i] to z[i] / ((d[i] - origin) - shift) for each element of d, and
// returns the sum of their squares.
func Cauchy(d, z []float64, origin, shift float64, y []float64) float64 {
	z, y = z[:len(d):len(z)], y[:len(d):len(y)]
	if active == Portable {
		return cauchyGo(d, z, origin, shift, y)
	}
	return cauchyAsm(variantOf[float64](), len(d), ptr(d), ptr(z), origin, shift, ptr(y))
}

func cauchyGo(d, z []float64, origin, shift float64, y []float64) float64 {
	for i, pole := range d {
		y[i] = z[i] / ((pole - origin) - shift)
	}
	return dotGo(y, y)
}

// ReflectRows applies one reflector I - tau v v' for each element of tau, from
// the left, to consecutive blocks of m rows of a matrix with n columns. The
// vectors, of m elements each, lie end to end in v.
func ReflectRows(m, n int, v, tau, a []float64, lda int) {
	rows := m * len(tau)
	if rows <= 0 || n <= 0 {
		return
	}
	if lda < 0 {
		panic("kernels: negative stride")
	}
	_, _ = v[rows-1], a[(rows-1)*lda+n-1]
	if active == Portable {
		reflectRowsGo(m, n, v, tau, a, lda)
		return
	}
	for j, width := 0, rowVectors*Lanes[float64](); j < n; j += width {
		reflectRowsAsm(variantOf[float64](), m, min(width, n-j), len(tau), ptr(v), ptr(tau), ptr(a[j:]), lda)
	}
}

func reflectRowsGo(m, n int, v, tau, a []float64, lda int) {
	const width = 32
	for k, t := range tau {
		for j := 0; j < n; j += width {
			var room [width]float64
			sums, block := room[:min(width, n-j)], a[k*m*lda+j:]
			for i, x := range v[k*m:][:m] {
				axpyGo(x, block[i*lda:][:len(sums)], sums)
			}
			for i, x := range v[k*m:][:m] {
				axpyGo(-t*x, sums, block[i*lda:])
			}
		}
	}
}

// ReflectCols applies I - tau v v' from the right to a matrix of m rows and
// len(v) columns, at most MaxReflector.
func ReflectCols(m int, v []float64, tau float64, a []float64, lda int) {
	if m <= 0 || len(v) == 0 {
		return
	}
	if len(v) > MaxReflector || lda < 0 {
		panic("kernels: bad reflector dimensions")
	}
	_ = a[(m-1)*lda+len(v)-1]
	if active == Portable {
		reflectColsGo(m, v, tau, a, lda)
		return
	}
	reflectColsAsm(variantOf[float64](), m, len(v), ptr(v), tau, ptr(a), lda)
}

func reflectColsGo(m int, v []float64, tau float64, a []float64, lda int) {
	for i := range m {
		row := a[i*lda:]
		axpyGo(-tau*dotGo(v, row), v, row)
	}
}
