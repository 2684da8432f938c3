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
	ws := newWorkspace(opts.Workers)
	defer ws.close()
	if trials, err = tryEach(ctx, ws, a, ks, opts); err != nil {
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

func tryEach(ctx context.Context, ws workspace, a mat.Matrix, ks []int, opts Options) ([]Trial, error) {
	if len(ks) == 0 {
		return nil, errors.New("there are no values of k to choose from")
	}
	if opts.W != nil || opts.H != nil {
		return nil, errors.New("starting factors fit only one k, so k cannot be chosen")
	}
	opts, in, err := prepare(ws, a, opts, ks...)
	if err != nil {
		return nil, err
	}
	s, err := newSplit(ws, in, &opts, 0)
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
		res, err := fit(ctx, ws, s.rest, k, opts)
		if err != nil {
			return nil, err
		}
		wrong, total := s.missed(res, nil)
		trials[i] = Trial{K: k, Fitted: res.RelativeError, HeldOut: math.Sqrt(wrong / total), Converged: res.Converged}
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

// newSplit hides cells of in, which differ with the number of the draw. It returns
// nil if there is too little to hide.
func newSplit(ws workspace, in *input, opts *Options, draw int) (*split, error) {
	if in.cells < minSplitCells {
		return nil, nil
	}
	a, rng := in.matrix(), rand.New(rand.NewPCG(opts.Seed, uint64(in.cells)+uint64(draw)<<48))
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
		s.rest, err = newInput(ws, a, Missing{Mask: hidden, Unstored: in.unstored}, opts.Loss)
	}
	return s, err
}

// missed returns the sums of the squares of the errors of res on the hidden cells,
// and of those cells, after dividing each column by its unit if units is not nil.
func (s *split) missed(res *Result, units []float64) (wrong, total float64) {
	for _, c := range s.held {
		unit := s.rest.scale
		if units != nil {
			unit = units[c.col]
		}
		a, predicted := c.value/unit, res.Predict(c.row, c.col)/unit
		wrong, total = wrong+(a-predicted)*(a-predicted), total+a*a
	}
	return wrong, total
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
