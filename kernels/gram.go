package kernels

// Gram adds X A'A to Y, for an m x n matrix A and b x n matrices X and Y that
// share the stride ld. It reads A once, and is fastest when b is 2 or 4: too few
// to fill the vectors of Tile.
func Gram[T Float](m, n, b int, a []T, lda int, x, y []T, ld int) {
	if m <= 0 || n <= 0 || b <= 0 {
		return
	}
	if lda|ld < 0 {
		panic("kernels: negative stride")
	}
	_, _, _ = a[(m-1)*lda+n-1], x[(b-1)*ld+n-1], y[(b-1)*ld+n-1]
	done := 0
	if active != Portable && !gramTwinOnly && (b == 2 || b == 4) {
		done = m &^ 3
		gramAsm(variantOf[T](), done, n, b, ptr(a), lda, ptr(x), ptr(y), ld)
	}
	for i := done; i < m; i += 8 {
		for j := range b {
			var dots [8]T
			rows := min(len(dots), m-i)
			RowDots(rows, 1, a[i*lda:], lda, dots[:], 1, x[j*ld:][:n])
			Combine(rows, 1, a[i*lda:], lda, dots[:], 1, y[j*ld:][:n])
		}
	}
}
