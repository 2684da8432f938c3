package mem

import (
	"fmt"
	"math"
	"sync"
)

// limit is the most that the process can hold, in bytes.
var limit = sync.OnceValue(func() float64 {
	// The smaller bound stands in for a system that cannot say.
	return min(physical(), math.MaxInt, 1<<46)
})

// Check returns an error, with the estimate, if what needs more memory than the
// machine or its container has. Bytes is a float so that products of sizes cannot
// overflow.
func Check(what string, bytes float64) error {
	if bytes <= limit() {
		return nil
	}
	return fmt.Errorf("%s needs about %s of memory, but this machine has %s", what, formatBytes(bytes), formatBytes(limit()))
}

func formatBytes(n float64) string {
	units := []string{"MB", "GB", "TB", "PB", "EB"}
	for n /= 1e6; n >= 999.5 && len(units) > 1; n /= 1000 {
		units = units[1:]
	}
	return fmt.Sprintf("%.3g %s", n, units[0])
}

// Append is append for the large arrays of readers, whose final length is about
// expected. It asks Check before it grows one.
func Append[T Number](s, more []T, expected int) ([]T, error) {
	if need := len(s) + len(more); need > cap(s) {
		width := float64(SizeOf[T]())
		if err := Check("reading the matrix", float64(len(s)+need)*width); err != nil {
			return nil, err
		}
		if expected < need {
			expected = 2 * len(s)
		}
		size := max(need, int(min(float64(expected), limit()/width-float64(len(s)))))
		s = append(Make[T](size)[:0], s...)
	}
	return append(s, more...), nil
}

// maxEmptySide is the longest side of a sparse matrix that its entries need not
// justify. Without it, a header of a few bytes could cost gigabytes.
const maxEmptySide = 100_000_000

// CheckSparse returns an error unless a sparse matrix of the size that a file
// declares can be built.
func CheckSparse(rows, cols, entries int64) error {
	what := fmt.Sprintf("a %d x %d matrix with %d entries", rows, cols, entries)
	switch side := max(rows, cols); {
	case min(rows, cols, entries) < 0:
		return fmt.Errorf("%s has a negative size", what)
	case side > math.MaxInt32:
		return fmt.Errorf("%s is past the limit of %d rows or columns", what, math.MaxInt32)
	case side > max(maxEmptySide, entries):
		return fmt.Errorf("%s is past the limit: beyond %d rows or columns, there must be as many entries", what, maxEmptySide)
	}
	// Coordinates take 16 bytes an entry, and the compressed rows made of them 12.
	return Check(what, 8*float64(rows)+28*float64(entries))
}
