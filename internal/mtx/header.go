package mtx

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/lowrank-go/lowrank/internal/mem"
)

// A header is a file's banner and size line.
type header struct {
	vector, array, pattern bool
	mirror                 float64 // the factor from (i, j) to (j, i), or 0 if general
	rows, cols             int
	entries                int // lines of data
	lines                  int // lines up to the size line
}

// Sniff reports whether a file that begins with head is meant as Matrix Market,
// and if so whether it is in the dense array format.
func Sniff(head []byte) (ok, array bool) {
	line, _, _ := strings.Cut(strings.TrimLeft(string(head), "\ufeff \t\r\n"), "\n")
	words := strings.Fields(strings.ToLower(line))
	ok = strings.HasPrefix(line, "%%") || len(words) > 0 && words[0] == "%matrixmarket"
	return ok, ok && slices.Contains(words, "array")
}

func readHeader(r *bufio.Reader) (*header, error) {
	h := new(header)
	for banner := false; ; {
		line, err := readLine(r)
		switch {
		case errors.Is(err, io.EOF) && banner:
			return nil, fmt.Errorf("line %d: the file ends before the line that gives its size", h.lines)
		case errors.Is(err, io.EOF):
			return nil, errors.New("the file is empty")
		case err != nil:
			return nil, err
		}
		h.lines++
		switch words := strings.Fields(strings.TrimPrefix(line, "\ufeff")); {
		case len(words) == 0:
		case !banner:
			banner, err = true, h.parseBanner(words)
		case words[0][0] != '%':
			if err = h.parseSize(words); err == nil {
				return h, nil
			}
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", h.lines, err)
		}
	}
}

// readLine returns the start of the next line. Only a comment can be longer than
// the buffer and valid.
func readLine(r *bufio.Reader) (string, error) {
	start, more, err := r.ReadLine()
	line := string(start)
	for more && err == nil {
		_, more, err = r.ReadLine()
	}
	return line, err
}

func (h *header) parseBanner(words []string) error {
	if words[0][0] != '%' || !strings.EqualFold(strings.TrimLeft(words[0], "%"), "MatrixMarket") {
		return fmt.Errorf("the banner begins %.40q, not %%%%MatrixMarket", words[0])
	}
	if len(words) < 5 {
		return errors.New("the banner needs an object, format, field and symmetry, as in %%MatrixMarket matrix coordinate real general")
	}
	for i, part := range []struct{ name, choices string }{
		{"object", "matrix, vector"},
		{"format", "coordinate, array"},
		{"field", "real, double, integer, unsigned-integer, pattern, complex"},
		{"symmetry", "general, symmetric, skew-symmetric, hermitian"},
	} {
		words[i+1] = strings.ToLower(words[i+1])
		if !slices.Contains(strings.Split(part.choices, ", "), words[i+1]) {
			return fmt.Errorf("the banner's %s is %.40q, not one of %s", part.name, words[i+1], part.choices)
		}
	}
	h.vector, h.array, h.pattern = words[1] == "vector", words[2] == "array", words[3] == "pattern"
	h.mirror = map[string]float64{"symmetric": 1, "hermitian": 1, "skew-symmetric": -1}[words[4]]
	switch {
	case words[3] == "complex":
		return errors.New("the matrix is complex, and only real numbers are supported")
	case h.array && h.pattern:
		return errors.New("an array cannot be a pattern")
	case h.vector && h.mirror != 0:
		return fmt.Errorf("a vector cannot be %s", words[4])
	}
	return nil
}

func (h *header) parseSize(words []string) error {
	names := []string{"rows", "columns", "entries"}
	if h.array {
		names = names[:2]
	}
	if h.vector {
		names = slices.Delete(names, 1, 2)
	}
	if len(words) != len(names) {
		return fmt.Errorf("the size line must give the %s, but is %.60q", strings.Join(names, ", "), strings.Join(words, " "))
	}
	size := map[string]int64{"columns": 1}
	for i, name := range names {
		n, err := strconv.ParseInt(words[i], 10, 64)
		if err != nil || n < 0 {
			return fmt.Errorf("the number of %s is %.40q, not a whole number within the limits", name, words[i])
		}
		size[name] = n
	}
	rows, cols, entries := size["rows"], size["columns"], size["entries"]
	if h.mirror != 0 && rows != cols {
		return fmt.Errorf("a %d x %d matrix cannot be symmetric", rows, cols)
	}
	if h.array {
		if err := mem.Check(fmt.Sprintf("a dense %d x %d matrix", rows, cols), 8*float64(rows)*float64(cols)); err != nil {
			return err
		}
		if entries = rows * cols; h.mirror != 0 {
			entries = rows * (rows + int64(h.mirror)) / 2 // a skew matrix omits its diagonal
		}
	}
	h.rows, h.cols, h.entries = int(rows), int(cols), int(entries)
	if h.array && entries > 0 && max(rows, cols) <= math.MaxInt32 {
		return nil
	}
	return mem.CheckSparse(rows, cols, entries)
}
