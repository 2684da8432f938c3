package orth_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/orth"
	"github.com/lowrank-go/lowrank/internal/testkit"
	"github.com/lowrank-go/lowrank/kernels"
)

// spoil makes columns of x zero, tiny, or all but dependent on others or on q.
func spoil[T kernels.Float](rng *rand.Rand, x, q blas.Dense[T]) {
	for j := range x.Cols {
		from, l := x, rng.IntN(x.Cols)
		if q.Cols > 0 && rng.IntN(2) == 0 {
			from, l = q, rng.IntN(q.Cols)
		}
		keep := []T{1, 1, 0, T(math.Pow(testkit.Eps[T](), 1.2*rng.Float64())), 1e-25}[rng.IntN(5)]
		add := T(rng.IntN(2))
		for i := range x.Rows {
			x.Row(i)[j] = keep*x.Row(i)[j] + add*from.Row(i)[l]
		}
	}
}

func checkOrthonormal(t *rapid.T, q mat.Matrix, eps float64) {
	var gram mat.Dense
	gram.Mul(q.T(), q)
	testkit.Near(t, gram.RawMatrix().Data, orth.Identity(gram.RawMatrix().Rows).Data, 64*eps)
}

func orthonormalize[T kernels.Float](t *rapid.T) {
	rng := testkit.Rand(t)
	old, b := 1+rng.IntN(30), 1+rng.IntN(1+rng.IntN(60))
	n := old + b + rng.IntN(1+rng.IntN(2)*rng.IntN(1000))
	all := testkit.Padded[T](rng, n, old+b)
	q, x := all.ColRange(0, old), all.ColRange(old, old+b)
	w := orth.NewWorkspace[T](nil, rng.Uint64())
	w.Orthonormalize(q, nil)
	spoil(rng, x, q)
	want := mat.DenseCopyOf(x)

	h, r := w.Orthonormalize(x, []blas.Dense[T]{q.ColRange(0, (old+1)/2), q.ColRange((old+1)/2, old)})
	checkOrthonormal(t, mat.DenseCopyOf(all), testkit.Eps[T]())
	var coefs, got mat.Dense
	coefs.Stack(h, r)
	got.Mul(mat.DenseCopyOf(all), &coefs)
	for j := range b {
		testkit.Near(t, mat.Col(nil, j, &got), mat.Col(nil, j, want), 64*testkit.Eps[T]()*mat.Norm(want.ColView(j), 2)+1e-30)
	}
}

func TestOrthonormalize(t *testing.T) {
	t.Run("float64", func(t *testing.T) { testkit.Check(t, orthonormalize[float64]) })
	t.Run("float32", func(t *testing.T) { testkit.Check(t, orthonormalize[float32]) })
}

func TestSVD(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		const eps = 0x1p-52
		rng := testkit.Rand(t)
		n := 1 + rng.IntN(1+rng.IntN(90))
		a := testkit.Padded[float64](rng, n, n)
		spoil(rng, a, blas.Dense[float64]{})
		u, values, v, err := orth.SVD(t.Context(), nil, a, 8*eps)
		if err != nil {
			t.Fatal(err)
		}
		var want mat.SVD
		if !want.Factorize(a, mat.SVDNone) {
			t.Fatal("gonum's SVD failed")
		}
		checkOrthonormal(t, u, eps)
		checkOrthonormal(t, v, eps)
		testkit.Near(t, values, want.Values(nil), 64*eps*values[0])
		var got mat.Dense
		got.Product(u, mat.NewDiagDense(n, values), v.T())
		testkit.Near(t, got.RawMatrix().Data, mat.DenseCopyOf(a).RawMatrix().Data, 64*eps*values[0])
	})
}
