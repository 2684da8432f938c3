package blas

import (
	"slices"

	"github.com/lowrank-go/lowrank/kernels"
)

// gonum's estimates of condition numbers call asum and iamax for every row.

// asum reports false for a vector that it leaves to gonum.
func asum[T kernels.Float](n int, x []T, incX int) (sum T, ok bool) {
	if !plainVector(n, x, incX) {
		return 0, false
	}
	for part := range slices.Chunk(x[:n], 1<<16) {
		s, _ := kernels.Magnitudes(part)
		sum += s
	}
	return sum, true
}

// iamax also leaves to gonum a vector that is not finite.
func iamax[T kernels.Float](n int, x []T, incX int) (index int, ok bool) {
	if !plainVector(n, x, incX) {
		return 0, false
	}
	const chunk = 64 // only one is searched for the index
	var largest T
	for lo := 0; lo < n; lo += chunk {
		sum, l := kernels.Magnitudes(x[lo:min(n, lo+chunk)])
		if !isFinite(sum) {
			return 0, false
		}
		if l > largest {
			largest, index = l, lo
		}
	}
	return index + slices.IndexFunc(x[index:], func(v T) bool { return v == largest || v == -largest }), true
}

func plainVector[T kernels.Float](n int, x []T, incX int) bool {
	return incX == 1 && !below(n, 64) && suits[T](1) && holds(n, 1, x, 1)
}
