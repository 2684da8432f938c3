package mem

import (
	"sync"
	"unsafe"
)

// An Arena lends scratch, and takes it all back at once. Many goroutines may borrow
// from it. A nil *Arena lends memory that is left to the garbage collector.
type Arena struct {
	mu     sync.Mutex
	arrays [][]byte
	rest   []byte // of the slab that short slices are cut from
}

const slabBytes = 32 << 10

// Borrow returns n elements on cache lines of their own, with arbitrary contents.
func (a *Arena) Borrow[T Number](n int) []T {
	if a == nil || n == 0 {
		return Make[T](n)
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&a.bytes(Padded[byte](n * SizeOf[T]()))[0])), n)
}

func (a *Arena) bytes(n int) (s []byte) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if n > len(a.rest) {
		s = Take[byte](max(n, slabBytes))
		if a.arrays = append(a.arrays, s); n >= slabBytes {
			return s
		}
		a.rest = s
	}
	s, a.rest = a.rest[:n], a.rest[n:]
	return s
}

// Release takes back all that was lent, which must not be used again.
func (a *Arena) Release() {
	for _, s := range a.arrays {
		Give(s)
	}
	a.arrays, a.rest = nil, nil
}
