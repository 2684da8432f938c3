package testkit

import (
	"iter"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/blas/sparse"
	"github.com/lowrank-go/lowrank/kernels"
)

// Storages yields a in the eight ways that are used in place, each with a name:
// dense or sparse, float64 or float32, and by rows or transposed.
func Storages(a mat.Matrix) iter.Seq2[string, mat.Matrix] {
	return func(yield func(string, mat.Matrix) bool) {
		_ = storages[float64](a, "64", yield) && storages[float32](a, "32", yield)
	}
}

func storages[T kernels.Float](a mat.Matrix, bits string, yield func(string, mat.Matrix) bool) bool {
	d, s := stored[T](a)
	dt, st := stored[T](a.T())
	return yield("dense"+bits, d) && yield("sparse"+bits, s) && yield("dense"+bits+"T", dt.T()) && yield("sparse"+bits+"T", st.T())
}

func stored[T kernels.Float](a mat.Matrix) (blas.Dense[T], *sparse.CSR[T]) {
	rows, cols := a.Dims()
	d, b := blas.NewDense[T](rows, cols+1, nil), sparse.NewBuilder[T](rows, cols)
	for i := range rows {
		row := d.Row(i)
		for j := range cols {
			if row[j] = T(a.At(i, j)); row[j] != 0 {
				b.Add(i, j, row[j])
			}
		}
		row[cols] = Guard
	}
	s, err := b.Build()
	if err != nil {
		panic(err)
	}
	return d.ColRange(0, cols), s
}
