package nmf

import (
	"math"
	"slices"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/orth"
	"github.com/lowrank-go/lowrank/kernels"
)

// An outcome is why a solver stopped.
type outcome uint8

const (
	running outcome = iota
	converged
	exhausted // the limit on iterations or on patience, or a cancellation
	imprecise // the rounding of float32 hides further progress
)

// window is the number of iterations over which progress is judged. That of a
// single one swings with the extrapolation.
const window = 5

// The weight of extrapolation grows while the objective falls, up to a limit that
// grows more slowly. On a rise it becomes the limit, and is cut. The scheme is that
// of Ang and Gillis, with rates tuned on text, counts and images.
const firstBeta, betaGrowth, limitGrowth, betaCut = 0.25, 1.05, 1.01, 1.5

// A solver alternates the updates of H and W in one precision.
type solver[T kernels.Float] struct {
	*job
	ws      workspace // in place of that of the job
	run     *run
	views   *views[T]
	updater *updater[T]
	w, h    *factor[T]
	penalty rowPenalty

	// best is the H of the lowest objective so far, and spare is where h.ahead is
	// written while it is that one.
	best, spare blas.Dense[T]
	partner     blas.Dense[T] // the W that went with best, once the solver has left it
	lowest      float64
	trivial     float64   // the loss that progress is measured from
	objectives  []float64 // of every iteration
	idle        int       // iterations since the lowest
	revivals    int

	beta, maxBeta float64
}

// newSolver returns a solver that starts from w and h, which it takes over.
func newSolver[T kernels.Float](ws workspace, j *job, r *run, vs *views[T], w, h blas.Dense[T]) *solver[T] {
	s := &solver[T]{
		job: j, ws: ws, run: r, views: vs, updater: newUpdater[T](ws, j.in, max(w.Rows, h.Rows), j.k, j.opts.Loss),
		w: newFactor(ws, w), h: newFactor(ws, h), penalty: newRowPenalty(j.k),
		best: h, spare: ws.rawBlock[T](h.Rows, h.Cols), partner: ws.rawBlock[T](w.Rows, w.Cols),
		lowest: math.Inf(1),
	}
	s.trivial = s.trivialLoss()
	if r.method != Multiplicative {
		s.useHALS()
	}
	return s
}

// useHALS makes the coming iterations coordinate descent, and judges them alone.
func (s *solver[T]) useHALS() {
	s.run.method, s.beta, s.maxBeta, s.objectives, s.idle = HALS, firstBeta, 1, nil, 0
	s.w.last, s.h.last = s.ws.cloneBlock[T](s.w.ahead), s.ws.cloneBlock[T](s.h.ahead)
}

// trivialLoss returns the loss of a fit that has found nothing: zero, or under the
// divergence the product of the margins. With missing cells, that is not known.
func (s *solver[T]) trivialLoss() float64 {
	switch {
	case s.opts.Loss == Frobenius:
		return s.in.squares
	case !s.in.complete() || s.in.sum == 0:
		return math.Inf(1)
	}
	w, h := s.ws.newBlock[T](s.in.rows, 1), s.ws.newBlock[T](s.in.cols, 1)
	setMargins(s.ws, s.views, w, h)
	d := newUpdater[T](s.ws, s.in, w.Rows, 1, KullbackLeibler)
	loss, _ := d.run(s.ctx, &update[T]{
		view: s.views.view(sideW), own: newFactor(s.ws, w), fixed: newFactor(s.ws, h), into: w,
		penalty: newRowPenalty(1), effort: measureOnly, wantLoss: true,
	})
	return loss + d.rule.Offset(s.in)
}

// iterate returns the best factors that it finds, and why it stopped.
func (s *solver[T]) iterate() (w, h blas.Dense[T], stop outcome) {
	for stop == running {
		if s.spent() || s.fruitless() {
			return s.bestW(), s.best, exhausted
		}
		s.step()
		switch stop = s.judge(); {
		case stop == running:
			s.revive()
		case stop == converged && s.run.method == Multiplicative:
			// Its steps also stall where entries near zero have far to grow.
			s.useHALS()
			stop = running
		}
	}
	if stop == converged && s.overshadowed(s.lowest, exactDouble) {
		stop = s.settle()
	}
	return s.bestW(), s.best, stop
}

// bestW returns the W that went with the best H.
func (s *solver[T]) bestW() blas.Dense[T] {
	if s.atBest() {
		return s.w.last
	}
	return s.partner
}

// atBest reports whether the present H is the best.
func (s *solver[T]) atBest() bool { return &s.best.Data[0] == &s.h.ahead.Data[0] }

// spent reports whether the run may make no more iterations.
func (s *solver[T]) spent() bool { return len(s.run.losses) >= s.opts.MaxIter || s.ctx.Err() != nil }

