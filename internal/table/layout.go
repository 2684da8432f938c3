package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lowrank-go/lowrank/internal/chunk"
	"github.com/lowrank-go/lowrank/internal/fileio"
)

// A layout is what the start of a table has shown about it.
type layout struct {
	sep      separator
	notation notation
	header   bool
	counts   bool // most of the first row is digits alone
	columns  []column
	names    *Names // made when first asked
	notes    []string

	body io.Reader
	line int // at which the body begins
}

// newLayout reads the start of a table. Names are the columns that the user has
// asked for, and assign gives all columns their roles.
func newLayout(r io.Reader, opts Options, names []string, assign func(*layout) error) (*layout, error) {
	h, err := readHead(r, opts.Skip)
	if err != nil {
		return nil, err
	}
	lineAt := chunk.Block{Text: h.text, Line: 1}.LineAt
	s := newSample(h.text, opts)
	if len(s.records) == 0 {
		if at := bytes.IndexByte(h.text, '"'); at >= 0 && closingQuote(h.text, at) < 0 {
			return nil, fmt.Errorf("line %d: %w", lineAt(at), errQuote)
		}
		return nil, errNoRows
	}
	if end := s.sep.footnotes(h.text); s.width > 1 && s.records[0].at < end {
		s.records = slices.DeleteFunc(s.records, func(r record) bool { return r.at >= end })
	}
	s.trim()
	first, header, err := s.findHeader(opts.Header, names)
	top := s.records[first]
	if opts.Header == DetectHeader && !header && opts.expects(top) {
		header, err = true, nil
	}
	if err != nil {
		return nil, fmt.Errorf("line %d: %w", lineAt(top.at), err)
	}

	l := &layout{sep: s.sep, header: header, columns: make([]column, s.width)}
	body, at := s.records[first:], top.at
	if first > 0 {
		l.notef("skipped the text above line %d", lineAt(top.at))
	}
	if header {
		if err := l.setNames(top.fields); err != nil {
			return nil, fmt.Errorf("line %d: %w", lineAt(top.at), err)
		}
		if 2*len(numbersOf(top)) >= filled(top.fields) {
			l.notef("the numbers of line %d taken as the header", lineAt(top.at))
		}
		body = body[1:]
		_, at, _ = s.sep.record(h.text, at)
	} else {
		l.notef("no header")
	}
	l.body, l.line = io.MultiReader(bytes.NewReader(h.text[at:]), h.rest), lineAt(at)

	l.guessRoles(s, body)
	if err := assign(l); err != nil {
		return nil, err
	}
	for j, run := len(l.columns)-1, 0; j >= 0; j-- {
		if run++; l.columns[j].role != data {
			run = 0
		}
		l.columns[j].run = run
	}
	if len(body) > 0 {
		others := slices.DeleteFunc(slices.Clone(body[0].fields), digitsOnly)
		l.counts = 2*len(others) < len(l.columns)
	}
	if l.notation = (notation{opts.Decimal, true}); opts.Decimal == 0 {
		l.notation = s.notation(body, l.columns)
	}
	if l.notation.mark == ',' {
		l.notef("decimal commas")
	}
	return l, nil
}

// expects reports whether r has all the expected names. Those that stand for chosen
// positions, as in a table with no header, prove nothing.
func (o Options) expects(r record) bool {
	if len(o.Expected) < 2 || len(o.Columns)+len(o.Exclude) > 0 {
		return false
	}
	has := make(map[string]bool, len(r.fields))
	for _, field := range r.fields {
		has[string(field)] = true
	}
	return !slices.ContainsFunc(o.Expected, func(name string) bool { return !has[name] })
}

var errNoRows = errors.New("the file has no rows of data")

func (l *layout) notef(format string, args ...any) {
	l.notes = append(l.notes, fmt.Sprintf(format, args...))
}

func (l *layout) setNames(fields [][]byte) error {
	if slices.ContainsFunc(fields, func(name []byte) bool { return !utf8.Valid(name) }) {
		return fileio.ErrNotUTF8
	}
	short := len(l.columns) - len(fields)
	if short > 1 || short < 0 && filled(fields[len(l.columns):]) > 0 {
		return fmt.Errorf("the header has %d names, but the rows have %d fields", len(fields), len(l.columns))
	}
	for j := max(short, 0); j < len(l.columns); j++ {
		l.columns[j].name = string(fields[j-max(short, 0)])
	}
	// numpy.savetxt writes its header as a comment.
	l.columns[0].name = strings.TrimPrefix(l.columns[0].name, "# ")
	return nil
}
