package eig

import (
	"context"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/kernels"
)

// tridiagonalize reduces a to diagonal d and off-diagonal e, from the last row
// up. a is stored as kernels.SymStep wants it, and padded with zeros to whole
// blocks. Each pass over it both finishes one reflection and starts the next.
func tridiagonalize(ctx context.Context, room *arena, a blas.Dense[float64], d, e []float64) (reflectors, error) {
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
		clear(active)
		kernels.SymStep(i, a.Data, a.Stride, u, w, v, y)
		clear(active[i:])
		kernels.Axpy(-kernels.Dot(active, v)/2, v, active)
		copy(u, v)
		w, y = y, w
	}
}
