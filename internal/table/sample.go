package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/lowrank-go/lowrank/internal/chunk"
)

// The layout is judged from the first records: at least minRecords of them, and
// more while they are within maxCells.
const (
	minRecords = 12
	maxCells   = 20_000
	headSize   = 256 << 10
)

// A record is a line of the sample, or several if quotes hold newlines.
type record struct {
	at     int // where it begins in the head
	fields [][]byte
	cells  []cell
	// These tell whether the first and the last field are in quotes that no separator
	// or comma calls for, which is how R marks text that looks like a number.
	quotesFirst, quotesLast bool
}

func (r record) field(j int) []byte {
	if j >= len(r.fields) {
		return nil
	}
	return r.fields[j]
}

func (r record) cell(j int) cell {
	if j >= len(r.cells) {
		return readCell(nil)
	}
	return r.cells[j]
}

// A sample is the start of a table, split at one separator.
type sample struct {
	sep     separator
	records []record // without the blank ones
	width   int      // the usual number of fields
	usual   int      // how many records have it
	covered float64  // the share of their bytes that is numbers
}

// A head is the first lines of a file, and the reader of what follows.
type head struct {
	text []byte // ends in a newline
	rest io.Reader
}

// readHead reads enough lines for a sample.
func readHead(r io.Reader, skip int) (head, error) {
	var text []byte
	for size := headSize; ; size *= 2 {
		text = slices.Grow(text, size+1-len(text))
		n, err := chunk.Fill(r, text[len(text):size])
		text = text[:len(text)+n]
		switch {
		case err != nil:
			return head{}, err
		case bytes.IndexByte(text, 0) >= 0:
			return head{}, errors.New("the file is neither text nor a known binary format; if it is UTF-16 with no byte-order mark, pass --encoding utf-16le")
		case len(text) < size:
			return head{append(text, '\n'), bytes.NewReader(nil)}, nil
		case bytes.Count(text, []byte{'\n'})-skip > minRecords || size >= chunk.MaxLine:
			end := chunk.WholeLines(text)
			if end == 0 {
				return head{}, fmt.Errorf("line 1 does not end within the limit of %d MiB", chunk.MaxLine>>20)
			}
			return head{text[:end], io.MultiReader(bytes.NewReader(text[end:]), r)}, nil
		}
	}
}

// split samples text from the given place on. It stops at a broken quote, which
// the reading of the body will report.
func split(text []byte, at int, sep separator) *sample {
	s := &sample{sep: sep}
	weights := map[int]int{}
	for cells := 0; at < len(text) && (len(s.records) < minRecords || cells < maxCells); {
		fields, next, err := sep.record(text, at)
		if err != nil {
			break
		}
		if sep == ' ' && len(fields) > 1 && string(fields[0]) == "#" {
			fields = append([][]byte{append([]byte("# "), fields[1]...)}, fields[2:]...) // as with other separators
		}
		if filled(fields) > 0 && !isRule(text[at:]) {
			line := bytes.TrimSpace(text[at:next])
			marks := func(end byte, field []byte) bool {
				return end == '"' && bytes.IndexByte(field, byte(sep)) < 0 && bytes.IndexByte(field, ',') < 0
			}
			r := record{at, fields, make([]cell, len(fields)), marks(line[0], fields[0]), marks(line[len(line)-1], fields[len(fields)-1])}
			// Numbers weigh more, so that a long preamble does not outvote a short table.
			weights[len(fields)] += min(len(fields), 2)
			for j, field := range fields {
				if r.cells[j] = readCell(field); r.cells[j].class == number {
					weights[len(fields)] += 8
				}
			}
			if weights[len(fields)] >= weights[s.width] {
				s.width = len(fields)
			}
			s.records, cells = append(s.records, r), cells+len(fields)
		}
		at = next
	}
	numbers, all := 0, 1
	for _, r := range s.records {
		if len(r.fields) == s.width {
			s.usual++
		}
		for j, field := range r.fields {
			if all += len(field) + 1; r.cells[j].class != word && len(r.fields) == s.width {
				numbers += len(field) + 1
			}
		}
	}
	s.covered = float64(numbers) / float64(all)
	return s
}

