// Package mem allocates the arrays that kernels work on.
package mem

import (
	"strings"
	"unsafe"
)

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
func Make[T Number](n int) []T { return aligned(make([]T, n+cacheLine/SizeOf[T]()), n) }

// Uncleared is [Make] with arbitrary contents, for an array that is about to be filled.
// Clearing it would be a serial pass over memory that the workers then fetch again.
func Uncleared[T Number](n int) []T {
	// A Builder is the one way that the runtime offers to memory that it has not cleared.
	// The string is never used as one.
	var b strings.Builder
	count := n + cacheLine/SizeOf[T]()
	b.Grow(count * SizeOf[T]())
	b.WriteByte(0)
	return aligned(unsafe.Slice((*T)(unsafe.Pointer(unsafe.StringData(b.String()))), count), n)
}

// aligned returns n elements of s, which has a cache line to spare.
func aligned[T Number](s []T, n int) []T {
	size := SizeOf[T]()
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
