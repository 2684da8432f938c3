package nmf

import (
	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/kernels"
)

// leastSquares is the rule of the Frobenius loss. With Y the fixed factor, a row
// x of the other minimises x'G x - 2 b'x, where G = Y'Y and b is a row of A Y.
type leastSquares[T kernels.Float] struct {
	plain   blas.Dense[T] // G
	system  system[T]     // G with the penalty
	product blas.Dense[T] // all of A Y, for a view that does not fuse
	sweeps  int
	scratch perWorker[squaresScratch[T]]
}

type squaresScratch[T kernels.Float] struct {
	b, work      blas.Dense[T] // blocks
	tileB, tileX []T           // transposed, for kernels.Sweep
	indices      []int32
	gappy        *gappyScratch[T]
	exact        activeSet
}

func newLeastSquares[T kernels.Float](ws workspace, rows, k int) *leastSquares[T] {
	return &leastSquares[T]{
		plain:  blas.NewDense[T](k, k, nil),
		system: newSystem[T](k),
		scratch: newPerWorker(ws, func(ws workspace) *squaresScratch[T] {
			width, stride := kernels.SweepWidth[T](), mem.RoundUp(k, 8)
			return &squaresScratch[T]{
				b: newBlock[T](ws, rows, k), work: newBlock[T](ws, max(rows, width), k),
				tileB: zeros[T](ws, stride*width), tileX: zeros[T](ws, stride*width),
				indices: zeros[int32](ws, max(width, stride)),
			}
		}),
	}
}

func (r *leastSquares[T]) Offset(in *input) float64 { return in.squares }

func (r *leastSquares[T]) Keep() T { return 0 }

func (r *leastSquares[T]) Prepare(ws workspace, u *update[T]) {
	v, k := u.view, u.own.k
	for i, g := range u.fixed.gram() {
		r.plain.Data[i] = T(g)
	}
	r.system.setPenalty(u.penalty)
	r.system.setGram(r.plain.Data)
	// Gillis and Glineur: sweep again while that is cheap beside the products.
	r.sweeps = min(maxSweeps, 2+v.cost(v.rows)/(v.rows*k))
	if !v.fuses() {
		if r.product.Rows < v.rows {
			r.product = newBlock[T](ws, v.rows, k)
		}
		v.mul(ws, rowsOf(r.product, 0, v.rows), u.fixed.ahead)
	}
}

func (r *leastSquares[T]) Improve(u *update[T], first int, x blas.Dense[T], worker int) float64 {
	s := r.scratch.get(worker)
	b := rowsOf(s.b, 0, x.Rows)
	if u.view.fuses() {
		u.view.mulRows(first, b, u.fixed.ahead)
	} else {
		b = rowsOf(r.product, first, first+x.Rows)
	}
	if !u.view.complete() {
		return r.improveGappy(u, first, b, x, s)
	}

	work := rowsOf(s.work, 0, x.Rows)
	switch u.effort {
	case multiply:
		blas.Gemm(nil, blas.NoTrans, blas.NoTrans, 1, x, r.system.gram, 0, work)
		r.system.multiply(floorOf(u), b, x, work)
	case descend, solve:
		for lo, width := 0, kernels.SweepWidth[T](); lo < x.Rows; lo += width {
			hi := min(x.Rows, lo+width)
			r.updateTile(u, rowsOf(b, lo, hi), rowsOf(x, lo, hi), s)
		}
	}
	if !u.wantLoss {
		return 0
	}
	copy(work.Data, b.Data)
	blas.Gemm(nil, blas.NoTrans, blas.NoTrans, 1, x, r.plain, -2, work)
	return longDot(x.Data, work.Data)
}

// longDot returns the inner product, summing short runs in float64.
func longDot[T kernels.Float](x, y []T) (sum float64) {
	const run = 512
	for lo := 0; lo < len(x); lo += run {
		sum += float64(kernels.Dot(x[lo:min(len(x), lo+run)], y[lo:]))
	}
	return sum
}

// floorOf returns the least value of an entry under multiplicative updates: one
// too small to matter, from which it can still grow.
func floorOf[T kernels.Float](u *update[T]) T {
	total := 0.
	for j := range u.own.k {
		total += u.own.mean(j)
	}
	return max(tiny[T](), T(total/float64(u.own.k)*floorShare*operand.Eps[T]()))
}

// updateTile updates as many rows as kernels.Sweep takes, or fewer.
func (r *leastSquares[T]) updateTile(u *update[T], b, x blas.Dense[T], s *squaresScratch[T]) {
	width := kernels.SweepWidth[T]()
	for i := range width {
		s.indices[i] = int32(i)
		if i >= x.Rows {
			s.indices[i] = s.indices[i-x.Rows] // spare lanes repeat rows
		}
	}
	kernels.Collect(s.indices[:width], mem.RoundUp(x.Cols, 4), b.Data, b.Stride, s.tileB, width)
	kernels.Collect(s.indices[:width], mem.RoundUp(x.Cols, 4), x.Data, x.Stride, s.tileX, width)

	unsolved := false
	if n := x.Cols * width; u.effort == solve {
		unsolved = !r.system.solveTile(s.tileB[:n], s.tileX[:n], s.work.Data, solvedGain[T](u.tol))
	} else {
		r.system.descendTile(s.tileB, s.tileX, r.sweeps)
	}

	for j := range x.Stride {
		s.indices[j] = int32(j)
	}
	if x.Rows == width {
		kernels.Collect(s.indices[:x.Stride], width, s.tileX, width, x.Data, x.Stride)
	} else {
		kernels.Collect(s.indices[:x.Stride], mem.RoundUp(x.Rows, 4), s.tileX, width, s.work.Data, x.Stride)
		copy(x.Data, s.work.Data)
	}
	if u.effort == solve {
		r.solveRest(b, x, unsolved, s)
	}
}

// solveRest solves the rows of a tile that its sweeps did not: all of them, or those
// that are too small beside the others for the sweeps to have seen their progress.
func (r *leastSquares[T]) solveRest(b, x blas.Dense[T], all bool, s *squaresScratch[T]) {
	const dwarfed = 1e-6
	least := dwarfed * kernels.Dot(b.Data, x.Data)
	for i := range x.Rows {
		if fit := kernels.Dot(b.Row(i), x.Row(i)); all || fit > 0 && fit < least {
			solveExactly(&s.exact, r.system, b.Row(i), x.Row(i))
		}
	}
}
