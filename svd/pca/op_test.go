package pca

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/internal/testkit"
	"github.com/lowrank-go/lowrank/kernels"
)

// The solver measures its residuals with these products, so they are checked apart
// from it, at sizes that take every way of dividing the work.
func TestProducts(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	p := par.New(3)
	defer p.Close()
	for _, size := range [][2]int{{3, 5}, {5003, 27}, {21, 9001}, {310, 270}} {
		a := mixed(rng, size[0], size[1])
		checkProducts[float64](t, p, rng, "contiguous", a)
		for name, x := range testkit.Storages(a) {
			if operand.Is32(x) {
				checkProducts[float32](t, p, rng, name, x)
			} else {
				checkProducts[float64](t, p, rng, name, x)
			}
		}
	}
}

func TestLazyProducts(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	p := par.New(3)
	defer p.Close()
	a := mat.NewDense(330, 210, nil)
	a.Apply(func(_, j int, _ float64) float64 { return float64(1+j%5) * rng.Float64() }, a)
	for name, x := range map[string]mat.Matrix{"by rows": a, "by columns": mat.DenseCopyOf(a.T()).T()} {
		for range 4 { // with and without scaling
			if _, ok := checkProducts[float64](t, p, rng, name, x).(*lazyOp[float64]); !ok {
				t.Errorf("%s: the data is centred for each product", name)
			}
		}
	}

	// One column whose mean dwarfs its own spread rules that out, however small it is.
	for i := range 330 {
		a.Set(i, 0, 1+1e-3*rng.Float64())
	}
	if _, ok := checkProducts[float64](t, p, rng, "offset", a).(*lazyOp[float64]); ok {
		t.Error("a large mean is taken out of the products")
	}
}

// checkProducts checks the operator of x centred, and returns it.
func checkProducts[T kernels.Float](t *testing.T, p *par.Pool, rng *rand.Rand, name string, x mat.Matrix) operand.Op[T] {
	t.Helper()
	opts := Options{Scale: rng.IntN(2) == 0}
	s, err := center[T](p, x, &Model{}, opts)
	if err != nil {
		t.Fatal(err)
	}
	want := standardized(x, opts)
	norm, tol := mat.Norm(want, 2), 100*testkit.Eps[T]()
	if math.Abs(s.norm-norm) > tol*norm {
		t.Errorf("%s: norm %v, want %v", name, s.norm, norm)
	}
	for trans, a := range map[blas.Transpose]mat.Matrix{blas.NoTrans: want, blas.Trans: want.T()} {
		rows, cols := a.Dims()
		in, out := testkit.Padded[T](rng, cols, 5), testkit.Padded[T](rng, rows, 5)
		var image, square, gram mat.Dense
		image.Mul(a, mat.DenseCopyOf(in))
		if err := s.op.Mul(p, trans, out, in); err != nil {
			t.Fatal(err)
		}
		near(t, name+": Mul", out, &image, tol*norm)

		out = blas.NewDense[T](cols, 5, nil)
		if op, ok := s.op.(operand.Normal[T]); ok && op.Fuses(trans, in.Cols) {
			op.MulGram(p, trans, out, in)
			square.Mul(a.T(), &image)
			near(t, name+": MulGram", out, &square, tol*norm*norm)
		}
		if op, ok := s.op.(operand.Grammer[T]); ok && cols < 400 && !math.IsInf(op.GramCost(trans), 1) {
			out = blas.NewDense[T](cols, cols, nil)
			if err := op.Gram(t.Context(), p, trans, out); err != nil {
				t.Fatal(err)
			}
			gram.Mul(a.T(), a)
			near(t, name+": Gram", out, &gram, tol*norm*norm)
		}
	}
	return s.op
}
