package svd

import (
	"cmp"
	"math"

	"github.com/lowrank-go/lowrank/blas"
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
	lanczosMargin = 0.85
)

// plan fills in the defaults of the options, and chooses the method and the width
// of its blocks.
func (s *solver[T]) plan() (err error) {
	o := &s.opts
	o.MaxIter = cmp.Or(o.MaxIter, 20000+20*s.k)
	s.method, s.margin = o.Method, lanczosMargin
	if o.Method == Auto {
		// Lanczos needs about this many columns on the spectra of real data.
		columns := 3*s.k + 48
		s.method = Lanczos
		switch {
		case s.n <= columns+columns/2:
			s.method = Direct
		case s.n <= maxGram && s.gramCost()+8 <= float64(min(columns, 12*s.k+12))*(1-0.75*float64(s.n)/float64(s.m)):
			// The last factor allows for the products with the Gram matrix itself.
			s.gram, err = s.formGram()
		}
	}
	// One pass over a dense matrix instead of two is worth a longer basis.
	if s.method != Direct && s.gram.Data == nil && s.m <= 4*s.n && !s.fusesDense(s.flip) && s.fusesDense(!s.flip) {
		s.m, s.n, s.flip = s.n, s.m, !s.flip
	}
	s.block = s.chooseBlock()
	switch {
	case o.Method == Randomized:
		s.planRandomized()
	case operand.Single[T]():
		o.Tol = cmp.Or(o.Tol, 1e-4)
	default:
		o.Tol = cmp.Or(o.Tol, 1e-8)
	}
	return err
}

// gramCost returns the cost of forming the Gram matrix, in columns of products.
func (s *solver[T]) gramCost() float64 {
	if op, ok := s.op.(operand.Grammer[T]); ok {
		return op.GramCost(s.flip)
	}
	return math.Inf(1)
}

func (s *solver[T]) isDense() bool { return s.op.Entries()/s.m == s.n }

// fusesDense reports whether the matrix is dense, with a one-pass product on that side.
func (s *solver[T]) fusesDense(side blas.Transpose) bool {
	op, ok := s.op.(operand.Normal[T])
	return ok && s.isDense() && op.Fuses(side, blockWidth)
}

// chooseBlock returns the width of the Krylov blocks. Wider blocks need more
// columns in all, but each costs less.
func (s *solver[T]) chooseBlock() int {
	const (
		cheapProduct = 4000    // nanoseconds, at which the small eigenproblems dominate
		cached       = 1 << 22 // entries, up to which a product costs its arithmetic and not its reading
	)
	fused := s.gram.Data == nil && s.fusesDense(s.flip)
	switch {
	case s.k >= wideRank, operand.Single[T]() && s.k >= wideRank/4:
		return 2 * blockWidth
	case fused && s.k <= 2:
		return blockWidth / 4
	case fused && s.op.Entries() <= cached:
		return blockWidth / 2
	case operand.Single[T]():
		return blockWidth
	case s.k <= 3, s.productCost() < cheapProduct:
		return blockWidth / 2
	}
	return blockWidth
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
