package operand

import (
	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/backend"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

// Fuses reports whether Fused serves that side of the dense matrix m: the side of
// its stored columns, if a few stored rows fit in the cache.
func (m Matrix[T]) Fuses(t blas.Transpose, _ int) bool {
	const maxCols = 1 << 15
	return !bool(m.stored(t)) && m.Dense.Cols <= maxCols
}

// Fused applies the Gram matrix of a dense A as the sum of P'(P x) over panels P
// of its rows, each of which is still in the cache for its second product.
type Fused[T kernels.Float] struct{ room Buffer[T] }

// Mul sets the contiguous dst to A'A x. panel returns rows [lo, hi) of A, which has
// m of them, and may use scratch of the worker's own.
func (f *Fused[T]) Mul(p *par.Pool, dst, x blas.Dense[T], m int, panel func(lo, hi, worker int) blas.Dense[T]) {
	panelLen := 256 << 10 / mem.SizeOf[T]()
	n, b := x.Rows, x.Cols
	tile, _ := kernels.TileShape[T]()
	rows := 2 * tile * min(max((panelLen/n+tile)/(2*tile), 1), 16)
	grain := (par.Grain(m, max(min(32*b, 200), 2*panelLen/n)) + 3) &^ 3
	sum := func(dst []T, add func(acc []T, a blas.Dense[T], worker int)) {
		par.Sum(p, dst, m, grain, func(acc []T, lo, hi, worker int) {
			for ; lo < hi; lo += rows {
				add(acc, panel(lo, min(hi, lo+rows), worker), worker)
			}
		})
	}

	if b > 4 || backend.Linked {
		images := f.room.Get(p.Workers(), mem.Padded[T](rows*b))
		sum(dst.Data[:n*b], func(acc []T, a blas.Dense[T], worker int) {
			y := blas.NewDense(a.Rows, b, images.Row(worker)[:a.Rows*b])
			blas.Gemm(nil, blas.NoTrans, blas.NoTrans, 1, a, x, 0, y)
			blas.Gemm(nil, blas.Trans, blas.NoTrans, 1, a, y, 1, blas.NewDense(n, b, acc))
		})
		return
	}
	both := f.room.Get(2*b, mem.Padded[T](n)|mem.Padded[T](1)) // an odd number of lines spreads over the cache
	xt, yt := both.RowRange(0, b), both.RowRange(b, 2*b)
	kernels.Transpose(n, b, x.Data, x.Stride, xt.Data, xt.Stride)
	sum(yt.Data, func(acc []T, a blas.Dense[T], _ int) {
		kernels.Gram(a.Rows, n, b, a.Data, a.Stride, xt.Data, acc, xt.Stride)
	})
	kernels.Transpose(b, n, yt.Data, yt.Stride, dst.Data, b)
}
