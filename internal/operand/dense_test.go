package operand_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/internal/testkit"
	"github.com/lowrank-go/lowrank/kernels"
)

// onPools checks that f sets dst to want within tol of its norm, and to the same bits on a
// pool so large that the work is divided in other ways.
func onPools[T kernels.Float](t *testing.T, name string, dst blas.Dense[T], want mat.Matrix, tol float64, f func(p *par.Pool) error) {
	t.Helper()
	var first []T
	for _, workers := range []int{1, 24} {
		for i := range dst.Rows {
			dst.Row(i)[0] = T(math.NaN())
		}
		p := par.New(workers)
		err := f(p)
		p.Close()
		if err != nil {
			t.Fatal(err)
		}
		if first == nil {
			first = slices.Clone(dst.Data)
		}
		testkit.Near(t, dst.Data, first, 0)
	}
	var diff mat.Dense
	diff.Sub(mat.DenseCopyOf(dst), want)
	if e := mat.Norm(&diff, 2) / mat.Norm(want, 2); !(e <= tol) {
		t.Errorf("%s: relative error %g, want at most %g", name, e, tol)
	}
}

func checkProducts[T kernels.Float](t *testing.T, rng *rand.Rand, op operand.Op[T], side blas.Transpose, a mat.Matrix, width int) {
	t.Helper()
	rows, cols := a.Dims()
	x, y, z := testkit.Padded[T](rng, cols, width), testkit.Padded[T](rng, rows, width), blas.NewDense[T](cols, width, nil)
	name, tol := fmt.Sprintf("%d x %d by %d columns of %T", rows, cols, width, T(0)), 20*testkit.Eps[T]()
	var image, square mat.Dense
	image.Mul(a, mat.DenseCopyOf(x))
	onPools(t, "Mul of "+name, y, &image, tol, func(p *par.Pool) error { return op.Mul(p, side, y, x) })
	if op := op.(operand.Normal[T]); op.Fuses(side, width) {
		square.Mul(a.T(), &image)
		onPools(t, "MulGram of "+name, z, &square, tol, func(p *par.Pool) error { op.MulGram(p, side, z, x); return nil })
	}
	if op, ok := op.(operand.Keeper[T]); ok && op.MulBoth(nil, side, z, y, x) {
		both := func(p *par.Pool) error {
			op.MulBoth(p, side, z, y, x)
			return nil
		}
		onPools(t, "first product of "+name, y, &image, tol, both)
		onPools(t, "second product of "+name, z, &square, tol, both)
	}
}

func checkDense[T kernels.Float](t *testing.T, rng *rand.Rand, rows, cols int, transposed, centered bool) {
	m := operand.Matrix[T]{Dense: testkit.Padded[T](rng, rows, cols), Transposed: transposed}
	a, op := mat.DenseCopyOf(m.Dense), m.Op().(operand.DenseOp[T])
	if transposed {
		a = mat.DenseCopyOf(a.T())
	}
	if _, n := a.Dims(); centered {
		center, gain := testkit.Padded[float64](rng, 1, n).Row(0), testkit.Padded[float64](rng, 1, n).Row(0)
		a.Apply(func(_, j int, v float64) float64 { return (v - center[j]) * gain[j] }, a)
		op = m.Centered(center, gain)
	}
	for i, a := range []mat.Matrix{a, a.T()} {
		side := blas.Transpose(i == 1)
		checkProducts(t, rng, op, side, a, 1+rng.IntN(8))
		checkProducts(t, rng, op, side, a, 9+rng.IntN(24))
		if coarse := op.Coarsen(nil, side, 16); coarse != nil {
			checkProducts(t, rng, coarse, side, a, 16)
		}
		if _, n := a.Dims(); n == min(rows, cols) {
			var want mat.Dense
			want.Mul(a.T(), a)
			gram, rough := blas.NewDense[T](n, n, nil), blas.NewDense[float64](n, n, nil)
			onPools(t, "Gram", gram, &want, 20*testkit.Eps[T](), func(p *par.Pool) error { return op.Gram(t.Context(), p, side, gram) })
			if op.HasRoughGram() {
				onPools(t, "RoughGram", rough, &want, 2e-7, func(p *par.Pool) error { return op.RoughGram(t.Context(), p, side, mat.Norm(a, 2), rough) })
			}
		}
	}
}

func TestDenseProducts(t *testing.T) {
	testkit.EachTier(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		for _, size := range [][2]int{{3, 5}, {1503, 27}, {21, 2101}, {643, 139}, {70, 290}} {
			for kind := range 4 {
				checkDense[float64](t, rng, size[0], size[1], kind&1 != 0, kind&2 != 0)
			}
			checkDense[float32](t, rng, size[0], size[1], rng.IntN(2) == 0, rng.IntN(2) == 0)
		}
	})
}

// A matrix beyond the cache is prefetched, and rounded a panel at a time.
func TestLargeDenseProducts(t *testing.T) {
	if testing.Short() {
		t.Skip("the matrix is large")
	}
	rng := rand.New(rand.NewPCG(3, 4))
	m := operand.Matrix[float64]{Dense: testkit.Padded[float64](rng, 5003, 650)}
	a, op := mat.DenseCopyOf(m.Dense), m.Op().(operand.DenseOp[float64])
	checkProducts(t, rng, op, blas.NoTrans, a, 7)
	checkProducts(t, rng, op, blas.NoTrans, a, 17)
	checkProducts(t, rng, op, blas.Trans, a.T(), 3)
	checkProducts(t, rng, op.Coarsen(nil, blas.NoTrans, 16), blas.NoTrans, a, 16)
}
