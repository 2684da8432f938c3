package eig

import (
	"errors"
	"math"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

var errNotFinite = errors.New("the matrix of an eigenproblem has an entry that is not finite")

// An input stands for scale times a symmetric matrix, which has a norm near 1.
type input struct {
	blas.Dense[float64]
	scale   float64 // a power of two
	applied float64 // and another, by which the caller's matrix has been multiplied

	// dense is the order of the leading block outside which the matrix is a band. The
	// matrices of block Lanczos have none, or after a restart, a small one.
	dense int
}

// inspect measures a. It first scales a if the squares of its entries are out of range.
func inspect(p *par.Pool, a blas.Dense[float64]) (input, error) {
	in := input{Dense: a, applied: 1}
	squares := in.measure(p)
	switch {
	case squares < 0x1p-800:
		in.applied = 0x1p700
	case squares > 0x1p800:
		in.applied = 0x1p-700
	}
	if in.applied != 1 {
		in.times(in.applied)
		squares = in.measure(p)
	}
	if !(squares <= math.MaxFloat64) {
		return in, errNotFinite
	}
	in.scale = toUnit(math.Sqrt(squares))
	return in, nil
}

// measure sets dense, and returns the sum of the squares in the lower triangle. An
// entry whose square underflows is far below rounding.
func (in *input) measure(p *par.Pool) (squares float64) {
	a, n := in.Dense, in.Rows
	sums := mem.Take[float64](2 * n)
	defer mem.Give(sums)
	inside, outside := sums[:n], sums[n:]
	p.Range(n, rowsPerTask(n), func(lo, hi, _ int) {
		for i := lo; i < hi; i++ {
			row, edge := a.Row(i), max(0, i-bandwidth)
			inside[i], outside[i] = kernels.Dot(row[edge:i+1], row[edge:]), kernels.Dot(row[:edge], row)
		}
	})
	in.dense = min(n, bandwidth)
	for i := range n {
		if squares += inside[i] + outside[i]; outside[i] > 0 {
			in.dense = i + 1
		}
	}
	return squares
}

func (in *input) times(factor float64) {
	for i := range in.Rows {
		kernels.Scale(factor, in.Row(i), in.Row(i))
	}
}

// rowsPerTask returns the share of one task in a pass over a triangle of order n.
func rowsPerTask(n int) int { return 1 + 1<<15/n }

// toUnit returns the power of two that brings x into [1/2, 1), or 1 for zero.
func toUnit(x float64) float64 {
	_, exp := math.Frexp(x)
	return math.Ldexp(1, -exp)
}
