package kernels_test

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/lowrank-go/lowrank/internal/testkit"
	"github.com/lowrank-go/lowrank/kernels"
)

func TestCenterFamily(t *testing.T) {
	testkit.CheckTiers(t, checkCenterFamily[float64], checkCenterFamily[float32])
}

func checkCenterFamily[T kernels.Float](t *rapid.T) {
	rng := testkit.Rand(t)
	m, n := 1+rng.IntN(40), 1+rng.IntN(150)
	x, y, v := testkit.Padded[T](rng, m, n), testkit.Padded[T](rng, m, n), testkit.Padded[T](rng, 3, n)
	shift, scale, rest := v.Row(0), v.Row(1), v.Row(2)

	sums := testkit.Padded[T](rng, 3, n)
	writesAsTwin(t, 8*m*m, sums.Data, func(out []T) {
		kernels.Moments(m, n, x.Data, x.Stride, shift, out, out[sums.Stride:], out[2*sums.Stride:])
	})
	writesAsTwin(t, 4, y.Data, func(out []T) {
		kernels.CenterCols(m, n, x.Data, x.Stride, shift, scale, rest, out, y.Stride)
	})
	writesAsTwin(t, 4, y.Data, func(out []T) { kernels.Center(shift[0], scale[0], rest[0], x.Row(0), out) })

	// Many short contiguous rows are taken several at a time.
	m, n = 60+rng.IntN(100), 1+rng.IntN(min(n, 36))
	writesAsTwin(t, 4, testkit.Padded[T](rng, 1, m*n).Data, func(out []T) {
		kernels.CenterCols(m, n, out, n, shift, scale, rest, out, n)
	})
}
