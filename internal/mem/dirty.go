package mem

import (
	"strings"
	"unsafe"
)

// Dirty is Make for an array that is about to be overwritten in full: its contents are
// arbitrary. Clearing takes one core as long as filling the array takes several.
func Dirty[T Number](n int) []T {
	// A Builder is the standard library's one way to memory that has not been cleared.
	// Its string is dropped, so nothing sees that change.
	var b strings.Builder
	b.Grow(n*SizeOf[T]() + cacheLine)
	b.WriteByte(0)
	return aligned[T](unsafe.Pointer(unsafe.StringData(b.String())), n)
}
