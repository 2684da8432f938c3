package kernels

import "math"

// The kernels that reduce a symmetric matrix to tridiagonal form and transform its
// eigenvectors back, in float64 alone. A reflector is I - u u', where the squares
// of u add up to two or else u is zero.

const (
	// SymBlock is the order of the blocks in which SymStep takes a matrix.
	SymBlock = 8
	// Bandwidth is the order of the blocks that Chase takes.
	Bandwidth = 16
	// Negligible is treated as zero in a matrix scaled to about 1. It is far below
	// rounding, yet large enough that no square or reciprocal leaves the range.
	Negligible = 0x1p-160
)

// Householder replaces x by the reflector that takes it to a multiple of the last
// unit vector, and returns that multiple.
func Householder(x []float64) float64 {
	last := len(x) - 1
	head, pivot := x[:last], x[last]
	squares := Dot(head, head)
	if squares <= Negligible*Negligible {
		clear(x)
		return pivot
	}
	norm := math.Copysign(math.Sqrt(squares+pivot*pivot), pivot)
	scale := 1 / math.Sqrt(norm*(norm+pivot))
	Scale(scale, head, head)
	x[last] = scale * (norm + pivot)
	return -norm
}

// SymStep subtracts u w' + w u' from rows [first, n) of a symmetric matrix, and in the
// same pass adds to y their terms of its product with v. first is a multiple of
// SymBlock. The matrix is stored up to the right edge of its diagonal blocks. It and
// the vectors are padded to whole blocks: u, w and v with zeros, the matrix with
// anything finite. The padding of y is spoiled.
func SymStep(first, n int, a []float64, lda int, u, w, v, y []float64) {
	if first < 0 || first%SymBlock != 0 {
		panic("kernels: bad block of a symmetric matrix")
	}
	last := (n - 1) | (SymBlock - 1)
	if first >= n || isEmpty(last+1, last+1, a, lda, u, 1) {
		return
	}
	_, _, _ = w[last], v[last], y[last]
	if active == Portable {
		symStepGo(first, n, a, lda, u, w, v, y)
		return
	}
	symStepAsm(variantOf[float64](), first, n, ptr(a[first*lda:]), lda, ptr(u), ptr(w), ptr(v), ptr(y))
}

// symStepGo adds the rows, weighted by v, to y, and then the terms of their mirror
// images above the diagonal blocks.
func symStepGo(first, n int, a []float64, lda int, u, w, v, y []float64) {
	for i := first; i < n; i++ {
		lo := i &^ (SymBlock - 1)
		row, ui, wi, vi := a[i*lda:][:lo+SymBlock], u[i], w[i], v[i]
		u, w, y := u[:len(row)], w[:len(row)], y[:len(row)]
		for j, x := range row {
			x = x - ui*w[j] - wi*u[j]
			row[j] = x
			y[j] += x * vi
		}
		y[i] += dotGo(row[:lo], v)
	}
}

// Chase moves a bulge one block up a symmetric band matrix. The rows of a after the
// first hold two square blocks side by side: C, and the diagonal block D. Chase applies
// the reflector u to both sides of D and to the left of C, sets next to the reflector
// that clears the last row of C up to its last element, and applies that to the right
// of C. It mirrors the last column of C in the row above D, so that the diagonal block
// one row up is whole too.
func Chase(a []float64, lda int, u, next *[Bandwidth]float64) {
	_, _ = a[lda], a[Bandwidth*(lda+2)-1]
	if active == Portable {
		chaseGo(a, lda, u[:], next[:])
		return
	}
	chaseAsm(variantOf[float64](), ptr(a), lda, ptr(u[:]), ptr(next[:]), ptr(allButLast[:]))
}

// allButLast picks the head of a vector.
var allButLast = [Bandwidth]float64{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0}

func chaseGo(a []float64, lda int, u, next []float64) {
	const b = Bandwidth
	above, a := a[b:], a[lda:]
	var room [2 * b]float64
	for i, x := range u {
		axpyGo(x, a[i*lda:][:2*b], room[:])
	}
	sums, w := room[:2*b], room[b:2*b]
	axpyGo(-dotGo(w, u)/2, u, w)
	for i, x := range u {
		axpyGo(-x, sums, a[i*lda:])
		axpyGo(-w[i], u, a[i*lda+b:])
	}
	copy(next, a[(b-1)*lda:])
	Householder(next)
	for i := range b {
		axpyGo(-dotGo(next, a[i*lda:]), next, a[i*lda:])
		above[i] = a[i*lda+b-1]
	}
}

// ReflectPair applies the reflector u and then v, from the left, to a matrix of len(u)
// rows and n columns. Two at once halve the loads and stores.
func ReflectPair(n int, u, v, a []float64, lda int) {
	if isEmpty(len(u), n, a, lda, v, 1) {
		return
	}
	if active == Portable {
		reflectGo(n, u, a, lda)
		reflectGo(n, v[:len(u)], a, lda)
		return
	}
	for j, width := 0, pairVectors*Lanes[float64](); j < n; j += width {
		reflectPairAsm(variantOf[float64](), len(u), min(width, n-j), ptr(u), ptr(v), ptr(a[j:]), lda)
	}
}

// pairVectors is the widest strip that the assembly of ReflectPair takes.
const pairVectors = 3

func reflectGo(n int, u, a []float64, lda int) {
	const width = 32
	for j := 0; j < n; j += width {
		var room [width]float64
		sums := room[:min(width, n-j)]
		for i, x := range u {
			axpyGo(x, a[i*lda+j:][:len(sums)], sums)
		}
		for i, x := range u {
			axpyGo(-x, sums, a[i*lda+j:])
		}
	}
}
