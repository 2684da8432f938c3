// Package table reads CSV and its relatives as people and programs save them.
//
// The first records decide the layout: separator, titles, header, decimal mark
// and which columns are labels. The rest is then held to it, and parsed in
// parallel. What fits two layouts is an error that names the option to set.
package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/lowrank-go/lowrank/internal/chunk"
	"github.com/lowrank-go/lowrank/internal/mem"
)

// Options override what would be detected. Columns are given by name, by position
// counted from 1, or by a range of positions such as 2-5.
type Options struct {
	Separator byte
	Decimal   byte
	Header    Header
	Skip      int // lines to pass over first

	Columns []string // the only data
	Exclude []string // not to be read
	Labels  []string // labels, even if they hold numbers

	// Expected holds exact names that are data wherever the table has them, as the
	// columns of a model are. A few new rows are too little to guess from.
	Expected []string
}

// A Field is a column of text.
type Field struct {
	Name   string
	Values []string
}

// A Table is a matrix of numbers, and the columns of text beside it.
type Table struct {
	Rows, Cols int
	Values     []float64 // row by row, with NaN for empty cells
	Missing    int       // the number of those
	Names      []string  // of the columns of numbers, or nil with no header
	Fields     []Field
	Key        int // the field that best names the rows, if there are any
	Notes      []string
}

// Read reads a table. Size is about the length of r, or -1 if that is unknown.
func Read(r io.Reader, size int64, opts Options) (*Table, error) {
	l, err := newLayout(r, opts, nil, func(l *layout) error { return l.applyChoices(opts) })
	if err != nil {
		return nil, err
	}
	numbers, labels := l.with(data), l.with(label)
	if len(numbers) == 0 {
		return nil, errors.New("the table has no column of numbers; for pairs of ids, use --triplets")
	}
	if len(numbers) == 1 && len(labels) > 1 && len(opts.Columns)+len(opts.Exclude)+len(opts.Labels)+len(opts.Expected) == 0 {
		return nil, fmt.Errorf("the only data is %s, beside the labels in %s: if each line is an entry of the matrix, pass --triplets ROW,COL,VALUE; or else name the data with --columns",
			l.list(numbers), l.list(labels))
	}
	t := &Table{Cols: len(numbers), Fields: make([]Field, len(labels))}
	err = l.read(size, func(p *part, _ chunk.Block, rows int) (err error) {
		// A hundredth of the file gives a fair estimate, less a quarter for safety.
		if err := mem.Check(fmt.Sprintf("a table of about %d x %d", rows, t.Cols), 0.75*8*float64(rows)*float64(t.Cols)); err != nil && t.Rows > rows/100 {
			return err
		}
		t.addLabels(p.labels, rows)
		t.Rows, t.Missing = t.Rows+len(p.starts), t.Missing+p.missing
		t.Values, err = mem.Append(t.Values, p.values, rows*t.Cols)
		return err
	})
	if err != nil {
		return nil, err
	}
	if t.Rows == 0 {
		return nil, errNoRows
	}
	if l.header || len(opts.Columns)+len(opts.Exclude) > 0 {
		for _, j := range numbers {
			t.Names = append(t.Names, cmp.Or(l.columns[j].name, strconv.Itoa(j+1)))
		}
	}
	if err := t.nameFields(l, opts.Labels); err != nil {
		return nil, err
	}
	t.dropTotals(l)
	t.Notes = l.notes
	return t, nil
}

// addLabels copies the labels of some rows into one string, which they share.
func (t *Table) addLabels(labels [][]byte, expected int) {
	all := string(bytes.Join(labels, nil))
	for i, text := range labels {
		f := &t.Fields[i%len(t.Fields)]
		if len(f.Values) == cap(f.Values) {
			f.Values = slices.Grow(f.Values, max(1, min(expected, 16*t.Rows)-len(f.Values)))
		}
		f.Values, all = append(f.Values, all[:len(text)]), all[len(text):]
	}
}

// nameFields also checks that no column of numbers has passed for one, and
// chooses the key: the first that the user asked for, or else the first that
// tells rows apart by more than counting them.
func (t *Table) nameFields(l *layout, asked []string) error {
	labels := l.with(label)
	if len(labels) == 0 {
		return nil
	}
	for i, j := range labels {
		t.Fields[i].Name = l.columns[j].name
		if l.columns[j].guessed {
			if stray, ok := strayWord(t.Fields[i].Values); ok {
				return fmt.Errorf("column %d has numbers, but also %.40q near its start: correct that, or pass the column to --exclude or --label-columns", j+1, stray)
			}
		}
	}
	if len(asked) > 0 {
		found, _ := l.index().Find(asked[0])
		t.Key = slices.Index(labels, found[0])
	} else if len(labels) > 1 {
		t.Key = max(0, slices.IndexFunc(t.Fields, func(f Field) bool { return identifies(f.Values) }))
	}
	l.notef("labels from %s", l.list(labels[t.Key:][:1]))
	if len(labels) > 1 {
		l.notef("also not data: %s", l.list(slices.Delete(labels, t.Key, t.Key+1)))
	}
	return nil
}

// strayWord returns the first word of a column that proves to be numbers. It looks
// at values spread over all of it.
func strayWord(values []string) (string, bool) {
	var t tally
	for i := 0; i < len(values); i += 1 + len(values)/2000 {
		field := []byte(values[i])
		t.add(readCell(field).class, field)
	}
	if t.words == 0 || !t.numeric() {
		return "", false
	}
	return t.spellings[0], true
}

// identifies reports whether the first values are distinct, and do not just count.
func identifies(values []string) bool {
	values = values[:min(len(values), 2000)]
	return len(slices.Compact(slices.Sorted(slices.Values(values)))) == len(values) && !Counts(values)
}

// Counts reports whether values are consecutive whole numbers.
func Counts(values []string) bool {
	start := 0
	for i, v := range values {
		if i == 0 {
			start, _ = strconv.Atoi(v)
		}
		if v != strconv.Itoa(start+i) {
			return false
		}
	}
	return true
}

// Records returns the records of a small file that are not blank.
func Records(text []byte, sep byte) ([][]string, error) {
	b := chunk.Block{Text: append(slices.Clip(text), '\n'), Line: 1}
	var records [][]string
	for at := 0; at < len(b.Text); {
		fields, next, err := separator(sep).record(b.Text, at)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", b.LineAt(at), err)
		}
		if at = next; filled(fields) == 0 {
			continue
		}
		record := make([]string, len(fields))
		for j, field := range fields {
			record[j] = string(field)
		}
		records = append(records, record)
	}
	return records, nil
}
