package text

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lowrank-go/lowrank/internal/fileio"
)

// maxTitleLines is how many lines that are not blank may stand above a header.
const maxTitleLines = 20

// noSeparator reads a table of one column, whose texts may hold any separator.
const noSeparator = '\x1f'

// A header is the line of a table that names the text columns.
type header struct {
	line      int // counted from 1
	offset    int
	separator rune
	names     []string
	columns   []int // for each slot of the fields; -1 if absent
}

// findHeader returns the first line of head that has the required names. Those
// names tell the separator too, which the commas of prose would confuse.
//
// The lines above it must be titles, which are narrower. Otherwise a cell of the
// body that happens to hold the word "text" would pass for a header.
func findHeader(head []byte, separators string, f fields) (header, error) {
	var (
		lines  lineSplitter
		widths = map[rune]int{} // of the widest line above, by separator
		first  []string         // the first line of several cells, for a message
		alone  *header          // just the name: a header of one column, or a title
	)
	for line, offset, tried := 1, 0, 0; offset < len(head) && tried <= maxTitleLines; line++ {
		length, text, _ := lines.split(head[offset:], true)
		for _, separator := range separators {
			names, _ := newCSV(bytes.NewReader(text), separator).Read()
			h, width := header{line, offset, separator, names, f.columns(names)}, filledCells(names)
			switch {
			case slices.Contains(h.columns[:f.required], -1):
			case len(names) > 1 && widths[separator] < max(2, width):
				return h, nil
			case len(names) == 1 && alone == nil && first == nil:
				h.separator, alone = noSeparator, &h
			}
			if widths[separator] = max(widths[separator], width); width > 1 && first == nil {
				first = names
			}
		}
		if len(bytes.TrimSpace(text)) > 0 {
			if alone != nil && alone.line < line {
				break
			}
			tried++
		}
		offset += length
	}
	if alone != nil {
		return *alone, nil
	}
	return header{}, f.missing(first)
}

// missing returns the error for a table whose header is not found.
func (f fields) missing(likely []string) error {
	slot := max(0, slices.Index(f.columns(likely), -1))
	if likely == nil {
		return fmt.Errorf("no column is called %q: name the right field, or read the file as %s", f.names[slot], Lines)
	}
	return fmt.Errorf("no column is called %q: name the right field, from %.40q, or read the file as %s",
		f.names[slot], likely[:min(len(likely), 20)], Lines)
}

// columns returns the place of each slot's name in a header.
func (f fields) columns(header []string) []int {
	columns := make([]int, len(f.names))
	for slot, wanted := range f.names {
		if columns[slot] = slices.Index(header, wanted); columns[slot] < 0 {
			columns[slot] = slices.IndexFunc(header, func(name string) bool { return sameName(name, wanted) })
		}
	}
	return columns
}

func newCSV(r io.Reader, separator rune) *csv.Reader {
	c := csv.NewReader(r)
	c.Comma, c.FieldsPerRecord, c.ReuseRecord = separator, -1, true
	c.LazyQuotes, c.TrimLeadingSpace = true, separator != '\t'
	return c
}

// readTable reads r, whose first bytes are head.
func readTable(r io.Reader, head []byte, format Format, f fields, emit func(Document) error) error {
	if len(bytes.TrimSpace(head)) == 0 && len(head) < sniffBytes {
		return nil
	}
	separators, readRows := ",;\t|", readQuotedRows
	if format == Tabs {
		separators, readRows = "\t", readPlainRows
	}
	h, err := findHeader(head, separators, f)
	if err != nil {
		return err
	}
	if _, err := io.CopyN(io.Discard, r, int64(h.offset)); err != nil {
		return err
	}
	if rest := head[h.offset:]; rest[max(0, bytes.IndexAny(rest, "\r\n"))] == '\r' && !bytes.Contains(rest, []byte("\r\n")) {
		r = carriageReturns{r}
	}
	values := make([]string, len(h.columns))
	return readRows(r, h, func(line int, row []string) error {
		if line == h.line || filledCells(row) == 0 && (len(h.names) > 1 || len(row) != 1) {
			return nil
		}
		if err := h.pick(values, row); err != nil {
			return fmt.Errorf("line %d: %w", line, err)
		}
		return emit(f.document(values))
	})
}

func filledCells(row []string) (n int) {
	for _, cell := range row {
		if strings.TrimSpace(cell) != "" {
			n++
		}
	}
	return n
}

// pick copies the cells of the slots from row to values.
func (h header) pick(values, row []string) error {
	if len(row) <= slices.Max(h.columns) || filledCells(row[min(len(row), len(h.names)):]) > 0 {
		return fmt.Errorf("it has %d fields, but the header has %d: a text that holds %q or a line break must be in quotation marks",
			len(row), len(h.names), h.separator)
	}
	for slot, column := range h.columns {
		if column >= 0 {
			if values[slot] = row[column]; !utf8.ValidString(values[slot]) {
				return fileio.ErrNotUTF8
			}
		}
	}
	return nil
}

func readPlainRows(r io.Reader, h header, emit func(line int, row []string) error) error {
	line := h.line - 1
	return readLines(r, func(text string) error {
		if line++; text == "" {
			return nil
		}
		return emit(line, strings.Split(text, string(h.separator)))
	})
}

// readQuotedRows forgives stray quotation marks within a line. A row of several
// lines must be well formed, or one stray mark would swallow the rows after it.
func readQuotedRows(r io.Reader, h header, emit func(line int, row []string) error) error {
	var raw bytes.Buffer
	rows := newCSV(io.TeeReader(r, &raw), h.separator)
	for {
		start := rows.InputOffset()
		row, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		line, _ := rows.FieldPos(0)
		line += h.line - 1
		if source := bytes.Trim(raw.Next(int(rows.InputOffset()-start)), "\r\n"); bytes.IndexByte(source, '\n') >= 0 {
			strict := newCSV(bytes.NewReader(source), h.separator)
			strict.LazyQuotes = false
			if _, err := strict.Read(); err != nil {
				return fmt.Errorf("line %d: a quotation mark is not closed at the end of its field; if the file does not quote fields, read it as %s or %s", line, Tabs, Lines)
			}
		}
		if err := emit(line, row); err != nil {
			return err
		}
	}
}

// carriageReturns reads a file from Excel for Mac, whose lines end with them alone.
type carriageReturns struct{ io.Reader }

func (c carriageReturns) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	for i, b := range p[:n] {
		if b == '\r' {
			p[i] = '\n'
		}
	}
	return n, err
}
