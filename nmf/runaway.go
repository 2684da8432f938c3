package nmf

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/internal/operand"
)

// With little or no shrinking, a feature can fit some noise in a row and a column by
// growing without bound in the gap where they cross. Held-out cells seldom show that.

// fitShrunk is fit with the default Shrink for missing cells. A fit that goes far above
// every known cell gives way to a more shrunk one, if that has a much lower peak and the
// known cells do not tell against it.
func fitShrunk(ctx context.Context, ws workspace, in *input, k int, opts Options) (*Result, error) {
	chosen, err := chooseShrink(ctx, ws, in, k, opts)
	if err != nil {
		return nil, err
	}
	earlier := 0 // runs
	if report := opts.Progress; report != nil {
		opts.Progress = func(p Progress) {
			p.Run += earlier
			report(p)
		}
	}
	opts.Shrink = cmp.Or(chosen, -1)
	res, err := fit(ctx, ws, in, k, opts)
	stronger := slices.DeleteFunc([]float64{1e-4, 1e-3, 0.01, 0.1, 1}, func(shrink float64) bool { return shrink <= chosen })
	if err != nil || len(stronger) == 0 {
		return res, err
	}
	largest, units := largestCell(in)
	top, limit := peakOf(res, units), 2*largest
	for _, opts.Shrink = range stronger {
		if top.value <= limit {
			break
		}
		earlier += opts.Restarts + 1
		next, err := fit(ctx, ws, in, k, opts)
		if err != nil {
			return nil, err
		}
		// A peak that is just too high may be mended at no cost, though halving it would spoil the fit.
		lower := peakOf(next, units)
		mended := lower.value <= limit && next.RelativeError <= res.RelativeError+1e-3
		if (mended || lower.value < top.value/2) && !top.isNeeded(in, res, next) {
			res, top = next, lower
		}
	}
	return res, nil
}

// largestCell returns the largest known cell, in the units for peaks. A peak in a gap is no
// part of the unit of its column, so neither is the largest known cell of each. A column
// without known non-zeros is drawn to the average one, which the largest columns rule.
func largestCell(in *input) (largest float64, units []float64) {
	trimmed, _ := columnUnits(in, true)
	units = slices.Repeat([]float64{slices.Max(trimmed)}, in.cols)
	operand.EachNonZero(in.matrix(), func(_, j int, v float64) {
		largest, units[j] = max(largest, v/trimmed[j]), trimmed[j]
	})
	return largest, units
}

// A peak is the most that one feature adds to a cell, in the unit of its column.
type peak struct {
	value    float64
	row, col int
}

func peakOf(r *Result, units []float64) (top peak) {
	var w []float64
	h := make([]float64, len(units))
	for c := range r.Weights {
		w = mat.Col(w, c, r.W)
		i, j := floats.MaxIdx(w), floats.MaxIdx(floats.DivTo(h, r.H.RawRowView(c), units))
		if value := w[i] * h[j]; value > top.value {
			top = peak{value, i, j}
		}
	}
	return top
}

// isNeeded reports whether the fit without the peak is clearly the worse. A true peak is
// set by the ratios between its row, its column and the other cells, so halving it moves
// one of those by a quarter, however small its entries are. Noise cancels in that drift.
// Other features may hide it, and then the misfits must grow by more than the noise.
func (p peak) isNeeded(in *input, with, without *Result) bool {
	const quarter = 0.12 // as a misfit
	before, after := p.misfits(in, with), p.misfits(in, without)
	worse := without.RelativeError > 1.2*with.RelativeError
	for part := range before {
		drifts := math.Abs(after[part].signed-before[part].signed) > quarter
		if drifts || worse && after[part].size > before[part].size+before[elsewhere].size+0.05 {
			return true
		}
	}
	return false
}

// The parts of a matrix, as seen from a peak.
const (
	elsewhere = iota
	itsRow
	itsColumn
	parts
)

// A misfit holds the means of (a - fit) / (a + fit) and of its size.
type misfit struct{ signed, size float64 }

// misfits returns that of the known non-zeros of each part.
func (p peak) misfits(in *input, r *Result) (means [parts]misfit) {
	var counts [parts]float64
	operand.EachNonZero(in.matrix(), func(i, j int, a float64) {
		part, fit := elsewhere, r.Predict(i, j)
		if i == p.row {
			part = itsRow
		} else if j == p.col {
			part = itsColumn
		}
		counts[part]++
		m, share := &means[part], (a-fit)/(a+fit)
		m.signed += (share - m.signed) / counts[part]
		m.size += (math.Abs(share) - m.size) / counts[part]
	})
	return means
}
