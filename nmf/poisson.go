package nmf

import (
	"math"
	"slices"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/kernels"
)

// poisson is the rule of the Kullback-Leibler loss. With Y the fixed factor and
// u = Y x, a row x minimises the sum of u less the sum of a log u. The first is
// linear in x, so only the non-zeros of the row are visited.
type poisson[T kernels.Float] struct {
	sums    []T // of the columns of Y
	scratch perWorker[poissonRow[T]]
}

// newtonSweeps is the most sweeps in an update. Each costs more than collecting
// the panel does, so there are fewer than under the Frobenius loss.
const newtonSweeps = 3

// A poissonRow is the problem of one row, laid out for the kernels.
type poissonRow[T kernels.Float] struct {
	a, u, panel []T
	indices     []int32
	total       T    // of a
	full        bool // whether panel holds all of Y, which the next row may use too
	sums        []T  // of the columns of Y, over the known cells
	terms       []T  // as kernels.Newton takes them
	num, den    []T
	columns     []int32
	polish      *polishScratch[T]
}

func newPoisson[T kernels.Float](ws workspace, k int) *poisson[T] {
	return &poisson[T]{
		sums: make([]T, k),
		scratch: newPerWorker(ws, func(ws workspace) *poissonRow[T] {
			return &poissonRow[T]{sums: ws.zeros[T](k), terms: ws.zeros[T](2 * k), num: ws.zeros[T](k), den: ws.zeros[T](k)}
		}),
	}
}

func (r *poisson[T]) Offset(in *input) float64 { return -in.sum }

// Keep is positive, since the loss is infinite where a fitted value reaches zero.
func (r *poisson[T]) Keep() T { return 0.1 }

func (r *poisson[T]) Prepare(_ workspace, u *update[T]) {
	for j := range r.sums {
		r.sums[j] = T(u.fixed.sum(j))
	}
}

// floorShare is the floor of an entry, in units of the rounding of a typical one.
const floorShare = 1. / 64

// tiny returns a size that counts for nothing, but whose square is still a T.
func tiny[T kernels.Float]() T {
	if operand.Single[T]() {
		return 1e-15
	}
	x := 1e-100 // a constant this small would not compile for float32
	return T(x)
}

func (r *poisson[T]) Improve(u *update[T], first int, x blas.Dense[T], worker int) (loss float64) {
	p := r.scratch.get(worker)
	p.full = false
	var reach T
	for i := range x.Rows {
		if i == 0 || !u.view.complete() {
			reach = p.setTerms(u, first+i, r.sums)
		}
		row := x.Row(i)
		p.load(u.view, first+i, u.fixed.ahead)

		// No entry goes below floor, so that no fitted value reaches zero.
		floor := max(tiny[T](), T(floorShare*operand.Eps[T]())*p.total/reach)
		least := floor
		if u.effort == solve && slices.Max(row) == 0 {
			least = max(floor, p.total/reach) // from the floor, a step only doubles it
		}
		for j, v := range row {
			row[j] = max(v, least)
		}
		switch u.effort {
		case multiply:
			p.multiply(floor, row)
		case descend:
			p.descend(floor, row, newtonSweeps, stallShare, 0)
		case solve:
			p.solve(floor, row, solvedGain[T](u.tol)*float64(p.total))
		}
		if u.wantLoss {
			p.mix(row)
			loss += kernels.Divergence(p.a, p.u) + float64(kernels.Dot(row, p.sums))
		}
		if u.effort == solve {
			p.dropFloors(floor, row)
		}
	}
	return loss
}

// dropFloors zeroes the entries of x that are at floor, unless a fitted value would
// then be zero, and the loss infinite.
func (p *poissonRow[T]) dropFloors(floor T, x []T) {
	if slices.Min(x) > floor {
		return
	}
	covered := func(x []T) T {
		for j, v := range x {
			p.num[j] = min(1, v*(1/tiny[T]())) // so that no product underflows
		}
		kernels.Mix(0, p.num, p.panel, p.u)
		return kernels.Survey(p.u).Positive
	}
	for j, v := range x {
		if p.den[j] = v; v <= floor {
			p.den[j] = 0
		}
	}
	if p.total == 0 || covered(p.den) == covered(x) {
		copy(x, p.den)
	}
}

