package nmf

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas/sparse"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

// A Trial is the outcome of fitting K features to all but some held-out cells.
type Trial struct {
	K int
	// Fitted and HeldOut are |A - W H| / |A| over the cells that the fit saw, and
	// over those that it did not.
	Fitted, HeldOut float64
	Converged       bool
}

// ChooseK hides a random tenth of the known cells of a, fits the rest with each
// number of features in ks, and measures how well the hidden cells are predicted.
// It returns the smallest k that does about as well as the best, and every trial.
//
// Of a large sparse matrix it hides no more cells than there are non-zeros. A
// trial that does not converge is marked so, and is no error.
func ChooseK(ctx context.Context, a mat.Matrix, ks []int, opts Options) (k int, trials []Trial, err error) {
	p := par.New(opts.Workers)
	defer p.Close()
	if trials, err = tryEach(ctx, p, a, ks, opts); err != nil {
		return 0, nil, fmt.Errorf("nmf: %w", err)
	}
	least := math.Inf(1)
	for _, t := range trials {
		least = min(least, t.HeldOut)
	}
	// Within 1% of the error, or of what the fit removes if that is less. The
	// constant evens out fits that are all exact but for their tolerance.
	enough := least + 0.01*min(least, math.Abs(1-least)) + 2e-4
	for _, t := range trials {
		if t.HeldOut <= enough && (k == 0 || t.K < k) {
			k = t.K
		}
	}
	return k, trials, nil
}

func tryEach(ctx context.Context, p *par.Pool, a mat.Matrix, ks []int, opts Options) ([]Trial, error) {
	if len(ks) == 0 {
		return nil, errors.New("there are no values of k to choose from")
	}
	if opts.W != nil || opts.H != nil {
		return nil, errors.New("starting factors fit only one k, so k cannot be chosen")
	}
	opts, in, err := prepare(p, a, opts, ks...)
	if err != nil {
		return nil, err
	}
	s, err := newSplit(p, in, &opts)
	if err != nil {
		return nil, err
	}
	if s == nil {
		return nil, fmt.Errorf("the matrix has too few known cells or non-zeros to choose k from: it needs about %d", minSplitCells)
	}
	if in.complete() && opts.Shrink == 0 {
		opts.Shrink = -1 // as in the fit that k is chosen for
	}
	trials := make([]Trial, len(ks))
	for i, k := range ks {
		if trials[i], err = s.try(ctx, p, k, opts); err != nil {
			return nil, err
		}
	}
	return trials, nil
}

const (
	heldShare     = 0.1
	minSplitCells = 30
)

// A split is an input with some known cells hidden.
type split struct {
	rest *input
	held []heldCell
}

type heldCell struct {
	row, col int
	value    float64
}

// newSplit hides cells of in. It returns nil if there is too little to hide.
func newSplit(p *par.Pool, in *input, opts *Options) (*split, error) {
	if in.cells < minSplitCells {
		return nil, nil
	}
	a, rng := in.matrix(), rand.New(rand.NewPCG(opts.Seed, uint64(in.cells)))
	s, mask, informative := &split{}, sparse.NewBuilder[float64](in.rows, in.cols), false
	hide := func(i, j int) {
		if in.gaps == nil || in.gaps.At(i, j) == 0 {
			s.held = append(s.held, heldCell{i, j, a.At(i, j)})
			informative = informative || a.At(i, j) > 0
			mask.Add(i, j, 1)
		}
	}
	if in.unstored {
		operand.EachStored(a, func(i, j int, _ float64) {
			if rng.Float64() < heldShare {
				hide(i, j)
			}
		})
	} else {
		// Geometric gaps pick each cell with this chance, in time for those picked.
		chance := min(heldShare, max(1e5, in.nonzeros)/in.cells)
		gap := func() int { return int(rng.ExpFloat64() / -math.Log1p(-chance)) }
		for i := range in.rows {
			for j := gap(); j < in.cols; j += 1 + gap() {
				hide(i, j)
			}
		}
	}
	if !informative {
		return nil, nil
	}
	if in.gaps != nil {
		in.gaps.DoNonZero(mask.Add)
	}
	hidden, err := mask.Build()
	if err == nil {
		s.rest, err = newInput(p, a, Missing{Mask: hidden, Unstored: in.unstored}, opts.Loss)
	}
	return s, err
}

// try fits the cells that are left, and predicts the hidden ones.
func (s *split) try(ctx context.Context, p *par.Pool, k int, opts Options) (Trial, error) {
	res, err := fit(ctx, p, s.rest, k, opts)
	if err != nil {
		return Trial{}, err
	}
	var wrong, total float64
	for _, c := range s.held {
		a := c.value / s.rest.scale
		miss := a - res.Predict(c.row, c.col)/s.rest.scale
		wrong, total = wrong+miss*miss, total+a*a
	}
	return Trial{K: k, Fitted: res.RelativeError, HeldOut: math.Sqrt(wrong / total), Converged: res.Converged}, nil
}

// chooseShrink returns the Shrink that best predicts held-out cells. It walks
// from a first guess in whichever direction the error falls.
func chooseShrink(ctx context.Context, p *par.Pool, in *input, k int, opts Options) (float64, error) {
	const ratio, maxSteps = 3., 6
	s, err := newSplit(p, in, &opts)
	// The guess suits ratings, where nearly every cell is missing.
	guess := float64(k) * max(0.1, 4*(1-in.cells/float64(in.rows)/float64(in.cols)))
	switch {
	case err != nil:
		return 0, err
	case s == nil && in.cells > float64(k*(in.rows+in.cols-k)):
		return 0, nil // too few cells to hide any, yet more than the fit has unknowns
	case s == nil:
		return guess / ratio, nil
	}
	opts.Tol, opts.Restarts, opts.Progress = max(opts.Tol, 2e-3), 0, nil
	best, least := 0., math.Inf(1)
	improves := func(shrink float64) bool {
		var t Trial
		if opts.Shrink = shrink; err == nil {
			t, err = s.try(ctx, p, k, opts)
		}
		if err != nil || t.HeldOut >= least {
			return false
		}
		best, least = shrink, t.HeldOut
		return true
	}
	improves(guess)
	down := 0
	for down < maxSteps && improves(best/ratio) {
		down++
	}
	for up := 0; down == 0 && up < maxSteps && improves(best*ratio); {
		up++
	}
	// Data with little noise may need none, and only then is an exact fit exact.
	if (down == maxSteps || least < 0.05) && improves(-1) {
		return 0, nil
	}
	return best, err
}

// matrix returns the input as a user would pass it.
func (in *input) matrix() mat.Matrix {
	if in.is32 {
		return userMatrix(in.single)
	}
	return userMatrix(in.double)
}

func userMatrix[T kernels.Float](m operand.Matrix[T]) mat.Matrix {
	var a mat.Matrix = m.Dense
	if m.Sparse != nil {
		a = m.Sparse
	}
	if m.Transposed {
		return a.T()
	}
	return a
}
