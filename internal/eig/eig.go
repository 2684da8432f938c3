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
	eps        = 0x1p-52
	negligible = kernels.Negligible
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
	first, scale, err := unitScale(a)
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
	for j, x := range values {
		values[j] = x / scale / first
	}
	return values, vectors, nil
}

// unitScale returns two powers of two whose product brings the norm of a near 1. It
// applies the first, which is 1 unless the squares of the entries are out of range.
func unitScale(a blas.Dense[float64]) (first, second float64, err error) {
	first, squares := 1, lowerSquares(a)
	switch {
	case squares < 0x1p-800:
		first = 0x1p700
	case squares > 0x1p800:
		first = 0x1p-700
	}
	if first != 1 {
		scaleRows(first, a)
		squares = lowerSquares(a)
	}
	if !(squares <= math.MaxFloat64) {
		return 0, 0, errNotFinite
	}
	return first, toUnit(math.Sqrt(squares)), nil
}

// lowerSquares returns the sum of the squares in the lower triangle of a.
func lowerSquares(a blas.Dense[float64]) (sum float64) {
	for i := range a.Rows {
		sum += kernels.Dot(a.Row(i)[:i+1], a.Row(i))
	}
	return sum
}

func scaleRows(scale float64, a blas.Dense[float64]) {
	for i := range a.Rows {
		kernels.Scale(scale, a.Row(i), a.Row(i))
	}
}

// toUnit returns the power of two that brings x into [1/2, 1), or 1 for zero.
func toUnit(x float64) float64 {
	_, exp := math.Frexp(x)
	return math.Ldexp(1, -exp)
}

// solveLinked is solve in the linked library, where it cannot be cancelled.
func solveLinked(ctx context.Context, a blas.Dense[float64], scale float64, values []float64, vectors blas.Dense[float64]) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	n := a.Rows
	scaleRows(scale, a)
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
