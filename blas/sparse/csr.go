// Package sparse holds matrices in compressed sparse row form, multiplies them
// by dense blocks, and reads and writes Matrix Market files.
package sparse

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/kernels"
)

// MaxDim is the largest number of rows or columns. The number of stored entries
// is limited only by memory.
const MaxDim = math.MaxInt32

// CSR is a sparse matrix whose rows are sorted by column and free of duplicates.
// It is a [mat.Matrix], and is safe to read from many goroutines.
type CSR[T kernels.Float] struct {
	rows, cols int
	indptr     []int
	indices    []int32
	values     []T
}

// NewCSR returns the matrix whose row i has values[p] in column indices[p], for
// indptr[i] <= p < indptr[i+1]. Entries may come in any order, and those in one
// cell are summed.
//
// If every row is sorted and free of duplicates the matrix keeps the slices, and
// otherwise it copies them. The caller may later change values, but never indptr
// or indices: products trust them without further checks.
func NewCSR[T kernels.Float](rows, cols int, indptr []int, indices []int32, values []T) (*CSR[T], error) {
	if err := checkDims(rows, cols); err != nil {
		return nil, err
	}
	if err := checkIndptr(rows, indptr, len(indices), len(values)); err != nil {
		return nil, err
	}
	a := &CSR[T]{rows, cols, indptr, indices, values}
	canonical := true
	for i := range rows {
		row := indices[indptr[i]:indptr[i+1]]
		if increasing(row) && (len(row) == 0 || row[0] >= 0 && int(row[len(row)-1]) < cols) {
			continue
		}
		canonical = false
		for _, j := range row {
			if j < 0 || int(j) >= cols {
				return nil, fmt.Errorf("sparse: row %d has column index %d, outside a matrix of %d columns", i, j, cols)
			}
		}
	}
	if !canonical {
		a.indptr, a.indices, a.values = slices.Clone(indptr), slices.Clone(indices), slices.Clone(values)
		a.canonicalize()
	}
	return a, nil
}

func checkDims(rows, cols int) error {
	if rows < 0 || cols < 0 || rows > MaxDim || cols > MaxDim {
		return fmt.Errorf("sparse: size %d x %d: each side must be from 0 to %d", rows, cols, MaxDim)
	}
	return nil
}

func checkIndptr(rows int, indptr []int, indices, values int) error {
	switch {
	case len(indptr) != rows+1:
		return fmt.Errorf("sparse: indptr has %d elements, but %d rows need %d", len(indptr), rows, rows+1)
	case indices != values:
		return fmt.Errorf("sparse: there are %d indices but %d values", indices, values)
	case indptr[0] != 0:
		return fmt.Errorf("sparse: indptr starts at %d, not 0", indptr[0])
	case indptr[rows] != values:
		return fmt.Errorf("sparse: indptr ends at %d, but there are %d values", indptr[rows], values)
	}
	for i := range rows {
		if indptr[i] > indptr[i+1] {
			return fmt.Errorf("sparse: indptr decreases at row %d, from %d to %d", i, indptr[i], indptr[i+1])
		}
	}
	return nil
}

func increasing(row []int32) bool {
	for p := 1; p < len(row); p++ {
		if row[p] <= row[p-1] {
			return false
		}
	}
	return true
}

// Dims returns the numbers of rows and columns.
func (a *CSR[T]) Dims() (rows, cols int) { return a.rows, a.cols }

// NNZ returns the number of stored entries, explicit zeros among them.
func (a *CSR[T]) NNZ() int { return len(a.values) }

// At returns element (i, j), found by binary search.
func (a *CSR[T]) At(i, j int) float64 {
	if uint(i) >= uint(a.rows) {
		panic(mat.ErrRowAccess)
	}
	if uint(j) >= uint(a.cols) {
		panic(mat.ErrColAccess)
	}
	indices, values := a.Row(i)
	if p, ok := slices.BinarySearch(indices, int32(j)); ok {
		return float64(values[p])
	}
	return 0
}

// T returns the transpose, without copying.
func (a *CSR[T]) T() mat.Matrix { return mat.Transpose{Matrix: a} }

// Row returns the columns and values stored in row i, without copying.
func (a *CSR[T]) Row(i int) (indices []int32, values []T) {
	lo, hi := a.indptr[i], a.indptr[i+1]
	return a.indices[lo:hi:hi], a.values[lo:hi:hi]
}

// Raw returns the matrix's own arrays. Only values may be changed.
func (a *CSR[T]) Raw() (indptr []int, indices []int32, values []T) {
	return a.indptr, a.indices, a.values
}

// DoNonZero calls f for each stored entry that is not zero, in row-major order.
func (a *CSR[T]) DoNonZero(f func(i, j int, v float64)) {
	for i := range a.rows {
		indices, values := a.Row(i)
		for p, v := range values {
			if v != 0 {
				f(i, int(indices[p]), float64(v))
			}
		}
	}
}
