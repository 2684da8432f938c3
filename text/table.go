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

const separators = ",;\t|"

// fence stands above and below a table that was copied out of Markdown.
const fence = "```"

// noSeparator reads a table of one column, whose texts may hold any separator.
const noSeparator = '\x1f'

// A header is the line of a table that names the text columns.
type header struct {
	line      int // counted from 1
	offset    int
	separator rune
	names     []string
	columns   []int // for each slot; -1 if absent
}

// startsWithHeader reports whether the first line is a row with the required names.
// Prose is not, since it has spaces after its commas.
func startsWithHeader(head []byte, wanted slots) bool {
	if end := bytes.IndexAny(head, "\r\n"); end >= 0 {
		head = head[:end]
	}
	names := strings.FieldsFunc(strings.ReplaceAll(string(head), `"`, ""), func(r rune) bool { return strings.ContainsRune(separators, r) })
	return bytes.ContainsAny(head, separators) && !slices.Contains(wanted.columns(names)[:wanted.required], -1) &&
		!slices.ContainsFunc(names, func(name string) bool { return name[0] == ' ' })
}

// findHeader returns the first line of head that has the required names. Those
// names tell the separator too, which the commas of prose would confuse.
//
// The lines above it must be titles, which are narrower. Otherwise a cell of the
// body that happens to hold the word "text" would pass for a header.
func findHeader(head []byte, candidates string, wanted slots) (header, error) {
	var (
		widths = map[rune]int{} // of the widest line above, by separator
		first  []string         // the first line of several cells, for a message
		alone  *header          // just the name: a header of one column, or a title

		line, offset, tried int
	)
	for text := range bytes.Lines(head) {
		line++
		for _, separator := range candidates {
			names, _ := newCSV(bytes.NewReader(text), separator).Read()
			h, width := header{line, offset, separator, names, wanted.columns(names)}, filledCells(names)
			switch {
			case slices.Contains(h.columns[:wanted.required], -1):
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
			if tried++; tried > maxTitleLines || alone != nil && alone.line < line {
				break
			}
		}
		offset += len(text)
	}
	if alone != nil {
		return *alone, nil
	}
	return header{}, wanted.missing(first)
}

// missing returns the error for a table whose header is not found.
func (s slots) missing(likely []string) error {
	name, choices := s.names[max(0, slices.Index(s.columns(likely), -1))], ""
	if likely != nil {
		choices = fmt.Sprintf(" from %.40q,", likely[:min(len(likely), 20)])
	}
	return fmt.Errorf("no column is called %q: name the right field,%s or read the file as %s", name, choices, Lines)
}

// columns returns the place of each slot's name in a header.
func (s slots) columns(header []string) []int {
	columns := make([]int, len(s.names))
	for slot, wanted := range s.names {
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
func readTable(r io.Reader, head []byte, format Format, wanted slots, emit func(Document) error) error {
	if len(bytes.TrimSpace(head)) == 0 && len(head) < sniffBytes {
		return nil
	}
	if end := bytes.IndexAny(head, "\r\n"); end >= 0 && head[end] == '\r' && !bytes.HasPrefix(head[end:], []byte("\r\n")) {
		r, head = fileio.ReturnsAsNewlines{Reader: r}, bytes.ReplaceAll(head, []byte("\r"), []byte("\n"))
	}
	candidates, readRows := separators, readQuotedRows
	if format == Tabs {
		candidates, readRows = "\t", readPlainRows
	}
	h, err := findHeader(head, candidates, wanted)
	if err != nil {
		return err
	}
	if _, err := io.CopyN(io.Discard, r, int64(h.offset)); err != nil {
		return err
	}
	values, fenced := make([]string, len(h.columns)), bytes.Contains(head[:h.offset], []byte(fence))
	return readRows(r, h, func(line int, row []string) error {
		if line == h.line || filledCells(row) == 0 && (len(h.names) > 1 || len(row) != 1) {
			return nil
		}
		if fenced && len(row) == 1 && strings.TrimSpace(row[0]) == fence {
			return nil
		}
		if err := h.pick(values, row); err != nil {
			return fmt.Errorf("line %d: %w", line, err)
		}
		return emit(wanted.document(values))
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
			if err := h.checkSpan(source); err != nil {
				return fmt.Errorf("line %d: %w; if the file does not quote fields, read it as %s or %s", line, err, Tabs, Lines)
			}
		}
		if err := emit(line, row); err != nil {
			return err
		}
	}
}

// checkSpan checks the source of a row of several lines.
func (h header) checkSpan(source []byte) error {
	strict := newCSV(bytes.NewReader(source), h.separator)
	strict.LazyQuotes = false
	if _, err := strict.Read(); err != nil {
		return errors.New("a quotation mark is not closed at the end of its field")
	}
	if h.separator != '\t' {
		return nil
	}
	// Most files of tabs quote nothing, and two stray marks can seem a pair.
	for line := range bytes.Lines(source) {
		// A tab that starts a line indents it.
		if line := bytes.TrimLeft(line, "\t\r\n"); len(line) > 0 && bytes.Count(line, []byte{'\t'}) < len(h.names)-1 {
			return nil
		}
	}
	return errors.New("quotation marks join lines that each look like a row")
}
