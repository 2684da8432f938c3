package svd

import (
	"cmp"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/orth"
)

// The randomized method is the range finder of Halko, Martinsson and Tropp, with
// every power step kept: the best vectors are then sought in a block Krylov space
// rather than in the last step alone. That is the recurrence of Lanczos, so the
// two methods differ only in the width of the sketch, the rule for stopping and
// the precision of the search.

const (
	// defaultOversample is the usual number of extra columns in a wide sketch.
	defaultOversample = 10
	// randomizedMargin stands in for solver.margin. Little is needed, because a
	// loose residual is estimated almost exactly.
	randomizedMargin = 0.95
	// coarseTol is the tightest tolerance for which the search runs in float32.
	coarseTol = 1e-3
)

// planRandomized fills in the defaults of the randomized method.
func (s *solver[T]) planRandomized() {
	o := &s.opts
	o.Tol, s.margin = cmp.Or(o.Tol, 1e-2), randomizedMargin
	// A block with no columns to spare can hold so little of one copy of a value that
	// a loose tolerance is met before it shows.
	for s.k > 1 && s.k+2 <= blockWidth && s.block < s.k+2 {
		s.block *= 2
	}
	if s.k >= 2*blockWidth && s.block == blockWidth {
		s.block = 2 * blockWidth
	}
	if s.k >= 4*blockWidth && s.block == 2*blockWidth && s.isDense() {
		s.block *= 2 // in float32 a narrower one would wait for memory
	}
	if o.Passes > 0 || o.Oversample != 0 {
		s.block = s.k + min(s.n, max(0, cmp.Or(o.Oversample, defaultOversample)))
	}
	if o.Passes > 0 {
		o.MaxIter = min(o.MaxIter-1, o.Passes) + 1 // the last step is only measured
	}
}

// coarse returns a float32 solver for the first round, or nil if that would not
// serve. The rounds measure its vectors in full precision, and redo what falls short.
func (s *solver[T]) coarse() *solver[float32] {
	op, ok := s.op.(operand.Coarsener)
	if !ok || operand.Single[T]() || s.opts.Method != Randomized || s.opts.Passes > 0 || s.opts.Tol < coarseTol ||
		s.block < blockWidth || s.state.Iterations > 0 || !inRange[float32](s.size) || s.capacity(s.k) == 0 {
		return nil
	}
	twin := op.Coarsen(s.pool, s.flip, s.block)
	if twin == nil {
		return nil
	}
	return &solver[float32]{
		ctx: s.ctx, pool: s.pool, work: orth.NewWorkspace[float32](s.pool, s.opts.Seed), op: twin,
		search: s.search,
	}
}

// findCoarsely is find, by the solver from coarse.
func (s *solver[T]) findCoarsely(c *solver[float32], v blas.Dense[T]) (complete int, err error) {
	defer c.release()
	found := blas.NewDense[float32](v.Rows, v.Cols, nil)
	complete, err = c.find(found)
	s.state = c.state
	orth.Convert(s.pool, v, found)
	return complete, err
}
