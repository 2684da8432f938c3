// Package moments finds the mean and spread of each column of a matrix in one
// pass, whatever the offset and magnitude of the column.
package moments

import (
	"cmp"
	"math"
	"slices"

	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

// Columns describes the columns of a matrix.
type Columns struct {
	Mean []float64
	// Spread is the root mean square of the deviations from Mean. It is zero only
	// for a constant column, whose Mean is then exact.
	Spread []float64
}

// Scale returns what R's scale divides column j by, in a matrix of that many
// rows: the standard deviation if the column is centred, and otherwise the root
// mean square, both with rows - 1 as the divisor.
func (c Columns) Scale(j, rows int, centered bool) float64 {
	s := c.Spread[j]
	if !centered {
		s = math.Hypot(s, c.Mean[j])
	}
	return s * math.Sqrt(float64(rows)/float64(max(1, rows-1)))
}

// sums holds, for one column, the totals of d, |d| and d², where d is an entry
// less shift. A shift among the entries keeps the squares from cancelling.
type sums struct{ shift, sum, abs, squares float64 }

// Of describes the columns of m, which has at least one row. An infinite entry is
// an error, and so is NaN unless missing is set, in which case it is skipped.
func Of[T kernels.Float](p *par.Pool, m operand.Matrix[T], missing bool) (Columns, error) {
	rows, cols := m.Dims()
	c := Columns{Mean: make([]float64, cols), Spread: make([]float64, cols)}
	tiny := 0x1p-900
	if m.Sparse == nil && operand.Single[T]() {
		tiny = 0x1p-90
	}
	n := float64(rows)
	sweep(p, m, func(j int, s sums) {
		offset := s.sum / n
		variance := s.squares/n - offset*offset
		c.Mean[j] = s.shift + offset
		rounding := c.Mean[j] - s.shift - offset // matters if the spread is a few ulps
		c.Spread[j] = math.Sqrt(variance + rounding*rounding)
		if sound := variance >= tiny && variance <= math.MaxFloat64 && offset*offset <= 64*variance; !sound && s.abs != 0 {
			c.Spread[j] = math.NaN()
		}
	})

	// What is left overflowed, underflowed, cancelled or met an entry that is no number.
	var bad error
	eachColumn(m, func(j int) bool { return math.IsNaN(c.Spread[j]) }, func(j int, stored []float64) bool {
		zeros := rows - len(stored)
		if missing {
			stored = slices.DeleteFunc(stored, math.IsNaN)
		}
		if c.Mean[j], c.Spread[j] = careful(stored, zeros); !(c.Spread[j] <= math.MaxFloat64) {
			bad = m.Check("finite", func(v T) bool { return !math.IsInf(float64(v), 0) && (missing || !math.IsNaN(float64(v))) })
			bad = cmp.Or(bad, error(&operand.LineError{Index: j, Problem: "has entries that are too large; scale them down"}))
		}
		return bad == nil
	})
	return c, bad
}

// eachColumn passes a copy of the stored entries of each wanted column to yield,
// until that returns false.
func eachColumn[T kernels.Float](m operand.Matrix[T], wanted func(j int) bool, yield func(j int, stored []float64) bool) {
	rows, cols := m.Dims()
	var which []int
	for j := range cols {
		if wanted(j) {
			which = append(which, j)
		}
	}
	if which == nil {
		return
	}
	var column func(j int) []float64
	if m.Sparse != nil {
		lists := make([][]float64, cols)
		m.Sparse.DoNonZero(func(i, j int, v float64) {
			if m.Transposed {
				j = i
			}
			if wanted(j) {
				lists[j] = append(lists[j], v)
			}
		})
		column = func(j int) []float64 { return lists[j] }
	} else {
		x, down, across := make([]float64, rows), m.Dense.Stride, 1
		if m.Transposed {
			down, across = across, down
		}
		column = func(j int) []float64 {
			for i := range x {
				x[i] = float64(m.Dense.Data[i*down+j*across])
			}
			return x
		}
	}
	for _, j := range which {
		if !yield(j, column(j)) {
			return
		}
	}
}

// careful is the two-pass algorithm on x, which it scales in place, and a number
// of zeros.
func careful(x []float64, zeros int) (mean, spread float64) {
	if len(x) == 0 {
		return 0, 0
	}
	largest := 0.0
	for _, v := range x {
		largest = max(largest, math.Abs(v))
	}
	_, exp := math.Frexp(largest)
	exp = min(max(exp, -1000), 1000)
	unit, z, n := math.Ldexp(1, -exp), float64(zeros), float64(len(x)+zeros)
	first := x[0] * unit
	offset := -z * first
	for i, v := range x {
		x[i] = v*unit - first
		offset += x[i]
	}
	offset /= n
	mean = first + offset
	kernels.Center(mean-first, 1, 0, x, x)
	return mean / unit, math.Sqrt((kernels.Dot(x, x)+z*mean*mean)/n) / unit
}