// fruitless reports whether the run follows an exchange that has not paid in time.
func (s *solver[T]) fruitless() bool {
	return s.run.bar > 0 && len(s.objectives) >= patience && s.lowest >= s.run.bar
}

// step makes one iteration, with the extrapolation and restarts of Ang and Gillis.
func (s *solver[T]) step() {
	s.balance()
	into := s.h.ahead
	if s.atBest() {
		into, s.spare = s.spare, into
		s.ws.copyBlock(s.partner, s.w.last)
	}
	s.update(sideH, into)
	s.balance() // the update makes up for a faint column of W, by any factor
	loss, w := s.update(sideW, s.w.ahead)
	objective := max(0, loss+s.updater.rule.Offset(s.in))
	if s.penalties.any() {
		objective += s.penalties.value(w, s.h.moments)
	}
	if n := len(s.objectives); n > 0 && objective > s.objectives[n-1] && s.w.extrapolates() {
		s.maxBeta, s.beta = s.beta, s.beta/betaCut
		s.ws.copyBlock(s.w.ahead, s.w.last)
		s.w.moments = momentsOf(s.ws, s.w.ahead)
	} else {
		s.beta, s.maxBeta = min(s.maxBeta, betaGrowth*s.beta), min(1, limitGrowth*s.maxBeta)
	}
	if s.idle++; objective < s.lowest {
		s.lowest, s.best, s.idle = objective, s.h.ahead, 0
	}
	s.objectives = append(s.objectives, objective)
	s.record(s.run, s.lowest)
}

// update fits one factor to the other.
func (s *solver[T]) update(side int, into blas.Dense[T]) (loss float64, last moments) {
	u := &update[T]{
		view: s.views.view(side), own: s.w, fixed: s.h, into: into,
		penalty: s.penalty, effort: descend, beta: s.beta,
		wantLoss: side == sideW, wantLast: side == sideW && s.penalties.any(),
	}
	if side == sideH {
		u.own, u.fixed = s.h, s.w
	}
	if s.run.method == Multiplicative {
		u.effort = multiply
	}
	if len(s.objectives) == 0 {
		u.beta = 0 // the move away from the start says little about the next
	}
	if s.penalties.any() {
		s.penalties.bound(u.penalty, side, u.own.moments, u.fixed.moments)
	}
	return s.updater.run(s.ctx, u)
}

// judge applies the stopping rule.
func (s *solver[T]) judge() outcome {
	tol, size := s.opts.Tol, s.size()
	noise := operand.Eps[T]() * size // in a loss, which is a difference of sums this large
	single := operand.Single[T]()
	switch {
	case size == 0:
		return converged
	case single && s.lowest < exactSingle*size:
		return imprecise
	case s.lowest <= 8*noise:
		return converged
	case len(s.objectives) < 3:
		return running
	}
	recent := s.objectives[max(0, len(s.objectives)-window-1):]
	change, scale := slices.Max(recent)-slices.Min(recent), min(s.lowest, math.Abs(s.trivial-s.lowest))
	// The last term ends the slow approach to a fit that is as good as exact.
	enough := window * tol * (scale + tol*tol*size)
	needed := enough
	if len(recent) <= window {
		needed /= 1000 // so early, only a standstill counts
	}
	// Extrapolation is cut at each rise, so a long run of them is rounding, which on
	// very long rows can exceed the estimate.
	stuck := s.idle > 4*window
	switch {
	case change > max(needed, 8*noise) && !stuck:
		return running
	case single && (enough < 8*noise || stuck):
		return imprecise
	}
	return converged
}

// balance keeps the entries of each feature in H near one on average. Scale is
// otherwise free to drift between the factors, away from their floors and limits.
func (s *solver[T]) balance() {
	const slack = 32
	var toH, toW []float64
	for j := range s.k {
		if mean := s.h.mean(j); mean > slack || mean > float64(leastCurvature[T]()) && mean < 1./slack {
			if toH == nil {
				toH, toW = slices.Repeat([]float64{1}, s.k), slices.Repeat([]float64{1}, s.k)
			}
			toW[j] = powerOfTwo(mean)
			toH[j] = 1 / toW[j]
		}
	}
	if toH != nil {
		s.edit(s.w, func(x blas.Dense[T]) { orth.ScaleColumns(s.ws.Pool, x, toW) })
		s.edit(s.h, func(x blas.Dense[T]) { orth.ScaleColumns(s.ws.Pool, x, toH) })
	}
}

// edit applies a change to both copies of a factor.
func (s *solver[T]) edit(f *factor[T], change func(blas.Dense[T])) {
	change(f.ahead)
	if f.extrapolates() {
		change(f.last)
	}
	f.moments = momentsOf(s.ws, f.ahead)
}
