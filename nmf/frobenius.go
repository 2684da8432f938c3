package nmf

import (
	"math"
	"slices"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/par"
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

// A system is the quadratic x'gram x - 2 (b + shift)'x, for any b.
type system[T kernels.Float] struct {
	gram           blas.Dense[T]
	shift, inverse []T // inverse is of gram's diagonal, and zero where that is
}

func newSystem[T kernels.Float](k int) system[T] {
	return system[T]{blas.NewDense[T](k, k, nil), make([]T, k), make([]T, k)}
}

// set makes s the system of a Gram matrix and a penalty.
func (s system[T]) set(gram []T, p rowPenalty) {
	copy(s.gram.Data, gram)
	for j, ridge := range p.ridge {
		s.gram.Row(j)[j] += capped[T](ridge / 2)
		s.shift[j] = capped[T](p.pull[j]/2) - capped[T](p.linear[j]/2)
	}
	s.setInverse()
}

func (s system[T]) setInverse() {
	least := tiny[T]() * tiny[T]() // its inverse times any slope is still finite
	for j := range s.inverse {
		s.inverse[j] = 0
		if diagonal := s.gram.Data[j*s.gram.Stride+j]; diagonal > least {
			s.inverse[j] = 1 / diagonal
		}
	}
}

// capped keeps the terms of a penalty well within the range of T.
func capped[T kernels.Float](x float64) T { return T(min(x, float64(1/tiny[T]()/tiny[T]()))) }

func newLeastSquares[T kernels.Float](p *par.Pool, rows, k int) *leastSquares[T] {
	return &leastSquares[T]{
		plain:  blas.NewDense[T](k, k, nil),
		system: newSystem[T](k),
		scratch: newPerWorker(p, func() *squaresScratch[T] {
			width, stride := kernels.SweepWidth[T](), roundUp(k, 8)
			return &squaresScratch[T]{
				b: newBlock[T](rows, k), work: newBlock[T](max(rows, width), k),
				tileB: mem.Make[T](stride * width), tileX: mem.Make[T](stride * width),
				indices: make([]int32, max(width, stride)),
			}
		}),
	}
}

func (r *leastSquares[T]) offset(in *input) float64 { return in.squares }

func (r *leastSquares[T]) keep() T { return 0 }

func (r *leastSquares[T]) prepare(p *par.Pool, u *update[T]) {
	v, k := u.view, u.own.k
	for i, g := range u.fixed.gram() {
		r.plain.Data[i] = T(g)
	}
	r.system.set(r.plain.Data, u.penalty)
	// Gillis and Glineur: sweep again while that is cheap beside the products.
	r.sweeps = min(maxSweeps, 2+v.cost(v.rows)/(v.rows*k))
	if !v.fuses() {
		if r.product.Rows < v.rows {
			r.product = newBlock[T](v.rows, k)
		}
		v.mul(p, rowsOf(r.product, 0, v.rows), u.fixed.ahead)
	}
}

func (r *leastSquares[T]) improve(u *update[T], first int, x blas.Dense[T], worker int) float64 {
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
			r.descendTile(u, rowsOf(b, lo, hi), rowsOf(x, lo, hi), s)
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

// multiply sets x to x b / xg, where xg holds x times the Gram matrix. All three
// are blocks, and it changes xg.
func (s system[T]) multiply(floor T, b, x, xg blas.Dense[T]) {
	if !slices.ContainsFunc(s.shift, func(shift T) bool { return shift != 0 }) {
		kernels.Rescale(floor, b.Data, xg.Data, x.Data)
		return
	}
	// A shift goes on the side of the fraction where it is positive.
	for i := range x.Rows {
		row, num, den := x.Row(i), b.Row(i), xg.Row(i)
		for j, shift := range s.shift {
			row[j], den[j] = row[j]*(num[j]+max(0, shift)), den[j]+max(0, -shift)
		}
	}
	for lo := 0; lo < len(x.Data); lo += blockRows {
		kernels.Rescale(floor, ones[T](), xg.Data[lo:], x.Data[lo:min(len(x.Data), lo+blockRows)])
	}
}

const (
	// An update ends after maxSweeps, or after a sweep that gains stallShare of what
	// the first did.
	maxSweeps, stallShare = 12, 0.003
	// maxSolveSweeps is the number after which an active-set method is the cheaper
	// way to the optimum.
	maxSolveSweeps = 200
)

// descendTile updates as many rows as kernels.Sweep takes, or fewer.
func (r *leastSquares[T]) descendTile(u *update[T], b, x blas.Dense[T], s *squaresScratch[T]) {
	width, sys := kernels.SweepWidth[T](), r.system
	for i := range width {
		s.indices[i] = int32(i % x.Rows) // spare lanes repeat rows
	}
	kernels.Collect(s.indices[:width], roundUp(x.Cols, 4), b.Data, b.Stride, s.tileB, width)
	kernels.Collect(s.indices[:width], roundUp(x.Cols, 4), x.Data, x.Stride, s.tileX, width)

	sweep := func() float64 { return kernels.Sweep(sys.gram.Data, sys.shift, sys.inverse, s.tileB, s.tileX) }
	gain := sweep()
	limit, enough := r.sweeps, stallShare*gain
	if u.effort == solve {
		n := x.Cols * width
		limit, enough = maxSolveSweeps, solvedGain[T](u.tol)*float64(kernels.Dot(s.tileB[:n], s.tileX))
	}
	for sweeps := 1; sweeps < limit && gain > enough; sweeps++ {
		gain = sweep()
	}

	for j := range x.Stride {
		s.indices[j] = int32(j)
	}
	if x.Rows == width {
		kernels.Collect(s.indices[:x.Stride], width, s.tileX, width, x.Data, x.Stride)
	} else {
		kernels.Collect(s.indices[:x.Stride], roundUp(x.Rows, 4), s.tileX, width, s.work.Data, x.Stride)
		copy(x.Data, s.work.Data)
	}
	if u.effort == solve && gain > enough {
		for i := range x.Rows {
			solveExactly(&s.exact, sys, b.Row(i), x.Row(i))
		}
	}
}

// solvedGain returns the gain of a sweep, relative to the size of the fit, at
// which a row counts as solved. Gains are squares of steps.
func solvedGain[T kernels.Float](tol float64) float64 {
	return math.Pow(max(2*operand.Eps[T](), 1e-14, min(tol, defaultTol)*1e-5), 2)
}
