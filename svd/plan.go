package svd

import (
	"cmp"

	"github.com/lowrank-go/lowrank/internal/operand"
)

const (
	// blockWidth is the width of a Krylov block. A row of eight float64 is one
	// cache line, which each non-zero of A has to fetch in any case.
	blockWidth = 8
	// wideRank is the k from which blocks are twice as wide. They need a few more
	// columns in all, but each costs less.
	wideRank = 128
	// maxGram is the largest order of a Gram matrix that is formed by choice.
	maxGram = 4096
	// lanczosMargin leaves room between the estimated residuals and the measured.
	lanczosMargin = 0.7
)

// plan fills in the defaults of the options and chooses the method.
func (s *solver[T]) plan() (err error) {
	o := &s.opts
	o.MaxIter = cmp.Or(o.MaxIter, 20000+20*s.k)
	s.block, s.margin = blockWidth, lanczosMargin
	if s.k >= wideRank || is32[T]() && s.k >= wideRank/4 {
		s.block *= 2
	}
	switch {
	case o.Method == Randomized:
		s.planRandomized()
	case is32[T]():
		o.Tol = cmp.Or(o.Tol, 1e-4)
	default:
		o.Tol = cmp.Or(o.Tol, 1e-8)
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
	return min(room, (max(4*want+20*min(b, 2*blockWidth), 6*b)+b-1)/b*b)
}