// excelHint is a first line by which a file names its own separator.
var excelHint = lazyRegexp(`^"?sep=([^\r\n"])"?\r?\n`)

// newSample splits text after the lines to skip, with the given separator or else
// with the one that leaves most of it as numbers in even columns.
func newSample(text []byte, opts Options) *sample {
	at, skip, given := 0, opts.Skip, opts.Separator
	for ; skip > 0 && at < len(text); skip-- {
		at += bytes.IndexByte(text[at:], '\n') + 1
	}
	if hint := excelHint().FindSubmatch(text[at:]); hint != nil {
		at, given = at+len(hint[0]), cmp.Or(given, hint[1][0])
	}
	if given != 0 {
		return split(text, at, separator(given))
	}
	var best *sample
	for _, mark := range []string{"\t", ";", ",", "|", "::", " "} {
		if !bytes.Contains(text[at:], []byte(mark)) || mark[0] == opts.Decimal && bytes.IndexByte(text[at:], '"') < 0 {
			continue
		}
		if s := split(text, at, separator(mark[0])); s.width > 1 && (best == nil || s.beats(best)) {
			best = s
		}
	}
	// A table of one column has no separator, though its words may have spaces.
	if single := split(text, at, '\t'); best == nil || best.covered == 0 && single.covered > 0 {
		return single
	}
	return best
}

func (s *sample) beats(other *sample) bool {
	even := func(s *sample) bool { return 2*s.usual > len(s.records) }
	switch {
	case s.sep == ' ' && even(other) && s.covered < 0.5:
		return false // labels have spaces in them
	case math.Abs(s.covered-other.covered) > 0.02:
		return s.covered > other.covered
	}
	return even(s) && !even(other)
}

// trim narrows the sample by the empty columns that trailing separators make.
func (s *sample) trim() {
	full := s.width
	for s.width > 1 && !slices.ContainsFunc(s.records, func(r record) bool {
		return len(r.fields) <= full && len(r.field(s.width-1)) > 0
	}) {
		s.width--
	}
}

// fits reports whether r has width fields, but for empty ones after them.
func (r record) fits(width int) bool { return len(r.fields) >= width && filled(r.fields[width:]) == 0 }

// maxMarks is the most spellings that a column has for "no value", such as ? and <LOD.
const maxMarks = 3

// A tally counts the kinds of cells in a column.
type tally struct {
	numbers, words int
	spellings      []string // the first different words, up to one more than maxMarks
}

func (t *tally) add(c class, field []byte) {
	switch c {
	case number:
		t.numbers++
	case word:
		// All bounds, such as <0.5 and <0.02, are one mark.
		same := func(s string) bool { return s == string(field) || s[0] == field[0] && (s[0] == '<' || s[0] == '>') }
		if t.words++; len(t.spellings) <= maxMarks && !slices.ContainsFunc(t.spellings, same) {
			t.spellings = append(t.spellings, string(field))
		}
	case missing:
	}
}

// numeric reports whether any words in the column are strays among numbers. A few
// words that keep coming back are marks for missing values, however often they do.
func (t *tally) numeric() bool {
	marks := len(t.spellings)
	return t.numbers >= t.words || t.numbers > 0 && marks <= maxMarks && t.words >= 2*marks
}

// tallies counts the cells of those records that have the sample's width.
func (s *sample) tallies(records []record) []tally {
	tallies := make([]tally, s.width)
	for _, r := range records {
		if r.fits(s.width) {
			for j := range tallies {
				tallies[j].add(r.cells[j].class, r.fields[j])
			}
		}
	}
	return tallies
}

// notation finds the decimal mark of the given columns by a vote of the cells
// that allow only one.
func (s *sample) notation(body []record, columns []column) notation {
	points, commas := 0, 0
	for _, r := range body {
		for j, c := range r.cells[:min(len(r.cells), len(columns))] {
			switch {
			case columns[j].role != data || c.class != number:
			case math.IsNaN(c.comma):
				points++
			case math.IsNaN(c.point):
				commas++
			}
		}
	}
	switch {
	case commas > points:
		return notation{',', true}
	case points > 0:
		return notation{'.', true}
	case s.sep == ';':
		return notation{}
	}
	return notation{mark: '.', known: s.sep == ','}
}
