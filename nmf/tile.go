package nmf

import (
	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/kernels"
)

// A tile holds a few rows of a block transposed, so that a kernel can update them
// side by side, one in each lane.
type tile[T kernels.Float] struct {
	data  []T
	width int
	room  []T     // for the rows of a tile that is not full
	count []int32 // 0, 1, 2, ...
	lanes []int32 // the row in each lane
}

// newTile returns a tile of that many lanes, for blocks of k columns.
func newTile[T kernels.Float](ws workspace, width, k int) tile[T] {
	stride := mem.RoundUp(k, lineLen)
	return tile[T]{
		data: ws.zeros[T](stride * width), width: width, room: ws.arena.Borrow[T](stride * width),
		count: count[int32](max(width, stride)), lanes: ws.zeros[int32](width),
	}
}

// load sets the tile to x, which has at most a row for each lane. Spare lanes repeat rows.
func (t *tile[T]) load(x blas.Dense[T]) {
	lanes := t.count[:t.width]
	if x.Rows < t.width {
		lanes = t.lanes
		for at := 0; at < len(lanes); {
			at += copy(lanes[at:], t.count[:x.Rows])
		}
	}
	kernels.Collect(lanes, mem.RoundUp(x.Cols, 4), x.Data, x.Stride, t.data, t.width)
}

// store is the reverse of load.
func (t *tile[T]) store(x blas.Dense[T]) {
	switch {
	case x.Stride < lineLen:
		kernels.Transpose(x.Cols, x.Rows, t.data, t.width, x.Data, x.Stride)
	case x.Rows == t.width:
		kernels.Collect(t.count[:x.Stride], t.width, t.data, t.width, x.Data, x.Stride)
	default:
		kernels.Collect(t.count[:x.Stride], mem.RoundUp(x.Rows, 4), t.data, t.width, t.room, x.Stride)
		copy(x.Data, t.room)
	}
}
