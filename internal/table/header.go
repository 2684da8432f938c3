package table

import (
	"bytes"
	"errors"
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
	first = max(0, slices.IndexFunc(s.records, func(r record) bool { return !f.isTitle(r) }))
	if choice != NoHeader && len(names) == 0 && first < solid && solid < len(s.records) && f.belowTitles(solid) {
		return solid, true, nil
	}
	if choice != DetectHeader {
		return first, choice == WithHeader, nil
	}
	top := newTopRow(s.records[first], s.records[first+1:])
	if len(names) > 0 {
		header, err = f.namesLongTable(top, names)
	} else {
		header, err = f.namesColumns(top)
	}
	return first, header, err
}

// belowTitles reports whether record i is a header of numbers, under lines that could
// otherwise pass for rows with empty cells.
func (f finder) belowTitles(i int) bool {
	header, _ := f.namesColumns(newTopRow(f.records[i], f.records[i+1:]))
	return header && !slices.ContainsFunc(f.records[:i], func(r record) bool { return len(numbersOf(r)) > 1 })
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
		// pandas leaves the levels of an index unnamed.
		unnamed := slices.IndexFunc(r.fields, func(field []byte) bool { return len(field) > 0 })
		if unnamed+filled(r.fields) < f.width {
			unnamed = 0
		}
		if names && f.spans(r) && 2*(words+numbers+unnamed) > columns && score > most {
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
	if choice == DetectHeader && len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return !positions().MatchString(name) }) {
		return first, false, errAmbiguousHeader
	}
	return first, choice != NoHeader, nil
}
