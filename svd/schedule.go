package svd

import (
	"math"
)

// A schedule says when to test for convergence. A test solves an eigenproblem,
// which can cost as much as many steps, so tests come when the trend of the
// residuals predicts success, and otherwise seldom. Costs are modelled and never
// timed, so that runs repeat exactly.
type schedule struct {
	stepCost float64 // in nanoseconds, roughly
	want     int     // pairs
	steps    int     // taken so far
	due      int     // the step of the next test
	last     int     // the step of the last test
	gap      float64 // the logarithm of the excess found then
	missing  int     // the pairs that had not converged then
}

// productCost returns the nanoseconds of one column's product with A'A, roughly.
func (s *solver[T]) productCost() float64 {
	switch {
	case s.gram.Data != nil:
		return 0.015 * float64(s.n) * float64(s.n)
	case s.isDense():
		return 0.03 * float64(s.op.Entries())
	}
	return 0.1 * float64(s.op.Entries())
}

func (s *solver[T]) newSchedule(want int) schedule {
	b := s.block
	c := schedule{want: want, stepCost: float64(b)*(s.productCost()+float64(s.n)*(2+0.01*float64(want))) + 1e4}
	if s.opts.Passes > 0 {
		c.due = math.MaxInt
		return c
	}
	// A few steps at the least, so that a value that stands out has time to show.
	// If tests are dear, the first waits until it has a fair chance of a tight tolerance.
	const minSteps = 5
	c.due = max(1, (want+b/2)/b) + minSteps
	for s.opts.Tol < looseTol && c.due*b < 2*want+8*b && float64(c.due)*c.stepCost < 20*c.testCost(c.due*b) {
		c.due++
	}
	// Convergence starts slowly: take it that none has happened by half way.
	c.last, c.gap, c.missing = c.due/2, -math.Log(s.opts.Tol), want
	return c
}

func (c *schedule) testCost(size int) float64 {
	n := float64(size)
	return n*n*(2.5+0.007*n) + 13*n*float64(c.want) + 5e3
}

// step counts a step, and reports whether a test is due.
func (c *schedule) step() bool {
	c.steps++
	return c.steps >= c.due
}

// record plans the next test, after one on a basis of the given size that left
// some pairs missing, the worst of them by the factor excess.
func (c *schedule) record(size, missing int, excess float64) {
	if c.due == math.MaxInt {
		return
	}
	// Knowing nothing, this balances the tests against the steps run past the end.
	steps, gap := float64(c.steps), math.Log(excess)
	wait := min(math.Sqrt(2*steps*c.testCost(size)/c.stepCost), steps/2)

	// Pairs converge one after another at a steady rate, and the worst residual
	// falls ever faster. So both trends tend to overshoot, and the nearer is taken.
	since, left := float64(c.steps-c.last), math.Inf(1)
	if missing < c.missing {
		left = since * float64(missing) / float64(c.missing-missing)
	}
	if gap < c.gap {
		left = min(left, since*gap/(c.gap-gap))
	}
	if !math.IsInf(left, 1) {
		wait = min(max(0.7*left, min(wait, 0.95*left)), steps)
	}
	c.due, c.last, c.gap, c.missing = c.steps+max(1, int(math.Ceil(wait))), c.steps, gap, missing
}
