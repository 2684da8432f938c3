package kernels

import "unsafe"

const (
	// ScreenRows is the number of rows that Screen takes.
	ScreenRows = 64
	// ScreenLimit bounds the size of the elements of its x, so that the sum of two
	// products fits in 16 bits.
	ScreenLimit = 64
)

// ScreenIsFast reports whether Screen has assembly on the active tier. Without, it
// is slower than RowDots in float32.
func ScreenIsFast() bool { return active != Portable && !screenTwinOnly }

// Screen returns a word with bit i set if scales[i] (offset + (A x)[i]) > bar. The
// length of x is a multiple of 4, and A is stored four columns at a time:
// A[i, j] is a[j/4*4*ScreenRows + 4*i + j%4]. The sums must fit in 32 bits.
func Screen(a []uint8, x []int8, offset int32, scales *[ScreenRows]float32, bar float32) (above uint64) {
	a = a[: ScreenRows*len(x) : len(a)]
	if ScreenIsFast() {
		screenAsm(variantOf[float64](), len(x)/4, int(offset), ptr(a), ptr(x), ptr(scales[:]), unsafe.Pointer(&bar), unsafe.Pointer(&above))
		return above
	}
	for i, scale := range scales {
		sum := offset
		for j, xj := range x {
			sum += int32(a[j/4*4*ScreenRows+4*i+j%4]) * int32(xj)
		}
		if scale*float32(sum) > bar {
			above |= 1 << i
		}
	}
	return above
}
