package table

import (
	"bytes"
	"math"
	"regexp"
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
var headingName = regexp.MustCompile(`(?i)^((sample|gene|user|item|country|state|region|class|label|target|species|group|subject|patient|row)([ _.]?(name|id|0))?|name|id|index|date|time)$`)

// namesColumns decides whether t is a header. It is one on strong signs, and data
// only if nothing sets it apart from the rows below.
func (f finder) namesColumns(t topRow) (bool, error) {
	n := len(t.values)
	if len(t.body) == 0 || n == 0 {
		return false, nil
	}
	var (
		rises    = rising(t.values)
		whole    = !slices.ContainsFunc(t.values, fractional)
		distinct = rising(slices.Sorted(slices.Values(t.values)))
		pandas   = countsFrom(t.values, 0)
		counts   = pandas || countsFrom(t.values, 1)
		years    = rises && n >= 2 && isYear(t.values[0]) && isYear(t.values[n-1]) && !slices.ContainsFunc(numbersOf(t.body[0]), isYear)
		rounder  = distinct && t.rounder()
		long     = len(t.body) >= typedRows

		labelled = t.cell(0).class == word
		short    = len(t.fields) == f.width-1
		indexed  = distinctIntegers(t.body, 0)
	)

	// A header may show itself by R's quotes, or by having no name, or a word, above
	// the row names.
	switch corner := short && !labelled || len(t.fields[0]) == 0 && filled(t.fields) == f.width-1; {
	case t.quotesLast && f.numeric[f.width-1] && t.shareOfRows(func(r record) bool { return r.quotesLast }) == 0,
		corner && (!f.numeric[0] || pandas || years || indexed && rises && !short):
		return true, nil
	case short:
		return false, nil // a short row, which the reading of the body reports
	case corner && (rises && n > 2 || indexed && len(t.body) > 2):
		return false, errAmbiguousHeader
	case (rises || distinct && whole) && t.hasHeading(f.numeric):
		return true, nil
	case labelled && f.numeric[0]:
		return years || rises && n > 2 || counts && (n > 1 || pandas), nil
	}

	// Otherwise it must be unlike the rows below it.
	risesAlone := rises && t.shareOfRows(func(r record) bool { return rising(numbersOf(r)) }) < 0.5
	switch {
	case years && labelled, counts && rounder && (pandas || labelled) && (n > 2 || long):
		return true, nil
	case t.countGoesOn():
		return false, nil
	case years, pandas, counts && long && n > 1, rounder && (long || n >= 10 || counts && n > 2),
		risesAlone && (n >= 10 || long && (n >= 5 || n > 2 && labelled && whole)),
		distinct && (long || labelled && rises && n > 2) && t.outlying():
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
		if c.class == word && (j == 0 || !numeric[j]) && headingName.Match(t.fields[j]) {
			return t.shareOfRows(func(r record) bool { return bytes.Equal(r.field(j), t.fields[j]) }) == 0
		}
	}
	return false
}

// rounder reports whether all of t's numbers are written as digits alone, while
// hardly any below them are.
func (t topRow) rounder() bool {
	plain := 0.0
	for j, c := range t.cells {
		if c.class != number {
			continue
		}
		if !digitsOnly(t.fields[j]) {
			return false
		}
		plain += t.shareOfRows(func(r record) bool {
			return r.cell(j).class == number && digitsOnly(bytes.TrimPrefix(r.field(j), []byte("-")))
		})
	}
	// A few columns cannot afford the chance that a real row is whole.
	n := float64(len(t.values))
	return plain < 0.1*n || n > 2 && plain < 0.5*n
}

// outlying reports whether most of t's numbers are further from the range of their
// column than that range is wide.
func (t topRow) outlying() bool {
	far := 0
	for j, c := range t.cells {
		lo, hi := math.Inf(1), math.Inf(-1)
		for _, r := range t.body {
			if below := r.cell(j); below.class == number {
				lo, hi = min(lo, below.value()), max(hi, below.value())
			}
		}
		if lo <= hi && (c.value() < lo-(hi-lo) || c.value() > hi+(hi-lo)) {
			far++
		}
	}
	return 2*far > len(t.values)
}

// countGoesOn reports whether the whole sample counts up, as numpy's arange does.
func (t topRow) countGoesOn() bool {
	all := slices.Clone(t.values)
	for _, r := range t.body {
		all = append(all, numbersOf(r)...)
	}
	return len(all) > len(t.values) && (countsFrom(all, 0) || countsFrom(all, 1))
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

func numbersOf(r record) (values []float64) {
	for _, c := range r.cells {
		if c.class == number {
			values = append(values, c.value())
		}
	}
	return values
}

func countsFrom(values []float64, first float64) bool {
	for i, x := range values {
		if x != first+float64(i) {
			return false
		}
	}
	return true
}

func rising(values []float64) bool {
	for i := 1; i < len(values); i++ {
		if values[i] <= values[i-1] {
			return false
		}
	}
	return true
}

func digitsOnly(field []byte) bool { return len(bytes.Trim(field, "0123456789")) == 0 }
func fractional(x float64) bool    { return x != math.Trunc(x) }
func isYear(x float64) bool        { return x >= 1800 && x <= 2100 && !fractional(x) }