// setTerms sets p.sums and p.terms for row i, and returns their linear part.
// all holds the sums of a row with no gaps.
func (p *poissonRow[T]) setTerms(u *update[T], i int, all []T) (reach T) {
	gaps, ok := u.view.fewGaps(i)
	if ok {
		copy(p.sums, all)
		p.addRows(-1, gaps, u.fixed.ahead)
		for j, sum := range p.sums {
			ok = ok && sum >= lostShare*all[j]
		}
	}
	if !ok {
		clear(p.sums)
		p.addRows(1, u.view.known(i, &p.columns), u.fixed.ahead)
	}
	for j, sum := range p.sums {
		reach += sum + capped[T](u.penalty.linear[j])
		p.terms[2*j] = sum + capped[T](u.penalty.linear[j]) - capped[T](u.penalty.pull[j])
		p.terms[2*j+1] = capped[T](u.penalty.ridge[j])
	}
	return max(reach, tiny[T]())
}

// addRows adds sign times some rows of y to p.sums.
func (p *poissonRow[T]) addRows(sign T, rows []int32, y blas.Dense[T]) {
	for chunk := range slices.Chunk(rows, blockRows) {
		kernels.Gather([]int{0, len(chunk)}, chunk, ones[T](), y.Cols, y.Data, y.Stride, p.num, y.Cols)
		kernels.Axpy(sign, p.num, p.sums)
	}
}

// load sets p.a to the non-zeros of row i, and p.panel to the rows of y there.
func (p *poissonRow[T]) load(v *view[T], i int, y blas.Dense[T]) {
	indices, values := v.sparse.Row(i)
	n, k := mem.RoundUp(max(1, len(indices)), max(8, kernels.Lanes[T]())), mem.RoundUp(y.Cols, 4)
	if n > cap(p.a) {
		room := n + n/4
		p.a, p.u, p.panel, p.indices = mem.Make[T](room), mem.Make[T](room), mem.Make[T](room*k), make([]int32, room)
	}
	p.a, p.u, p.indices = p.a[:n], p.u[:n], p.indices[:n]
	kernels.Scale(v.alpha, values, p.a)
	clear(p.a[len(values):])
	p.total = 0
	for lo := 0; lo < n; lo += blockRows {
		p.total += kernels.Dot(p.a[lo:min(n, lo+blockRows)], ones[T]())
	}

	wasFull := p.full
	if p.full = len(indices) == v.cols; p.full && wasFull {
		return
	}
	// Padding repeats the last entry, and so does not change how steps are damped.
	p.indices[0] = 0 // for an empty row
	for at := copy(p.indices, indices); at < n; at++ {
		p.indices[at] = p.indices[max(0, at-1)]
	}
	kernels.Collect(p.indices, k, y.Data, y.Stride, p.panel, n)
}

func (p *poissonRow[T]) mix(x []T) { kernels.Mix(tiny[T]()*tiny[T](), x, p.panel, p.u) }

// multiply makes one multiplicative step.
func (p *poissonRow[T]) multiply(floor T, x []T) {
	p.mix(x)
	kernels.Quotients(p.a, p.u, p.panel, p.num)
	for j, v := range x {
		// With a ridge, the step is to the positive root of ridge s² + cost s = num x.
		cost, ridge := p.terms[2*j], p.terms[2*j+1]
		if p.den[j] = cost; ridge > 0 {
			root := T(math.Hypot(float64(cost), 2*math.Sqrt(float64(ridge)*float64(p.num[j]*v))))
			if p.den[j] = (cost + root) / 2; cost < 0 {
				p.num[j], p.den[j] = root-cost, 2*ridge*v
			}
		}
	}
	kernels.Rescale(floor, p.num, p.den, x)
}

// descend makes at most limit sweeps of Newton steps. It stops when one gains no
// more than enough, or than the share stall of what the first gained.
func (p *poissonRow[T]) descend(floor T, x []T, limit int, stall, enough float64) (stalled bool) {
	for sweep := range limit {
		// The kernel updates u by differences. Mixing it afresh, and limiting how far
		// an entry falls in one sweep, keep cancellation from reaching zero.
		p.mix(x)
		gain := kernels.Newton(1./1024, floor, p.a, p.u, p.panel, p.terms, x)
		if sweep == 0 {
			enough = max(enough, stall*gain)
		}
		if gain <= enough {
			return true
		}
	}
	return false
}
