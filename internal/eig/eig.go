// Package eig solves the small symmetric eigenproblems inside the solvers.
//
// A matrix is reduced to tridiagonal form by Householder reflectors, by way of a
// band if it is large. That is solved by bisection if few pairs are wanted and they
// are apart, and otherwise by divide and conquer. The wanted vectors alone are
// transformed back.
package eig

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/backend"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

const (
	eps        = 0x1p-52
	negligible = kernels.Negligible
	// minShared is the least order at which work is shared among workers.
	minShared = 96
)

// Top returns the k largest eigenvalues of the symmetric matrix a, descending,
// and their orthonormal eigenvectors as the columns of an n x k matrix. Both
// triangles of a must be set, and it is overwritten.
func Top(ctx context.Context, p *par.Pool, a blas.Dense[float64], k int) ([]float64, blas.Dense[float64], error) {
	if a.Rows != a.Cols || k > a.Rows {
		panic(mat.ErrShape)
	}
	values, vectors := make([]float64, k), blas.NewDense[float64](a.Rows, k, nil)
	if k == 0 {
		return values, vectors, nil
	}
	if a.Rows < minShared {
		p = nil
	}
	in, err := inspect(p, a)
	if err != nil {
		return nil, blas.Dense[float64]{}, err
	}
	if backend.Linked {
		err = solveLinked(ctx, in, values, vectors)
	} else {
		err = solve(ctx, p, in, values, vectors)
	}
	if err != nil {
		return nil, blas.Dense[float64]{}, err
	}
	for j, x := range values {
		values[j] = x / in.scale / in.applied
	}
	return values, vectors, nil
}

// solveLinked is solve in the linked library, where it cannot be cancelled.
func solveLinked(ctx context.Context, a input, values []float64, vectors blas.Dense[float64]) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	n := a.Rows
	a.times(a.scale)
	all, err := backend.Get().Eigen(n, a.Data, a.Stride)
	if err != nil {
		return err
	}
	descending := func(dst, ascending []float64) {
		copy(dst, ascending[n-len(dst):])
		slices.Reverse(dst)
	}
	descending(values, all)
	for i := range n {
		descending(vectors.Row(i), a.Row(i))
	}
	return nil
}
