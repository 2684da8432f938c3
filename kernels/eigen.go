package kernels

import (
	"math"
	"unsafe"
)

// The kernels that solve a symmetric tridiagonal eigenproblem, in float64 alone.

const (
	// SturmBatch is the number of points that Sturm takes.
	SturmBatch = 32
	// TwistScratch is the scratch that Twist needs for each row.
	TwistScratch = 16
	// SecularBatch is the most points that Secular takes.
	SecularBatch = 8
)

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

// Twist finds an eigenvector for each approximate eigenvalue x[j] of a symmetric
// tridiagonal matrix of norm about 1. The diagonal is d, and off[i] joins row i to
// the one before, with a zero at each end. The unit vector goes to column j of z, its
// Rayleigh quotient to x[j], and a bound on its residual to residuals[j].
//
// The matrix less x[j] is eliminated from both ends towards the row where that leaves
// the least pivot, which is where the vector is large (Parlett and Dhillon).
func Twist(d, off, x, residuals, z []float64, ldz int, scratch []float64) {
	n, m := len(d), len(x)
	if isEmpty(n, m, z, ldz, d, 1) {
		return
	}
	_, _, _ = off[n], residuals[m-1], scratch[TwistScratch*n-1]
	if active == Portable || twistTwinOnly {
		for j := range x {
			x[j], residuals[j] = twistGo(d, off, x[j], z[j:], ldz, scratch)
		}
		return
	}
	twistAsm(variantOf[float64](), n, ptr(d), ptr(off), m, ptr(x), ptr(residuals), ptr(z), ldz, ptr(scratch))
}

const (
	nudge = 0x1p-104 // moves a pivot off zero
	flush = 0x1p-400 // added and taken away, it rounds to zero what might underflow
)

func twistGo(d, off []float64, x float64, z []float64, ldz int, scratch []float64) (value, residual float64) {
	// Above the twist, element i is up[i+1] times the next; below, down[i] times the last.
	n := len(d)
	up, down, v := scratch[:n+1], scratch[n+1:][:n+1], scratch[2*n+2:][:n]
	var above, below float64
	up[0], down[n] = 0, 0
	for i := range d {
		j := n - 1 - i
		above = off[i+1] / ((x - d[i]) - off[i]*above + nudge)
		below = off[j] / ((x - d[j]) - off[j+1]*below + nudge)
		up[i+1], down[j] = above, below
	}
	row, pivot := 0, math.Inf(1)
	for i := range d {
		if g := (d[i] - x) + off[i]*up[i] + off[i+1]*down[i+1]; math.Abs(g) < math.Abs(pivot) {
			row, pivot = i, g
		}
	}
	v[row] = 1
	for i, last := row-1, 1.0; i >= 0; i-- {
		last = last*up[i+1] + flush - flush
		v[i] = last
	}
	for i, last := row+1, 1.0; i < n; i++ {
		last = last*down[i] + flush - flush
		v[i] = last
	}
	unit := 1 / math.Sqrt(dotGo(v, v))
	for i, element := range v {
		z[i*ldz] = unit * element
	}
	return x + pivot*unit*unit, math.Abs(pivot) * unit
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
