package kernels_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/lowrank-go/lowrank/internal/testkit"
	"github.com/lowrank-go/lowrank/kernels"
)

func TestMatrixVector(t *testing.T) {
	testkit.CheckTiers(t, matrixVector[float64], matrixVector[float32])
}

// matrixVector runs the three kernels in turn, beside their definitions.
func matrixVector[T kernels.Float](t *rapid.T) {
	rng := testkit.Rand(t)
	m, n, alpha := rng.IntN(12), rng.IntN(150), T(rng.Float64())
	a, x, y := testkit.Padded[T](rng, m, n), testkit.Padded[T](rng, m, 1), testkit.Padded[T](rng, 1, n).Data
	for _, c := range []struct {
		kernel func(int, T, []T, int, []T, int, []T)
		term   func(a, x, y *T)
	}{
		{kernels.Combine[T], func(a, x, y *T) { *y += alpha * *a * *x }},
		{kernels.RankOne[T], func(a, x, y *T) { *a += alpha * *x * *y }},
		{kernels.RowDots[T], func(a, x, y *T) { *x += alpha * *a * *y }},
	} {
		wantA, wantX, wantY := slices.Clone(a.Data), slices.Clone(x.Data), slices.Clone(y)
		for i := range m {
			for j := range n {
				c.term(&wantA[i*a.Stride+j], &wantX[i*x.Stride], &wantY[j])
			}
		}
		c.kernel(m, alpha, a.Data, a.Stride, x.Data, x.Stride, y[:n])
		testkit.Near(t, slices.Concat(a.Data, x.Data, y), slices.Concat(wantA, wantX, wantY), 20*float64(n)*testkit.Eps[T]())
	}
}
