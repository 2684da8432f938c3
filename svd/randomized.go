package svd

import (
	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/orth"
)

// The randomized method is the range finder of Halko, Martinsson and Tropp, with
// every power step kept: the best vectors are then sought in a block Krylov space
// rather than in the last step alone. That is the recurrence of Lanczos, so the
// two methods differ only in the width of the sketch, the rule for stopping and
// the precision of the search.

// coarse returns a float32 solver for the first round, or nil if that would not
// serve. The rounds measure its vectors in full precision, and redo what falls short.
func (s *solver[T]) coarse() *solver[float32] {
	op, ok := s.op.(operand.Coarsener)
	if !ok || operand.Single[T]() || s.opts.Method != Randomized || s.opts.Passes > 0 || s.opts.Tol < looseTol ||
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
