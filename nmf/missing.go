package nmf

import (
	"errors"
	"fmt"
	"math"
	"reflect"

	"github.com/lowrank-go/lowrank/blas/sparse"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/kernels"
)

// omitMissing returns m with nothing but zeros in its missing cells, and records
// in in where those are.
func omitMissing[T kernels.Float](ws workspace, in *input, m operand.Matrix[T], missing Missing) (operand.Matrix[T], error) {
	gaps, err := findGaps(m, missing)
	if err == nil && missing.Unstored {
		m, err = compressed(ws, m)
	}
	if err == nil && gaps != nil {
		m, err = without(ws, m, gaps)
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

// findGaps returns a matrix that stores just the cells that the mask names or that
// are missing as NaN, or nil if there are none.
func findGaps[T kernels.Float](m operand.Matrix[T], missing Missing) (*sparse.CSR[float32], error) {
	if missing.Mask == nil && !missing.NaN {
		return nil, nil
	}
	rows, cols := m.Dims()
	b := sparse.NewBuilder[float32](rows, cols)
	if missing.NaN {
		m.Each(func(i, j int, v float64) {
			if math.IsNaN(v) {
				b.Add(i, j, 1)
			}
		})
	}
	if missing.Mask != nil {
		if v := reflect.ValueOf(missing.Mask); v.Kind() == reflect.Pointer && v.IsNil() {
			return nil, errors.New("the mask is a nil pointer")
		}
		if r, c := missing.Mask.Dims(); r != rows || c != cols {
			return nil, fmt.Errorf("the mask is %d x %d, but the matrix is %d x %d", r, c, rows, cols)
		}
		operand.EachNonZero(missing.Mask, func(i, j int, _ float64) { b.Add(i, j, 1) })
	}
	gaps, err := b.Build()
	if err != nil || gaps.NNZ() == 0 {
		return nil, err
	}
	return gaps, nil
}

// without returns a copy of m that lacks the cells that gaps stores.
func without[T kernels.Float](ws workspace, m operand.Matrix[T], gaps *sparse.CSR[float32]) (operand.Matrix[T], error) {
	if m.Transposed {
		gaps = gaps.Transposed(ws.Pool)
	}
	rows, cols := gaps.Dims()
	if m.Sparse == nil {
		out := converted[T](ws, m, 1)
		gaps.DoNonZero(func(i, j int, _ float64) { out.Dense.Row(i)[j] = 0 })
		return out, nil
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

// lostShare is the share of a sum over all cells below which the sum over the known
// ones is not found by subtracting the gaps: too many digits would cancel.
const lostShare = 1. / 256

// fewGaps returns the missing cells of row i, if they are at most half.
func (v *view[T]) fewGaps(i int) (columns []int32, ok bool) {
	if v.gaps != nil {
		columns, _ = v.gaps.Row(i)
	}
	return columns, !v.unstored && 2*len(columns) <= v.cols
}

// known returns the known cells of row i, which has gaps. It may use room.
func (v *view[T]) known(i int, room *[]int32) []int32 {
	if v.unstored {
		columns, _ := v.sparse.Row(i)
		return columns
	}
	skip, _ := v.gaps.Row(i)
	*room = (*room)[:0]
	for j := range int32(v.cols) {
		if len(skip) > 0 && skip[0] == j {
			skip = skip[1:]
		} else {
			*room = append(*room, j)
		}
	}
	return *room
}
