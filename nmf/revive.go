package nmf

import (
	"cmp"
	"math"
	"slices"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/kernels"
)

const (
	// maxRevivals ends the attempts for features that the data has no use for.
	maxRevivals = 4
	// revivalSample is how many rows are searched for ones that are fitted badly.
	revivalSample = 256
)

// revive seeds the dead features, those that are zero in either factor.
func (s *solver[T]) revive() {
	if floored(s.run.method, s.opts.Loss) || s.revivals == maxRevivals || len(s.dead(s.w.moments)) == 0 {
		return
	}
	// Extrapolation may have clipped all of a feature that the fit still uses.
	if dead := s.dead(momentsOf(s.ws, s.w.last)); len(dead) > 0 {
		s.revivals++
		s.seed(dead)
	}
}

// dead returns the features that add nothing, given these moments of W.
func (s *solver[T]) dead(w moments) (dead []int) {
	for j := range s.k {
		if s.in.negligible(j, w, s.h.moments) {
			dead = append(dead, j)
		}
	}
	return dead
}

// seed gives each dead feature the part of some row that the fit leaves unexplained.
// Its column of W is zero until the next update, so the loss cannot rise.
func (s *solver[T]) seed(dead []int) {
	rows := s.worstRows()
	dead = dead[:min(len(dead), len(rows))]
	columns := blas.NewDense[T](len(dead), s.in.cols, nil)
	for d := range dead {
		column := columns.Row(d)
		s.eachShortfall(rows[d].Index, func(c int, short T) { column[c] = short })
		kernels.Scale(T(math.Sqrt(float64(len(column))/rows[d].Value)), column, column)
	}
	setDead := func(value func(d, i int) T) func(blas.Dense[T]) {
		return func(x blas.Dense[T]) {
			for i := range x.Rows {
				for d, j := range dead {
					x.Row(i)[j] = value(d, i)
				}
			}
		}
	}
	s.edit(s.w, setDead(func(_, _ int) T { return 0 }))
	s.edit(s.h, setDead(func(d, i int) T { return columns.Row(d)[i] }))
}

// worstRows returns a sample of the rows that the fit falls short of, each with
// the sum of the squares of its shortfall, largest first.
func (s *solver[T]) worstRows() (rows []Entry) {
	stride := max(1, s.in.rows/max(revivalSample, 2*s.k))
	for i := s.rng.IntN(stride); i < s.in.rows; i += stride {
		sum := 0.
		s.eachShortfall(i, func(_ int, short T) { sum += float64(short) * float64(short) })
		if sum > 1e-20 {
			rows = append(rows, Entry{i, sum})
		}
	}
	slices.SortStableFunc(rows, func(a, b Entry) int { return cmp.Compare(b.Value, a.Value) })
	return rows
}

// eachShortfall calls f for the entries of row i that exceed their fitted values.
func (s *solver[T]) eachShortfall(i int, f func(column int, short T)) {
	s.views.eachEntry(i, func(c int, a T) {
		if short := a - kernels.Dot(s.w.last.Row(i), s.h.ahead.Row(c)); short > 0 {
			f(c, short)
		}
	})
}
