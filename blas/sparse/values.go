package sparse

import (
	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/kernels"
)

// WithValues returns a matrix that shares the indices of a, and stores values there.
// That reweights a matrix without copying or checking its indices again.
// It panics unless there is a value for each stored entry.
func WithValues[To, From kernels.Float](a *CSR[From], values []To) *CSR[To] {
	if len(values) != len(a.values) {
		panic(mat.ErrShape)
	}
	return &CSR[To]{a.rows, a.cols, a.indptr, a.indices, values}
}

// Convert returns a with its values copied to another precision. The two share
// their indices.
func Convert[To, From kernels.Float](a *CSR[From]) *CSR[To] {
	values := mem.Make[To](len(a.values))
	const run = 1 << 14 // the scheduler cannot interrupt a kernel
	for lo := 0; lo < len(values); lo += run {
		kernels.Convert(1, a.values[lo:min(len(values), lo+run)], values[lo:])
	}
	return WithValues(a, values)
}
