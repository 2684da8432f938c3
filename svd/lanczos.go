package svd

import (
	"math"
	"slices"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/orth"
	"github.com/lowrank-go/lowrank/kernels"
)

// lanczos is one round of thick-restart block Lanczos.
type lanczos[T kernels.Float] struct {
	*krylov[T]
	want   int
	checks schedule
	fills  int // times that the basis has reached its capacity
}

func newLanczos[T kernels.Float](s *solver[T], want, capacity int) *lanczos[T] {
	return &lanczos[T]{krylov: newKrylov(s, capacity), want: want, checks: s.newSchedule(want)}
}

// run implements solver.find.
func (l *lanczos[T]) run(v blas.Dense[T]) (complete int, err error) {
	defer l.release()
	for {
		if err := l.extend(); err != nil {
			return 0, err
		}
		size := l.columns()
		full, spent := size == l.capacity, l.state.Iterations >= l.opts.MaxIter
		if due := l.checks.step(); size < l.want || !full && !spent && !due {
			continue
		}

		count := l.want
		if full {
			count = l.keep()
		}
		r, err := l.ritz(count)
		if err != nil {
			return 0, err
		}
		if l.stalls > 0 {
			r.reach = math.Inf(1) // the guess fails when N brings in more of a cluster
		}
		e := l.estimate(r)
		if spent || l.opts.Passes == 0 && e.excess <= 1 {
			l.work.Combine([]blas.Dense[T]{v}, l.blocks, l.refined(r))
			return l.complete(e), nil
		}
		l.checks.record(size, l.k-l.state.Converged, e.excess)
		if full && !l.grow() {
			l.restart(r)
		}
	}
}

// grow counts a full basis, and reports whether it has made room in place of a
// restart. Restarts hardly converge on a tight cluster of more values than they
// keep, so after many of them the capacity about doubles, within fixed limits.
func (l *lanczos[T]) grow() bool {
	const patience, maxColumns, maxEntries = 16, 1 << 10, 1 << 25
	l.fills++
	larger := min(l.solver.capacity(l.capacity/2), min(maxColumns, maxEntries/l.n)/l.block*l.block)
	if l.fills%patience != 0 || larger <= l.capacity {
		return false
	}
	l.capacity = larger
	return true
}

// keep returns the number of Ritz vectors that a restart keeps. Those beyond the
// wanted ones widen the gap that sets the rate of convergence.
func (l *lanczos[T]) keep() int {
	keep := l.want + (l.capacity-l.want)/3
	return min((keep+l.block-1)/l.block*l.block, l.capacity-l.block)
}

// refined returns the wanted vectors, in terms of Q and N. A Ritz vector y has
// G y = θ y + N c, so a further power step is free: it gives y + N c / θ, whose
// residual is G N c / θ. That step is taken wherever it should shrink the residual.
func (l *lanczos[T]) refined(r ritz) orth.Small {
	size := l.columns()
	coefs := blas.NewDense[float64](size+l.block, l.want, nil)
	orth.Copy(coefs.RowRange(0, size), r.vectors.ColRange(0, l.want))
	for i, value := range r.values[:l.want] {
		for row := 0; row < l.block && r.shrink(i) < 1; row++ {
			coefs.Row(size + row)[i] = r.couplings.At(row, i) / value
		}
	}
	return coefs
}

// An estimate holds the wanted Ritz pairs in terms of A.
type estimate struct {
	values, residuals []float64
	largest           float64 // singular value of A
	excess            float64 // the largest ratio of a residual to its target
}

func (l *lanczos[T]) estimate(r ritz) estimate {
	eps := operand.Eps[T]()
	top := math.Sqrt(max(r.values[0], 0))
	e := estimate{values: make([]float64, l.want), residuals: make([]float64, l.want), largest: top}
	if l.locked.len() > 0 {
		e.largest = max(top, l.locked.values[0])
	}
	// Below this a residual of G is rounding error. Pairs that need less are left
	// to a later round.
	floor := max(eps*e.largest*max(top, eps*e.largest), math.SmallestNonzeroFloat64)

	l.state.Converged = l.locked.len()
	for i := range l.want {
		squares := 0.0
		for row := range r.couplings.Rows {
			squares += r.couplings.At(row, i) * r.couplings.At(row, i)
		}
		// With u = A v / s, the residual of A is that of G over s.
		value, residual := math.Sqrt(max(r.values[i], floor)), math.Sqrt(squares)
		target := l.margin * value * l.bound(value, e.largest)
		if l.guarded && i == l.want-1 {
			target = max(target, (r.values[i-1]-r.values[i])/16)
		}
		e.values[i], e.residuals[i] = value, (residual+floor)/value
		if residual *= r.shrink(i); residual <= target {
			l.state.Converged++
		}
		e.excess = max(e.excess, residual/max(target, floor))
	}
	return e
}

// complete returns how many of the leading values certainly have none missing
// among them. A run of values that is as long as a block is wide, and whose
// residuals are too large to tell them apart, may stand for a longer one. That
// matters if it lies clear of the last wanted value, which more copies would
// displace.
func (l *lanczos[T]) complete(e estimate) int {
	last := e.values[l.want-1]
	run := l.block
	if l.opts.Tol >= looseTol {
		// A block with few columns to spare holds little of the last copy now and then,
		// and a loose tolerance is met before that has shown.
		run = max(run-blockWidth/2, min(run, 2))
	}
	for lo, hi := 0, run; hi < l.want; lo, hi = lo+1, hi+1 {
		spread, lead := e.values[lo]-e.values[hi-1], e.values[hi-1]-last
		noise := 100 * operand.Eps[T]() * e.largest
		if spread <= 10*slices.Max(e.residuals[lo:hi])+noise && lead > 10*spread && lead > l.bound(last, e.largest)/4 {
			for hi < l.want && e.values[hi-1]-e.values[hi] <= spread+noise {
				hi++
			}
			return hi
		}
	}
	return l.want
}
