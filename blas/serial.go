package blas

import (
	"sync"
	"unsafe"

	"github.com/lowrank-go/lowrank/internal/backend"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/kernels"
)

// Block sizes. A tile's rows of A, depth long, stay in the first-level cache
// while a packed panel of B streams past them from the second. If a strip of B one
// tile wide is small enough, that stays and A streams.
const (
	depth      = 256
	packedRows = 96       // rows of a transposed A packed at a time
	callWork   = 1 << 14  // the most rows times terms in one kernel call
	maxTile    = 8 * 48   // elements in the largest tile of any tier
	stripBytes = 16 << 10 // the largest strip of B that stays
	streamRow  = 1152     // the most bytes in a row of B for which a tall A' is not packed
)

// panelBytes is the size of a row of the packed panel of B, for each tier. It
// makes the panel about half of the second-level cache of the tier's CPUs.
var panelBytes = [...]int{
	kernels.Portable: 768,
	kernels.AVX2:     1152,
	kernels.AVX512:   1920,
	kernels.NEON:     1920,
}

const maxPanelBytes = 1920

func panelCols[T kernels.Float]() int { return panelBytes[kernels.Active()] / mem.SizeOf[T]() }

// serial computes a product with no empty dimension on the calling goroutine. It may
// rearrange x.
func (x *product[T]) serial() {
	if backend.Linked {
		x.linked(backend.Get())
		return
	}
	if x.n == 1 && x.ldc == 1 && x.b.rs == 1 && x.m > 2 && x.k >= 8 && x.part == Full {
		// A contiguous column is a row: C' = B'A'.
		x.m, x.n, x.ldc = 1, x.m, x.m
		x.a, x.b = factor[T]{x.b.data, x.k, 1, NoTrans}, factor[T]{x.a.data, x.a.cs, x.a.rs, !x.a.trans}
	}
	if x.m <= 2 && x.part == Full && !bool(x.a.trans) && min(x.n, x.k) >= 8 && x.n*x.k >= 1024 {
		x.byRows()
		return
	}
	x.tiled(0, x.m)
}

// tiled computes rows [lo, hi) of C. Their bits do not depend on that range if all of
// C is wanted.
func (x *product[T]) tiled(lo, hi int) {
	mr, nr := kernels.TileShape[T]()
	small := x.k*x.n*mem.SizeOf[T]() <= 16<<10 && x.m <= 64
	if x.part == Full && !bool(x.b.trans) && (x.n <= 3*nr || x.m <= 2*mr || small || x.streamsRows() && x.n*mem.SizeOf[T]() <= streamRow) {
		x.unpacked(lo, hi, nr)
		return
	}
	rows := x.block(lo, hi, 0, x.n)
	rows.packed(mr, nr)
}

// streamsRows reports whether A is the transpose of a tall matrix that is read in order.
func (x *product[T]) streamsRows() bool {
	return bool(x.a.trans) && x.k >= 2*x.m && 7*x.a.cs <= 8*x.m
}

// byRows serves a row-major A of a row or two, which would leave most of a tile
// idle. B is taken a few stored rows at a time, while they are in the cache.
func (x *product[T]) byRows() {
	x.merge(nil, 0)
	stored, length := x.k, x.n
	if x.b.trans {
		stored, length = length, stored
	}
	step := max(8, 16<<10/mem.SizeOf[T]()/length&^7)
	for lo := 0; lo < stored; lo += step {
		rows := min(step, stored-lo)
		for i := range x.m {
			a, c := x.a.data[i*x.a.rs:][:x.k], x.c[i*x.ldc:][:x.n]
			if x.b.trans {
				kernels.RowDots(rows, x.alpha, x.b.data[lo*x.b.cs:], x.b.cs, c[lo:], 1, a)
			} else {
				kernels.Combine(rows, x.alpha, x.b.data[lo*x.b.rs:], x.b.rs, a[lo:], 1, c)
			}
		}
	}
}

// unpacked serves shapes that use each element of an operand too few times to
// repay a copy.
func (x *product[T]) unpacked(lo, hi, nr int) {
	// A kernel walks down the rows that hold the terms. If they are long, few
	// are taken at a time, as prefetchers follow only so many streams.
	kc, rowLen := max(depth, min(16*depth, 384<<10/mem.SizeOf[T]()/x.n)), 0
	if x.a.trans {
		rowLen = x.m
	}
	if x.n > 3*nr && x.n > x.m {
		rowLen = max(rowLen, x.n)
	}
	if rowLen > 0 {
		kc = min(depth, max(16, min(x.m, x.n)/3*2, 32<<10/mem.SizeOf[T]()/rowLen))
	}
	kc = mem.CeilDiv(x.k, mem.CeilDiv(x.k, kc))
	mc := mem.RoundUp(callWork/kc, 24)
	if x.a.trans {
		mc *= 16 // whole rows if possible, so that A is read in order
	}
	for i := lo; i < hi; i += mc {
		beta := x.beta
		for p := 0; p < x.k; p += kc {
			a, rows, terms := x.a.from(i, p), min(mc, hi-i), min(kc, x.k-p)
			var h kernels.Ahead
			ahead := beta == 1 && x.n > nr && x.m <= mc && x.streamsRows()
			if ahead && rows == x.m {
				next := a.data[min(len(a.data), terms*a.cs):]
				h = kernels.NewAhead(next[:min(len(next), terms*a.cs)], rows*terms*x.n)
			}
			for j := 0; j < x.n; {
				n := kernels.TileWidth[T](x.n - j)
				b, c := x.b.data[p*x.b.rs+j:], x.c[i*x.ldc+j:]
				if ahead { // spreads the fetching of the next terms over all the strips
					kernels.AddTile(&h, rows, n, terms, x.alpha, a.data, a.rs, a.cs, b, x.b.rs, c, x.ldc)
				} else {
					kernels.Tile(rows, n, terms, x.alpha, a.data, a.rs, a.cs, b, x.b.rs, beta, c, x.ldc)
				}
				j += n
			}
			beta = 1
		}
	}
}

