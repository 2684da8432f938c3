package orth

import (
	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

// Width returns the number of columns of the blocks side by side.
func Width[T kernels.Float](blocks []blas.Dense[T]) (n int) {
	for _, b := range blocks {
		n += b.Cols
	}
	return n
}

// Identity returns the identity of order n.
func Identity(n int) Small {
	m := blas.NewDense[float64](n, n, nil)
	for i := range n {
		m.Data[i*n+i] = 1
	}
	return m
}

// Product returns A B.
func Product(p *par.Pool, a, b Small) Small {
	c := blas.NewDense[float64](a.Rows, b.Cols, nil)
	blas.Gemm(p, blas.NoTrans, blas.NoTrans, 1, a, b, 0, c)
	return c
}

// Transposed returns a copy of A'.
func Transposed(a Small) Small {
	t := blas.NewDense[float64](a.Cols, a.Rows, nil)
	kernels.Transpose(a.Rows, a.Cols, a.Data, a.Stride, t.Data, t.Stride)
	return t
}

// Copy copies src to dst, which has the same size.
func Copy[T kernels.Float](dst, src blas.Dense[T]) {
	kernels.Pack(src.Rows, src.Cols, src.Data, src.Stride, dst.Data, dst.Stride)
}

// As returns m with elements of type To, without a copy if they are so already.
func As[To, From kernels.Float](p *par.Pool, m blas.Dense[From]) blas.Dense[To] {
	if same, ok := any(m).(blas.Dense[To]); ok {
		return same
	}
	c := blas.NewDense[To](m.Rows, m.Cols, nil)
	Convert(p, c, m)
	return c
}

// Convert copies src to dst, which has the same size.
func Convert[To, From kernels.Float](p *par.Pool, dst blas.Dense[To], src blas.Dense[From]) {
	p.Range(src.Rows, 1<<15/max(src.Cols, 1), func(lo, hi, _ int) {
		for i := lo; i < hi; i++ {
			kernels.Convert(1, src.Row(i), dst.Row(i))
		}
	})
}

// ScaleColumns multiplies column j of a by gain[j].
func ScaleColumns[T kernels.Float](p *par.Pool, a blas.Dense[T], gain []float64) {
	room := mem.Take[T](2 * a.Cols)
	defer mem.Give(room)
	zeros, by := room[:a.Cols], room[a.Cols:]
	clear(zeros)
	kernels.Convert(1, gain[:a.Cols], by)
	p.Range(a.Rows, max(64, 1<<13/a.Cols), func(lo, hi, _ int) {
		rows := a.Data[lo*a.Stride:]
		kernels.CenterCols(hi-lo, a.Cols, rows, a.Stride, zeros, by, zeros, rows, a.Stride)
	})
}
