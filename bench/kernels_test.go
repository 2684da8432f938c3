package bench_test

import (
	"fmt"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/blas/blas64"

	"github.com/lowrank-go/lowrank/bench/workload"
	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/kernels"
)

// onEachTier runs f under names that end in backend=TIER.
func onEachTier(b *testing.B, name string, f func(*testing.B)) {
	for _, tier := range kernels.Tiers() {
		b.Run(fmt.Sprintf("%s/backend=%v", name, tier), func(b *testing.B) {
			defer kernels.Use(kernels.Use(tier))
			f(b)
		})
	}
}

// timeFlops returns a benchmark of a function that does that many operations.
func timeFlops(flops int, f func()) func(*testing.B) {
	return func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			f()
		}
		b.ReportMetric(float64(flops)*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
	}
}

// filled returns a matrix of ordinary numbers, none of them zero.
func filled[T kernels.Float](rows, cols int) blas.Dense[T] {
	d := blas.NewDense[T](rows, cols, nil)
	for i := range d.Data {
		d.Data[i] = T(i%17) - 8.5
	}
	return d
}

func BenchmarkVector(b *testing.B) {
	benchmarkVector(b, blas64.Implementation().Ddot, blas64.Implementation().Daxpy)
	benchmarkVector(b, blas32.Implementation().Sdot, blas32.Implementation().Saxpy)
}

func benchmarkVector[T kernels.Float](b *testing.B, dot func(int, []T, int, []T, int) T, axpy func(int, T, []T, int, []T, int)) {
	for _, n := range []int{100, 2000} {
		x, y := filled[T](1, n).Data, filled[T](1, n).Data
		name := fmt.Sprintf("size=%d/type=%T", n, T(0))
		b.Run("op=dot/"+name+"/backend=gonum", timeFlops(2*n, func() { dot(n, x, 1, y, 1) }))
		onEachTier(b, "op=dot/"+name, timeFlops(2*n, func() { kernels.Dot(x, y) }))
		b.Run("op=axpy/"+name+"/backend=gonum", timeFlops(2*n, func() { axpy(n, 1e-9, x, 1, y, 1) }))
		onEachTier(b, "op=axpy/"+name, timeFlops(2*n, func() { kernels.Axpy(1e-9, x, y) }))
	}
}

// BenchmarkTile runs the inner kernel of the dense products on operands in cache.
func BenchmarkTile(b *testing.B) {
	benchmarkTile[float64](b)
	benchmarkTile[float32](b)
}

func benchmarkTile[T kernels.Float](b *testing.B) {
	const m, k = 96, 128
	onEachTier(b, fmt.Sprintf("type=%T", T(0)), func(b *testing.B) {
		_, n := kernels.TileShape[T]()
		x, y, z := filled[T](m, k), filled[T](k, n), filled[T](m, n)
		timeFlops(2*m*n*k, func() { kernels.Tile(m, n, k, 1, x.Data, k, 1, y.Data, n, 0, z.Data, n) })(b)
	})
}

// BenchmarkSparseRows runs the inner kernels of the sparse products likewise.
func BenchmarkSparseRows(b *testing.B) {
	const rows, cols, width = 200, 1000, 8
	indptr, indices, values := workload.Text(rows, cols).Raw()
	x, y, flops := filled[float64](cols, width).Data, filled[float64](rows, width).Data, 2*width*len(values)
	onEachTier(b, "op=gather", timeFlops(flops, func() { kernels.Gather(indptr, indices, values, width, x, width, y, width) }))
	onEachTier(b, "op=scatter", timeFlops(flops, func() { kernels.Scatter(indptr, indices, values, width, y, width, x, width) }))
}

// BenchmarkSweep runs the update kernel of NMF by squared error.
func BenchmarkSweep(b *testing.B) {
	benchmarkSweep[float64](b)
	benchmarkSweep[float32](b)
}

func benchmarkSweep[T kernels.Float](b *testing.B) {
	const k = 32
	onEachTier(b, fmt.Sprintf("k=%d/type=%T", k, T(0)), func(b *testing.B) {
		width := kernels.SweepWidth[T]()
		gram, target, x := slices.Repeat([]T{0.01}, k*k), filled[T](k, width).Data, make([]T, k*width)
		for j := range k {
			gram[j*k+j] = 1
		}
		shift, inverse := make([]T, k), slices.Repeat([]T{1}, k)
		timeFlops(2*k*k*width, func() { kernels.Sweep(gram, shift, inverse, target, x) })(b)
	})
}
