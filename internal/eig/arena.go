package eig

import (
	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/mem"
)

// An arena hands out scratch with arbitrary contents, and takes it all back at once.
type arena struct {
	arrays [][]float64
	spare  []float64 // the rest of an array that short slices share
}

func (a *arena) floats(n int) []float64 {
	const shared = 4096
	size := mem.Padded[float64](n)
	if size > len(a.spare) {
		s := mem.Take[float64](max(size, shared))
		if a.arrays = append(a.arrays, s); size >= shared {
			return s[:n:n]
		}
		a.spare = s
	}
	s := a.spare[:n:n]
	a.spare = a.spare[size:]
	return s
}

func (a *arena) zeros(n int) []float64 {
	s := a.floats(n)
	clear(s)
	return s
}

// matrix returns a matrix whose rows are an odd number of cache lines apart, so
// that a column does not crowd into a few sets of the cache.
func (a *arena) matrix(rows, cols int) blas.Dense[float64] {
	stride := mem.Padded[float64](cols) | mem.Padded[float64](1)
	return blas.Dense[float64]{Rows: rows, Cols: cols, Stride: stride, Data: a.floats(rows * stride)}
}

func (a *arena) release() {
	for _, s := range a.arrays {
		mem.Give(s)
	}
}
