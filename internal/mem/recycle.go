package mem

import (
	"math/bits"
	"sync"
	"unsafe"
)

// Scratch is recycled from one solve to the next until the garbage collector
// wants it. Clearing new memory, and collecting the old, would otherwise take a
// quarter of a small solve.

// pools holds arrays by size class, of which there are eight to each doubling.
var pools [8 * bits.UintSize]sync.Pool

// class rounds a number of bytes up to a size class.
func class(bytes int) (index, rounded int) {
	shift := bits.Len(uint(max(bytes, 1024)-1)) - 4
	eighths := (max(bytes, 1024)-1)>>shift + 1 // from 9 to 16
	return 8*shift + eighths - 9, eighths << shift
}

// Take returns n elements of scratch, aligned as by Make, with arbitrary contents.
func Take[T Number](n int) []T {
	size := SizeOf[T]()
	index, bytes := class(n * size)
	first, ok := pools[index].Get().(*byte)
	if !ok {
		first = unsafe.SliceData(Make[byte](bytes))
	}
	return unsafe.Slice((*T)(unsafe.Pointer(first)), bytes/size)[:n]
}

// Give hands back a slice from Take, which must not be used again, or nil. It is
// optional: scratch that is not given back is collected.
func Give[T Number](s []T) {
	if cap(s) > 0 {
		index, _ := class(cap(s) * SizeOf[T]())
		pools[index].Put((*byte)(unsafe.Pointer(unsafe.SliceData(s))))
	}
}
