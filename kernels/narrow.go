package kernels

// The kernels of this file multiply a row-major m x n matrix A by a block of b
// vectors, too few to fill the vectors of Tile. The block X on the side of A's
// columns is held transposed, as b rows that are ldx apart. The block Y on the side
// of its rows is m x b, with stride ldy. They are fastest when b is at most 4, and
// fetch from h as they work.

// NarrowMul adds A X' to Y.
func NarrowMul[T Float](h *Ahead, m, n, b int, a []T, lda int, x []T, ldx int, y []T, ldy int) {
	done := 0
	if hasNarrowAsm(m, n, b, a, lda, x, ldx, y, ldy) && !narrowMulTwinOnly && m >= 4 {
		done = m &^ 3
		next, step := h.take(done*n*b, done*max(1, n/Lanes[T]()))
		narrowMulAsm(variantOf[T](), done, n, b, ptr(a), lda, ptr(x), ldx, ptr(y), ldy, next, step)
	}
	for i := done; i < m; i += 8 {
		for j := range b {
			RowDots(min(8, m-i), 1, a[i*lda:], lda, y[i*ldy+j:], ldy, x[j*ldx:][:n])
		}
	}
}

// NarrowMulTrans adds Y'A to X. It walks down strips of columns, as Combine does.
func NarrowMulTrans[T Float](h *Ahead, m, n, b int, a []T, lda int, x []T, ldx int, y []T, ldy int) {
	if hasNarrowAsm(m, n, b, a, lda, x, ldx, y, ldy) && !narrowMulTransTwinOnly {
		next, step := h.take(m*n*b, m*max(1, n/Lanes[T]()))
		narrowMulTransAsm(variantOf[T](), m, n, b, ptr(a), lda, ptr(x), ldx, ptr(y), ldy, next, step)
		return
	}
	for j := 0; j < b && m > 0; j++ {
		Combine(m, 1, a, lda, y[j:], ldy, x[j*ldx:][:n])
	}
}

// hasNarrowAsm checks the operands, and reports whether the assembly takes them.
func hasNarrowAsm[T Float](m, n, b int, a []T, lda int, x []T, ldx int, y []T, ldy int) bool {
	if m <= 0 || n <= 0 || b <= 0 {
		return false
	}
	if lda|ldx|ldy < 0 {
		panic("kernels: negative stride")
	}
	_, _, _ = a[(m-1)*lda+n-1], x[(b-1)*ldx+n-1], y[(m-1)*ldy+b-1]
	return active != Portable && b <= 4
}
