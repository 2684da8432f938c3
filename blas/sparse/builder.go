package sparse

import (
	"fmt"

	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/kernels"
)

// FromTriplets returns the matrix that has values[p] in row i[p] and column j[p],
// counted from zero. Entries may come in any order, and those in one cell are
// summed in the order given. The slices are neither changed nor kept.
func FromTriplets[T kernels.Float](rows, cols int, i, j []int32, values []T) (*CSR[T], error) {
	if err := checkDims(rows, cols); err != nil {
		return nil, err
	}
	if len(i) != len(values) || len(j) != len(values) {
		return nil, fmt.Errorf("sparse: there are %d row indices, %d column indices and %d values", len(i), len(j), len(values))
	}
	// Counts go two places ahead, so that filling the rows leaves indptr behind.
	next := make([]int, rows+2)
	for p, row := range i {
		if row < 0 || int(row) >= rows || j[p] < 0 || int(j[p]) >= cols {
			return nil, outside(p, int(row), int(j[p]), rows, cols)
		}
		next[int(row)+2]++
	}
	for r := range rows {
		next[r+2] += next[r+1]
	}
	a := &CSR[T]{rows, cols, next[:rows+1], mem.Make[int32](len(values)), mem.Make[T](len(values))}
	for p, row := range i {
		at := &next[int(row)+1]
		a.indices[*at], a.values[*at] = j[p], values[p]
		*at++
	}
	a.canonicalize()
	return a, nil
}

func outside(entry, i, j, rows, cols int) error {
	return fmt.Errorf("sparse: entry %d is at row %d, column %d, outside a %d x %d matrix", entry, i, j, rows, cols)
}

// A Builder collects the entries of a matrix one at a time.
type Builder[T kernels.Float] struct {
	rows, cols int
	i, j       []int32
	values     []T
	err        error
}

// NewBuilder returns a builder for a matrix of the given size.
func NewBuilder[T kernels.Float](rows, cols int) *Builder[T] {
	return &Builder[T]{rows: rows, cols: cols, err: checkDims(rows, cols)}
}

// Add adds v to element (i, j). A place outside the matrix makes Build fail.
func (b *Builder[T]) Add(i, j int, v T) {
	switch {
	case b.err != nil:
	case i < 0 || i >= b.rows || j < 0 || j >= b.cols:
		b.err = outside(len(b.values), i, j, b.rows, b.cols)
	default:
		b.i, b.j, b.values = append(b.i, int32(i)), append(b.j, int32(j)), append(b.values, v)
	}
}

// Build returns the matrix of the entries added so far.
func (b *Builder[T]) Build() (*CSR[T], error) {
	if b.err != nil {
		return nil, b.err
	}
	return FromTriplets(b.rows, b.cols, b.i, b.j, b.values)
}
