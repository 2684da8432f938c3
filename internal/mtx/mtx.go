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
	text := b.Text
	lines := bytes.Count(text, []byte{'\n'})
	is, js, values := resize(part.I, lines), resize(part.J, lines), resize(part.Values, lines)
	n := 0
	for at := 0; at < len(text); {
		i, j, value, end := h.parsePlain(text, at)
		if end == at {
			end += bytes.IndexByte(text[at:], '\n') + 1
			if isComment(text[at:end]) {
				at = end
				continue
			}
			var err error
			if i, j, value, err = h.parseLine(string(text[at:end])); err != nil {
				return fmt.Errorf("line %d: %w", b.LineAt(at), err)
			}
		}
		is[n], js[n], values[n] = int32(i-1), int32(j-1), value
		at, n = end, n+1
	}
	if part.I, part.J, part.Values = is[:n], js[:n], values[:n]; h.array {
		part.I, part.J = is[:0], js[:0]
	}
	return nil
}

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// parsePlain parses the line at text[at], if it is an entry in the usual form.
// The next line is at end, which is at if it is not.
func (h *header) parsePlain(text []byte, at int) (i, j uint64, value float64, end int) {
	end = skipBlanks(text, at)
	if !h.array {
		start := end
		if i, end = decimal.Uint(text, start); i-1 >= uint64(h.rows) || end-start > decimal.MaxDigits || h.vector {
			return 0, 0, 0, at
		}
		start = skipBlanks(text, end)
		if j, end = decimal.Uint(text, start); j-1 >= uint64(h.cols) || end-start > decimal.MaxDigits || text[end] > ' ' {
			return 0, 0, 0, at
		}
	}
	if value = 1; !h.pattern {
		start := skipBlanks(text, end)
		var count uint64
		if count, end = decimal.Uint(text, start); text[end] <= ' ' && end-start <= decimal.MaxDigits {
			value = float64(int64(count))
		} else {
			value, end = decimal.Float(text, start, '.')
		}
		if end == start {
			return 0, 0, 0, at
		}
	}
	if end = skipBlanks(text, end); text[end] != '\n' {
		return 0, 0, 0, at
	}
	return i, j, value, end + 1
}

// skipBlanks relies on the newline that ends every block.
func skipBlanks(text []byte, at int) int {
	const blanks = 1<<' ' | 1<<'\t' | 1<<'\r'
	for text[at] <= ' ' && uint64(blanks)>>(text[at]&63)&1 != 0 {
		at++
	}
	return at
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
