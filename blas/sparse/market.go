package sparse

import (
	"fmt"
	"io"
	"slices"
	"sort"
	"strconv"

	"github.com/lowrank-go/lowrank/internal/chunk"
	"github.com/lowrank-go/lowrank/internal/decimal"
	"github.com/lowrank-go/lowrank/internal/mtx"
	"github.com/lowrank-go/lowrank/kernels"
)

// ReadMatrixMarket reads a matrix in any real form of the Matrix Market format:
// coordinate or array; real, integer or pattern; general, symmetric or
// skew-symmetric. A vector becomes one column. Entries given twice are summed.
//
// It parses on all processors. Errors name the line, and a declared size that
// cannot fit in memory is refused before anything is allocated.
func ReadMatrixMarket(r io.Reader) (*CSR[float64], error) {
	m, err := mtx.Read(r)
	switch {
	case err != nil:
		return nil, fmt.Errorf("invalid Matrix Market: %w", err)
	case m.Array:
		b := NewBuilder[float64](m.Rows, m.Cols)
		for p, v := range m.Values {
			if v != 0 {
				b.Add(p%m.Rows, p/m.Rows, v)
			}
		}
		return b.Build()
	case !slices.IsSorted(m.I):
		return FromTriplets(m.Rows, m.Cols, m.I, m.J, m.Values)
	}
	// The entries come row by row, so they are already where they belong.
	a := &CSR[float64]{rows: m.Rows, cols: m.Cols, indptr: make([]int, m.Rows+1), indices: m.J, values: m.Values}
	p := 0
	for i := range m.Rows {
		for p < len(m.I) && int(m.I[p]) == i {
			p++
		}
		a.indptr[i+1] = p
	}
	a.canonicalize()
	return a, nil
}

// WriteMatrixMarket writes the stored entries of a as a general real coordinate
// file, in the fewest digits that ReadMatrixMarket reads back exactly.
func WriteMatrixMarket[T kernels.Float](w io.Writer, a *CSR[T]) error {
	if _, err := fmt.Fprintf(w, "%%%%MatrixMarket matrix coordinate real general\n%d %d %d\n", a.rows, a.cols, a.NNZ()); err != nil {
		return err
	}
	const grain = 1 << 13
	return chunk.Write(w, a.NNZ(), grain, func(text []byte, lo, hi int) []byte {
		row := sort.SearchInts(a.indptr, lo) // counted from one
		for p := lo; p < hi; p++ {
			for a.indptr[row] <= p {
				row++
			}
			text = append(strconv.AppendInt(text, int64(row), 10), ' ')
			text = append(strconv.AppendInt(text, int64(a.indices[p])+1, 10), ' ')
			text = append(decimal.Append(text, float64(a.values[p])), '\n')
		}
		return text
	})
}
