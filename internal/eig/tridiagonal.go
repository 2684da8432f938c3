package eig

import (
	"context"
	"math"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/kernels"
)

// householder replaces x by the vector v of a reflector I - tau v v' that takes x
// to beta times the last unit vector. The last element of v is 1.
func householder(x []float64) (beta, tau float64) {
	last := len(x) - 1
	head, pivot := x[:last], x[last]
	squares := kernels.Dot(head, head)
	x[last] = 1
	if squares <= negligible*negligible {
		clear(head)
		return pivot, 0
	}
	beta = -math.Copysign(math.Sqrt(squares+pivot*pivot), pivot)
	kernels.Scale(1/(pivot-beta), head, head)
	return beta, (beta - pivot) / beta
}

// tridiagonalize reduces a to diagonal d and off-diagonal e, from the last row
// up. a is stored as kernels.SymStep wants it, and padded with zeros to whole
// blocks. Each pass over it both finishes one reflection and starts the next.
func tridiagonalize(ctx context.Context, room *arena, a blas.Dense[float64], d, e []float64) (*reflectors, error) {
	n := len(d)
	q := &reflectors{v: a, tau: room.zeros(n), gap: 1}
	// The update u w' + w u' is pending. All four are zero past the active rows.
	u, w, v, y := room.zeros(a.Rows), room.zeros(a.Rows), room.zeros(a.Rows), room.zeros(a.Rows)
	for i := n - 1; ; i-- {
		row := a.Row(i)[:mem.RoundUp(i+1, kernels.SymBlock)]
		kernels.Axpy(-u[i], w[:len(row)], row)
		kernels.Axpy(-w[i], u[:len(row)], row)
		d[i], u[i], w[i] = row[i], 0, 0
		if i == 0 {
			return q, nil
		}
		if i%kernels.SymBlock == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		e[i-1], q.tau[i] = householder(row[:i])
		copy(v, row[:i])
		v[i] = 0

		clear(y[:len(row)])
		for lo := 0; lo < i; lo += kernels.SymBlock {
			kernels.SymStep(lo, a.Data[lo*a.Stride:], a.Stride, u, w, v, y)
		}
		clear(y[i:len(row)])
		active, tau := y[:len(row)], q.tau[i]
		kernels.Axpy(-tau/2*kernels.Dot(active, v), v[:len(row)], active)
		kernels.Scale(tau, active, active)
		u, v, w, y = v, u, y, w
	}
}
