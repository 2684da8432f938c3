// Package mtx parses Matrix Market files, in parallel.
package mtx

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/lowrank-go/lowrank/internal/chunk"
	"github.com/lowrank-go/lowrank/internal/decimal"
	"github.com/lowrank-go/lowrank/internal/mem"
)

// A Matrix is the contents of a file, with any symmetry written out. A vector is
// one column.
type Matrix struct {
	Rows, Cols int
	// Array is set if Values holds every element, column by column.
	Array bool
	// Otherwise Values[p] belongs in row I[p] and column J[p], counted from zero.
	I, J   []int32
	Values []float64
}

// Read reads a real, integer or pattern file. Errors name the line.
func Read(r io.Reader) (*Matrix, error) {
	buffered := bufio.NewReader(r)
	h, err := readHeader(buffered)
	if err != nil {
		return nil, err
	}
	m := &Matrix{Rows: h.rows, Cols: h.cols, Array: h.array}
	err = chunk.Read(buffered, h.lines+1, chunk.WholeLines, h.parse, func(part *Matrix, b chunk.Block) error {
		room := h.entries - len(m.Values)
		switch n := len(part.Values); {
		case n > room:
			return fmt.Errorf("line %d: there are more than the %d entries that line %d declares", lineOfEntry(b, room), h.entries, h.lines)
		case n < room && b.Last:
			return fmt.Errorf("the file ends after %d of the %d entries that line %d declares", len(m.Values)+n, h.entries, h.lines)
		}
		var errs [3]error
		m.I, errs[0] = mem.Append(m.I, part.I, h.entries)
		m.J, errs[1] = mem.Append(m.J, part.J, h.entries)
		m.Values, errs[2] = mem.Append(m.Values, part.Values, h.entries)
		return cmp.Or(errs[:]...)
	})
	switch {
	case err != nil:
		return nil, err
	case h.mirror == 0:
		return m, nil
	case h.array:
		return m, m.unfold(h.mirror)
	}
	return m, m.reflect(h.mirror)
}

// parse sets part to the entries of a block. Plain lines are parsed here, and all
// others, right or wrong, by parseLine.
func (h *header) parse(part *Matrix, b chunk.Block) error {
	part.I, part.J, part.Values = part.I[:0], part.J[:0], part.Values[:0]
	text := b.Text
	for at := 0; at < len(text); {
		var i, j uint64
		value, end, ok := 1.0, at, !h.vector
		if !h.array {
			i, end = decimal.Uint(text, skipBlanks(text, end))
			j, end = decimal.Uint(text, skipSeparator(text, end))
			ok = ok && i-1 < uint64(h.rows) && j-1 < uint64(h.cols) && text[end] <= ' '
		}
		if !h.pattern {
			start := skipBlanks(text, end)
			value, end = decimal.Float(text, start, '.')
			ok = ok && end > start
		}
		if end = skipBlanks(text, end); !ok || text[end] != '\n' {
			end = at + bytes.IndexByte(text[at:], '\n')
			if isComment(text[at:end]) {
				at = end + 1
				continue
			}
			var err error
			if i, j, value, err = h.parseLine(string(text[at:end])); err != nil {
				return fmt.Errorf("line %d: %w", b.LineAt(at), err)
			}
		}
		if !h.array {
			part.I, part.J = append(part.I, int32(i-1)), append(part.J, int32(j-1))
		}
		part.Values = append(part.Values, value)
		at = end + 1
	}
	return nil
}

// skipBlanks relies on the newline that ends every block.
func skipBlanks(text []byte, at int) int {
	for text[at] == ' ' || text[at] == '\t' || text[at] == '\r' {
		at++
	}
	return at
}

// skipSeparator is skipBlanks where there must be a blank. If there is none it
// goes to the end of the block, where no number is found.
func skipSeparator(text []byte, at int) int {
	if end := skipBlanks(text, at); end > at {
		return end
	}
	return len(text) - 1
}

// isComment is also true of a blank line.
func isComment(line []byte) bool {
	line = bytes.TrimSpace(line)
	return len(line) == 0 || line[0] == '%'
}

