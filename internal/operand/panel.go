package operand

import (
	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/kernels"
)

const (
	// panelBytes is the size of a panel, which is multiplied while it is still in the
	// second-level cache.
	panelBytes = 256 << 10
	// shortRow is the most elements in the rows of a panel that is not padded.
	shortRow = 32
)

// A span is the indices [lo, hi).
type span struct{ lo, hi int }

func (s span) len() int { return s.hi - s.lo }

// A block is some rows and columns of a stored matrix.
type block struct{ rows, cols span }

// oriented returns the block that holds those rows and columns of the stored matrix,
// or with t of its transpose.
func oriented(t blas.Transpose, rows, cols span) block {
	if t {
		return block{cols, rows}
	}
	return block{rows, cols}
}

func (d denseOp[T, W]) slice(b block) blas.Dense[T] {
	return d.Dense.Slice(b.rows.lo, b.rows.hi, b.cols.lo, b.cols.hi)
}

// Cached reports whether a dense matrix of so many entries is likely to stay in the
// last-level cache. Its products then cost their arithmetic, and not their reading.
func Cached[T kernels.Float](entries int) bool { return entries*mem.SizeOf[T]() <= 24<<20 }

func (d denseOp[T, W]) isCached() bool { return Cached[T](d.Entries()) }

// ahead returns the rows after b, up to end and as many as b has, to be fetched during
// that work. Parts of rows are left to the processor.
func (d denseOp[T, W]) ahead(b block, end, work int) kernels.Ahead {
	if 8*b.cols.len() < 7*d.Dense.Stride || d.isCached() {
		return kernels.Ahead{}
	}
	return kernels.NewAhead(d.Dense.RowRange(b.rows.hi, min(end, b.rows.hi+b.rows.len())).Data, work)
}

// inPlace returns the stored matrix, and whether it can be multiplied as it is.
func (d denseOp[T, W]) inPlace() (blas.Dense[W], bool) {
	a, ok := any(d.Dense).(blas.Dense[W])
	return a, ok && d.centering == nil
}

// A panelRoom is the scratch of one task.
type panelRoom[T, W kernels.Float] struct {
	panel   Buffer[W]
	centred Buffer[T]
}

func (r *panelRoom[T, W]) release() {
	r.panel.Release()
	r.centred.Release()
}

// padded is Get with a stride that spreads long rows over the cache's sets.
func (b *Buffer[T]) padded(rows, cols int) blas.Dense[T] {
	if cols <= shortRow {
		return b.Get(rows, cols)
	}
	return b.Get(rows, mem.OddStride[T](cols)).ColRange(0, cols)
}

// panel returns a block of the operator, in place if it can.
func (d denseOp[T, W]) panel(room *panelRoom[T, W], b block) blas.Dense[W] {
	if a, ok := d.inPlace(); ok {
		return a.Slice(b.rows.lo, b.rows.hi, b.cols.lo, b.cols.hi)
	}
	return d.copyPanel(room, b, 1)
}

// copyPanel returns a copy of a block of the operator, as fill makes it.
func (d denseOp[T, W]) copyPanel(room *panelRoom[T, W], b block, factor float64) blas.Dense[W] {
	y := room.panel.padded(b.rows.len(), b.cols.len())
	d.fill(y, &room.centred, b, factor)
	return y
}

// fill sets y to a block of the operator. If that is rounded, it is first multiplied by
// factor.
func (d denseOp[T, W]) fill(y blas.Dense[W], room *Buffer[T], b block, factor float64) {
	x := d.slice(b)
	if same, ok := any(y).(blas.Dense[T]); ok {
		d.centering.apply(same, x, b.rows.lo, b.cols.lo)
		return
	}
	const stripBytes = 16 << 10 // of rows that are rounded straight after they are centred
	for i, step := 0, max(1, stripBytes/mem.SizeOf[T]()/x.Cols); i < x.Rows; i += step {
		strip := x.RowRange(i, min(x.Rows, i+step))
		if from := strip; d.centering != nil {
			strip = room.padded(from.Rows, from.Cols)
			d.centering.apply(strip, from, b.rows.lo+i, b.cols.lo)
		}
		for r := range strip.Rows {
			kernels.Convert(factor, strip.Row(r), y.Row(i+r))
		}
	}
}

// A centering makes an entry (x - shift) gain + rest, where rest makes up for the
// rounding of the centre to T.
type centering[T kernels.Float] struct {
	shift, gain, rest []T
	byRow             bool // the lists have an element for each stored row, not column
}

func newCentering[T kernels.Float](m Matrix[T], center, gain []float64) *centering[T] {
	c, n := &centering[T]{byRow: m.Transposed}, len(center)
	if shift, ok := any(center).([]T); ok {
		c.shift, c.gain, c.rest = shift, any(gain).([]T), any(mem.Zeros(n)).([]T)
		return c
	}
	lists := blas.NewDense[T](3, mem.Padded[T](n), nil)
	c.shift, c.gain, c.rest = lists.Row(0), lists.Row(1), lists.Row(2)
	for j, mean := range center {
		c.shift[j], c.gain[j] = T(mean), T(gain[j])
		c.rest[j] = T((float64(T(mean)) - mean) * gain[j])
	}
	return c
}

// apply sets y to x centred, where x starts at that stored row and column. A nil
// centering copies.
func (c *centering[T]) apply(y, x blas.Dense[T], row, col int) {
	switch {
	case c == nil:
		kernels.Pack(x.Rows, x.Cols, x.Data, x.Stride, y.Data, y.Stride)
	case c.byRow:
		for i := range x.Rows {
			kernels.Center(c.shift[row+i], c.gain[row+i], c.rest[row+i], x.Row(i), y.Row(i))
		}
	default:
		kernels.CenterCols(x.Rows, x.Cols, x.Data, x.Stride, c.shift[col:], c.gain[col:], c.rest[col:], y.Data, y.Stride)
	}
}
