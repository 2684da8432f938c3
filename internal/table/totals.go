package table

import (
	"math"
	"regexp"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// What spreadsheets, R's addmargins and pandas call a margin. AutoSum gives no label.
var (
	totalName = lazyRegexp(`(?i)^((grand )?(totals?|sum):?|all)$`)
	meanName  = lazyRegexp(`(?i)^(mean|average|avg):?$`)
	noName    = lazyRegexp(`^$`)
)

// dropTotals leaves out the margins of a cross table. A last column of sums goes
// only along with a row of them, since by itself it may be a wanted variable.
func (t *Table) dropTotals(l *layout) {
	rows := t.Rows
	// A table may end in both sums and means.
	for end := t.Rows - 2; end < rows && t.Rows == rows; end++ {
		if t.areMargins(end, rows, 0, end) {
			t.keepRows(0, end)
			l.notef("left out the last %s", []string{"row, a total", "two rows, totals"}[rows-end-1])
		}
	}
	if t.areMargins(0, 1, 1, t.Rows) {
		t.keepRows(1, t.Rows)
		l.notef("left out the first row, a total")
	}
	if t.Rows == rows {
		if slices.ContainsFunc(t.Fields, func(f Field) bool { return totalName().MatchString(f.Values[rows-1]) }) {
			l.notef("the last row is called a total but is not the sum, so it is data")
		}
		return
	}
	if t.Cols > 2 && t.Names != nil && totalName().MatchString(t.Names[t.Cols-1]) && t.lastColumnSums() {
		l.notef("left out the last column, a total")
		kept := t.Values[:0]
		for row := range slices.Chunk(t.Values, t.Cols) {
			kept = append(kept, row[:t.Cols-1]...)
		}
		t.Cols, t.Names, t.Values = t.Cols-1, t.Names[:t.Cols-1], kept
	}
	t.Missing = floats.Count(math.IsNaN, t.Values)
}

func (t *Table) row(i int) []float64 { return t.Values[i*t.Cols:][:t.Cols] }

func (t *Table) keepRows(lo, hi int) {
	t.Rows, t.Values = hi-lo, t.Values[lo*t.Cols:hi*t.Cols]
	for i := range t.Fields {
		t.Fields[i].Values = t.Fields[i].Values[lo:hi]
	}
}

// areMargins reports whether each of the rows from first to end holds the sums or
// the means of those from lo to hi, and is labelled so.
func (t *Table) areMargins(first, end, lo, hi int) bool {
	if hi-lo < 2 {
		return false
	}
	for i := first; i < end; i++ {
		// A label that other rows have too, such as "average", is a class.
		alone := func(name *regexp.Regexp) bool {
			return slices.ContainsFunc(t.Fields, func(f Field) bool {
				return name.MatchString(f.Values[i]) && !slices.Contains(f.Values[lo:hi], f.Values[i])
			})
		}
		mean := alone(meanName())
		unlabelled := alone(noName()) && !slices.ContainsFunc(t.Fields, func(f Field) bool { return f.Values[i] != "" })
		if !mean && !alone(totalName()) && !unlabelled {
			return false
		}
		sums, counts := make([]float64, t.Cols), make([]float64, t.Cols)
		for r := lo; r < hi; r++ {
			for j, x := range t.row(r) {
				if !math.IsNaN(x) {
					sums[j], counts[j] = sums[j]+x, counts[j]+1
				}
			}
		}
		if mean {
			floats.Div(sums, counts)
		}
		if !areSums(t.row(i), sums) {
			return false
		}
	}
	return true
}

func (t *Table) lastColumnSums() bool {
	totals, sums := make([]float64, t.Rows), make([]float64, t.Rows)
	for i := range t.Rows {
		row := t.row(i)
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
	given, agree := 0, 0
	for i, total := range totals {
		// The empty columns of counts would agree with any row.
		if math.IsNaN(total) || total == 0 && sums[i] == 0 {
			continue
		}
		if given++; math.Abs(total-sums[i]) <= 0.01*math.Abs(total) {
			agree++
		}
	}
	return 2*agree > given
}
