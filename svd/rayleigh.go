package svd

import (
	"math"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/orth"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

// rayleighRitz returns the best triplets whose right vectors lie in the span of v,
// with measured residuals. It works on A v and not on the Gram operator, so no
// value is squared. The result takes over the memory of v.
func (s *solver[T]) rayleighRitz(v blas.Dense[T]) (t triplets[T], err error) {
	toRight, _ := s.work.Factor(v)
	av, atu := blas.NewDense[T](s.m, s.k, nil), s.long.Get(s.n, s.k)
	both, err := s.mulBoth(atu, av, v)
	if err != nil {
		return t, err
	}
	toLeft, r := s.work.Factor(av)

	// A (v toRight) = (av toLeft) small, and both bases are orthonormal.
	small := orth.Product(s.pool, r, toRight)
	left, values, right, err := orth.SVD(s.ctx, s.pool, small, (4+math.Sqrt(float64(s.k)))*operand.Eps[T]()/2)
	if err != nil {
		return t, err
	}
	t = triplets[T]{u: av, v: v, values: values, residuals: make([]float64, s.k), atu: atu}
	rotation := orth.Product(s.pool, toRight, right)
	s.work.Combine([]blas.Dense[T]{v}, []blas.Dense[T]{v}, rotation)
	s.work.Combine([]blas.Dense[T]{av}, []blas.Dense[T]{av}, orth.Product(s.pool, toLeft, left))

	// In those bases A V - U S is a small matrix, and A'U - V S is not.
	measure(s.pool, t.residuals, orth.Product(s.pool, small, right), left, values)
	switch squares := s.canSquare(values[0] / values[s.k-1]); {
	case squares && s.gram.Data != nil:
		blas.Gemm(s.pool, blas.NoTrans, blas.NoTrans, 1, s.gram, v, 0, atu)
		divideColumns(atu, values)
	case squares && both:
		divideColumns(rotation, values)
		s.work.Combine([]blas.Dense[T]{atu}, []blas.Dense[T]{atu}, rotation)
	default:
		if err := s.mul(blas.Trans, atu, t.u); err != nil {
			return t, err
		}
	}
	measure(s.pool, t.residuals, atu, v, values)
	return t, nil
}

// mulBoth sets av to A v. If the same pass over A can set gv to A'A v, and that is
// likely to be of use, it does so and returns true. Wide products gain nothing, as they
// do not wait for memory.
func (s *solver[T]) mulBoth(gv, av, v blas.Dense[T]) (bool, error) {
	op, ok := s.op.(operand.Keeper[T])
	if ok && s.k <= 2*blockWidth && s.gram.Data == nil && s.canSquare(1) && op.MulBoth(s.pool, s.flip, gv, av, v) {
		return true, s.ctx.Err()
	}
	return false, s.mul(blas.NoTrans, av, v)
}

// canSquare reports whether A'A V over the values may stand for A'U, which saves a pass
// over A. Its rounding errors grow by the spread of the values, so it serves only while
// they stay near those of a product with A, and far below the tolerance.
func (s *solver[T]) canSquare(spread float64) bool {
	return spread <= 32 && 1e4*spread*operand.Eps[T]() <= s.opts.Tol
}

func divideColumns[T kernels.Float](a blas.Dense[T], by []float64) {
	for i := range a.Rows {
		row := a.Row(i)
		for j, value := range by {
			row[j] /= T(value)
		}
	}
}

// measure raises each residual to the length of that column of product - vectors S,
// where the diagonal of S holds the values.
func measure[T kernels.Float](p *par.Pool, residuals []float64, product, vectors blas.Dense[T], values []float64) {
	k := len(values)
	diagonal, squares := orth.As[T](nil, blas.NewDense(1, k, values)).Data, make([]T, k)
	par.Sum(p, squares, product.Rows, 192*(1+32/k), func(acc []T, lo, hi, _ int) {
		addSquaredErrors(acc, product.RowRange(lo, hi), vectors.RowRange(lo, hi), diagonal)
	})
	for j, v := range squares {
		residuals[j] = max(residuals[j], math.Sqrt(float64(v)))
	}
}

func addSquaredErrors[T kernels.Float](acc []T, product, vectors blas.Dense[T], values []T) {
	acc = acc[:len(values)]
	for i := range product.Rows {
		p, x := product.Row(i)[:len(values)], vectors.Row(i)[:len(values)]
		for j, value := range values {
			d := p[j] - value*x[j]
			acc[j] += d * d
		}
	}
}
