package eig

import (
	"sync"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/mem"
)

// maxKept is the size, in elements, of the largest array that outlives a solve.
const maxKept = 1 << 21

// An arena hands out scratch, and keeps it for the next solve: on small orders,
// fresh pages cost as much as the arithmetic. The contents are arbitrary.
type arena struct {
	arrays [][]float64
	used   int
}

var arenas = sync.Pool{New: func() any { return new(arena) }}

func (a *arena) floats(n int) []float64 {
	if n > maxKept {
		return mem.Make[float64](n)
	}
	if a.used == len(a.arrays) {
		a.arrays = append(a.arrays, nil)
	}
	if old := len(a.arrays[a.used]); old < n {
		a.arrays[a.used] = mem.Make[float64](min(max(n, 2*old), maxKept)) // a solver's orders grow
	}
	a.used++
	return a.arrays[a.used-1][:n:n]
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
	a.used = 0
	arenas.Put(a)
}
