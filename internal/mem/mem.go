// Package mem allocates the arrays that kernels work on.
package mem

import "unsafe"

const (
	cacheLine = 64
	hugePage  = 2 << 20
)

// Number is an element type without pointers whose size divides a cache line.
type Number interface {
	~float32 | ~float64 | ~int | ~int32 | ~uint32 | ~uint16 | ~uint8
}

// Make returns n zeros that start on a cache line, so that no vector load of an
// aligned row touches two lines. Large arrays ask for huge pages, because
// faulting in small ones can take longer than the arithmetic.
func Make[T Number](n int) []T {
	size := SizeOf[T]()
	s := make([]T, n+cacheLine/size)
	base := unsafe.Pointer(unsafe.SliceData(s))
	if n*size >= 2*hugePage {
		adviseHugePages(unsafe.Slice((*byte)(base), n*size))
	}
	skip := int(-uintptr(base)%cacheLine) / size
	return s[skip : skip+n : skip+n]
}

var zeros [1 << 12]float64

// Zeros returns n zeros that may be shared, and must only be read.
func Zeros(n int) []float64 {
	if n > len(zeros) {
		return make([]float64, n)
	}
	return zeros[:n:n]
}
