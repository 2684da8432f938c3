package table

import (
	"math"
	"regexp"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// totalName matches what spreadsheets, R's addmargins and pandas call a margin.
var totalName = regexp.MustCompile(`(?i)^((grand )?(totals?|sum):?|all)$`)

// dropTotals leaves out the margins of a cross table. A last column of sums goes
// only along with a last row of them, since by itself it may be a wanted variable.
func (t *Table) dropTotals(l *layout) {
	last := t.Rows - 1
	if last < 2 || !slices.ContainsFunc(t.Fields, func(f Field) bool { return totalName.MatchString(f.Values[last]) }) {
		return
	}
	sums := make([]float64, t.Cols)
	for row := range slices.Chunk(t.Values[:last*t.Cols], t.Cols) {
		for j, x := range row {
			if !math.IsNaN(x) {
				sums[j] += x
			}
		}
	}
	if !areSums(t.Values[last*t.Cols:], sums) {
		l.notef("the last row is called a total but is not the sum, so it is data")
		return
	}
	l.notef("left out the last row, a total")
	t.Rows, t.Values = last, t.Values[:last*t.Cols]
	for i := range t.Fields {
		t.Fields[i].Values = t.Fields[i].Values[:last]
	}
	if t.Cols > 2 && t.Names != nil && totalName.MatchString(t.Names[t.Cols-1]) && t.lastColumnSums() {
		l.notef("left out the last column, a total")
		kept := t.Values[:0]
		for row := range slices.Chunk(t.Values, t.Cols) {
			kept = append(kept, row[:t.Cols-1]...)
		}
		t.Cols, t.Names, t.Values = t.Cols-1, t.Names[:t.Cols-1], kept
	}
	t.Missing = floats.Count(math.IsNaN, t.Values)
}

func (t *Table) lastColumnSums() bool {
	totals, sums := make([]float64, t.Rows), make([]float64, t.Rows)
	for i := range t.Rows {
		row := t.Values[i*t.Cols:][:t.Cols]
		totals[i] = row[t.Cols-1]
		for _, x := range row[:t.Cols-1] {
			if !math.IsNaN(x) {
				sums[i] += x
			}
		}
	}
	return areSums(totals, sums)
}

// areSums reports whether most of the totals that are given equal their sums, to
// within what rounding for display allows.
func areSums(totals, sums []float64) bool {
	agree := 0
	for i, total := range totals {
		if math.Abs(total-sums[i]) <= 0.01*math.Abs(total) {
			agree++
		}
	}
	return 2*agree > len(totals)-floats.Count(math.IsNaN, totals)
}
