package bench_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	gblas "gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
)

// gonumJobs are calls of gonum's API on a square matrix a and a positive definite s.
var gonumJobs = []struct {
	name    string
	prepare func(a *mat.Dense, s *mat.SymDense) func() bool
}{
	{"Mul", func(a *mat.Dense, _ *mat.SymDense) func() bool {
		var c mat.Dense
		return func() bool { c.Mul(a, a); return true }
	}},
	{"MulVec", func(a *mat.Dense, _ *mat.SymDense) func() bool {
		var y mat.VecDense
		x := a.RowView(0)
		return func() bool { y.MulVec(a, x); return true }
	}},
	{"QR", func(a *mat.Dense, _ *mat.SymDense) func() bool {
		var f mat.QR
		return func() bool { f.Factorize(a); return true }
	}},
	{"Cholesky", func(_ *mat.Dense, s *mat.SymDense) func() bool {
		var f mat.Cholesky
		return func() bool { return f.Factorize(s) }
	}},
	{"LU", func(a *mat.Dense, _ *mat.SymDense) func() bool {
		var f mat.LU
		return func() bool { f.Factorize(a); return true }
	}},
	{"Inverse", func(a *mat.Dense, _ *mat.SymDense) func() bool {
		var c mat.Dense
		return func() bool { return c.Inverse(a) == nil }
	}},
	{"SVDValues", func(a *mat.Dense, _ *mat.SymDense) func() bool {
		var f mat.SVD
		return func() bool { return f.Factorize(a, mat.SVDNone) }
	}},
	{"SVD", func(a *mat.Dense, _ *mat.SymDense) func() bool {
		var f mat.SVD
		return func() bool { return f.Factorize(a, mat.SVDThin) }
	}},
	{"EigenSymValues", func(_ *mat.Dense, s *mat.SymDense) func() bool {
		var f mat.EigenSym
		return func() bool { return f.Factorize(s, false) }
	}},
	{"EigenSym", func(_ *mat.Dense, s *mat.SymDense) func() bool {
		var f mat.EigenSym
		return func() bool { return f.Factorize(s, true) }
	}},
}

// BenchmarkGonum times gonum's own API on its stock BLAS and on the drop-in.
// Compare them with benchstat -col /blas.
func BenchmarkGonum(b *testing.B) {
	orders := []int{4, 8, 12, 16, 24, 32, 64, 128, 256, 500, 1500}
	if testing.Short() {
		orders = []int{4, 64}
	}
	implementations := []struct {
		name string
		blas gblas.Float64
	}{{"stock", gonum.Implementation{}}, {"lowrank", blas.Implementation{}}}
	defer blas64.Use(blas64.Implementation())

	for _, job := range gonumJobs {
		for _, n := range orders {
			for _, impl := range implementations {
				b.Run(fmt.Sprintf("job=%s/n=%d/blas=%s", job.name, n, impl.name), func(b *testing.B) {
					run := job.prepare(gonumInputs(n))
					blas64.Use(impl.blas)
					for b.Loop() {
						if !run() {
							b.Fatal("the factorization failed")
						}
					}
				})
			}
		}
	}
}

// gonumInputs returns a random matrix A, and A A' + I.
func gonumInputs(n int) (*mat.Dense, *mat.SymDense) {
	rng := rand.New(rand.NewPCG(1, 2))
	a, s := blas.NewDense[float64](n, n, nil), blas.NewDense[float64](n, n, nil)
	for i := range a.Data {
		a.Data[i] = rng.NormFloat64()
	}
	blas.Syrk(nil, blas.Full, blas.NoTrans, 1, a, 0, s)
	for i := range n {
		s.Data[i*n+i]++
	}
	return mat.NewDense(n, n, a.Data), mat.NewSymDense(n, s.Data)
}
