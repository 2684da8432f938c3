package svd

import (
	"context"
	"fmt"
	"math"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/orth"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

// A solver finds triplets of a tall m x n matrix A in rounds. Each round finds
// right vectors from the Gram operator A'A, and then measures them against A
// itself. One round is enough for most matrices. Two things call for another,
// with the triplets that are certain locked and projected out:
//
//   - Squaring hides values far below the largest. Once that is locked they are
//     the largest themselves.
//   - A block of b random vectors sees at most b copies of a repeated value, and
//     no residual shows that more are missing. A new block does.
type solver[T kernels.Float] struct {
	ctx  context.Context //nolint:containedctx // a solver lives for one call
	pool *par.Pool
	work *orth.Workspace[T]
	op   operand.Op[T]
	search

	gram   blas.Dense[T]     // A'A, if it pays to iterate on that
	long   operand.Buffer[T] // for A x
	locked triplets[T]
}

// search is the part of a solver that does not depend on its precision.
type search struct {
	opts    Options        // with the defaults filled in
	method  Method         // that runs; opts.Method is what was asked for, and sets the tolerance
	flip    blas.Transpose // A is the transpose of the operator
	m, n, k int
	size    float64 // the order of magnitude of A's norm
	block   int     // width of the Krylov blocks
	margin  float64 // the share of its bound that an estimated residual must reach
	guarded bool    // the last of the k pairs is wanted only to show how far below the others it is
	state   Progress

	stalls    int     // rounds that made nothing more certain
	searchEps float64 // the precision in which the last round found its vectors
}

// triplets are singular triplets of A in descending order.
type triplets[T kernels.Float] struct {
	u, v              blas.Dense[T]
	values, residuals []float64
	atu               blas.Dense[T] // A'U, until the next product
}

func (t triplets[T]) len() int { return len(t.values) }

func (t triplets[T]) first(n int) triplets[T] {
	return triplets[T]{u: t.u.ColRange(0, n), v: t.v.ColRange(0, n), values: t.values[:n], residuals: t.residuals[:n]}
}

// solve factors op, whose norm is size, or of that order.
func solve[T kernels.Float](ctx context.Context, p *par.Pool, op operand.Op[T], size float64, k int, opts Options) (*Result, error) {
	op, exp := normalized(op, size)
	s := &solver[T]{
		ctx: ctx, pool: p, work: orth.NewWorkspace[T](p, opts.Seed), op: op,
		opts: opts, k: k, size: math.Ldexp(size, exp), state: Progress{K: k},
	}
	if s.m, s.n = op.Dims(); s.m < s.n {
		s.m, s.n, s.flip = s.n, s.m, blas.Trans
	}
	defer s.release()
	best, certain, err := s.run()
	if err != nil {
		return nil, err
	}

	res := &Result{Values: best.values, Residuals: best.residuals, Norm: size, Method: s.method, Iterations: s.state.Iterations, Converged: certain == k, workers: opts.Workers}
	for i := range k {
		res.Values[i], res.Residuals[i] = math.Ldexp(res.Values[i], -exp), math.Ldexp(res.Residuals[i], -exp)
	}
	u, v := orth.As[float64](p, best.u), orth.As[float64](p, best.v)
	if s.flip {
		u, v = v, u
	}
	fixSigns(p, u, v)
	res.U, res.V = asMat(u), asMat(v)
	if !res.Converged && opts.Passes == 0 {
		err = fmt.Errorf("%w: %d of %d triplets met the tolerance %g after %d iterations", ErrNotConverged, certain, k, s.opts.Tol, res.Iterations)
	}
	return res, err
}

func (s *solver[T]) release() {
	s.long.Release()
	s.work.Release()
	if op, ok := s.op.(operand.Releaser); ok {
		op.Release()
	}
}

// run returns the best k triplets, and how many of the leading ones are certain.
func (s *solver[T]) run() (best triplets[T], certain int, err error) {
	s.setDefaults()
	if s.roughPays() {
		if best, err = s.tryRough(); err != nil || best.len() > 0 {
			return best, best.len(), err
		}
	}
	if err := s.plan(); err != nil {
		return best, 0, err
	}
	return s.rounds()
}

// rounds is run, once there is a plan.
func (s *solver[T]) rounds() (best triplets[T], certain int, err error) {
	const maxStalls = 3
	for {
		v := blas.NewDense[T](s.n, s.k, nil)
		orth.Copy(v.ColRange(0, s.locked.len()), s.locked.v)
		complete, err := s.find(v.ColRange(s.locked.len(), s.k))
		if err != nil {
			return best, 0, err
		}
		if best, err = s.rayleighRitz(v); err != nil {
			return best, 0, err
		}
		converged, err := s.converged(best)
		if err != nil {
			return best, 0, err
		}
		certain = min(converged, s.locked.len()+complete)
		s.state.Converged = certain
		s.report()

		switch {
		case certain < converged:
			s.block *= 2 // so that many copies take few rounds
		case certain <= s.locked.len():
			s.stalls++
			s.margin /= 8
			refine(s.pool, s.op)
		}
		if certain == s.k || s.stalls == maxStalls || s.state.Iterations >= s.opts.MaxIter {
			return best, certain, nil
		}
		s.locked, s.gram = best.first(certain), blas.Dense[T]{}
	}
}

// within returns how many of the leading triplets are within their bounds.
func (s *solver[T]) within(t triplets[T]) int {
	for i, value := range t.values {
		if !(t.residuals[i] <= s.bound(value, t.values[0])) {
			return i
		}
	}
	return t.len()
}

// converged returns how many of the leading triplets are within their bounds, and
// large enough for the search to have ranked them. The rounding error of the Gram
// operator can hide a larger value among small ones, whose residuals do not show it.
func (s *solver[T]) converged(t triplets[T]) (int, error) {
	largest := t.values[0]
	noise := s.searchEps * largest * t.values[s.locked.len()]
	within, ranked := s.within(t), 0
	for _, value := range t.values[:within] {
		if bound := s.bound(value, largest); noise > bound*(2*value+bound) {
			break
		}
		ranked++
	}
	if ranked == within || s.k == s.n {
		return within, nil
	}
	// A matrix of low rank is spared another round by showing that nothing is left.
	if floor := s.bound(0, largest); within == s.k && t.values[s.k-1] <= floor {
		if rest, err := s.remainder(t.u); err != nil || rest <= floor/2 {
			return within, err
		}
	}
	return ranked, nil
}

// remainder returns a random estimate, which errs high, of the norm of the part of A
// outside the span of u.
func (s *solver[T]) remainder(u blas.Dense[T]) (float64, error) {
	x, y := blas.NewDense[T](s.n, blockWidth, nil), s.long.Get(s.m, blockWidth)
	s.work.Randomize(x)
	if err := s.mul(blas.NoTrans, y, x); err != nil {
		return 0, err
	}
	s.work.Project(y, u)
	return operand.Matrix[T]{Dense: y}.Norm(s.pool)
}

// find sets v to the leading right vectors that are not locked, as nearly as the
// Gram operator shows them. No value is missing among the first complete of them.
func (s *solver[T]) find(v blas.Dense[T]) (complete int, err error) {
	if c := s.coarse(); c != nil {
		s.searchEps = operand.Eps[float32]()
		return s.findCoarsely(c, v)
	}
	s.searchEps = operand.Eps[T]()
	capacity := s.capacity(v.Cols)
	if s.method != Direct && capacity > 0 {
		return newLanczos(s, v.Cols, capacity).run(v)
	}
	if s.locked.len() == 0 {
		s.method = Direct
	}
	return v.Cols, s.direct(v)
}

// bound returns the largest residual of a converged triplet.
func (s *solver[T]) bound(value, largest float64) float64 {
	floor := 100 * operand.Eps[T]() * largest
	if s.opts.Method == Randomized {
		// Some singular value lies within the residual. That it is the right one is
		// likely, not certain: on flat spectra the error reaches half the residual.
		return max(s.opts.Tol*value, floor)
	}
	return max(s.opts.Tol*min(largest, 100*value), floor)
}

// step counts a block product with A'A.
func (s *solver[T]) step() {
	s.state.Iterations++
	s.report()
}

func (s *solver[T]) report() {
	if s.opts.Progress != nil {
		state := s.state
		state.Converged = min(state.Converged, state.K) // a guard does not count
		s.opts.Progress(state)
	}
}
