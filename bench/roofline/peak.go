package roofline

import (
	"runtime"

	"github.com/lowrank-go/lowrank/kernels"
)

// multiplyAdd runs rounds of independent multiply-adds on registers alone, at the
// width of the active tier, and returns the number of operations.
func multiplyAdd(rounds int) (flops float64) {
	if kernels.Active() == kernels.Portable {
		runtime.KeepAlive(multiplyAddGo(rounds, 0.5))
		return 2 * 12 * float64(rounds)
	}
	chains := multiplyAddAsm(rounds)
	return 2 * float64(chains*kernels.Lanes[float64]()) * float64(rounds)
}

// multiplyAddGo is not inlined, so that x is not folded into constants.
//
//go:noinline
func multiplyAddGo(rounds int, x float64) float64 {
	a, b, c, d, e, f, g, h, i, j, k, l := x, 2*x, 3*x, 4*x, 5*x, 6*x, 7*x, 8*x, 9*x, 10*x, 11*x, 12*x
	for range rounds {
		a, b, c, d, e, f = a*x+x, b*x+x, c*x+x, d*x+x, e*x+x, f*x+x
		g, h, i, j, k, l = g*x+x, h*x+x, i*x+x, j*x+x, k*x+x, l*x+x
	}
	return a + b + c + d + e + f + g + h + i + j + k + l
}