// scratch is the room for the packed operands of one goroutine.
type scratch struct{ a, b, tile []byte }

var scratches = sync.Pool{New: func() any {
	return &scratch{
		a:    mem.Make[byte](packedRows * depth * 8),
		b:    mem.Make[byte](depth * maxPanelBytes),
		tile: mem.Make[byte](maxTile * 8),
	}
}}

func as[T kernels.Float](b []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/mem.SizeOf[T]())
}

// packed is the scheme of BLIS, except that a row-major A is read in place: its
// rows are contiguous already.
func (x *product[T]) packed(mr, nr int) {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	kc := mem.CeilDiv(x.k, mem.CeilDiv(x.k, depth))
	nc := mem.RoundUp(mem.CeilDiv(x.n, mem.CeilDiv(x.n, panelCols[T]())), nr)
	byStrips := x.part == Full && !bool(x.a.trans) && depth*nr*mem.SizeOf[T]() <= stripBytes
	for p := 0; p < x.k; p += kc {
		slab := x.terms(p, min(x.k, p+kc))
		if p > 0 {
			slab.beta = 1
		}
		for j := 0; j < x.n; j += nc {
			panel := slab.block(0, x.m, j, min(x.n, j+nc))
			first, end := panel.rows()
			if first >= end {
				continue
			}
			packPanels(as[T](s.b), panel.b, panel.k, panel.n, nr)
			for i := first; i < end; i += packedRows {
				y := panel.block(i, min(end, i+packedRows), 0, panel.n)
				if byStrips {
					y.strips(as[T](s.b), nr)
				} else {
					y.tiles(s, mr, nr)
				}
			}
		}
	}
}

// rows returns the range of rows in which some column is computed.
func (x *product[T]) rows() (lo, hi int) {
	switch x.part {
	case Upper:
		return 0, min(x.m, x.n-x.diagonal)
	case Lower:
		return max(0, -x.diagonal), x.m
	}
	return 0, x.m
}

// strips is tiles for a row-major A and all of C, with one call of the kernel for each
// strip of the packed B.
func (x *product[T]) strips(b []T, nr int) {
	for j := 0; j < x.n; j += nr {
		kernels.Tile(x.m, min(nr, x.n-j), x.k, x.alpha, x.a.data, x.a.rs, x.a.cs, b[j*x.k:], nr, x.beta, x.c[j:], x.ldc)
	}
}

// tiles multiplies at most packedRows rows of A by the panel of B packed in s.
func (x *product[T]) tiles(s *scratch, mr, nr int) {
	packedA, packedB := as[T](s.a), as[T](s.b)
	// In Syrk, packing B has just brought these columns into the cache. They can be
	// used where they are, unless their stride crowds them into a few of its sets.
	pack := bool(x.a.trans) && (x.part != Upper || x.a.cs*mem.SizeOf[T]()%256 == 0)
	width := mr // of a panel of A: tiles enough to fill vectors of 32 bytes, as masked stores are slow
	if pack {
		for width*mem.SizeOf[T]()%32 != 0 {
			width += mr
		}
		packPanels(packedA, factor[T]{x.a.data, x.a.cs, 1, NoTrans}, x.k, x.m, width)
	}
	for i := 0; i < x.m; i += mr {
		m, a := min(mr, x.m-i), x.a.from(i, 0)
		if pack {
			a = factor[T]{packedA[(i-i%width)*x.k+i%width:], 1, width, Trans}
		}
		topLo, topHi := x.columns(i)
		bottomLo, bottomHi := x.columns(i + m - 1)
		for j := topLo / nr * nr; j < bottomHi; j += nr {
			n, b := min(nr, x.n-j), packedB[j*x.k:]
			if j >= bottomLo && j+n <= topHi {
				kernels.Tile(m, n, x.k, x.alpha, a.data, a.rs, a.cs, b, nr, x.beta, x.c[i*x.ldc+j:], x.ldc)
				continue
			}
			// The diagonal crosses this tile, and the other side is not ours to write.
			tile, edge := as[T](s.tile), x.block(i, i+m, j, j+n)
			kernels.Tile(m, n, x.k, x.alpha, a.data, a.rs, a.cs, b, nr, 0, tile, nr)
			edge.merge(tile, nr)
		}
	}
}

// packPanels copies the k x n matrix f to dst as row-major panels of the given
// width, one after another.
func packPanels[T kernels.Float](dst []T, f factor[T], k, n, width int) {
	if f.trans {
		for j := 0; j < n; j += width {
			kernels.Transpose(min(width, n-j), k, f.data[j*f.cs:], f.cs, dst[j*k:], width)
		}
		return
	}
	const streams = 16 // rows read together
	for p := 0; p < k; p += streams {
		for j := 0; j < n; j += width {
			kernels.Pack(min(streams, k-p), min(width, n-j), f.data[p*f.rs+j:], f.rs, dst[j*k+p*width:], width)
		}
	}
}
