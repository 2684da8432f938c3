// Package operand turns the matrices that users pass into what solvers need:
// stored arrays used in place, checked values, and products with blocks.
package operand

import (
	"errors"
	"fmt"
	"reflect"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/blas/sparse"
	"github.com/lowrank-go/lowrank/kernels"
)

// ErrNotConverged is the one error that solvers wrap when they stop short.
var ErrNotConverged = errors.New("not converged")

// Matrix is a stored matrix: Sparse if that is not nil, and otherwise Dense. If
// Transposed is set, the user's matrix is the transpose of the stored one.
type Matrix[T kernels.Float] struct {
	Dense      blas.Dense[T]
	Sparse     *sparse.CSR[T]
	Transposed bool
}

// Dims returns the size of the user's matrix.
func (m Matrix[T]) Dims() (rows, cols int) {
	rows, cols = m.Dense.Dims()
	if m.Sparse != nil {
		rows, cols = m.Sparse.Dims()
	}
	if m.Transposed {
		return cols, rows
	}
	return rows, cols
}

// Untranspose strips the transposes from a, and reports whether their number
// was odd.
func Untranspose(a mat.Matrix) (stored mat.Matrix, transposed bool) {
	for {
		t, ok := a.(mat.Untransposer)
		if !ok {
			return a, transposed
		}
		a, transposed = t.Untranspose(), !transposed
	}
}

// Is32 reports whether a is stored as float32.
func Is32(a mat.Matrix) bool {
	switch stored, _ := Untranspose(a); stored.(type) {
	case blas.Dense32, *blas.Dense32, *sparse.CSR[float32], Source[float32]:
		return true
	}
	return false
}

var errNil = errors.New("the matrix is nil")

// Of returns a as a stored matrix of T. Dense and CSR matrices of T and their
// transposes are used in place. Anything else is copied, and stays sparse if it
// can list its non-zeros.
func Of[T kernels.Float](a mat.Matrix) (Matrix[T], error) {
	a, transposed := Untranspose(a)
	if v := reflect.ValueOf(a); !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() {
		return Matrix[T]{}, errNil
	}
	if raw, ok := a.(mat.RawMatrixer); ok {
		r := raw.RawMatrix()
		a = blas.Dense[float64]{Rows: r.Rows, Cols: r.Cols, Stride: r.Stride, Data: r.Data}
	}
	m := Matrix[T]{Transposed: transposed}
	var err error
	switch s := a.(type) {
	case blas.Dense[T]:
		m.Dense, err = s, checkDense(s)
	case *blas.Dense[T]:
		m.Dense, err = *s, checkDense(*s)
	case *sparse.CSR[T]:
		m.Sparse = s
	case mat.NonZeroDoer:
		b := sparse.NewBuilder[T](a.Dims())
		s.DoNonZero(func(i, j int, v float64) { b.Add(i, j, T(v)) })
		m.Sparse, err = b.Build()
	case mat.Diagonal:
		b := sparse.NewBuilder[T](a.Dims())
		for i := range s.Diag() {
			b.Add(i, i, T(a.At(i, i)))
		}
		m.Sparse, err = b.Build()
	default:
		rows, cols := a.Dims()
		m.Dense = blas.NewDense[T](rows, cols, nil)
		for i := range rows {
			for j := range cols {
				m.Dense.Data[i*cols+j] = T(a.At(i, j))
			}
		}
	}
	return m, err
}

func checkDense[T kernels.Float](d blas.Dense[T]) error {
	if d.Rows < 0 || d.Cols < 0 || d.Rows > 0 && d.Cols > 0 && (d.Stride < d.Cols || len(d.Data) < d.Cols || (len(d.Data)-d.Cols)/d.Stride < d.Rows-1) {
		return fmt.Errorf("%d elements do not hold a %d x %d matrix of stride %d", len(d.Data), d.Rows, d.Cols, d.Stride)
	}
	return nil
}

// CheckRank returns an error unless a matrix of this size has k components.
func CheckRank(rows, cols, k int) error {
	switch {
	case rows <= 0 || cols <= 0:
		return fmt.Errorf("the matrix is %d x %d: k must be from 1 to min(rows, columns), so it needs at least one of each", rows, cols)
	case k < 1 || k > min(rows, cols):
		return fmt.Errorf("k is %d, but must be from 1 to %d for a %d x %d matrix", k, min(rows, cols), rows, cols)
	}
	return nil
}
