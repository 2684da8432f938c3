// Package prep prepares counts for a factorization, and repeats the preparation
// on new rows. The steps run in the order of the fields of [Options]. Each maps
// zero to zero, so sparse data stays sparse, and none changes its input.
package prep

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/internal/moments"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

// Options choose the steps. The zero value chooses none.
type Options struct {
	// NormalizeRows scales each row so that its total is the median total of the
	// rows that are not empty.
	NormalizeRows bool
	// Log1p replaces x by log(1 + x).
	Log1p bool
	// TopVariable, if positive, keeps that many columns of largest variance, in
	// their own order.
	TopVariable int
	// Scale divides each column by its root mean square, as R's scale does without
	// centring.
	Scale bool

	// Missing says that NaN marks a missing cell, which stays NaN and enters no
	// total or variance. Otherwise NaN is an error.
	Missing bool
}

// Steps are a preparation, fitted to training data. They are safe to apply from
// many goroutines.
type Steps struct {
	Columns  int     // of the data before it is prepared
	RowTotal float64 // what each row is scaled to; zero if it is not
	Log1p    bool
	Keep     []int     // the columns that are kept, ascending; nil for all
	Scale    []float64 // the divisor of each kept column; nil for none

	// Missing is as in Options. It describes the data and not the model, so it is
	// not saved.
	Missing bool
}

// Fit fits the steps to a, and returns them with the prepared matrix, which has
// the precision of a. It shares the entries of a if there is nothing to do.
func Fit(p *par.Pool, a mat.Matrix, o Options) (Steps, mat.Matrix, error) {
	if operand.Is32(a) {
		return fit[float32](p, a, o)
	}
	return fit[float64](p, a, o)
}

func fit[T kernels.Float](p *par.Pool, a mat.Matrix, o Options) (Steps, mat.Matrix, error) {
	if o.TopVariable < 0 {
		return Steps{}, nil, fmt.Errorf("the number of most variable columns to keep is %d, but must be positive", o.TopVariable)
	}
	m, err := operand.Of[T](a)
	if err != nil {
		return Steps{}, nil, err
	}
	rows, cols := m.Dims()
	if err := operand.CheckRank(rows, cols, 1); err != nil {
		return Steps{}, nil, err
	}
	s := Steps{Columns: cols, Log1p: o.Log1p, Missing: o.Missing}
	if o == (Options{Missing: o.Missing}) {
		return s, asMatrix(m), nil
	}
	w := newWork(p, m, o.Missing)
	totals, err := w.rowTotals(o.NormalizeRows)
	if err != nil {
		return Steps{}, nil, err
	}
	if o.NormalizeRows {
		s.RowTotal = medianPositive(totals)
	}
	if err := w.mapEntries(totals, s.RowTotal, s.Log1p); err != nil {
		return Steps{}, nil, err
	}
	if selects := o.TopVariable > 0 && o.TopVariable < cols; selects || o.Scale {
		stats, err := moments.Of(p, w.Matrix, o.Missing)
		if err != nil {
			return Steps{}, nil, err
		}
		if selects {
			s.Keep = largest(stats.Spread, o.TopVariable)
		}
		if o.Scale {
			s.Scale = make([]float64, s.Width())
			for j := range s.Scale {
				s.Scale[j] = cmp.Or(stats.Scale(s.source(j), rows, false), 1)
			}
		}
	}
	out, err := w.mapColumns(s.Keep, s.Scale)
	return s, out, err
}

func medianPositive(totals []float64) float64 {
	x := slices.DeleteFunc(slices.Clone(totals), func(t float64) bool { return t == 0 })
	if len(x) == 0 {
		return 1
	}
	slices.Sort(x)
	return x[(len(x)-1)/2]/2 + x[len(x)/2]/2
}

// largest returns the places of the n largest values, ascending. Of equal values
// the earlier wins.
func largest(values []float64, n int) []int {
	order := make([]int, len(values))
	for j := range order {
		order[j] = j
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(cmp.Compare(values[j], values[i]), i-j) })
	return slices.Sorted(slices.Values(order[:n]))
}

// Apply prepares new rows as the training rows were prepared.
func (s Steps) Apply(p *par.Pool, a mat.Matrix) (mat.Matrix, error) {
	if operand.Is32(a) {
		return apply[float32](p, a, s)
	}
	return apply[float64](p, a, s)
}

func apply[T kernels.Float](p *par.Pool, a mat.Matrix, s Steps) (mat.Matrix, error) {
	m, err := operand.Of[T](a)
	if err != nil {
		return nil, err
	}
	switch rows, cols := m.Dims(); {
	case cols != s.Columns:
		return nil, fmt.Errorf("the matrix has %d columns, but the model was fitted to %d", cols, s.Columns)
	case rows == 0:
		return nil, errors.New("the matrix has no rows")
	case s.RowTotal == 0 && !s.Log1p && s.Keep == nil && s.Scale == nil:
		return asMatrix(m), nil
	}
	w := newWork(p, m, s.Missing)
	totals, err := w.rowTotals(s.RowTotal != 0)
	if err != nil {
		return nil, err
	}
	if err := w.mapEntries(totals, s.RowTotal, s.Log1p); err != nil {
		return nil, err
	}
	return w.mapColumns(s.Keep, s.Scale)
}

// Width returns the number of columns of prepared data.
func (s Steps) Width() int {
	if s.Keep != nil {
		return len(s.Keep)
	}
	return s.Columns
}

// source returns the column of the data that becomes column j of prepared data.
func (s Steps) source(j int) int {
	if s.Keep != nil {
		return s.Keep[j]
	}
	return j
}

// Locate corrects a solver's error about a cell or column of the prepared matrix so
// that it names the column of the data, and returns it.
func (s Steps) Locate(err error) error {
	if cell, ok := errors.AsType[*operand.CellError](err); ok && s.Keep != nil {
		return &operand.CellError{Row: cell.Row, Col: s.source(cell.Col), Value: cell.Value, Want: cell.Want}
	}
	if line, ok := errors.AsType[*operand.LineError](err); ok && s.Keep != nil && !line.IsRow {
		return &operand.LineError{Index: s.source(line.Index), Problem: line.Problem}
	}
	return err
}
