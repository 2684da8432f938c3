package sparse

import (
	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/kernels"
)

// WithValues returns a matrix that shares the indices of a, and stores values there.
// It panics unless there is a value for each stored entry.
func WithValues[To, From kernels.Float](a *CSR[From], values []To) *CSR[To] {
	if len(values) != len(a.values) {
		panic(mat.ErrShape)
	}
	return &CSR[To]{a.rows, a.cols, a.indptr, a.indices, values}
}
