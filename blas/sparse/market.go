package sparse

import (
	"fmt"
	"io"
	"sort"
	"strconv"

	"github.com/lowrank-go/lowrank/internal/chunk"
	"github.com/lowrank-go/lowrank/internal/decimal"
	"github.com/lowrank-go/lowrank/internal/mtx"
	"github.com/lowrank-go/lowrank/internal/par"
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
	}
	a := inPlace(m.Rows, m.Cols, m.I, m.J, m.Values)
	if a == nil {
		if a = inPlace(m.Cols, m.Rows, m.J, m.I, m.Values); a == nil {
			return FromTriplets(m.Rows, m.Cols, m.I, m.J, m.Values)
		}
		p := par.New(0)
		defer p.Close()
		a = a.Transposed(p)
	}
	a.canonicalize()
	return a, nil
}

// inPlace makes a matrix of the entries' own arrays if they come row by row, and
// otherwise returns nil. Its rows may be unsorted.
func inPlace(rows, cols int, i, j []int32, values []float64) *CSR[float64] {
	indptr := make([]int, rows+1)
	p := 0
	for row := range int32(rows) {
		for p < len(i) && i[p] == row {
			p++
		}
		indptr[row+1] = p
	}
	if p < len(i) {
		return nil
	}
	return &CSR[float64]{rows: rows, cols: cols, indptr: indptr, indices: j, values: values}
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
