package table

import (
	"bytes"
	"errors"
	"math"
	"slices"
)

// Header says whether a table begins with the names of its columns.
type Header int

// The choices for Header.
const (
	DetectHeader Header = iota
	WithHeader
	NoHeader
)

var (
	errAmbiguousHeader = errors.New("this could be the names of the columns or the first row: say which with --header yes or --header no")
	errShortHeader     = errors.New("this has one field fewer than the rows: pass --header yes if they begin with row names, or --skip if it is a title")
)

// A finder tells titles, the header and the body apart, by how each record agrees
// with the columns that are mostly numbers.
type finder struct {
	*sample
	numeric []bool
}

// count returns the numbers and the words that r has in numeric columns.
func (f finder) count(r record) (numbers, words int) {
	shift := 0
	if len(r.fields) == f.width-1 {
		shift = 1
	}
	for j, c := range r.cells[:min(len(r.cells), f.width)] {
		switch {
		case !f.numeric[j+shift]:
		case c.class == number:
			numbers++
		case c.class == word:
			words++
		}
	}
	return numbers, words
}

// spans reports whether r is as wide as a row or a header. R leaves out the name
// of the column of row names.
func (f finder) spans(r record) bool {
	return r.fits(f.width) || len(r.fields) == f.width-1 && !isComment(r.fields[0])
}

// findHeader returns the index of the first record after the titles, and whether
// it is a header. Names are any columns that the user has asked for.
func (s *sample) findHeader(choice Header, names []string) (first int, header bool, err error) {
	f := finder{s, make([]bool, s.width)}
	for j, t := range s.tallies(s.records) {
		f.numeric[j] = t.numbers > 0 && t.numbers+1 >= t.words
	}
	if !slices.Contains(f.numeric, true) {
		return f.amongWords(choice, names)
	}

	// The body has begun by the first record that is mostly numbers.
	isRow := func(r record) bool {
		numbers, words := f.count(r)
		return f.spans(r) && numbers > words
	}
	most := 0
	for _, r := range s.records {
		if isRow(r) {
			most = max(most, filled(r.fields))
		}
	}
	solid := slices.IndexFunc(s.records, func(r record) bool { return isRow(r) && 4*filled(r.fields) > 3*most })
	if solid < 0 {
		solid = len(s.records)
	}
	if first = f.fullestNames(s.records[:solid]); first >= 0 {
		// Below a header that is one name short, numbers must look like row names.
		if choice == DetectHeader && len(s.records[first].fields) < s.width && f.numeric[0] && !distinctIntegers(s.records[first+1:], 0) {
			return first, false, errShortHeader
		}
		return first, choice != NoHeader, nil
	}
	first = slices.IndexFunc(s.records, func(r record) bool { return !f.isTitle(r) })
	if first = max(first, 0); choice != DetectHeader {
		return first, choice == WithHeader, nil
	}
	if len(names) > 0 {
		return first, false, nil // the columns of a long table are not named by numbers
	}
	header, err = f.numbersAreNames(s.records[first], s.records[first+1:])
	return first, header, err
}

// fullestNames returns the record that best serves as a header of words, or -1.
func (f finder) fullestNames(records []record) int {
	best, most := -1, 0
	columns := 0
	for _, numeric := range f.numeric {
		if numeric {
			columns++
		}
	}
	for i, r := range records {
		numbers, words := f.count(r)
		// A tie, as in "1,x", is a header only if the word comes first.
		names := words > numbers || words == numbers && words > 0 && r.cell(0).class != number && r.fits(f.width)
		// A comment just above the body may be numpy's header, but yields to a real one.
		score := 2 * filled(r.fields)
		if isComment(r.fields[0]) {
			score--
		}
		if names && f.spans(r) && 2*(words+numbers) > columns && score > most {
			best, most = i, score
		}
	}
	return best
}

// isTitle reports whether r, with no header below it, can be left out.
func (f finder) isTitle(r record) bool {
	numbers, _ := f.count(r)
	if r.fits(f.width) {
		return numbers == 0 && filled(r.fields) == 1 && r.cell(0).class == word
	}
	return isComment(r.fields[0]) || r.cell(0).class == word && (numbers == 0 || 2*len(r.fields) <= f.width)
}

