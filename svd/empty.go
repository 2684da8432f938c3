package svd

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/blas/sparse"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/kernels"
)

// A subset is some of the rows or columns of a matrix. The zero value is all of them.
type subset struct {
	kept []int32
	of   int
}

// newSubset returns those of n rows or columns that are not empty, unless that
// saves too little or leaves fewer than k.
func newSubset(n, k int, filled func(i int) bool) subset {
	s := subset{of: n}
	for i := range n {
		if filled(i) {
			s.kept = append(s.kept, int32(i))
		}
	}
	if len(s.kept) < k || len(s.kept) > n/2 {
		return subset{}
	}
	return s
}

// expand returns vectors with zeros in the rows that were left out.
func (s subset) expand(vectors *mat.Dense) *mat.Dense {
	if s.kept == nil {
		return vectors
	}
	all := blas.NewDense[float64](s.of, vectors.RawMatrix().Cols, nil)
	for i, row := range s.kept {
		copy(all.Row(int(row)), vectors.RawRowView(i))
	}
	return asMat(all)
}

// withoutEmpties drops the empty rows or columns of a sparse matrix if they are most
// of that side, as with hashed features. They would cost as much as full ones in every
// block of vectors. It returns the rest, with room for k triplets.
func withoutEmpties[T kernels.Float](m operand.Matrix[T], k int) (rest operand.Matrix[T], rows, cols subset, err error) {
	const maxMean = 16 // entries for each row or column, above which few are empty or they cost little
	if m.Sparse == nil {
		return m, rows, cols, nil
	}
	r, c := m.Sparse.Dims()
	indptr, indices, values := m.Sparse.Raw()
	if len(values) < maxMean*r {
		if rows = newSubset(r, k, func(i int) bool { return indptr[i] < indptr[i+1] }); rows.kept != nil {
			r, indptr = len(rows.kept), slices.Compact(slices.Clone(indptr))
		}
	}
	if len(values) < maxMean*c {
		cols, c, indices = renumber(indices, c, k)
	}
	if rows.kept != nil || cols.kept != nil {
		m.Sparse, err = sparse.NewCSR(r, c, indptr, indices, values)
	}
	if m.Transposed {
		rows, cols = cols, rows
	}
	return m, rows, cols, err
}

// renumber returns the subset of n columns that indices name, its size, and the
// indices within it.
func renumber(indices []int32, n, k int) (cols subset, size int, within []int32) {
	number := make([]int32, n)
	for _, j := range indices {
		number[j] = 1
	}
	if cols = newSubset(n, k, func(j int) bool { return number[j] != 0 }); cols.kept == nil {
		return cols, n, indices
	}
	for i, j := range cols.kept {
		number[j] = int32(i)
	}
	within = make([]int32, len(indices))
	for q, j := range indices {
		within[q] = number[j]
	}
	return cols, len(cols.kept), within
}
