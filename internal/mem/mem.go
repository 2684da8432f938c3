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
	return aligned[T](unsafe.Pointer(unsafe.SliceData(make([]T, n+cacheLine/SizeOf[T]()))), n)
}

// aligned returns n elements of new memory at base, which has a cache line to spare.
func aligned[T Number](base unsafe.Pointer, n int) []T {
	if bytes := n * SizeOf[T](); bytes >= 2*hugePage {
		adviseHugePages(unsafe.Slice((*byte)(base), bytes))
	}
	return unsafe.Slice((*T)(unsafe.Add(base, -uintptr(base)%cacheLine)), n)
}

var zeros [1 << 12]float64

// Zeros returns n zeros that may be shared, and must only be read.
func Zeros(n int) []float64 {
	if n > len(zeros) {
		return make([]float64, n)
	}
	return zeros[:n:n]
}
