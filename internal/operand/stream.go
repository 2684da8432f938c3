package operand

import (
	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/backend"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

// maxStreamCols is the longest row of which a few fit in the cache.
const maxStreamCols = 1 << 15

// Fuses serves the side of the stored columns.
func (d denseOp[T, W]) Fuses(t blas.Transpose, _ int) bool {
	return !bool(d.stored(t)) && d.Dense.Cols <= maxStreamCols
}

func (d denseOp[T, W]) MulGram(p *par.Pool, _ blas.Transpose, dst, x blas.Dense[W]) {
	d.stream(p, x, blas.Dense[W]{}, dst)
}

func (d denseOp[T, W]) MulBoth(p *par.Pool, t blas.Transpose, dst, ax, x blas.Dense[W]) bool {
	if !d.Fuses(t, x.Cols) || min(d.Dense.Dims()) < 64 {
		return false
	}
	d.stream(p, x, ax, dst)
	return true
}

// streams reports whether stream is the best way to one product of that width with the
// stored matrix, or with t its transpose.
func (d denseOp[T, W]) streams(t blas.Transpose, width int) bool {
	m, n := d.Dense.Dims()
	least := 64
	if width <= 4 && m*n >= 1<<13 {
		least = 16 // tiles would leave most of their lanes empty
	}
	if min(m, n) < least || n > maxStreamCols {
		return false
	}
	_, inPlace := d.inPlace()
	return d.isNarrow(width, bool(t)) || !inPlace && n*width*mem.SizeOf[W]() <= 2*panelBytes
}

// isNarrow reports whether the kernels for few columns beat the tiles at that width. Beyond
// four they read a panel more than once, which slows the product with A if that waits
// for memory.
func (d denseOp[T, W]) isNarrow(width int, onlyTrans bool) bool {
	m, n := d.Dense.Dims()
	repays := width <= kernels.Lanes[W]() && m >= 32*width && n >= 16*width && (onlyTrans || d.isCached())
	return !backend.Linked && (width <= 4 || repays)
}

// A streamer holds the operands of y = A x and z = A'y, either of which may be left
// out. It multiplies a panel of the rows of A at a time, which is still in the cache for
// its second product, while the next is fetched.
type streamer[T, W kernels.Float] struct {
	denseOp[T, W]
	x, y   blas.Dense[W]
	odd    blas.Dense[W] // the last columns of x, transposed, if they would leave a vector nearly empty
	width  int
	narrow bool // the kernels for few columns serve, and x and z are transposed
	rows   int  // of a panel
}

// stream sets y to A x unless x is empty, and z to A'y unless z is. With both, y may be
// left empty. A is the stored matrix.
func (d denseOp[T, W]) stream(p *par.Pool, x, y, z blas.Dense[W]) {
	m, n := d.Dense.Dims()
	s := streamer[T, W]{denseOp: d, x: x, y: y, width: max(x.Cols, z.Cols)}
	s.narrow = d.isNarrow(s.width, x.Cols == 0)
	tile, _ := kernels.TileShape[W]()
	s.rows = mem.RoundUp(min(max(panelBytes/mem.SizeOf[T]()/n, 2*s.width), 256), 2*tile)

	var xRoom, oddRoom, yRoom, zRoom Buffer[W]
	defer func() { xRoom.Release(); oddRoom.Release(); yRoom.Release(); zRoom.Release() }()
	if lanes := kernels.Lanes[W](); !s.narrow && !backend.Linked && x.Cols > lanes && n >= 8*lanes {
		if odd := x.Cols % lanes; odd > 0 && odd <= lanes/4 {
			s.odd = oddRoom.padded(odd, n)
			kernels.Transpose(n, odd, x.Data[x.Cols-odd:], x.Stride, s.odd.Data, s.odd.Stride)
		}
	}
	if x.Cols > 0 {
		s.x = s.block(&xRoom, n, x.Cols-s.odd.Rows)
		s.arrange(s.x, x.ColRange(0, x.Cols-s.odd.Rows))
	}
	if z.Cols == 0 {
		s.forward(p)
		return
	}
	sum := s.block(&zRoom, n, s.width)
	grain := s.grain()
	parts, pieces := par.Parts[W](len(sum.Data), m, grain), 1
	if p.Workers() > 2*parts && !backend.Linked {
		// Workers would be idle: they repay a second reading of A, split by columns too.
		pieces = min(mem.CeilDiv(p.Workers(), parts), mem.CeilDiv(n, 128))
	}
	if pieces > 1 && x.Cols > 0 {
		if y.Cols == 0 {
			s.y = yRoom.Get(m, s.width)
		}
		s.forward(p)
		s.x = blas.Dense[W]{}
	}
	across := mem.RoundUp(mem.CeilDiv(n, pieces), 16)
	par.SumPieces(p, sum.Data, m, grain, mem.CeilDiv(n, across), func(acc []W, piece, lo, hi int) {
		part := sum
		part.Data = acc
		s.run(block{span{lo, hi}, span{piece * across, min(n, (piece+1)*across)}}, part)
	})
	s.arrange(z, sum)
}

// grain returns the rows of a part of the sum z. A part must repay its own copy of z, and
// the hand-over to another core, which takes less work if the vectors are short.
func (s *streamer[T, W]) grain() int {
	m, n := s.Dense.Dims()
	panel := panelBytes / mem.SizeOf[W]() / n
	least := max(min(32*s.width, 200), 2*panel)
	if kernels.Active() != kernels.AVX512 && m >= max(32*s.width, panel) {
		least = min(least, m/2)
	}
	return mem.RoundUp(par.Grain(m, least), 4)
}

// block returns room for x or z.
func (s *streamer[T, W]) block(room *Buffer[W], n, width int) blas.Dense[W] {
	if s.narrow {
		return room.padded(width, n)
	}
	return room.Get(n, width)
}

// arrange copies to or from the layout of block.
func (s *streamer[T, W]) arrange(dst, src blas.Dense[W]) {
	if s.narrow {
		kernels.Transpose(src.Rows, src.Cols, src.Data, src.Stride, dst.Data, dst.Stride)
		return
	}
	kernels.Pack(src.Rows, src.Cols, src.Data, src.Stride, dst.Data, dst.Stride)
}

// forward is the first product alone.
func (s *streamer[T, W]) forward(p *par.Pool) {
	m, n := s.Dense.Dims()
	grain := par.Grain(m, max(min(2*s.rows, m/(2*p.Workers())), 16, m/256, (1<<16)/n))
	p.Range(m, mem.RoundUp(grain, 8), func(lo, hi, _ int) { s.run(block{span{lo, hi}, span{0, n}}, blas.Dense[W]{}) })
}

// run does the products of one block of A, and adds to z. An element's bits depend on
// nothing of the block but its rows, and in y not even on those.
func (s *streamer[T, W]) run(b block, z blas.Dense[W]) {
	var room panelRoom[T, W]
	var images Buffer[W]
	defer func() { room.release(); images.Release() }()
	for lo, end := b.rows.lo, b.rows.hi; lo < end; lo += s.rows {
		b.rows = span{lo, min(end, lo+s.rows)}
		a := s.panel(&room, b)
		h := s.ahead(b, s.Dense.Rows, a.Rows*a.Cols*s.width*(min(1, s.x.Cols)+min(1, z.Cols)))
		var y blas.Dense[W]
		if s.y.Cols > 0 {
			y = s.y.RowRange(b.rows.lo, b.rows.hi)
		} else {
			y = images.Get(a.Rows, s.width)
		}
		if s.x.Cols > 0 {
			s.mul(&h, y, a)
		}
		switch {
		case z.Cols == 0:
		case s.narrow:
			narrowProduct(kernels.NarrowMulTrans[W], &h, a.Cols, a, z.ColRange(b.cols.lo, b.cols.hi), y)
		default:
			addProduct(&h, blas.Trans, 1, a, y, z.RowRange(b.cols.lo, b.cols.hi))
		}
	}
}

// mul sets y to the product of a panel with x.
func (s *streamer[T, W]) mul(h *kernels.Ahead, y, a blas.Dense[W]) {
	if y.Stride == y.Cols {
		clear(y.Data[:y.Rows*y.Cols])
	} else {
		for i := range y.Rows {
			clear(y.Row(i))
		}
	}
	narrow := func(x, y blas.Dense[W]) {
		narrowProduct(kernels.NarrowMul[W], h, 16<<10/mem.SizeOf[W]()/min(4, y.Cols), a, x, y)
	}
	switch {
	case s.narrow:
		narrow(s.x, y)
		return
	case s.odd.Rows > 0:
		narrow(s.odd, y.ColRange(s.x.Cols, y.Cols))
		y = y.ColRange(0, s.x.Cols)
	}
	for j, step := 0, evenly(a.Cols, 1024); j < a.Cols; j += step {
		end := min(a.Cols, j+step)
		addProduct(h, blas.NoTrans, 1, a.ColRange(j, end), s.x.RowRange(j, end), y)
	}
}

// narrowProduct calls one of the narrow kernels on runs of about that many columns, and
// on the widths for which it is fastest.
func narrowProduct[W kernels.Float](kernel func(*kernels.Ahead, int, int, int, []W, int, []W, int, []W, int), h *kernels.Ahead, run int, a, x, y blas.Dense[W]) {
	run = mem.Padded[W](evenly(a.Cols, run))
	for j := 0; j < a.Cols; j += run {
		for l := 0; l < y.Cols; l += 4 {
			kernel(h, a.Rows, min(run, a.Cols-j), min(4, y.Cols-l), a.Data[j:], a.Stride, x.Data[l*x.Stride+j:], x.Stride, y.Data[l:], y.Stride)
		}
	}
}

// addProduct adds alpha A B, or with t alpha A'B, to C. All three should be in the cache.
func addProduct[W, S kernels.Float](h *kernels.Ahead, t blas.Transpose, alpha S, a, b blas.Dense[W], c blas.Dense[S]) {
	if backend.Linked {
		if c, ok := any(c).(blas.Dense[W]); ok {
			blas.Gemm(nil, t, blas.NoTrans, W(alpha), a, b, 1, c)
			return
		}
	}
	rsa, csa := a.Stride, 1
	if t {
		rsa, csa = csa, rsa
	}
	for j := 0; j < c.Cols; {
		n := kernels.TileWidth[W](c.Cols - j)
		kernels.AddTile(h, c.Rows, n, b.Rows, alpha, a.Data, rsa, csa, b.Data[j:], b.Stride, c.Data[j:], c.Stride)
		j += n
	}
}
