package par

import (
	"math/bits"
	"unsafe"

	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/kernels"
)

const (
	// maxParts bounds the partial sums of one reduction, and so the number of
	// workers that it can occupy.
	maxParts = 128
	// maxPartialBytes bounds their memory, except that minParts are always allowed.
	maxPartialBytes = 32 << 20
	minParts        = 4
)

// Sum sets dst to a sum over the rows [0, n). It is the one place where work
// split by rows is brought together. f adds the terms of rows [lo, hi) to acc,
// which starts as len(dst) zeros. Ranges begin at multiples of grain, which
// should be large enough that a range costs much more than adding up acc.
func Sum[T kernels.Float](p *Pool, dst []T, n, grain int, f func(acc []T, lo, hi, worker int)) {
	grain = max(grain, 1)
	size := mem.SizeOf[T]()
	stride := mem.Padded[T](len(dst)) // no cache line is shared between parts
	grains := (n + grain - 1) / grain
	parts := min(grains, maxParts, max(minParts, maxPartialBytes/max(1, stride*size)))
	if parts <= 1 {
		clear(dst)
		f(dst, 0, n, 0)
		return
	}
	if parts < 16 {
		parts = 1 << (bits.Len(uint(parts)) - 1) // few parts must divide evenly among the cores
	}

	buf := p.partials((parts - 1) * stride * size)
	partials := unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(buf))), (parts-1)*stride)
	p.run(parts, p.Workers(), func(part, worker int) {
		acc := dst
		if part > 0 {
			acc = partials[(part-1)*stride:][:len(dst)]
		}
		clear(acc)
		f(acc, part*grains/parts*grain, min(n, (part+1)*grains/parts*grain), worker)
	})
	p.Range(len(dst), max(512, 1<<15/parts), func(lo, hi, _ int) {
		for part := range parts - 1 {
			kernels.Axpy(1, partials[part*stride:][lo:hi], dst[lo:hi])
		}
	})
}

// Grain returns a grain that cuts n into equal ranges, none shorter than least
// unless n is. Their number is a power of two, so a few still balance.
func Grain(n, least int) int {
	for n >= 2*max(least, 1) {
		n = (n + 1) / 2
	}
	return n
}

// partials returns n bytes of scratch that last until its next call.
func (p *Pool) partials(n int) []byte {
	if p == nil {
		return mem.Make[byte](n)
	}
	if len(p.scratch) < n {
		mem.Give(p.scratch)
		p.scratch = mem.Take[byte](max(n, min(2*len(p.scratch), maxPartialBytes)))
	}
	return p.scratch[:n]
}