func isComment(line []byte) bool {
	return bytes.HasPrefix(line, []byte("# ")) || bytes.HasPrefix(line, []byte("##")) || string(line) == "#"
}

// amongWords is findHeader for a table with no column of numbers, such as pairs
// of ids. Only the user's names can show that it has a header.
func (f finder) amongWords(choice Header, names []string) (first int, header bool, err error) {
	first = max(0, slices.IndexFunc(f.records, func(r record) bool { return r.fits(f.width) && filled(r.fields) > min(1, f.width-1) }))
	if choice == DetectHeader && len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return !positions.MatchString(name) }) {
		return first, false, errAmbiguousHeader
	}
	return first, choice != NoHeader, nil
}

// numbersAreNames decides whether r is a header although it is mostly numbers:
// years, wavelengths, or the 0, 1, 2 of pandas.
func (f finder) numbersAreNames(r record, body []record) (bool, error) {
	run := numbersOf(r)
	if len(body) == 0 || len(run) == 0 {
		return false, nil
	}
	var (
		next   = numbersOf(body[0])
		n      = len(run)
		rises  = rising(run)
		whole  = !slices.ContainsFunc(run, fractional)
		counts = rises && whole && run[n-1]-run[0] == float64(n-1)
		pandas = counts && run[0] == 0
		years  = rises && n >= 2 && isYear(run[0]) && isYear(run[n-1]) && !slices.ContainsFunc(next, isYear)

		labelled = r.cell(0).class == word
		short    = len(r.fields) == f.width-1
		indexed  = distinctIntegers(body, 0)
	)

	// A header may show itself by having no name, or a word, above the row names.
	switch corner := short && !labelled || len(r.fields[0]) == 0 && filled(r.fields) == f.width-1; {
	case corner && (!f.numeric[0] || pandas || years || indexed && rises && !short):
		return true, nil
	case short:
		return false, nil // a short row, which the reading of the body reports
	case corner && (rises && n > 2 || indexed && len(body) > 2):
		return false, errAmbiguousHeader
	case labelled && f.numeric[0]:
		return years || rises && n > 2 || counts && n > 1, nil
	}

	// Otherwise it must be unlike the rows below it.
	rounder := whole && 2*len(slices.DeleteFunc(slices.Clone(next), fractional)) < len(next)
	always := func(differs func(row []float64) bool) bool {
		return !slices.ContainsFunc(body, func(r record) bool { return !differs(numbersOf(r)) })
	}
	switch {
	case years && labelled, counts && rounder && n > 2 && (pandas || labelled):
		return true, nil
	case years, counts && rounder && n > 2,
		pandas && n > 2 && !slices.Contains(next[:min(1, len(next))], float64(n)), // unless the count goes on
		pandas && n == 2 && slices.ContainsFunc(next, func(x float64) bool { return fractional(x) || x > 9 }),
		rises && n > 2 && labelled && always(func(row []float64) bool { return len(row) == 0 || 10*slices.Max(row) < run[0] }),
		rises && n >= 10 && always(func(row []float64) bool { return !rising(row) }),
		rounder && n >= 10 && rising(slices.Sorted(slices.Values(run))):
		return false, errAmbiguousHeader
	}
	return false, nil
}

func numbersOf(r record) (values []float64) {
	for _, c := range r.cells {
		if c.class == number {
			values = append(values, c.value())
		}
	}
	return values
}

// distinctIntegers reports whether column j could be an index.
func distinctIntegers(body []record, j int) bool {
	seen := map[string]bool{}
	for _, r := range body {
		if id := string(r.field(j)); r.cell(j).integer() && !seen[id] {
			seen[id] = true
		} else if !isComment(r.fields[0]) {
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

func fractional(x float64) bool { return x != math.Trunc(x) }
func isYear(x float64) bool     { return x >= 1800 && x <= 2100 && !fractional(x) }
