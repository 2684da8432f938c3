package kernels

// The kernels of this file share their operands: a row-major matrix A of m rows,
// a vector x with an element for each row, incx apart, and a vector y with an
// element for each column.

// Combine adds alpha A'x to y, for an m x len(y) matrix A. It walks down strips
// of columns, so pass a few rows at a time if they are long.
func Combine[T Float](m int, alpha T, a []T, lda int, x []T, incx int, y []T) {
	switch {
	case isEmpty(m, len(y), a, lda, x, incx):
	case active == Portable:
		for i := range m {
			axpyGo(alpha*x[i*incx], a[i*lda:][:len(y)], y)
		}
	default:
		for j, width := 0, rowVectors*Lanes[T](); j < len(y); j += width {
			combineAsm(variantOf[T](), m, min(width, len(y)-j), float64(alpha), ptr(a[j:]), lda, ptr(x), incx, ptr(y[j:]))
		}
	}
}

// RankOne adds alpha x y' to the m x len(y) matrix A, which it walks as Combine does.
func RankOne[T Float](m int, alpha T, a []T, lda int, x []T, incx int, y []T) {
	switch {
	case isEmpty(m, len(y), a, lda, x, incx):
	case active == Portable:
		for i := range m {
			axpyGo(alpha*x[i*incx], y, a[i*lda:])
		}
	default:
		for j, width := 0, rowVectors*Lanes[T](); j < len(y); j += width {
			rankOneAsm(variantOf[T](), m, min(width, len(y)-j), float64(alpha), ptr(a[j:]), lda, ptr(x), incx, ptr(y[j:]))
		}
	}
}

// RowDots adds alpha A y to x, for an m x len(y) matrix A.
func RowDots[T Float](m int, alpha T, a []T, lda int, x []T, incx int, y []T) {
	switch {
	case isEmpty(m, len(y), a, lda, x, incx):
	case active == Portable:
		for i := range m {
			x[i*incx] += alpha * dotGo(y, a[i*lda:])
		}
	default:
		rowDotsAsm(variantOf[T](), m, len(y), float64(alpha), ptr(a), lda, ptr(x), incx, ptr(y))
	}
}

// isEmpty reports whether an m x n matrix has no elements. Otherwise it panics
// unless a and x hold all of theirs.
func isEmpty[T Float](m, n int, a []T, lda int, x []T, incx int) bool {
	if m <= 0 || n <= 0 {
		return true
	}
	if lda|incx < 0 {
		panic("kernels: negative stride")
	}
	_, _ = a[(m-1)*lda+n-1], x[(m-1)*incx]
	return false
}
