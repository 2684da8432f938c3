// Package eig solves the small symmetric eigenproblems inside the solvers.
//
// A matrix is reduced to tridiagonal form by Householder reflectors, that is
// solved by divide and conquer, and the wanted vectors are transformed back.
package eig

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

const (
	eps = 0x1p-52
	// negligible is treated as zero in a matrix scaled to about 1. It is far below
	// rounding, yet large enough that no square or reciprocal leaves the range.
	negligible = 0x1p-160
	// maxStrip is the most vectors that are transformed back together.
	maxStrip = 24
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
	if err == nil {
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
	_, exp := math.Frexp(largest)
	return math.Ldexp(1, -min(max(exp, -1022), 1022)), nil
}

// solve fills values and vectors with the leading eigenpairs of scale times a.
func solve(ctx context.Context, p *par.Pool, a blas.Dense[float64], scale float64, values []float64, vectors blas.Dense[float64]) error {
	room := arenas.Get().(*arena)
	defer room.release()
	n, k := vectors.Dims()
	if n < minShared {
		p = nil
	}

	d, e := room.floats(n), room.floats(n)
	q, err := tridiagonalize(ctx, room, lowerBlocks(room, a, scale), d, e)
	if err != nil {
		return err
	}
	t := newTree(room, d, e, a)
	if err := t.solve(ctx, p, k); err != nil {
		return err
	}

	// A strip of vectors stays in cache while all the reflectors pass over it.
	q.prepare(p, room)
	_, width := kernels.TileShape[float64]()
	width = min(width, maxStrip)
	strips := room.floats(p.Workers() * n * width)
	p.Range(k, width, func(lo, hi, worker int) {
		if ctx.Err() != nil {
			return
		}
		z := blas.Dense[float64]{Rows: n, Cols: hi - lo, Stride: width, Data: strips[worker*n*width:]}
		for j := lo; j < hi; j++ {
			row := t.order[n-1-j]
			values[j] = t.values[row]
			for i, x := range t.vectors.Row(row) {
				z.Data[i*width+j-lo] = x
			}
		}
		q.apply(z)
		kernels.Pack(n, z.Cols, z.Data, width, vectors.Data[lo:], vectors.Stride)
	})
	return ctx.Err()
}

// lowerBlocks returns scale times a, padded with zeros to whole blocks. Only the
// blocks on and below the diagonal are set.
func lowerBlocks(room *arena, a blas.Dense[float64], scale float64) blas.Dense[float64] {
	n := roundUp(a.Rows, kernels.SymBlock)
	b := room.matrix(n, n)
	for i := range n {
		row, set := b.Row(i)[:roundUp(i+1, kernels.SymBlock)], 0
		if i < a.Rows {
			set = min(len(row), a.Cols)
			kernels.Scale(scale, a.Row(i)[:set], row)
		}
		clear(row[set:])
	}
	return b
}
