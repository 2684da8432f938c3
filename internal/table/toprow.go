package table

import (
	"bytes"
	"slices"
)

// A topRow is a first record that is mostly numbers. It may yet be a header: of
// years, wavelengths, ids, or the 0, 1, 2 of pandas.
type topRow struct {
	record
	values []float64 // its numbers
	body   []record
}

func newTopRow(r record, body []record) topRow { return topRow{r, numbersOf(r), body} }

// typedRows is the most rows that a matrix typed as an example has. Those often
// begin with 1, 2, 3.
const typedRows = 6

// headingName matches words that head labels far more often than they are one.
var headingName = lazyRegexp(`(?i)^((sample|gene|user|item|country|state|region|class|label|target|species|group|subject|patient|row)([ _.]?(name|id|0))?|name|id|index|date|time)$`)

// namesColumns decides whether t is a header. It is one on strong signs, and data
// only if nothing sets it apart from the rows below.
func (f finder) namesColumns(t topRow) (bool, error) {
	if len(t.body) == 0 || len(t.values) == 0 {
		return false, nil
	}
	s := t.signs()
	short, indexed := len(t.fields) == f.width-1, distinctIntegers(t.body, 0)

	// A header may show itself by R's quotes, or by having no name, or a word, above
	// the row names.
	switch corner := short && !s.labelled || len(t.fields[0]) == 0 && filled(t.fields) == f.width-1; {
	case t.quotesLast && f.numeric[f.width-1] && t.shareOfRows(func(r record) bool { return r.quotesLast }) == 0,
		corner && (!f.numeric[0] || s.pandas || s.years || indexed && s.rises && !short || !short && s.axis()):
		return true, nil
	case short:
		return false, nil // a short row, which the reading of the body reports
	case corner && (s.ordered() && s.n > 2 || indexed && len(t.body) > 2):
		return false, errAmbiguousHeader
	case (s.ordered() || s.distinct && s.whole) && t.hasHeading(f.numeric):
		return true, nil
	case s.labelled && f.numeric[0]:
		return s.years || s.ordered() && s.n > 2 || s.counts && (s.n > 1 || s.pandas), nil
	}
	// Spaces are typed far more often than pandas writes them.
	s.pandas = s.pandas && f.sep != ' '
	switch {
	case t.inPattern():
		return false, nil
	case s.axis() && s.n < 5 && t.startsSteps():
		return false, errAmbiguousHeader
	case s.axis():
		return true, nil
	case s.standsOut():
		return false, errAmbiguousHeader
	}
	return false, nil
}

// namesLongTable is namesColumns for a long table, whose columns only pandas names
// by numbers. Names are those that the user has asked for.
func (f finder) namesLongTable(t topRow, names []string) (bool, error) {
	switch {
	case len(t.values) != filled(t.fields) || !countsFrom(t.values, 0):
		return false, nil
	case slices.Contains(names, "0"): // no position
		return true, nil
	case f.sep == ',':
		return false, errAmbiguousHeader
	}
	return false, nil
}

// hasHeading reports whether t has a word such as "sample" above a column of labels,
// and that column does not repeat it.
func (t topRow) hasHeading(numeric []bool) bool {
	for j, c := range t.cells[:min(len(t.cells), len(numeric))] {
		if c.class == word && (j == 0 || !numeric[j]) && headingName().Match(t.fields[j]) {
			return t.shareOfRows(func(r record) bool { return bytes.Equal(r.field(j), t.fields[j]) }) == 0
		}
	}
	return false
}

// shareOfRows returns the share of the body for which is holds.
func (t topRow) shareOfRows(is func(record) bool) float64 {
	n := 0
	for _, r := range t.body {
		if is(r) {
			n++
		}
	}
	return float64(n) / float64(len(t.body))
}

func numbersOf(r record) []float64 {
	values := make([]float64, 0, len(r.cells))
	for _, c := range r.cells {
		if c.class == number {
			values = append(values, c.value())
		}
	}
	return values
}
