package par

import (
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/kernels"
)

// arrayGrain is the elements in a task that only moves memory.
const arrayGrain = 1 << 15

// Clear sets x to zeros.
func Clear[T mem.Number](p *Pool, x []T) {
	if len(x) <= 2*arrayGrain {
		clear(x) // which spares small jobs a closure for each array
		return
	}
	p.Range(len(x), arrayGrain, func(lo, hi, _ int) { clear(x[lo:hi]) })
}

// Mirror is [kernels.Mirror] for all of an n x n matrix.
func Mirror[T kernels.Float](p *Pool, n int, c []T, ldc int, fromUpper bool) {
	p.Range(n, mem.RoundUp(arrayGrain/(n+1)+1, 16), func(lo, hi, _ int) { kernels.Mirror(n, lo, hi, c, ldc, fromUpper) })
}
