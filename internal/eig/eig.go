// Package eig solves the small symmetric eigenproblems inside the solvers.
//
// A matrix is reduced to tridiagonal form by Householder reflectors, by way of a
// band if it is large. That is solved by bisection if few pairs are wanted and they
// are apart, and otherwise by divide and conquer. The wanted vectors alone are
// transformed back.
package eig

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/backend"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

const (
	eps = 0x1p-52
	// negligible is treated as zero in a matrix scaled to about 1. It is far below
	// rounding, yet large enough that no square or reciprocal leaves the range.
	negligible = 0x1p-160
)

var errNotFinite = errors.New("the matrix of an eigenproblem has an entry that is not finite")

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
	scale, err := unitScale(a)
	if err != nil {
		return nil, blas.Dense[float64]{}, err
	}
	if backend.Linked {
		err = solveLinked(ctx, a, scale, values, vectors)
	} else {
		err = solve(ctx, p, a, scale, values, vectors)
	}
	if err != nil {
		return nil, blas.Dense[float64]{}, err
	}
	kernels.Scale(1/scale, values, values)
	return values, vectors, nil
}

// unitScale returns a power of two that brings the largest entry of a near 1.
func unitScale(a blas.Dense[float64]) (float64, error) {
	var most uint64 // without the sign, bits order as magnitudes do, and NaN is last
	for i := range a.Rows {
		for _, x := range a.Row(i)[:i+1] {
			most = max(most, math.Float64bits(x)<<1)
		}
	}
	largest := math.Float64frombits(most >> 1)
	if math.IsNaN(largest) || math.IsInf(largest, 0) {
		return 0, errNotFinite
	}
	return toUnit(largest), nil
}

// toUnit returns the power of two that brings x into [1/2, 1), or as near as it can.
func toUnit(x float64) float64 {
	_, exp := math.Frexp(x)
	return math.Ldexp(1, -min(max(exp, -1022), 1022))
}

// solveLinked is solve in the linked library, where it cannot be cancelled.
func solveLinked(ctx context.Context, a blas.Dense[float64], scale float64, values []float64, vectors blas.Dense[float64]) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	n := a.Rows
	for i := range n {
		kernels.Scale(scale, a.Row(i), a.Row(i))
	}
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
