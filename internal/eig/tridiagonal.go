package eig

import (
	"context"
	"math"
	"math/bits"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

// tridiagonalize reduces a to diagonal d and off-diagonal e, from the last row
// up. a is stored as kernels.SymStep wants it, and padded with zeros to whole
// blocks. Each pass over it both finishes one reflection and starts the next.
func tridiagonalize(ctx context.Context, p *par.Pool, room *arena, a blas.Dense[float64], d, e []float64) (reflectors, error) {
	n := len(d)
	// The update u w' + w u' is pending. Both are zero past the active rows.
	u, w, y := room.zeros(a.Rows), room.zeros(a.Rows), room.zeros(a.Rows)
	for i := n - 1; ; i-- {
		v := a.Row(i)[:mem.RoundUp(i+1, kernels.SymBlock)]
		kernels.Axpy(-u[i], w[:len(v)], v)
		kernels.Axpy(-w[i], u[:len(v)], v)
		d[i], u[i], w[i] = v[i], 0, 0
		if i == 0 {
			return reflectors{a.RowRange(0, n), 1}, nil
		}
		if i%kernels.SymBlock == 0 && ctx.Err() != nil {
			return reflectors{}, ctx.Err()
		}
		clear(v[i:])
		e[i-1] = kernels.Householder(v[:i])

		active := y[:len(v)]
		symStep(p, i, a, u, w, v, active)
		clear(active[i:])
		kernels.Axpy(-kernels.Dot(active, v)/2, v, active)
		copy(u, v)
		w, y = y, w
	}
}

// symStep is kernels.SymStep on n rows, which sets y. A large matrix is taken in
// parts of equal area.
func symStep(p *par.Pool, n int, a blas.Dense[float64], u, w, v, y []float64) {
	const minPart = 1 << 15 // elements
	parts := 1 << bits.Len(uint(n*n/4/minPart))
	if parts == 1 {
		clear(y)
		kernels.SymStep(0, n, a.Data, a.Stride, u, w, v, y)
		return
	}
	edge := func(part int) int {
		return mem.RoundUp(int(float64(n)*math.Sqrt(float64(part)/float64(parts))), kernels.SymBlock)
	}
	par.Sum(p, y, parts, 1, func(acc []float64, lo, hi, _ int) {
		kernels.SymStep(edge(lo), min(n, edge(hi)), a.Data, a.Stride, u, w, v, acc)
	})
}
