package mem

import (
	"slices"
	"testing"
	"unsafe"
)

func TestBorrowedSlicesAreAlignedAndApart(t *testing.T) {
	var a Arena
	for range 2 { // the second round reuses the memory of the first
		var all [][]int32
		for i, n := range []int{1, 0, 17, slabBytes/4 - 20, 5, slabBytes, 3, slabBytes / 4} {
			s := a.Borrow[int32](n)
			if len(s) != n || cap(s) != n || n > 0 && uintptr(unsafe.Pointer(&s[0]))%cacheLine != 0 {
				t.Fatalf("asked for %d, and got %d of %d at %p", n, len(s), cap(s), s)
			}
			copy(s, slices.Repeat([]int32{int32(i)}, n))
			all = append(all, s)
		}
		for i, s := range all {
			if slices.ContainsFunc(s, func(v int32) bool { return v != int32(i) }) {
				t.Errorf("slice %d was overwritten", i)
			}
		}
		a.Release()
	}
}
