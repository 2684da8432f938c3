package nmf

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/kernels"
)

// Result is a factorization A ≈ W H. It is safe to read from many goroutines.
//
// Each row of H has unit Euclidean length, so W is in the units of A. Features
// are ordered by weight, the heaviest first.
type Result struct {
	// W is m x k: how much of each feature each row has.
	W *mat.Dense
	// Model holds H, and projects new rows.
	Model
	// Weights holds the length of each column of W, which is the Frobenius norm of
	// the feature's part of the fit.
	Weights []float64
	// Dead is the number of features that the fit found no use for, because the
	// matrix has fewer or a penalty is heavy. They come last, and are zero.
	Dead int
	// RelativeError is |A - W H| / |A| in the Frobenius norm, over the known cells,
	// whichever loss was used. Its square is rounded to about 1e-7 at worst.
	RelativeError float64
	// Objective is the loss of W and H with any penalties: |A - W H|², or the
	// divergence.
	Objective float64
	// Losses holds the lowest objective reached after each iteration. Solving W for
	// the final H then lowers it to Objective. Both are rounded to about 1e-14 of |A|²
	// (under the divergence, of the sum of A), or to 1e-7 of it if that is below Tol of them.
	Losses []float64
	// Shrink is the value of Options.Shrink that was used.
	Shrink float64
	// Iterations is the length of Losses, and the last count that Options.Progress
	// was given for the run that is returned.
	Iterations int
	// Converged reports whether the run met its tolerance.
	Converged bool

	averageW, averageH []float64
}

// setFactors sets all that has a place for each feature, in order of weight.
func (r *Result) setFactors(f *finalFit) {
	k := f.w.Cols
	order := count[int](k)
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(f.moments.squares(b), f.moments.squares(a)) })
	for _, j := range order {
		r.Weights = append(r.Weights, f.in.scale*math.Sqrt(f.moments.squares(j)))
		r.averageW, r.averageH = append(r.averageW, f.in.scale*f.moments.mean(j)), append(r.averageH, f.features.mean(j))
		if f.moments.squares(j) == 0 {
			r.Dead++
		}
	}

	r.W = f.unscaledW(order)
	h := blas.NewDense[float64](k, f.h.Rows, nil)
	f.ws.Range(h.Cols, rowGrain(f.h), func(lo, hi, _ int) {
		for c, j := range order[:k-r.Dead] {
			src, dst := f.h.Data[lo*f.h.Stride+j:], h.Row(c)[lo:hi]
			for i := range dst {
				dst[i] = src[i*f.h.Stride]
			}
		}
	})
	r.H = mat.NewDense(h.Rows, h.Cols, h.Data)

	penalty := mat.NewDense(3, k, nil)
	for row, unit := range f.penaltyUnits() {
		for c, j := range order[:k-r.Dead] {
			penalty.Set(row, c, unit*f.penalty.rows()[row][j])
		}
	}
	if mat.Max(penalty) > 0 {
		r.Penalty = penalty
	}
}

// An Entry is a row, a column or a feature, with its value in some ranking.
type Entry struct {
	Index int
	Value float64
}

// TopColumns returns the n columns that are largest in a feature, largest first.
// Like the other rankings it leaves out zeros, and so may return fewer.
func (m *Model) TopColumns(feature, n int) []Entry {
	row := m.H.RawRowView(feature)
	return top(len(row), n, func(j int) float64 { return row[j] })
}

// TopRows returns the n rows that have most of a feature.
func (r *Result) TopRows(feature, n int) []Entry {
	rows, _ := r.W.Dims()
	return top(rows, n, func(i int) float64 { return r.W.At(i, feature) })
}

// TopFeatures returns the n features that a row has most of.
func (r *Result) TopFeatures(row, n int) []Entry {
	w := r.W.RawRowView(row)
	return top(len(w), n, func(j int) float64 { return w[j] })
}

// Unknown stands for a row or a column that was not in the matrix.
const Unknown = -1

// Predict returns element (i, j) of W H. For a missing cell, that imputes it.
// Either index may be [Unknown], which is taken as the average row or column.
func (r *Result) Predict(i, j int) (fit float64) {
	w := r.averageW
	if i != Unknown {
		w = r.W.RawRowView(i)
	}
	if j == Unknown {
		return dot(w, r.averageH)
	}
	for c, v := range w {
		fit += v * r.H.At(c, j)
	}
	return fit
}

// TopUnseen returns the n columns with the highest predictions for a row, other
// than those in seen. For a sparse matrix of ratings, its Row method gives those.
func (r *Result) TopUnseen(row, n int, seen []int32) []Entry {
	_, cols := r.H.Dims()
	fit := make([]float64, cols)
	for c, w := range r.W.RawRowView(row) {
		kernels.Axpy(w, r.H.RawRowView(c), fit)
	}
	for _, j := range seen {
		fit[j] = 0
	}
	return top(len(fit), n, func(j int) float64 { return fit[j] })
}

// top returns the n largest positive values of count, the earlier of equals first.
func top(count, n int, value func(int) float64) []Entry {
	var best []Entry
	least := 0.
	prune := func() {
		slices.SortStableFunc(best, func(a, b Entry) int { return cmp.Compare(b.Value, a.Value) })
		if len(best) >= n {
			best, least = best[:n], best[n-1].Value
		}
	}
	if n <= 0 {
		return nil
	}
	for i := range count {
		if v := value(i); v > least {
			if best = append(best, Entry{i, v}); len(best)/2 > n {
				prune()
			}
		}
	}
	prune()
	return best
}
