package matfile

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/lowrank-go/lowrank/internal/fileio"
	"github.com/lowrank-go/lowrank/internal/table"
)

// label replaces the labels of an axis of n rows or columns by those of a file, if
// one is named.
func (m *Matrix) label(axis *Axis, n int, noun, path, encoding string) error {
	if path == "" {
		return nil
	}
	fields, err := readLabels(path, encoding, n, noun)
	if err != nil {
		return err
	}
	if len(fields) > 1 && fields[0].Name == "" && fields[1].Name != "" && table.Counts(fields[0].Values) {
		fields = fields[1:] // the index that pandas and R save before a column
	}
	*axis = axisOf(append(fields, axis.Fields...)...)
	if m.notef("%s labels from %s", noun, fileio.DisplayName(path)); axis.Name != "" {
		m.notef("%.40q taken as their heading", axis.Name)
	}
	return nil
}

// readLabels reads n labels, one to a line, after an optional header. A file named
// .csv or .tsv may have more columns.
func readLabels(path, encoding string, n int, noun string) ([]Field, error) {
	f, err := fileio.Open(path, nil)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	records, err := readRecords(f, path, encoding)
	if err == nil && len(records) != n && len(records) != n+1 {
		err = fmt.Errorf("the number of labels is %d, but that of %ss is %d", len(records), noun, n)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", fileio.DisplayName(path), err)
	}
	header, records := records[:len(records)-n], records[len(records)-n:]
	fields := []Field{{Values: make([]string, n)}}
	for i, record := range records {
		for j, text := range record {
			if j == len(fields) {
				if j == maxLabelFields {
					break
				}
				fields = append(fields, Field{Values: make([]string, n)})
			}
			fields[j].Values[i] = text
		}
	}
	for _, names := range header {
		// R leaves out the name of the first column.
		named := fields[min(1, max(0, len(fields)-len(names))):]
		for j := range min(len(named), len(names)) {
			named[j].Name = names[j]
		}
	}
	return fields, nil
}

// maxLabelFields keeps one long line from widening every other.
const maxLabelFields = 256

var tableName = regexp.MustCompile(`(?i)\.[ct]sv(\.(gz|bz2|zst))?$`)

func readRecords(f *fileio.File, path, encoding string) ([][]string, error) {
	r, _, err := openText(f, encoding)
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	var records [][]string
	number := 0
	for line := range strings.Lines(string(text)) {
		if number++; !utf8.ValidString(line) {
			return nil, fmt.Errorf("line %d: %w", number, fileio.ErrNotUTF8)
		}
		if line = strings.TrimSpace(line); line != "" {
			records = append(records, []string{line})
		}
	}
	if !tableName.MatchString(path) {
		return records, nil
	}
	// The separator is the first of these that is on every line.
	for _, sep := range []byte("\t;,") {
		if bytes.Count(text, []byte{sep}) >= len(records)-1 && bytes.IndexByte(text, sep) >= 0 {
			return table.Records(text, sep)
		}
	}
	return table.Records(text, '\t')
}
