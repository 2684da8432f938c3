package matfile

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/internal/prep"
	"github.com/lowrank-go/lowrank/internal/table"
)

// chooseColumns keeps the columns in only, or all if that is empty, less those in
// exclude. Unless they are ordered, they can be given only by label.
func (m *Matrix) chooseColumns(only, exclude []string, ordered bool) error {
	_, cols := m.Data.Dims()
	positions := 0
	if ordered {
		positions = cols
	}
	names, listed := table.NewNames(m.Cols.Labels, positions), map[int]bool{}
	for _, choice := range []struct {
		names []string
		keep  bool
	}{{only, true}, {exclude, false}} {
		for _, name := range choice.names {
			found, err := names.Find(name)
			if err != nil {
				return err
			}
			for _, j := range found {
				listed[j] = choice.keep
			}
		}
	}
	var kept []int
	for j := range cols {
		if keep, ok := listed[j]; keep || !ok && len(only) == 0 {
			kept = append(kept, j)
		}
	}
	if kept == nil {
		return errors.New("--exclude leaves no column")
	}
	m.notef("columns left out: %d", cols-len(kept))
	return m.TakeColumns(kept, m.Cols.Select(kept))
}

// TakeColumns makes column from[j] of m its column j, or zeros where from[j] is
// negative. No column may be taken twice.
func (m *Matrix) TakeColumns(from []int, axis Axis) (err error) {
	p := par.New(0)
	defer p.Close()
	if m.Data, err = prep.Columns(p, m.Data, from); err != nil {
		return err
	}
	if m.Cols = axis; m.Missing > 0 {
		m.Missing = countEmpty(m.Data)
	}
	return nil
}

func countEmpty(a mat.Matrix) (n int) {
	operand.EachNonZero(a, func(_, _ int, v float64) {
		if math.IsNaN(v) {
			n++
		}
	})
	return n
}
