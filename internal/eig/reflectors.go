package eig

import (
	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/kernels"
)

// reflectors is the orthogonal matrix of a reduction to a band. Row i of v starts
// with the reflector, of i-gap+1 elements, that cleared that row, and then a zero.
// The first row's is the first to act on an eigenvector.
type reflectors struct {
	v   blas.Dense[float64]
	gap int // the width of the band on each side of the diagonal
}

// apply multiplies z by the orthogonal matrix.
func (q reflectors) apply(z blas.Dense[float64]) {
	// The reflector of row gap is zero, and is left out if it would have no partner.
	for i := q.gap + (q.v.Rows-q.gap)%2; i+1 < q.v.Rows; i += 2 {
		u := q.v.Data[i*q.v.Stride:]
		kernels.ReflectPair(z.Cols, u[:i-q.gap+2], u[q.v.Stride:], z.Data, z.Stride)
	}
}
