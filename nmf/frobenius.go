package nmf

import (
	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/kernels"
)

// leastSquares is the rule of the Frobenius loss. With Y the fixed factor, a row
// x of the other minimises x'G x - 2 b'x, where G = Y'Y and b is a row of A Y.
type leastSquares[T kernels.Float] struct {
	plain   blas.Dense[T] // G
	system  system[T]     // G with the penalty
	product blas.Dense[T] // A Y
	sweeps  int
	scratch perWorker[squaresScratch[T]]
}

type squaresScratch[T kernels.Float] struct {
	work    blas.Dense[T] // a block
	b, x    tile[T]
	moments []T
	gappy   *gappyScratch[T]
	exact   activeSet
}

func newLeastSquares[T kernels.Float](ws workspace, in *input, rows, k int) *leastSquares[T] {
	return &leastSquares[T]{
		plain:  blas.NewDense(k, k, ws.zeros[T](k*k)),
		system: newSystem[T](ws, k),
		scratch: newPerWorker(ws, func(ws workspace) *squaresScratch[T] {
			width := kernels.SweepWidth[T]()
			s := &squaresScratch[T]{moments: ws.zeros[T](momentsRoom(1))}
			if !in.complete() {
				width, s.gappy = kernels.EachWidth, newGappyScratch[T](ws, k)
			}
			s.work, s.b, s.x = ws.newBlock[T](max(rows, width), k), newTile[T](ws, width, k), newTile[T](ws, width, k)
			return s
		}),
	}
}

func (r *leastSquares[T]) Offset(in *input) float64 { return in.squares }

func (r *leastSquares[T]) Keep() T { return 0 }

func (r *leastSquares[T]) Prepare(ws workspace, u *update[T]) {
	v, k := u.view, u.own.k
	kernels.Convert(1, u.fixed.gram(), r.plain.Data)
	r.system.setPenalty(u.penalty)
	r.system.setGram(r.plain.Data)
	// Gillis and Glineur: sweep again while that is cheap beside the products.
	work := v.entries
	if v.entries == v.rows*v.cols {
		work /= 4 // dense products are faster for each entry
	}
	r.sweeps = min(maxSweeps, 2+(work/v.rows+rowCost)/k)
	if r.product.Rows < v.rows {
		r.product = ws.newBlock[T](v.rows, k)
	}
	v.mul(ws, rowsOf(r.product, 0, v.rows), u.fixed.ahead)
}

func (r *leastSquares[T]) Improve(u *update[T], first int, x blas.Dense[T], worker int) (loss float64) {
	s := r.scratch.get(worker)
	b := rowsOf(r.product, first, first+x.Rows)
	if s.gappy != nil {
		for lo := 0; lo < x.Rows; lo += kernels.EachWidth {
			hi := min(x.Rows, lo+kernels.EachWidth)
			loss += r.improveGappy(u, first+lo, rowsOf(b, lo, hi), rowsOf(x, lo, hi), s)
		}
		return loss
	}

	work := rowsOf(s.work, 0, x.Rows)
	switch u.effort {
	case multiply:
		blas.Gemm(nil, blas.NoTrans, blas.NoTrans, 1, x, r.system.gram, 0, work)
		r.system.multiply(floorOf(u), b, x, work)
	case descend, solve:
		if r.system.isDirect() {
			return r.system.solveDirectly(r.plain.Data, b, x)
		}
		for lo, width := 0, kernels.SweepWidth[T](); lo < x.Rows; lo += width {
			hi := min(x.Rows, lo+width)
			r.updateTile(u, rowsOf(b, lo, hi), rowsOf(x, lo, hi), s)
		}
	}
	if !u.wantLoss {
		return 0
	}
	if x.Stride < lineLen { // the moments of short rows cost less than their product with G
		var sums [lineLen * lineLen]float64
		addMoments(sums[:], x, s.moments)
		return dot(sums[:x.Cols*x.Cols], u.fixed.gram()) - 2*longDot(x.Data, b.Data)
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
	s.b.load(b)
	s.x.load(x)
	if u.effort == descend {
		sweepUntilStalled(r.sweeps, func() float64 { return r.system.sweep(s.b.data, s.x.data) })
		s.x.store(x)
		return
	}
	n := x.Cols * s.x.width
	solved := r.system.solveTile(x.Rows, s.b.data[:n], s.x.data[:n], s.work.Data, solvedGain[T](u.tol))
	s.x.store(x)
	r.solveRest(b, x, !solved, s)
}

// solveRest solves the rows of a tile that its sweeps did not: all of them, or those
// that are too small beside the others for the sweeps to have seen their progress.
func (r *leastSquares[T]) solveRest(b, x blas.Dense[T], all bool, s *squaresScratch[T]) {
	const dwarfed = 1e-6
	least := dwarfed * kernels.Dot(b.Data, x.Data)
	for i := range x.Rows {
		var fit T
		for at := i * x.Stride; at < i*x.Stride+x.Cols && fit < least; at++ {
			fit += b.Data[at] * x.Data[at]
		}
		if all || fit > 0 && fit < least {
			s.exact.solveExactly(r.system, b.Row(i), x.Row(i))
		}
	}
}
