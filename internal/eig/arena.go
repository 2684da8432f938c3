package eig

import (
	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/mem"
)

// An arena lends the scratch of one problem, with arbitrary contents.
type arena struct{ mem.Arena }

func (a *arena) floats(n int) []float64 { return a.Borrow[float64](n) }

func (a *arena) zeros(n int) []float64 {
	s := a.floats(n)
	clear(s)
	return s
}

func (a *arena) matrix(rows, cols int) blas.Dense[float64] {
	stride := mem.OddStride[float64](cols)
	return blas.Dense[float64]{Rows: rows, Cols: cols, Stride: stride, Data: a.floats(rows * stride)}
}
