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
	if Parts[T](len(dst), n, grain) == 1 {
		clear(dst)
		f(dst, 0, n, 0)
		return
	}
	sum(p, dst, n, grain, 1, func(acc []T, _, lo, hi, worker int) { f(acc, lo, hi, worker) })
}

// SumPieces is [Sum] for a result so large that there are too few [Parts] for the
// workers. Each range of rows is that many tasks, and f adds to one piece of acc. The
// pieces may suit the number of workers if no element's bits depend on them.
func SumPieces[T kernels.Float](p *Pool, dst []T, n, grain, pieces int, f func(acc []T, piece, lo, hi int)) {
	sum(p, dst, n, grain, pieces, func(acc []T, piece, lo, hi, _ int) { f(acc, piece, lo, hi) })
}

// Parts returns the number of ranges into which [Sum] cuts n rows, for a result of
// that length.
func Parts[T kernels.Float](length, n, grain int) int {
	bytes := max(1, mem.Padded[T](length)*mem.SizeOf[T]())
	parts := max(1, min(mem.CeilDiv(n, max(grain, 1)), maxParts, max(minParts, maxPartialBytes/bytes)))
	if parts < 16 {
		return 1 << (bits.Len(uint(parts)) - 1) // few parts must divide evenly among the cores
	}
	return parts
}

func sum[T kernels.Float](p *Pool, dst []T, n, grain, pieces int, f func(acc []T, piece, lo, hi, worker int)) {
	grain = max(grain, 1)
	parts, grains := Parts[T](len(dst), n, grain), mem.CeilDiv(n, grain)
	stride := mem.Padded[T](len(dst)) // no cache line is shared between parts
	buf := p.partials((parts - 1) * stride * mem.SizeOf[T]())
	partials := unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(buf))), (parts-1)*stride)
	if pieces > 1 {
		Clear(p, dst)
		Clear(p, partials)
	}
	p.run(parts*pieces, p.Workers(), func(task, worker int) {
		part, acc := task/pieces, dst
		if part > 0 {
			acc = partials[(part-1)*stride:][:len(dst)]
		}
		if pieces == 1 {
			clear(acc)
		}
		f(acc, task%pieces, part*grains/parts*grain, min(n, (part+1)*grains/parts*grain), worker)
	})
	if parts == 1 {
		return
	}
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
