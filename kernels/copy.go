package kernels

import "github.com/lowrank-go/lowrank/internal/mem"

// Pack copies an m x n matrix between row-major arrays with strides lds and ldd.
// It is for narrow matrices, where copying row by row is mostly call overhead.
func Pack[T Float](m, n int, src []T, lds int, dst []T, ldd int) {
	if m <= 0 || n <= 0 {
		return
	}
	if lds|ldd < 0 {
		panic("kernels: negative stride")
	}
	_, _ = src[(m-1)*lds+n-1], dst[(m-1)*ldd+n-1]
	if active == Portable {
		packGo(m, n, src, lds, dst, ldd)
		return
	}
	for j, width := 0, rowVectors*Lanes[T](); j < n; j += width {
		packAsm(variantOf[T](), m, min(width, n-j), ptr(src[j:]), lds, ptr(dst[j:]), ldd)
	}
}

func packGo[T Float](m, n int, src []T, lds int, dst []T, ldd int) {
	for i := range m {
		copy(dst[i*ldd:][:n], src[i*lds:][:n])
	}
}

// Transpose sets the n x m matrix dst to the transpose of the m x n matrix src.
// Both are row-major, with strides lds and ldd.
func Transpose[T Float](m, n int, src []T, lds int, dst []T, ldd int) {
	i := 0
	if rows, cols := 32/mem.SizeOf[T](), n&^3; active != Portable && m >= rows && cols > 0 && lds|ldd >= 0 {
		_, _ = src[(m-1)*lds+n-1], dst[(n-1)*ldd+m-1]
		for ; i+rows <= m; i += rows {
			transposeAsm(variantOf[T](), cols, ptr(src[i*lds:]), lds, ptr(dst[i:]), ldd)
		}
		if cols < n {
			transposeGo(i, n-cols, src[cols:], lds, dst[cols*ldd:], ldd)
		}
	}
	if i < m && n > 0 {
		transposeGo(m-i, n, src[i*lds:], lds, dst[i:], ldd)
	}
}

func transposeGo[T Float](m, n int, src []T, lds int, dst []T, ldd int) {
	i := 0
	for ; i+4 <= m; i += 4 {
		r0, r1, r2, r3 := src[i*lds:][:n], src[(i+1)*lds:][:n], src[(i+2)*lds:][:n], src[(i+3)*lds:][:n]
		for j := range r0 {
			at := j*ldd + i
			out := dst[at : at+4 : at+4]
			out[0], out[1], out[2], out[3] = r0[j], r1[j], r2[j], r3[j]
		}
	}
	for ; i < m; i++ {
		for j, v := range src[i*lds:][:n] {
			dst[j*ldd+i] = v
		}
	}
}

// Mirror makes rows and columns [lo, hi) of the n x n matrix C symmetric from the
// diagonal on. It copies the upper triangle to the lower, or else the lower to the upper.
func Mirror[T Float](n, lo, hi int, c []T, ldc int, fromUpper bool) {
	const side = 16 // keeps the strided side of the copy in the cache
	down, across := ldc, 1
	if !fromUpper {
		down, across = across, down
	}
	for ; lo < hi; lo += side {
		end := min(hi, lo+side)
		for i := lo; i < end; i++ {
			for j := i + 1; j < end; j++ {
				c[j*down+i*across] = c[i*down+j*across]
			}
		}
		switch {
		case end == n:
		case fromUpper:
			Transpose(end-lo, n-end, c[lo*ldc+end:], ldc, c[end*ldc+lo:], ldc)
		default:
			Transpose(n-end, end-lo, c[end*ldc+lo:], ldc, c[lo*ldc+end:], ldc)
		}
	}
}
