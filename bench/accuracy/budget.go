package accuracy

import (
	"cmp"

	"github.com/lowrank-go/lowrank/internal/operand"
)

// margin multiplies every bound. It covers the rounding of the measurement, of
// the reference values, and of the input to float32.
const margin = 2

// Options state what a solver promises. The budgets follow from them.
type Options struct {
	// Name labels the solver in the report.
	Name string

	// Tol, for an SVD or a PCA, bounds residuals as svd.Options.Tol does. The default
	// is 1e-8, or 1e-4 with Float32. With ValuesOnly it bounds the relative error of
	// each value instead, and the default is 1e-2.
	//
	// For an NMF it is how far the objective may exceed that of the best known
	// factors, as a share of the sum of squares of A, or with KullbackLeibler of
	// the sum of A. The default is 1e-4.
	Tol float64

	// Orthogonality bounds each entry of U'U - I and V'V - I. The default is 100
	// times the precision.
	Orthogonality float64

	// Float32 gives the solver its input in float32, and judges it at that precision.
	Float32 bool

	// ValuesOnly is for a solver that promises values but no residuals, as a
	// randomized one does. Its vectors must give those values as u'Av.
	ValuesOnly bool

	// KullbackLeibler judges an NMF by that divergence, and not by squared error.
	KullbackLeibler bool

	// Skip, if not nil, leaves out the cases of the gallery for which it is true.
	Skip func(name string, rows, cols int) bool
}

// floor is the error, relative to the largest value, that rounding excuses.
func (o Options) floor() float64 {
	if o.Float32 {
		return 100 * operand.Eps[float32]()
	}
	return 100 * operand.Eps[float64]()
}

// tripletBudget returns the budget for the residual of the triplet with value s,
// both relative to the largest value. By Weyl's inequality a residual bounds the
// error of the value, so the budget serves for that too.
func (o Options) tripletBudget(s float64) float64 {
	bound := cmp.Or(o.Tol, 1e-8) * min(1, 100*s)
	switch {
	case o.ValuesOnly:
		bound = cmp.Or(o.Tol, 1e-2) * s
	case o.Float32:
		bound = cmp.Or(o.Tol, 1e-4) * min(1, 100*s)
	}
	return margin * max(bound, o.floor())
}

// vectorMetric names what the vectors are held to. Without a promise on residuals,
// the quotient u'Av must still bear the value out.
func (o Options) vectorMetric() string {
	if o.ValuesOnly {
		return "quotient"
	}
	return "residual"
}

// centringBudget returns the budget for the constant part of a column of scores. A
// solver holds the means in float64, whose rounding is in proportion to their offset.
func (o Options) centringBudget(s, offset float64) float64 {
	return max(o.tripletBudget(s), margin*operand.Eps[float64]()/2*offset)
}

func (o Options) orthogonalityBudget() float64 { return margin * max(o.Orthogonality, o.floor()) }

// objectiveBudget returns the budget for an NMF whose optimum is at most best.
func (o Options) objectiveBudget(best float64) float64 { return best + margin*cmp.Or(o.Tol, 1e-4) }