// parseLine returns indices counted from one.
func (h *header) parseLine(line string) (i, j uint64, value float64, err error) {
	var names []string
	if !h.array {
		if names = []string{"row", "column"}; h.vector {
			names = names[:1]
		}
	}
	if !h.pattern {
		names = append(names, "value")
	}
	words := strings.Fields(line)
	if len(words) != len(names) {
		return 0, 0, 0, fmt.Errorf("an entry must give the %s, but this is %.60q", strings.Join(names, ", "), strings.Join(words, " "))
	}
	j, value = 1, 1
	for p, word := range words {
		switch names[p] {
		case "row":
			i, err = parseIndex("row", word, h.rows)
		case "column":
			j, err = parseIndex("column", word, h.cols)
		default:
			value, err = parseValue(word)
		}
		if err != nil {
			break
		}
	}
	return i, j, value, err
}

// parseIndex accepts 1e+05, which is how R prints 100000.
func parseIndex(name, word string, size int) (uint64, error) {
	x, end := decimal.Float([]byte(word), 0, '.')
	if end < len(word) || x < 1 || x > float64(size) || x != math.Trunc(x) {
		return 0, fmt.Errorf("the %s is %.40q, but must be from 1 to %d", name, word, size)
	}
	return uint64(x), nil
}

// parseValue accepts NaN, infinities and Fortran's 1D+00.
func parseValue(word string) (float64, error) {
	value, err := strconv.ParseFloat(strings.Replace(strings.ToLower(word), "d", "e", 1), 64)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return 0, fmt.Errorf("the value %.40q is too large for a float64", word)
	case err != nil || strings.ContainsAny(word, "xX_"):
		return 0, fmt.Errorf("the value %.40q is not a number", word)
	}
	return value, nil
}

// lineOfEntry returns the line of the entry that n others precede in a block.
func lineOfEntry(b chunk.Block, n int) int {
	number := b.Line
	for line := range bytes.Lines(b.Text) {
		if !isComment(line) {
			if n--; n < 0 {
				break
			}
		}
		number++
	}
	return number
}

// unfold turns the columns of a lower triangle into the whole array.
func (m *Matrix) unfold(mirror float64) error {
	n, lower := m.Rows, m.Values
	if err := mem.Check("the symmetric matrix", 12*float64(n)*float64(n)); err != nil {
		return err
	}
	m.Values = mem.Make[float64](n * n)
	skip := 0
	if mirror < 0 {
		skip = 1
	}
	for j := range n {
		for i := j + skip; i < n; i++ {
			m.Values[j*n+i], m.Values[i*n+j] = lower[0], mirror*lower[0]
			lower = lower[1:]
		}
	}
	return nil
}

// reflect adds the image of each entry off the diagonal.
func (m *Matrix) reflect(mirror float64) error {
	n := len(m.Values)
	if err := cmp.Or(mem.CheckSparse(int64(m.Rows), int64(m.Cols), 2*int64(n)), m.checkOneTriangle()); err != nil {
		return err
	}
	m.I, m.J, m.Values = slices.Grow(m.I, n), slices.Grow(m.J, n), slices.Grow(m.Values, n)
	for p := range n {
		if i, j := m.I[p], m.J[p]; i != j {
			m.I, m.J, m.Values = append(m.I, j), append(m.J, i), append(m.Values, mirror*m.Values[p])
		}
	}
	return nil
}

// checkOneTriangle refuses a file that gives both (i, j) and (j, i), whose values
// would otherwise be doubled.
func (m *Matrix) checkOneTriangle() error {
	var upper, lower bool
	for p, i := range m.I {
		upper, lower = upper || i < m.J[p], lower || i > m.J[p]
	}
	if !upper || !lower {
		return nil
	}
	seen := map[[2]int32]bool{}
	for p, i := range m.I {
		j := m.J[p]
		if i != j && seen[[2]int32{j, i}] {
			return fmt.Errorf("the banner declares symmetry, but both (%d, %d) and (%d, %d) are given: keep one triangle, or declare it general", j+1, i+1, i+1, j+1)
		}
		seen[[2]int32{i, j}] = true
	}
	return nil
}
