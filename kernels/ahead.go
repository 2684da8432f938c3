package kernels

import "github.com/lowrank-go/lowrank/internal/mem"

// Ahead is memory that will be needed next. The kernels that are given it fetch it
// into the cache bit by bit, so that reading overlaps with arithmetic. It has no
// effect on results, and the zero value fetches nothing.
type Ahead struct {
	next uintptr // only ever prefetched, which cannot fault
	rate float64 // bytes for each multiply-add
}

// NewAhead spreads the fetching of soon over that many multiply-adds.
func NewAhead[T Float](soon []T, work int) Ahead {
	return Ahead{uintptr(ptr(soon)), float64(len(soon)*mem.SizeOf[T]()) / float64(max(work, 1))}
}

// take returns where a kernel that does that work starts to fetch, and the bytes
// from each of its prefetches to the next.
func (h *Ahead) take(work, prefetches int) (next uintptr, step int) {
	if h.rate == 0 {
		return uintptr(ptr(idle[:])), 0
	}
	const line = 64
	next, step = h.next, min(line, int(h.rate*float64(work)/float64(prefetches)+0.9))
	h.next += uintptr(step * prefetches)
	return next, step
}

// idle is what to prefetch instead of nothing. An unmapped address would cost a
// walk of the page tables each time.
var idle [1]byte
