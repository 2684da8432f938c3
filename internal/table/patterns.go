package table

import (
	"math"
	"slices"
)

// inPattern reports whether t and its body are one matrix of a kind whose first row
// often looks like an axis. Names would not fit the numbers below them so well.
func (t topRow) inPattern() bool {
	rows := [][]float64{t.values}
	for _, r := range t.body {
		row := numbersOf(r)
		if len(row) != len(t.values) {
			return false
		}
		rows = append(rows, row)
	}
	all := slices.Concat(rows...)
	return countsFrom(all, 0) || countsFrom(all, 1) || symmetric(rows) || multiples(rows)
}

// symmetric reports whether the leading square of rows is, as in a matrix of distances
// or correlations. A square of two proves little unless it is the whole.
func symmetric(rows [][]float64) bool {
	n := min(len(rows), len(rows[0]))
	for i := range n {
		for j := range i {
			if rows[i][j] != rows[j][i] {
				return false
			}
		}
	}
	return n > 2 || len(rows) == len(rows[0])
}

// multiples reports whether several rows are multiples of the first, to six digits.
func multiples(rows [][]float64) bool {
	top, last := rows[0], len(rows[0])-1
	for _, row := range rows[1:] {
		for j, x := range row {
			if want := top[j] * row[last] / top[last]; row[last] == 0 || !(math.Abs(x-want) <= 2e-5*math.Abs(x)) {
				return false
			}
		}
	}
	return len(rows) > 2 && last > 1
}

// startsSteps reports whether the first column goes on from t in equal steps, as in
// the table of a function, whose first row is often whole.
func (t topRow) startsSteps() bool {
	return t.cell(0).class == number && len(t.body) > 2 && evenlySpaced(append(t.values[:1:1], valuesOf(t.body, 0)...))
}
