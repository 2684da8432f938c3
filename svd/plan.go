package svd

import (
	"cmp"

	"github.com/lowrank-go/lowrank/internal/operand"
)

const (
	// blockWidth is the width of a Krylov block. A row of eight float64 is one
	// cache line, which each non-zero of A has to fetch in any case.
	blockWidth = 8
	// maxGram is the largest order of a Gram matrix that is formed by choice.
	maxGram = 4096
	// defaultOversample is the advice of Halko, Martinsson and Tropp.
	defaultOversample = 10
	// randomizedSlack is the relative residual that Randomized accepts, in units
	// of Tol.
	randomizedSlack = 2
)

// plan fills in the defaults of the options and chooses the method.
func (s *solver[T]) plan() (err error) {
	o := &s.opts
	switch {
	case o.Method == Randomized:
		o.Tol = cmp.Or(o.Tol, 1e-2)
	case operand.Eps[T]() > operand.Eps[float64]():
		o.Tol = cmp.Or(o.Tol, 1e-4)
	default:
		o.Tol = cmp.Or(o.Tol, 1e-8)
	}
	o.MaxIter = cmp.Or(o.MaxIter, 20000+20*s.k)
	s.block = blockWidth
	if o.Passes > 0 || o.Oversample != 0 {
		s.block = s.k + min(s.n, max(0, cmp.Or(o.Oversample, defaultOversample)))
	}
	if o.Passes > 0 {
		o.MaxIter = min(o.MaxIter-1, o.Passes) + 1 // the last step is only measured
	}
	if o.Method != Auto {
		return nil
	}

	// Lanczos needs about this many columns on the spectra of real data.
	columns := 3*s.k + 80
	_, fastGram := s.op.(operand.Grammer[T])
	o.Method = Lanczos
	switch {
	case s.n <= columns+columns/4:
		o.Method = Direct
	case fastGram && s.n <= min(maxGram, 6*columns):
		// Syrk takes n/2 multiply-adds for each entry of A. Iterating takes two for
		// each column, at two thirds of the speed.
		s.gram, err = s.formGram()
	}
	return err
}

// capacity returns the number of columns at which a Krylov basis restarts, or
// zero if there is too little room in the space to iterate.
func (s *solver[T]) capacity(want int) int {
	b := s.block
	room := (s.n - s.locked.len() - b) / b * b
	if room < max(want+want/2+2*b, 4*b) {
		return 0
	}
	return min(room, (max(4*want+160, 6*b)+b-1)/b*b)
}
