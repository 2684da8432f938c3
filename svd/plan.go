package svd

import (
	"cmp"
	"math"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/kernels"
)

const (
	// blockWidth is the width of a Krylov block. A row of eight float64 is one
	// cache line, which each non-zero of A has to fetch in any case.
	blockWidth = 8
	// wideRank is the k from which blocks are twice as wide. They need more columns
	// in all, which only the vectors of AVX-512 repay.
	wideRank = 128
	// maxGram is the largest order of a Gram matrix that is formed by choice.
	maxGram = 4096
	// defaultOversample is the usual number of extra columns in a wide sketch.
	defaultOversample = 10
	// looseTol is the tightest tolerance that counts as loose. It takes wider blocks,
	// and the randomized method then searches in float32.
	looseTol = 1e-3
	// randomizedMargin stands in for lanczosMargin. Little is needed, because a
	// loose residual is estimated almost exactly.
	randomizedMargin = 0.95
	// lanczosMargin leaves room between the estimated residuals and the measured.
	lanczosMargin = 0.85
)

// setDefaults fills in the options.
func (s *solver[T]) setDefaults() {
	o := &s.opts
	o.MaxIter = cmp.Or(o.MaxIter, 20000+20*s.k)
	if o.Passes > 0 {
		o.MaxIter = min(o.MaxIter-1, o.Passes) + 1 // the last step is only measured
	}
	s.margin = lanczosMargin
	switch {
	case o.Method == Randomized:
		o.Tol, s.margin = cmp.Or(o.Tol, 1e-2), randomizedMargin
	case operand.Single[T]():
		o.Tol = cmp.Or(o.Tol, 1e-4)
	default:
		o.Tol = cmp.Or(o.Tol, 1e-8)
	}
}

// plan chooses the method and the width of its blocks.
func (s *solver[T]) plan() (err error) {
	s.method = s.opts.Method
	if s.method == Auto {
		s.method = Lanczos
		switch {
		case s.n <= s.expectedColumns()*3/2:
			s.method = Direct
		case s.gramPays(s.gramCost()):
			s.gram, err = s.formGram()
		}
	}
	// One pass over a dense matrix instead of two is worth a longer basis.
	if s.method != Direct && s.gram.Data == nil && s.m <= 4*s.n && !s.fusesDense(s.flip) && s.fusesDense(!s.flip) {
		s.m, s.n, s.flip = s.n, s.m, !s.flip
	}
	s.block = s.chooseBlock()
	return err
}

// expectedColumns returns about how many Lanczos needs on the spectra of real data.
func (s *solver[T]) expectedColumns() int { return 3*s.k + 48 }

// gramPays reports whether to iterate on a Gram matrix that costs that many columns to form.
func (s *solver[T]) gramPays(cost float64) bool {
	columns := s.expectedColumns()
	switch {
	case !s.isDense():
		columns = min(columns, 12*s.k+12)
	case s.isCached():
		columns -= 20 // narrow blocks need fewer, and here cost no more for each
	}
	// The last factor allows for the products with the Gram matrix itself.
	return s.n <= maxGram && cost+8 <= float64(columns)*(1-0.75*float64(s.n)/float64(s.m))
}

// gramCost returns the cost of forming the Gram matrix, in columns of products.
func (s *solver[T]) gramCost() float64 {
	if op, ok := s.op.(operand.Grammer[T]); ok {
		return op.GramCost(s.flip)
	}
	return math.Inf(1)
}

func (s *solver[T]) isDense() bool { return s.op.Entries()/s.m == s.n }

func (s *solver[T]) isCached() bool { return operand.Cached[T](s.op.Entries()) }

// fusesDense reports whether the matrix is dense, with a one-pass product on that side.
func (s *solver[T]) fusesDense(side blas.Transpose) bool {
	op, ok := s.op.(operand.Normal[T])
	return ok && s.isDense() && op.Fuses(side, blockWidth)
}

// chooseBlock returns the width of the Krylov blocks. Wider blocks need more
// columns in all, but each costs less.
func (s *solver[T]) chooseBlock() int {
	const cheapProduct = 4000 // nanoseconds, at which the small eigenproblems dominate
	fused := s.gram.Data == nil && s.fusesDense(s.flip)
	inCache := fused && s.isCached()
	narrowRank := 48 // below which narrow blocks are best in the cache
	if operand.Single[T]() {
		narrowRank = 16
	}
	switch o := s.opts; {
	case o.Passes > 0 || o.Oversample != 0:
		return s.k + min(s.n, max(0, cmp.Or(o.Oversample, defaultOversample)))
	case o.Method == Randomized, o.Tol >= looseTol:
		return s.looseBlock()
	case kernels.Active() == kernels.AVX512 && (s.k >= wideRank || operand.Single[T]() && s.k >= wideRank/4 && !inCache):
		return 2 * blockWidth
	case fused && s.k <= 2, inCache && s.k < narrowRank:
		return blockWidth / 2
	case operand.Single[T]():
		return blockWidth
	case s.k <= 3, s.productCost() < cheapProduct:
		return blockWidth / 2
	}
	return blockWidth
}

// looseBlock is chooseBlock for a loose tolerance. A block with few columns to spare
// can hold so little of one vector that the tolerance is met before it shows.
func (s *solver[T]) looseBlock() int {
	switch {
	case s.k == 1:
		return blockWidth / 2
	case s.k < 2*blockWidth:
		return blockWidth
	case s.k < 4*blockWidth || !s.isDense() || s.isCached() || s.method != Randomized || kernels.Active() != kernels.AVX512:
		return 2 * blockWidth
	}
	return 4 * blockWidth // in float32 a narrower one would wait for memory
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
