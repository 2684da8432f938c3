package nmf

import (
	"context"
	"math"
	"slices"

	"github.com/lowrank-go/lowrank/internal/operand"
)

// chooseShrink returns the least Shrink that predicts held-out cells about as well as
// the best. It walks from a first guess in whichever direction the error falls.
func chooseShrink(ctx context.Context, ws workspace, in *input, k int, opts Options) (float64, error) {
	const ratio, maxSteps = 3., 6
	splits, err := newSplits(ws, in, &opts)
	// The guess suits ratings, where nearly every cell is missing.
	known := in.cells / float64(in.rows) / float64(in.cols)
	guess := float64(k) * max(0.1, 4*(1-known))
	switch {
	case err != nil:
		return 0, err
	case splits == nil && in.cells > float64(k*(in.rows+in.cols-k)):
		return 0, nil // too few cells to hide any, yet more than the fit has unknowns
	case splits == nil:
		return guess / ratio, nil
	}
	opts.Tol, opts.Restarts, opts.Progress = max(opts.Tol, 2e-3), 0, nil
	units, spread := columnUnits(in, false)
	best, least, missed := 0., math.Inf(1), map[float64]float64{}
	improves := func(shrink float64) bool {
		var wrong, total float64
		for _, s := range splits {
			var res *Result
			if opts.Shrink = shrink; err == nil {
				res, err = fit(ctx, ws, s.rest, k, opts)
			}
			if err != nil {
				return false
			}
			w, t := s.missed(res, units)
			wrong, total = wrong+w, total+t
		}
		if missed[shrink] = math.Sqrt(wrong / total); missed[shrink] >= least {
			return false
		}
		best, least = shrink, missed[shrink]
		return true
	}
	improves(guess)
	if spread > ratio {
		// The largest columns rule the penalty. These guesses spare the typical ones.
		improves(guess / spread)
		improves(guess / spread / spread)
	}
	down := 0
	for down < maxSteps && improves(best/ratio) {
		down++
	}
	for up := 0; down == 0 && up < maxSteps && improves(best*ratio); {
		up++
	}
	// Data with little noise may need none, and only then is an exact fit exact.
	if down == maxSteps || least < 0.05 || known > 0.5 {
		improves(-1)
	}
	// Shrinking blurs the fit to the known cells. The more of those there are, the more
	// it has to gain on the others.
	for shrink, e := range missed {
		if e <= least*(1+0.05*known) {
			best = min(best, shrink)
		}
	}
	return max(0, best), err
}

// newSplits returns one split, or several of a small table, where a single one hides
// too few cells to judge by. It returns none if there is too little to hide.
func newSplits(ws workspace, in *input, opts *Options) (splits []*split, err error) {
	const enoughCells, maxDraws = 500, 8
	for draw, held := 0, 0; draw < maxDraws && held < enoughCells; draw++ {
		s, err := newSplit(ws, in, opts, draw)
		if err != nil {
			return nil, err
		}
		if s != nil {
			splits, held = append(splits, s), held+len(s.held)
		}
	}
	return splits, nil
}

// columnUnits returns the root mean square of the non-zeros of each column, or the
// median of those if that is more. In these units, one large column cannot choose a
// Shrink that ruins the others. spread is the largest unit over the least. With trim,
// each column of several non-zeros leaves out its largest.
func columnUnits(in *input, trim bool) (units []float64, spread float64) {
	units, counts, tops := make([]float64, in.cols), make([]float64, in.cols), make([]float64, in.cols)
	operand.EachNonZero(in.matrix(), func(_, j int, v float64) {
		square := (v / in.scale) * (v / in.scale)
		units[j], tops[j] = units[j]+min(square, tops[j]), max(square, tops[j])
		counts[j]++
	})
	var sorted []float64
	for j, squares := range units {
		if trim && squares > 0 {
			counts[j]--
		} else {
			squares += tops[j]
		}
		if squares > 0 {
			units[j] = in.scale * math.Sqrt(squares/counts[j])
			sorted = append(sorted, units[j])
		}
	}
	if sorted == nil {
		sorted = []float64{1}
	}
	slices.Sort(sorted)
	median := sorted[(len(sorted)-1)/2]
	for j, unit := range units {
		units[j] = max(unit, median)
	}
	return units, sorted[len(sorted)-1] / median
}
