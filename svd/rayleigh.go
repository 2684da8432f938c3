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
	av := blas.NewDense[T](s.m, s.k, nil)
	if err := s.mul(blas.NoTrans, av, v); err != nil {
		return t, err
	}
	toLeft, r := s.work.Factor(av)

	// A (v toRight) = (av toLeft) small, and both bases are orthonormal.
	small := orth.Product(s.pool, r, toRight)
	left, values, right, err := orth.SVD(s.ctx, s.pool, small, (4+math.Sqrt(float64(s.k)))*operand.Eps[T]()/2)
	if err != nil {
		return t, err
	}
	t = triplets[T]{u: av, v: v, values: values, residuals: make([]float64, s.k)}
	s.work.Combine([]blas.Dense[T]{v}, []blas.Dense[T]{v}, orth.Product(s.pool, toRight, right))
	s.work.Combine([]blas.Dense[T]{av}, []blas.Dense[T]{av}, orth.Product(s.pool, toLeft, left))

	// In those bases A V - U S is a small matrix, and A'U - V S is not.
	measure(s.pool, t.residuals, orth.Product(s.pool, small, right), left, values)
	t.atu = s.long.Get(s.n, s.k)
	if err := s.mulLeft(t.atu, t); err != nil {
		return t, err
	}
	measure(s.pool, t.residuals, t.atu, v, values)
	return t, nil
}

// mulLeft sets dst to A'U. Since U is A V over the values, a Gram matrix that has
// been formed gives that without another pass over A. Its rounding errors grow by
// the spread of the values, so it serves only while they stay near those of a
// product with A, and far below the tolerance.
func (s *solver[T]) mulLeft(dst blas.Dense[T], t triplets[T]) error {
	spread := t.values[0] / t.values[s.k-1]
	if s.gram.Data == nil || !(spread <= 32) || 1e4*spread*operand.Eps[T]() > s.opts.Tol {
		return s.mul(blas.Trans, dst, t.u)
	}
	blas.Gemm(s.pool, blas.NoTrans, blas.NoTrans, 1, s.gram, t.v, 0, dst)
	for i := range dst.Rows {
		row := dst.Row(i)
		for j, value := range t.values {
			row[j] /= T(value)
		}
	}
	return nil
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
