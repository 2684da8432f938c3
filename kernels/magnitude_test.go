package kernels_test

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/lowrank-go/lowrank/internal/testkit"
	"github.com/lowrank-go/lowrank/kernels"
)

func magnitudesKernel[T kernels.Float](t *rapid.T) {
	rng := testkit.Rand(t)
	n := rng.IntN(150)
	x := testkit.Padded[T](rng, 1, n).Row(0)
	writesAsTwin(t, n*n, make([]T, 1), func(out []T) { out[0], _ = kernels.Magnitudes(x) })
	writesAsTwin(t, 0, make([]T, 1), func(out []T) { _, out[0] = kernels.Magnitudes(x) })
}

func TestMagnitudes(t *testing.T) {
	testkit.CheckTiers(t, magnitudesKernel[float64], magnitudesKernel[float32])
}
