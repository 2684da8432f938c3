package mem

import (
	"testing"
	"unsafe"
)

func TestClassesFitAndAreStable(t *testing.T) {
	sizes := map[int]int{}
	for bytes := 0; bytes < 1<<30; bytes += 1 + bytes/97 {
		index, rounded := class(bytes)
		if again, same := class(rounded); rounded < bytes || rounded > max(1024, bytes+bytes/8) || again != index || same != rounded {
			t.Fatalf("%d bytes get class %d of %d, which gets class %d of %d", bytes, index, rounded, again, same)
		}
		if other, seen := sizes[index]; seen && other != rounded {
			t.Fatalf("class %d has sizes %d and %d", index, other, rounded)
		}
		sizes[index] = rounded
	}
}

func TestAlignment(t *testing.T) {
	for n := 1; n < 1<<21; n = 3*n + 1 {
		taken := Take[float32](n)
		for _, s := range [][]float32{Make[float32](n), taken} {
			if len(s) != n || uintptr(unsafe.Pointer(&s[0]))%cacheLine != 0 {
				t.Fatalf("asked for %d elements, got %d at %p", n, len(s), s)
			}
		}
		Give(taken)
	}
}
