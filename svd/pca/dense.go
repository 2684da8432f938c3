package pca

import (
	"context"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/orth"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

const (
	// panelBytes is the size of a centred panel, which is multiplied while it is
	// still in the second-level cache.
	panelBytes = 256 << 10
	// panelRun is the most elements of one stored row in a panel of a plain product.
	panelRun = 512
	// narrow is the most elements in the rows of a panel that is not padded.
	narrow = 32
	// smallGram is the largest order at which each task sums a Gram matrix of its
	// own, from panels of at least gramTerms terms. Above it the workers share one,
	// and slabs of slabTerms.
	smallGram = 1024
	gramTerms = 256
	slabTerms = 1024
)

// A denseOp multiplies by dense data that it centres and scales a panel at a time.
// Centring the product instead would lose the digits that the mean takes up.
//
// Its methods see S, the stored matrix or its transpose, as a list of terms: the
// columns of S, which are stored rows if S is the transpose.
type denseOp[T kernels.Float] struct {
	operand.Matrix[T]
	// An entry becomes (x - shift) gain + rest, where rest makes up for the rounding
	// of the centre to T.
	shift, gain, rest []T
	// fold is how many narrow rows are centred as one long row, to fill the
	// vectors. The three lists are repeated that often.
	fold int

	panels []operand.Buffer[T] // for each worker
	sum    operand.Buffer[T]
	fused  operand.Fused[T]
}

func newDenseOp[T kernels.Float](stored operand.Matrix[T], c columns) *denseOp[T] {
	d, vars := &denseOp[T]{Matrix: stored, fold: 1}, len(c.center)
	if !stored.Transposed && stored.Dense.Stride == vars && vars <= narrow {
		d.fold = 16 // whole vectors on every tier
	}
	n := d.fold * vars
	d.shift, d.gain, d.rest = mem.Make[T](n), mem.Make[T](n), mem.Make[T](n)
	for j := range n {
		center, gain := c.center[j%vars], c.gain[j%vars]
		d.shift[j], d.gain[j] = T(center), T(gain)
		d.rest[j] = T((float64(d.shift[j]) - center) * gain)
	}
	return d
}

func (d *denseOp[T]) Entries() int { return d.Dense.Rows * d.Dense.Cols }

func (d *denseOp[T]) prepare(p *par.Pool) {
	if len(d.panels) < p.Workers() {
		d.panels = make([]operand.Buffer[T], p.Workers())
	}
}

// size returns the numbers of rows and terms of S.
func (d *denseOp[T]) size(t blas.Transpose) (rows, terms int) {
	if t {
		return d.Dense.Cols, d.Dense.Rows
	}
	return d.Dense.Rows, d.Dense.Cols
}

// panel returns rows [i0, i1) and terms [lo, hi) of S, centred, and laid out as
// they are stored.
func (d *denseOp[T]) panel(p *par.Pool, room *operand.Buffer[T], t blas.Transpose, i0, i1, lo, hi int) blas.Dense[T] {
	if t {
		i0, i1, lo, hi = lo, hi, i0, i1
	}
	stride := hi - lo
	if stride > narrow {
		stride = mem.Padded[T](stride) | mem.Padded[T](1) // an odd number of lines spreads over the cache's sets
	}
	x, y := d.Dense.Slice(i0, i1, lo, hi), room.Get(i1-i0, stride).ColRange(0, hi-lo)
	p.Range(x.Rows, max(8, taskEntries/x.Cols), func(first, end, _ int) {
		if !d.Transposed {
			d.centerCols(y.RowRange(first, end), x.RowRange(first, end), lo)
			return
		}
		for i := first; i < end; i++ {
			kernels.Center(d.shift[i0+i], d.gain[i0+i], d.rest[i0+i], x.Row(i), y.Row(i))
		}
	})
	return y
}

// centerCols sets y to x centred, where x is the variables from first on.
func (d *denseOp[T]) centerCols(y, x blas.Dense[T], first int) {
	if d.fold > 1 && x.Cols == x.Stride {
		folds, n := x.Rows/d.fold, d.fold*x.Cols
		kernels.CenterCols(folds, n, x.Data, n, d.shift, d.gain, d.rest, y.Data, n)
		x, y = x.RowRange(folds*d.fold, x.Rows), y.RowRange(folds*d.fold, y.Rows)
	}
	kernels.CenterCols(x.Rows, x.Cols, x.Data, x.Stride, d.shift[first:], d.gain[first:], d.rest[first:], y.Data, y.Stride)
}

func panelEntries[T kernels.Float]() int { return panelBytes / mem.SizeOf[T]() }

// evenly returns the size of the fewest parts, all but equal, that cover n items
// and are at most about limit long. Whole multiples of 8 suit the kernels.
func evenly(n, limit int) int {
	limit = max(limit, 8)
	parts := (n + limit - 1) / limit
	return ((n+parts-1)/parts + 7) &^ 7
}

func (d *denseOp[T]) Mul(p *par.Pool, t blas.Transpose, dst, x blas.Dense[T]) error {
	d.prepare(p)
	t = bool(t) != d.Transposed
	rows, terms := d.size(t)
	across := evenly(d.Dense.Cols, panelRun)
	down := evenly(d.Dense.Rows, panelEntries[T]()/across)
	if t {
		down, across = across, down
	}
	// add sets out to beta out plus the product of a block of S.
	add := func(out blas.Dense[T], beta T, i0, i1, lo, hi, worker int) {
		for ; lo < hi; lo, beta = lo+across, 1 {
			end := min(hi, lo+across)
			for i := i0; i < i1; i += down {
				last := min(i1, i+down)
				panel := d.panel(nil, &d.panels[worker], t, i, last, lo, end)
				blas.Gemm(nil, t, blas.NoTrans, 1, panel, x.RowRange(lo, end), beta, out.RowRange(i, last))
			}
		}
	}
	if rows >= 16*down || terms < 4*across {
		p.Range(rows, down, func(i0, i1, worker int) { add(dst, 0, i0, i1, 0, terms, worker) })
		return nil
	}
	sum := d.sum.Get(rows, dst.Cols)
	par.Sum(p, sum.Data, terms, grain(across, dst.Cols), func(acc []T, lo, hi, worker int) {
		add(blas.NewDense(rows, dst.Cols, acc), 1, 0, rows, lo, hi, worker)
	})
	orth.Copy(dst, sum)
	return nil
}

// grain returns how many terms, in whole panels, repay a partial sum of that width.
func grain(panelTerms, width int) int { return panelTerms * (1 + 32*width/panelTerms) }

// gramSide returns the transposition for which S S' is the Gram matrix that t names.
func (d *denseOp[T]) gramSide(t blas.Transpose) blas.Transpose { return bool(t) == d.Transposed }

func (d *denseOp[T]) MulGram(p *par.Pool, _ blas.Transpose, dst, x blas.Dense[T]) {
	d.prepare(p)
	d.fused.Mul(p, dst, x, d.Dense.Rows, func(lo, hi, worker int) blas.Dense[T] {
		return d.panel(nil, &d.panels[worker], blas.NoTrans, lo, hi, 0, d.Dense.Cols)
	})
}

func (d *denseOp[T]) Gram(ctx context.Context, p *par.Pool, t blas.Transpose, dst blas.Dense[T]) error {
	d.prepare(p)
	t = d.gramSide(t)
	rows, terms := d.size(t)
	if rows <= smallGram && terms >= 4*rows {
		step := evenly(terms, max(gramTerms, panelEntries[T]()/rows))
		par.Sum(p, dst.Data[:rows*rows], terms, grain(step, rows/8), func(acc []T, lo, hi, worker int) {
			for ; lo < hi && ctx.Err() == nil; lo += step {
				panel := d.panel(nil, &d.panels[worker], t, 0, rows, lo, min(hi, lo+step))
				blas.Syrk(nil, blas.Upper, t, 1, panel, 1, blas.NewDense(rows, rows, acc))
			}
		})
	} else {
		var slab operand.Buffer[T]
		for lo, step := 0, evenly(terms, slabTerms); lo < terms && ctx.Err() == nil; lo += step {
			blas.Syrk(p, blas.Upper, t, 1, d.panel(p, &slab, t, 0, rows, lo, min(terms, lo+step)), T(min(lo, 1)), dst)
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	blas.Syrk(p, blas.Full, blas.NoTrans, 1, blas.Dense[T]{Rows: rows}, 1, dst) // adds nothing, and mirrors
	return nil
}
