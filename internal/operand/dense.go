package operand

import (
	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

// A DenseOp is the Op of a dense matrix, with all of its fast paths.
type DenseOp[T kernels.Float] interface {
	Op[T]
	Normal[T]
	Grammer[T]
	RoughGrammer
	Coarsener
}

// A denseOp multiplies, in the precision W, by a dense matrix of T. What has to be
// centred or rounded is so a panel at a time, and only Coarsen copies the matrix.
type denseOp[T, W kernels.Float] struct {
	Matrix[T]
	centering *centering[T] // nil for none
}

// Centered returns the dense matrix m as an operator, with each entry x of the
// user's column j taken as (x - center[j]) gain[j]. That is done before the
// products, so a large mean costs no digits.
func (m Matrix[T]) Centered(center, gain []float64) DenseOp[T] {
	return denseOp[T, T]{m, newCentering(m, center, gain)}
}

func (d denseOp[T, W]) Entries() int { return d.Dense.Rows * d.Dense.Cols }

// stored converts a transposition of the user's matrix to one of the stored matrix.
func (m Matrix[T]) stored(t blas.Transpose) blas.Transpose { return bool(t) != m.Transposed }

// Coarsen copies a matrix that is small enough to stay in the cache. Rounding a larger one
// anew for each product pays if the blocks fill a vector of float32.
func (d denseOp[T, W]) Coarsen(p *par.Pool, t blas.Transpose, width int) Op[float32] {
	twin := denseOp[T, float32](d)
	if !d.isCached() {
		if !d.Fuses(t, width) || width < kernels.Lanes[float32]() {
			return nil
		}
		return twin
	}
	c := &roundedCopy{}
	m, n := d.Dense.Dims()
	c.Dense, c.Transposed = c.room.padded(m, n), d.Transposed
	p.Range(m, par.Grain(m, (1<<16)/n), func(lo, hi, _ int) {
		var room Buffer[T]
		defer room.Release()
		twin.fill(c.Dense.RowRange(lo, hi), &room, block{span{lo, hi}, span{0, n}}, 1)
	})
	return c
}

// A roundedCopy is the operator of a matrix in scratch memory. It serves until Release.
type roundedCopy struct {
	denseOp[float32, float32]
	room Buffer[float32]
}

func (c *roundedCopy) Release() { c.room.Release() }

func (d denseOp[T, W]) Mul(p *par.Pool, t blas.Transpose, dst, x blas.Dense[W]) error {
	t = d.stored(t)
	switch a, ok := d.inPlace(); {
	case d.streams(t, x.Cols) && bool(t):
		d.stream(p, blas.Dense[W]{}, x, dst)
	case d.streams(t, x.Cols):
		d.stream(p, x, dst, blas.Dense[W]{})
	case ok:
		blas.Gemm(p, t, blas.NoTrans, 1, a, x, 0, dst)
	default:
		d.mulPanels(p, t, dst, x)
	}
	return nil
}

// mulPanels sets dst to S x, where S is the stored matrix or with t its transpose.
func (d denseOp[T, W]) mulPanels(p *par.Pool, t blas.Transpose, dst, x blas.Dense[W]) {
	const run = 512 // the most elements of one stored row in a panel
	across := evenly(d.Dense.Cols, run)
	down := evenly(d.Dense.Rows, panelBytes/mem.SizeOf[W]()/across)
	if t {
		down, across = across, down
	}
	// add sets out to beta out plus the product of a block of S.
	add := func(out blas.Dense[W], beta W, i0, i1, lo, hi int) {
		var room panelRoom[T, W]
		defer room.release()
		for ; lo < hi; lo, beta = lo+across, 1 {
			for i := i0; i < i1; i += down {
				rows, terms := span{i, min(i1, i+down)}, span{lo, min(hi, lo+across)}
				panel := d.panel(&room, oriented(t, rows, terms))
				blas.Gemm(nil, t, blas.NoTrans, 1, panel, x.RowRange(terms.lo, terms.hi), beta, out.RowRange(rows.lo, rows.hi))
			}
		}
	}
	if dst.Rows >= 16*down || x.Rows < 4*across {
		p.Range(dst.Rows, down, func(i0, i1, _ int) { add(dst, 0, i0, i1, 0, x.Rows) })
		return
	}
	var room Buffer[W]
	defer room.Release()
	sum := room.Get(dst.Rows, dst.Cols)
	par.Sum(p, sum.Data, x.Rows, mem.RoundUp(32*dst.Cols, across), func(acc []W, lo, hi, _ int) {
		add(blas.NewDense(dst.Rows, dst.Cols, acc), 1, 0, dst.Rows, lo, hi)
	})
	kernels.Pack(sum.Rows, sum.Cols, sum.Data, sum.Stride, dst.Data, dst.Stride)
}

// evenly returns the size of the fewest parts, all but equal, that cover n items
// and are at most about limit long. Whole multiples of 8 suit the kernels.
func evenly(n, limit int) int {
	return mem.RoundUp(mem.CeilDiv(n, mem.CeilDiv(n, max(limit, 8))), 8)
}
