package blas

import (
	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/kernels"
)

// Dense is a view of a row-major matrix: element (i, j) is Data[i*Stride+j].
// Copies of a Dense share its elements. It is a [mat.Matrix].
type Dense[T kernels.Float] struct {
	Rows, Cols int
	Stride     int
	Data       []T
}

// Dense32 is a dense matrix of float32, which gonum lacks.
type Dense32 = Dense[float32]

// NewDense returns a matrix backed by data, which must have rows*cols elements.
// If data is nil, the matrix is newly allocated and zero.
func NewDense[T kernels.Float](rows, cols int, data []T) Dense[T] {
	if rows < 0 || cols < 0 {
		panic(mat.ErrNegativeDimension)
	}
	if data == nil {
		data = mem.Make[T](rows * cols)
	}
	if len(data) != rows*cols {
		panic(mat.ErrShape)
	}
	return Dense[T]{Rows: rows, Cols: cols, Stride: cols, Data: data}
}

// View returns a Dense that shares the elements of m.
func View(m *mat.Dense) Dense[float64] {
	r := m.RawMatrix()
	return Dense[float64]{Rows: r.Rows, Cols: r.Cols, Stride: r.Stride, Data: r.Data}
}

// Dims returns the numbers of rows and columns.
func (d Dense[T]) Dims() (rows, cols int) { return d.Rows, d.Cols }

// At returns element (i, j).
func (d Dense[T]) At(i, j int) float64 {
	if uint(i) >= uint(d.Rows) {
		panic(mat.ErrRowAccess)
	}
	if uint(j) >= uint(d.Cols) {
		panic(mat.ErrColAccess)
	}
	return float64(d.Data[i*d.Stride+j])
}

// T returns the transpose, without copying.
func (d Dense[T]) T() mat.Matrix { return mat.Transpose{Matrix: d} }

// Row returns the elements of row i, without copying.
func (d Dense[T]) Row(i int) []T { return d.Data[i*d.Stride:][:d.Cols:d.Cols] }

// Slice returns a view of rows [i, k) and columns [j, l), which may be empty.
func (d Dense[T]) Slice(i, k, j, l int) Dense[T] { return d.slice(i, k, j, l) }

// slice takes a pointer, which spares its inlined callers a copy of d.
func (d *Dense[T]) slice(i, k, j, l int) Dense[T] {
	if i < 0 || k < i || k > d.Rows || j < 0 || l < j || l > d.Cols {
		panic(mat.ErrIndexOutOfRange)
	}
	if i == k || j == l {
		return Dense[T]{Rows: k - i, Cols: l - j}
	}
	return Dense[T]{Rows: k - i, Cols: l - j, Stride: d.Stride, Data: d.Data[i*d.Stride+j : (k-1)*d.Stride+l]}
}

// RowRange returns a view of rows [lo, hi).
func (d Dense[T]) RowRange(lo, hi int) Dense[T] { return d.slice(lo, hi, 0, d.Cols) }

// ColRange returns a view of columns [lo, hi).
func (d Dense[T]) ColRange(lo, hi int) Dense[T] { return d.slice(0, d.Rows, lo, hi) }
