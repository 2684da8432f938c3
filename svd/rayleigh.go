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

	// Now av times toImage is A times the new v.
	toU, toImage := orth.Product(s.pool, toLeft, left), orth.Product(s.pool, toLeft, orth.Product(s.pool, small, right))
	s.finishLeft(t, orth.As[T](nil, toU), orth.As[T](nil, toImage))

	atu := s.long.Get(s.n, s.k)
	if err := s.mulLeft(atu, t); err != nil {
		return t, err
	}
	s.measure(t, s.n, func(lo, hi, _ int) (product, vectors blas.Dense[T]) {
		return atu.RowRange(lo, hi), v.RowRange(lo, hi)
	})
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

// finishLeft replaces t.u by its product with toU, and measures that against its
// product with toImage, which is A V.
func (s *solver[T]) finishLeft(t triplets[T], toU, toImage blas.Dense[T]) {
	s.measure(t, s.m, func(lo, hi, worker int) (product, vectors blas.Dense[T]) {
		u, scratch := t.u.RowRange(lo, hi), s.work.Scratch(worker, 2*(hi-lo), s.k)
		old, image := scratch.RowRange(0, u.Rows), scratch.RowRange(u.Rows, 2*u.Rows)
		copy(old.Data, u.Data)
		blas.Gemm(nil, blas.NoTrans, blas.NoTrans, 1, old, toU, 0, u)
		blas.Gemm(nil, blas.NoTrans, blas.NoTrans, 1, old, toImage, 0, image)
		return image, u
	})
}

// measure raises each residual of t to |product - value * vector|, where chunk
// supplies those two matrices a few rows at a time.
func (s *solver[T]) measure(t triplets[T], rows int, chunk func(lo, hi, worker int) (product, vectors blas.Dense[T])) {
	const chunkRows = 192
	values := orth.As[T](nil, blas.NewDense(1, s.k, t.values)).Data
	squares := make([]T, s.k)
	par.Sum(s.pool, squares, rows, chunkRows*(1+32/s.k), func(acc []T, lo, hi, worker int) {
		for ; lo < hi; lo += chunkRows {
			product, vectors := chunk(lo, min(hi, lo+chunkRows), worker)
			addSquaredErrors(acc, product, vectors, values)
		}
	})
	for j, v := range squares {
		t.residuals[j] = max(t.residuals[j], math.Sqrt(float64(v)))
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
