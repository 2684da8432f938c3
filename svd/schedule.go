package svd

import (
	"math"

	"github.com/lowrank-go/lowrank/internal/operand"
)

// A schedule says when to test for convergence. A test solves an eigenproblem,
// which can cost as much as many steps, so tests come when the trend of the
// residuals predicts success, and otherwise seldom. Costs are modelled and never
// timed, so that runs repeat exactly.
type schedule struct {
	stepCost float64 // in nanoseconds, roughly
	steps    int     // taken so far
	due      int     // the step of the next test
	last     int     // the step of the last test
	gap      float64 // the logarithm of the excess found then
	missing  int     // the pairs that had not converged then
}

func (s *solver[T]) newSchedule(want int) schedule {
	perEntry := 0.1 // for a sparse matrix, both products and one column
	if _, dense := s.op.(operand.Grammer[T]); dense {
		perEntry = 0.03
	}
	product := perEntry * float64(s.op.Entries())
	if s.gram.Data != nil {
		product = 0.015 * float64(s.n) * float64(s.n)
	}
	c := schedule{stepCost: float64(s.block)*(product+float64(s.n)*(2+0.01*float64(want))) + 2e4}

	// A few steps at the least, so that a value that stands out has time to show.
	const minSteps = 5
	columns := want
	if c.testCost(2*want) > c.stepCost {
		columns += want / 2
	}
	c.due = (columns+s.block-1)/s.block + minSteps
	if s.opts.Passes > 0 {
		c.due = math.MaxInt
	}
	return c
}

func (c *schedule) testCost(size int) float64 {
	n := float64(size)
	return n * n * (25 + 0.03*n)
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
	if c.last > 0 {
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
	}
	c.due, c.last, c.gap, c.missing = c.steps+max(1, int(math.Ceil(wait))), c.steps, gap, missing
}
