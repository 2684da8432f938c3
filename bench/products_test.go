package bench_test

import (
	"fmt"
	"testing"

	gonum "gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/blas/blas64"

	"github.com/lowrank-go/lowrank/bench/workload"
	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/blas/sparse"
	"github.com/lowrank-go/lowrank/kernels"
)

func poolFor(b *testing.B) *blas.Pool {
	pool := blas.NewPool(0)
	b.Cleanup(pool.Close)
	return pool
}

// BenchmarkGemm multiplies m x k by k x n, for sizes mxnxk. The skinny shapes are
// those of the solvers.
func BenchmarkGemm(b *testing.B) {
	benchmarkGemm(b, blas64.Implementation().Dgemm)
	benchmarkGemm(b, blas32.Implementation().Sgemm)
}

func benchmarkGemm[T kernels.Float](b *testing.B, gemm func(_, _ gonum.Transpose, _, _, _ int, _ T, _ []T, _ int, _ []T, _ int, _ T, _ []T, _ int)) {
	pool := poolFor(b)
	for _, s := range []struct {
		t       gonum.Transpose
		m, n, k int
	}{
		{gonum.NoTrans, 64, 64, 64}, {gonum.NoTrans, 1000, 1000, 1000},
		{gonum.NoTrans, 40000, 8, 200}, {gonum.Trans, 200, 8, 40000}, {gonum.NoTrans, 40000, 100, 200},
	} {
		x, y, z := filled[T](s.m, s.k), filled[T](s.k, s.n), filled[T](s.m, s.n)
		if s.t == gonum.Trans {
			x = filled[T](s.k, s.m)
		}
		name, flops := fmt.Sprintf("op=%cN/size=%dx%dx%d/type=%T", s.t, s.m, s.n, s.k, T(0)), 2*s.m*s.n*s.k
		b.Run(name+"/backend=gonum", timeFlops(flops, func() {
			gemm(s.t, gonum.NoTrans, s.m, s.n, s.k, 1, x.Data, x.Stride, y.Data, y.Stride, 0, z.Data, z.Stride)
		}))
		onEachTier(b, name, timeFlops(flops, func() { blas.Gemm(pool, s.t == gonum.Trans, blas.NoTrans, 1, x, y, 0, z) }))
	}
}

func BenchmarkSyrk(b *testing.B) {
	benchmarkSyrk(b, blas64.Implementation().Dsyrk)
	benchmarkSyrk(b, blas32.Implementation().Ssyrk)
}

func benchmarkSyrk[T kernels.Float](b *testing.B, syrk func(_ gonum.Uplo, _ gonum.Transpose, _, _ int, _ T, _ []T, _ int, _ T, _ []T, _ int)) {
	const rows, n = 10000, 400
	pool, a, c := poolFor(b), filled[T](rows, n), filled[T](n, n)
	name, flops := fmt.Sprintf("size=%dx%d/type=%T", rows, n, T(0)), rows*n*(n+1)
	b.Run(name+"/backend=gonum", timeFlops(flops, func() { syrk(gonum.Upper, gonum.Trans, n, rows, 1, a.Data, n, 0, c.Data, n) }))
	onEachTier(b, name, timeFlops(flops, func() { blas.Syrk(pool, blas.Upper, blas.Trans, 1, a, 0, c) }))
}

// BenchmarkSparseMul has no baseline, because gonum has no sparse matrices.
func BenchmarkSparseMul(b *testing.B) {
	a := workload.Text(18000, 40000)
	benchmarkSparseMul(b, a)
	benchmarkSparseMul(b, workload.Float32(a).(*sparse.CSR[float32]))
}

func benchmarkSparseMul[T kernels.Float](b *testing.B, a *sparse.CSR[T]) {
	pool := poolFor(b)
	rows, cols := a.Dims()
	for _, width := range []int{8, 32} {
		x, y, z := filled[T](cols, width), filled[T](rows, width), filled[T](cols, width)
		name, flops := fmt.Sprintf("size=%dx%d/width=%d/type=%T", rows, cols, width, T(0)), 2*width*a.NNZ()
		onEachTier(b, "op=N/"+name, timeFlops(flops, func() { a.Mul(pool, y, x) }))
		onEachTier(b, "op=T/"+name, timeFlops(flops, func() { a.MulTrans(pool, z, y) }))
	}
}
