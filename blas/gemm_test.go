package blas_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/testkit"
	"github.com/lowrank-go/lowrank/kernels"
)

// drawShape returns sizes that reach every path: any of the three may be long.
func drawShape(t *rapid.T) (m, n, k int) {
	most := rapid.SampledFrom([][3]int{
		{40, 60, 40}, {300, 300, 40}, {130, 130, 300}, {2000, 30, 60}, {30, 30, 5000}, {600, 9, 1100}, {9, 600, 1100},
	}).Draw(t, "limits")
	rng := testkit.Rand(t)
	return 1 + rng.IntN(most[0]), 1 + rng.IntN(most[1]), 1 + rng.IntN(most[2])
}

// drawFactor returns a stored matrix x and op(x), which is rows x cols.
func drawFactor[T kernels.Float](t *rapid.T, rng *rand.Rand, rows, cols int) (blas.Transpose, blas.Dense[T], mat.Matrix) {
	if rapid.Bool().Draw(t, "transposed") {
		x := testkit.Padded[T](rng, cols, rows)
		return blas.Trans, x, mat.DenseCopyOf(x).T()
	}
	x := testkit.Padded[T](rng, rows, cols)
	return blas.NoTrans, x, mat.DenseCopyOf(x)
}

// checkProduct checks multiply against gonum, on the given part of C, and checks
// that nothing else is written and that the pool's size changes no bit.
func checkProduct[T kernels.Float](t *rapid.T, a, b mat.Matrix, part blas.Triangle, symmetric bool,
	multiply func(p *blas.Pool, alpha, beta T, c blas.Dense[T]),
) {
	scalars := rapid.SampledFrom([]T{1, 0, -0.75})
	alpha, beta := scalars.Draw(t, "alpha"), scalars.Draw(t, "beta")
	var ab mat.Dense
	ab.Mul(a, b)
	m, n := ab.Dims()
	k, _ := b.Dims()
	start := testkit.Padded[T](testkit.Rand(t), m, n)
	want := start
	want.Data = slices.Clone(start.Data)
	for i := range m {
		for j := range n {
			if part == blas.Upper && j < i || part == blas.Lower && j > i {
				continue
			}
			if symmetric && j < i {
				start.Row(i)[j] = start.Row(j)[i]
			}
			want.Row(i)[j] = alpha*T(ab.At(i, j)) + beta*start.Row(i)[j]
		}
	}
	if beta == 0 {
		start.Row(0)[0] = T(math.NaN()) // must not be read
	}

	var first []T
	for _, p := range []*blas.Pool{blas.NewPool(1), blas.NewPool(17), nil} {
		c := start
		c.Data = slices.Clone(start.Data)
		multiply(p, alpha, beta, c)
		p.Close()
		testkit.Near(t, c.Data, want.Data, 16*float64(k+1)*testkit.Eps[T]())
		if first == nil {
			first = c.Data
		} else if p != nil {
			testkit.Near(t, c.Data, first, 0)
		}
	}
}

func gemm[T kernels.Float](t *rapid.T) {
	m, n, k := drawShape(t)
	rng := testkit.Rand(t)
	tA, a, opA := drawFactor[T](t, rng, m, k)
	tB, b, opB := drawFactor[T](t, rng, k, n)
	checkProduct(t, opA, opB, blas.Full, false, func(p *blas.Pool, alpha, beta T, c blas.Dense[T]) {
		blas.Gemm(p, tA, tB, alpha, a, b, beta, c)
	})
}

func syrk[T kernels.Float](t *rapid.T) {
	m, n, k := drawShape(t)
	tA, a, opA := drawFactor[T](t, testkit.Rand(t), min(m, n), k)
	part := rapid.SampledFrom([]blas.Triangle{blas.Full, blas.Upper, blas.Lower}).Draw(t, "part")
	checkProduct(t, opA, opA.T(), part, part == blas.Full, func(p *blas.Pool, alpha, beta T, c blas.Dense[T]) {
		blas.Syrk(p, part, tA, alpha, a, beta, c)
	})
}

func TestGemm(t *testing.T) { testkit.CheckTiers(t, gemm[float64], gemm[float32]) }

func TestSyrk(t *testing.T) { testkit.CheckTiers(t, syrk[float64], syrk[float32]) }
