package nmf

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/internal/operand"
)

// ErrNotConverged is wrapped by the error of a run that reached its limit on
// iterations. Such a run still returns its best result.
var ErrNotConverged = operand.ErrNotConverged

// A Loss measures how far W H is from A.
type Loss int

const (
	// Frobenius is the sum of squared differences.
	Frobenius Loss = iota
	// KullbackLeibler is the sum of a log(a/u) - a + u over entries a and their
	// fitted values u. It suits counts.
	KullbackLeibler
)

// A Method is a way to lower the loss.
type Method int

const (
	// Auto is HALS.
	Auto Method = iota
	// HALS is extrapolated coordinate descent: hierarchical alternating least
	// squares under the Frobenius loss, and Newton steps under Kullback-Leibler.
	HALS
	// Multiplicative is the update of Lee and Seung. It needs many more
	// iterations than HALS. As it can stall far from a minimum, the run then goes
	// on by HALS, and has converged only when that has.
	Multiplicative
)

// A Start is a way to guess the factors.
type Start int

const (
	// NNDSVD takes the dominant sign of each pair of leading singular vectors. Under
	// KullbackLeibler, a rough weighted least squares fit then improves on those.
	NNDSVD Start = iota
	// Random draws every entry uniformly.
	Random
)

var (
	lossNames   = []string{"frobenius", "kl"}
	methodNames = []string{"auto", "hals", "mu"}
	startNames  = []string{"nndsvd", "random"}
)

// String returns "frobenius" or "kl".
func (l Loss) String() string { return nameOf(l, lossNames) }

// MarshalText returns the name of the loss.
func (l Loss) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalText sets the loss from its name, in any letter case.
func (l *Loss) UnmarshalText(text []byte) error { return parse(l, "loss", lossNames, text) }

// String returns "auto", "hals" or "mu".
func (m Method) String() string { return nameOf(m, methodNames) }

// MarshalText returns the name of the method.
func (m Method) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText sets the method from its name, in any letter case.
func (m *Method) UnmarshalText(text []byte) error { return parse(m, "method", methodNames, text) }

// String returns "nndsvd" or "random".
func (s Start) String() string { return nameOf(s, startNames) }

// MarshalText returns the name of the start.
func (s Start) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText sets the start from its name, in any letter case.
func (s *Start) UnmarshalText(text []byte) error { return parse(s, "start", startNames, text) }

func named[E ~int](e E, names []string) bool { return e >= 0 && int(e) < len(names) }

func nameOf[E ~int](e E, names []string) string {
	if !named(e, names) {
		return fmt.Sprintf("%T(%d)", e, int(e))
	}
	return names[e]
}

func parse[E ~int](e *E, kind string, names []string, text []byte) error {
	for i, name := range names {
		if strings.EqualFold(string(text), name) {
			*e = E(i)
			return nil
		}
	}
	return fmt.Errorf("unknown %s %q: choose from %s", kind, text, strings.Join(names, ", "))
}

// Missing names the cells that are unknown, as opposed to zero. A fit skips them.
type Missing struct {
	// Mask, if not nil, has the size of the matrix and is non-zero at each missing
	// cell. What the matrix holds there is ignored, and may be NaN. A large mask
	// should be sparse.
	Mask mat.Matrix
	// NaN makes the cells that hold NaN missing. Otherwise they are an error.
	NaN bool
	// Unstored makes every cell that a sparse matrix does not store missing, as
	// in a table of ratings. In a dense matrix, those are the zeros.
	Unstored bool
}

// Options adjust a factorization. The zero value gives the defaults.
type Options struct {
	Loss   Loss
	Method Method

	// Tol is the tolerance. A run has converged when the loss changes by less than
	// Tol of itself in an iteration, on average over the last few, or when the fit
	// is exact. If the fit explains less than it leaves, the change is measured
	// against what it explains. The default is 1e-4.
	Tol float64

	// MaxIter limits the iterations, each of which updates H once and then W once.
	// The default is 2,000, or 20,000 for Multiplicative.
	MaxIter int

	// Start guesses the factors, unless W or H is set.
	Start Start

	// W and H, m x k and k x n, are the factors to start from. Either may be nil.
	// They are not changed.
	W, H mat.Matrix

	// Restarts is the number of further runs, from random starts. The run with the
	// lowest loss is returned.
	Restarts int

	// L1W, L1H and L2 are penalties. With w and h the column and the row of a
	// feature, |.| the Euclidean length, and r the root mean square of A, each
	// feature adds
	//
	//	L1W r sum(w) |h|  +  L1H r sum(h) |w|  +  L2 |w|² |h|²
	//
	// to the Frobenius loss, or that over r to the Kullback-Leibler loss. So they
	// are free of units, and shrinking one factor while inflating the other gains
	// nothing. L1W and L1H make W and H sparser.
	L1W, L1H, L2 float64

	// Missing names the cells to skip.
	Missing Missing

	// Shrink draws each row of W and column of H toward the average one, about as
	// hard as that many cells would, so that those with few known cells still get
	// sound predictions. If cells are missing, the default is chosen by the error on
	// held-out ones, and otherwise it is none. A negative number asks for none.
	Shrink float64

	// Seed selects the random numbers. Zero is a seed like any other. One seed
	// gives the same bits with any number of workers.
	Seed uint64

	// Workers is the number of goroutines, the caller's among them. The default is
	// GOMAXPROCS.
	Workers int

	// Progress, if not nil, is called on the caller's goroutine after each
	// iteration.
	Progress func(Progress)
}

// Progress is the state of a factorization.
type Progress struct {
	Run        int     // counts restarts, and fits repeated with more Shrink, from 0
	Iterations int     // so far in this run
	Loss       float64 // the lowest of this run, as in Result.Losses
}

// floored reports whether updates keep every entry above a floor. They could not
// leave zero, but from there a feature can grow back.
func floored(m Method, l Loss) bool { return m == Multiplicative || l == KullbackLeibler }

const defaultTol = 1e-4

func (m Method) defaultMaxIter() int {
	if m == Multiplicative {
		return 20000
	}
	return 2000
}

// withDefaults checks the options and fills in those that are not set.
func (o Options) withDefaults() (Options, error) {
	switch {
	case !named(o.Loss, lossNames):
		return o, fmt.Errorf("unknown loss %v", o.Loss)
	case !named(o.Method, methodNames):
		return o, fmt.Errorf("unknown method %v", o.Method)
	case !named(o.Start, startNames):
		return o, fmt.Errorf("unknown start %v", o.Start)
	case math.IsNaN(o.Shrink) || math.IsInf(o.Shrink, 0):
		return o, errors.New("the option Shrink must be finite")
	}
	for _, f := range [...]struct {
		name  string
		value float64
	}{
		{"Tol", o.Tol}, {"MaxIter", float64(o.MaxIter)}, {"Restarts", float64(o.Restarts)},
		{"L1W", o.L1W}, {"L1H", o.L1H}, {"L2", o.L2},
	} {
		if !usable(f.value) {
			return o, fmt.Errorf("the option %s is %v, but must be %s", f.name, f.value, wantUsable)
		}
	}
	o.Tol, o.Method = cmp.Or(o.Tol, defaultTol), cmp.Or(o.Method, HALS)
	o.MaxIter = cmp.Or(o.MaxIter, o.Method.defaultMaxIter())
	return o, nil
}
