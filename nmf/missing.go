package nmf

import (
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas/sparse"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

// omitMissing returns m with nothing but zeros in its missing cells, and records
// in in where those are.
func omitMissing[T kernels.Float](p *par.Pool, in *input, m operand.Matrix[T], missing Missing) (operand.Matrix[T], error) {
	gaps, err := maskPattern(missing.Mask, in.rows, in.cols)
	if err == nil && missing.Unstored {
		m, err = compressed(p, m)
	}
	if err == nil && gaps != nil {
		m, err = without(p, m, gaps)
	}
	if err != nil {
		return m, err
	}
	all := float64(in.rows) * float64(in.cols)
	switch {
	case missing.Unstored:
		in.cells = float64(m.Sparse.NNZ())
		in.unstored = in.cells < all
	case gaps != nil:
		in.cells, in.gaps = all-float64(gaps.NNZ()), gaps
	default:
		in.cells = all
	}
	return m, nil
}

// maskPattern returns a matrix that stores just the non-zeros of mask, or nil if
// there are none.
func maskPattern(mask mat.Matrix, rows, cols int) (*sparse.CSR[float32], error) {
	if mask == nil {
		return nil, nil
	}
	m, err := operand.Of[float64](mask)
	if err != nil {
		return nil, fmt.Errorf("the mask: %w", err)
	}
	if r, c := m.Dims(); r != rows || c != cols {
		return nil, fmt.Errorf("the mask is %d x %d, but the matrix is %d x %d", r, c, rows, cols)
	}
	b := sparse.NewBuilder[float32](rows, cols)
	eachStored(m, func(i, j int, v float64) {
		if v != 0 {
			b.Add(i, j, 1)
		}
	})
	gaps, err := b.Build()
	if err != nil || gaps.NNZ() == 0 {
		return nil, err
	}
	return gaps, nil
}

// eachStored calls f for each stored entry of m, in the order of storage.
func eachStored[T kernels.Float](m operand.Matrix[T], f func(i, j int, v T)) {
	visit := f
	if m.Transposed {
		visit = func(i, j int, v T) { f(j, i, v) }
	}
	if m.Sparse == nil {
		for i := range m.Dense.Rows {
			for j, v := range m.Dense.Row(i) {
				visit(i, j, v)
			}
		}
		return
	}
	rows, _ := m.Sparse.Dims()
	for i := range rows {
		indices, values := m.Sparse.Row(i)
		for q, j := range indices {
			visit(i, int(j), values[q])
		}
	}
}

// without returns a copy of m that lacks the cells that gaps stores.
func without[T kernels.Float](p *par.Pool, m operand.Matrix[T], gaps *sparse.CSR[float32]) (operand.Matrix[T], error) {
	if m.Transposed {
		gaps = gaps.Transposed(p)
	}
	rows, cols := gaps.Dims()
	if m.Sparse == nil {
		out, err := converted[T](p, m, 1)
		gaps.DoNonZero(func(i, j int, _ float64) { out.Dense.Row(i)[j] = 0 })
		return out, err
	}
	indptr := make([]int, rows+1)
	indices, values := make([]int32, 0, m.Sparse.NNZ()), make([]T, 0, m.Sparse.NNZ())
	for i := range rows {
		skip, _ := gaps.Row(i)
		rowIndices, rowValues := m.Sparse.Row(i)
		for q, j := range rowIndices {
			for len(skip) > 0 && skip[0] < j {
				skip = skip[1:]
			}
			if len(skip) == 0 || skip[0] != j {
				indices, values = append(indices, j), append(values, rowValues[q])
			}
		}
		indptr[i+1] = len(values)
	}
	s, err := sparse.NewCSR(rows, cols, indptr, indices, values)
	return operand.Matrix[T]{Sparse: s, Transposed: m.Transposed}, err
}

// known lists the known cells of row i, or if that is the longer list, the
// missing ones. It may use room for the list.
func (v *view[T]) known(i int, room *[]int32) (columns []int32, areMissing bool) {
	if v.unstored {
		columns, _ = v.sparse.Row(i)
		return columns, false
	}
	if v.gaps == nil {
		return nil, true
	}
	skip, _ := v.gaps.Row(i)
	if 2*len(skip) <= v.cols {
		return skip, true
	}
	columns = (*room)[:0]
	for j := range int32(v.cols) {
		if len(skip) > 0 && skip[0] == j {
			skip = skip[1:]
		} else {
			columns = append(columns, j)
		}
	}
	*room = columns
	return columns, false
}
