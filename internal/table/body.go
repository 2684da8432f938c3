package table

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/lowrank-go/lowrank/internal/chunk"
	"github.com/lowrank-go/lowrank/internal/decimal"
	"github.com/lowrank-go/lowrank/internal/fileio"
)

// A part is the rows of one block.
type part struct {
	values  []float64 // the data columns, row by row
	labels  [][]byte  // the label columns, row by row
	starts  []int     // where each row begins in the block
	missing int
	noted   bool // notes follow the last row
}

// read parses the body in parallel, and passes its parts to commit in order, with
// the number of rows that a file of this size should have in all, or zero.
func (l *layout) read(size int64, commit func(p *part, b chunk.Block, rows int) error) error {
	var rows, length float64
	return chunk.Read(l.body, l.line, l.sep.whole, l.parse, func(p *part, b chunk.Block) error {
		rows, length = rows+float64(len(p.starts)), length+float64(len(b.Text))
		if p.noted {
			l.notef("skipped the notes below the table")
		}
		if b.Last || size < 0 {
			return commit(p, b, 0)
		}
		// A tenth to spare costs only addresses, and mostly saves a copy.
		return commit(p, b, int(min(1.1*rows*float64(size)/length, math.MaxInt32)))
	})
}

func (l *layout) parse(p *part, b chunk.Block) error {
	*p = part{values: p.values[:0], labels: p.labels[:0], starts: p.starts[:0]}
	end := len(b.Text)
	if b.Last && len(l.columns) > 1 {
		end = l.sep.footnotes(b.Text)
		p.noted = end < len(b.Text)
	}
	for at := 0; at < end; {
		before := *p
		next, blank, err := l.parseRow(p, b, at)
		if err != nil {
			if !l.isRemark(b.Text, at) {
				return err
			}
			next, blank = at+bytes.IndexByte(b.Text[at:], '\n')+1, true
		}
		if blank {
			*p = before
		} else {
			p.starts = append(p.starts, at)
		}
		at = next
	}
	return nil
}

// isRemark reports whether the line at text[at], which is no valid row, is a
// rule or a comment. One with a row's fields and a number is a faulty row whose label begins
// like a comment, as the word piece ##ing does.
func (l *layout) isRemark(text []byte, at int) bool {
	if !isComment(text[at:]) {
		return isRule(text[at:])
	}
	fields, _, _ := l.sep.record(text, at)
	return len(fields) != len(l.columns) || l.columns[0].role != label || string(fields[0]) == "#" ||
		!slices.ContainsFunc(fields, func(field []byte) bool { return readCell(field).class == number })
}

// parseRow appends the cells of the record at b.Text[start].
func (l *layout) parseRow(p *part, b chunk.Block, start int) (next int, blank bool, err error) {
	text, sep, mark := b.Text, l.sep, l.notation.mark
	if mark == byte(sep) || mark == 0 {
		mark = '0' // matches nothing, since it is sought after the digits
	}
	at, j, last := start, 0, false
	for blank = true; !last; j++ {
		role := margin // fields past the last column must be empty too
		if j < len(l.columns) {
			role = l.columns[j].role
		}
		if role == data {
			have, run := len(p.values), l.columns[j].run
			p.values = slices.Grow(p.values, run)
			var n int
			if n, at, last = sep.numbers(p.values[have:have+run], text, at, mark, l.counts); n > 0 {
				p.values, blank, j = p.values[:have+n], false, j+n-1
				continue
			}
		}
		var field []byte
		if field, next, last, err = sep.field(text, at); err != nil {
			return 0, false, fmt.Errorf("line %d: %w", b.LineAt(at), err)
		}
		blank = blank && len(field) == 0
		if j >= len(l.columns) && len(field) > 0 {
			return 0, false, l.widthError(b, start)
		}
		if err := l.add(p, role, field); err != nil {
			return 0, false, fmt.Errorf("%s: %w", l.place(b.LineAt(at), j), err)
		}
		at = next
	}
	if j < len(l.columns) && !blank {
		return 0, false, l.widthError(b, start)
	}
	return at, blank, nil
}

// numbers fills values from the fields at text[at] for as long as they are plain
// numbers, which nearly all are. It returns how many were, and the rest as field does.
// Counts is a hint that they are whole and have no sign.
func (s separator) numbers(values []float64, text []byte, at int, mark byte, counts bool) (n, next int, last bool) {
	for n < len(values) && !last {
		x, end := 0.0, at
		if counts {
			var count uint64
			count, end = decimal.Uint(text, at)
			x = float64(int64(count))
		}
		if text[end] != byte(s) || end-at > decimal.MaxDigits {
			x, end = decimal.Float(text, at, mark)
		}
		if end == at || text[end] != byte(s) && text[end] != '\n' {
			if x, end = s.wrapped(text, at, mark); end == at {
				break
			}
		}
		values[n] = x
		n++
		at, last = s.skip(text, end)
	}
	return n, at, last
}

// wrapped is decimal.Float for a whole field, which may be padded or quoted.
func (s separator) wrapped(text []byte, at int, mark byte) (x float64, end int) {
	start := at
	for s.pads(text[start]) {
		start++
	}
	quoted := text[start] == '"'
	if quoted {
		start++
	}
	if x, end = decimal.Float(text, start, mark); end == start || quoted && text[end] != '"' {
		return 0, at
	}
	if quoted {
		end++
	}
	for ; !s.ends(text[end]); end++ {
		if !s.pads(text[end]) {
			return 0, at
		}
	}
	return x, end
}

func (l *layout) add(p *part, r role, field []byte) error {
	switch r {
	case data:
		x, err := l.notation.parse(field)
		if p.values = append(p.values, x); math.IsNaN(x) {
			p.missing++
		}
		return err
	case label:
		if p.labels = append(p.labels, field); !utf8.Valid(field) {
			return fileio.ErrNotUTF8
		}
	case margin:
		if len(field) > 0 {
			return fmt.Errorf("%.40q is in a column that began empty and has no name: pass it to --columns or --exclude", field)
		}
	case unused:
	}
	return nil
}

func (l *layout) widthError(b chunk.Block, start int) error {
	fields, _, err := l.sep.record(b.Text, start)
	if err != nil {
		return fmt.Errorf("line %d: %w", b.LineAt(start), err)
	}
	return fmt.Errorf("line %d, which begins %.40q: the table has %d fields separated by %q, but this line has %d",
		b.LineAt(start), fields[0], len(l.columns), byte(l.sep), len(fields))
}
