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

var errAmbiguousHeader = errors.New("this could be the names of the columns or the first row: say which with --header yes or --header no")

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
func (f finder) spans(r record) bool { return r.fits(f.width) || len(r.fields) == f.width-1 }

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
	solid := slices.IndexFunc(s.records, func(r record) bool { return isRow(r) && 2*filled(r.fields) > most })
	if solid < 0 {
		solid = len(s.records)
	}
	if first = f.fullestNames(s.records[:solid]); first >= 0 {
		return first, choice != NoHeader, nil
	}
	first = slices.IndexFunc(s.records, func(r record) bool { return !f.isTitle(r) })
	if first = max(first, 0); choice != DetectHeader {
		return first, choice == WithHeader, nil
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
		names := words > numbers || words == numbers && words > 0 && r.cell(0).class != number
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
	if len(body) == 0 {
		return false, nil
	}
	run, next := f.numbers(r), f.numbers(body[0])
	rises := rising(run)
	corner := len(r.fields[0]) == 0 && filled(r.fields) == f.width-1 || len(r.fields) == f.width-1
	years := rises && len(run) >= 2 && isYear(run[0]) && isYear(run[len(run)-1]) && !slices.ContainsFunc(next, isYear)
	counts := rises && len(run) >= 2 && run[len(run)-1]-run[0] == float64(len(run)-1) && !slices.ContainsFunc(run, fractional)
	switch {
	case corner && (!f.numeric[0] || counts && run[0] == 0 || years || f.indexed(body) && (rises || len(run) == 1 && run[0] == 0)):
		return true, nil
	case corner && len(r.fields) == f.width-1:
		return false, nil // a short row, which the reading of the body reports
	case corner && (rises && len(run) > 2 || f.indexed(body) && len(body) > 2):
		return false, errAmbiguousHeader
	case r.cell(0).class == word && f.numeric[0]:
		return counts || years || rises && len(run) > 2, nil
	}

	// What is left is a header only if it is unlike the rows below it.
	fractions := 0
	for _, x := range next {
		if fractional(x) {
			fractions++
		}
	}
	unlike := 2*fractions > len(next)
	switch labelled := r.cell(0).class == word; {
	case years && labelled, counts && unlike && (run[0] == 0 && len(run) > 2 || labelled && len(run) > 2):
		return true, nil
	case years, counts && unlike && (run[0] == 0 || len(run) > 2),
		counts && run[0] == 0 && len(run) > 2 && !rising(next),
		rises && len(run) >= 10 && !slices.ContainsFunc(body, func(r record) bool { return rising(f.numbers(r)) }):
		return false, errAmbiguousHeader
	}
	return false, nil
}

// numbers returns the numbers in r.
func (f finder) numbers(r record) (values []float64) {
	for _, c := range r.cells {
		if c.class == number {
			values = append(values, c.value())
		}
	}
	return values
}

// indexed reports whether the first column holds distinct whole numbers.
func (f finder) indexed(body []record) bool { return distinctIntegers(body, 0) }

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
