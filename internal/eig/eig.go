// Package eig solves the small symmetric eigenproblems inside the solvers.
package eig

import (
	"context"
	"errors"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/par"
)

// Top returns the k largest eigenvalues of the symmetric matrix a, descending,
// and their orthonormal eigenvectors as the columns of an n x k matrix. Both
// triangles of a must be set, and it is overwritten.
func Top(_ context.Context, _ *par.Pool, a blas.Dense[float64], k int) ([]float64, blas.Dense[float64], error) {
	n := a.Rows
	sym := mat.NewSymDense(n, nil)
	for i := range n {
		copy(sym.RawSymmetric().Data[i*n:], a.Row(i))
	}
	var e mat.EigenSym
	if !e.Factorize(sym, true) {
		return nil, blas.Dense[float64]{}, errors.New("the eigensolver did not converge")
	}
	values, vectors := make([]float64, k), blas.NewDense[float64](n, k, nil)
	for j := range k {
		values[j] = e.RawValues()[n-1-j]
		for i := range n {
			vectors.Data[i*k+j] = e.RawQ().At(i, n-1-j)
		}
	}
	return values, vectors, nil
}
