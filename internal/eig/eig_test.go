package eig

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/internal/testkit"
	"github.com/lowrank-go/lowrank/kernels"
)

type matrix = blas.Dense[float64]

// symmetric returns the matrix whose entry (i, j), for j <= i, is f(i, j).
func symmetric(n int, f func(i, j int) float64) matrix {
	a := blas.NewDense[float64](n, n, nil)
	for i := range n {
		for j := range i + 1 {
			a.Data[i*n+j] = f(i, j)
			a.Data[j*n+i] = a.Data[i*n+j]
		}
	}
	return a
}

type generator func(rng *rand.Rand, n int) matrix

func entries(f func(rng *rand.Rand, n, i, j int) float64) generator {
	return func(rng *rand.Rand, n int) matrix {
		return symmetric(n, func(i, j int) float64 { return f(rng, n, i, j) })
	}
}

// sparsity gives random entries where the pattern holds.
func sparsity(pattern func(n, i, j int) bool) generator {
	return entries(func(rng *rand.Rand, n, i, j int) float64 {
		if i == j || pattern(n, i, j) {
			return rng.NormFloat64()
		}
		return 0
	})
}

// spectrum hides the given eigenvalues behind a few random reflections.
func spectrum(value func(n, i int) float64) generator {
	return func(rng *rand.Rand, n int) matrix {
		a := tridiagonal(func(n, i int) (float64, float64) { return value(n, i), 0 })(rng, n)
		v, w := make([]float64, n), make([]float64, n)
		for range 4 {
			for i := range v {
				v[i] = rng.NormFloat64()
			}
			kernels.Scale(math.Sqrt(2/kernels.Dot(v, v)), v, v)
			for i := range w {
				w[i] = kernels.Dot(a.Row(i), v)
			}
			kernels.Axpy(-kernels.Dot(v, w)/2, v, w)
			a = symmetric(n, func(i, j int) float64 { return a.Data[i*n+j] - v[i]*w[j] - w[i]*v[j] })
		}
		return a
	}
}

// closeValues gives runs of eigenvalues at a random distance, about that below which
// they cannot be taken one by one.
func closeValues(run int) generator {
	return func(rng *rand.Rand, n int) matrix {
		gap := minGap * math.Exp2(20*rng.Float64()-5)
		return spectrum(func(n, i int) float64 { return float64(i/run*run)/float64(n) + gap*float64(i%run) })(rng, n)
	}
}

func tridiagonal(row func(n, i int) (diagonal, off float64)) generator {
	return entries(func(_ *rand.Rand, n, i, j int) float64 {
		if i-j > 1 {
			return 0
		}
		d, e := row(n, i)
		return [2]float64{d, e}[i-j]
	})
}

func glued(glue float64) generator {
	return tridiagonal(func(_, i int) (float64, float64) {
		if i%21 == 0 {
			return 10, glue
		}
		return math.Abs(float64(i%21 - 10)), 1
	})
}

// restarted is the pattern of block Lanczos after a thick restart.
func restarted(b int) generator {
	return sparsity(func(n, i, j int) bool {
		kept := n / 2
		return i >= kept && (i < kept+b || j >= kept && i-j <= b)
	})
}

var gallery = []struct {
	name string
	make generator
}{
	{"dense", sparsity(func(_, _, _ int) bool { return true })},
	{"band", sparsity(func(_, i, j int) bool { return i-j <= 8 })},
	{"restarted", restarted(8)},
	{"restarted16", restarted(16)},
	{"blocks", sparsity(func(_, i, j int) bool { return i/16-j/16 <= 1 })},
	{"diagonal", sparsity(func(_, _, _ int) bool { return false })},
	{"zero", entries(func(*rand.Rand, int, int, int) float64 { return 0 })},
	{"ones", entries(func(*rand.Rand, int, int, int) float64 { return 1 })},
	{"hilbert", entries(func(_ *rand.Rand, _, i, j int) float64 { return 1 / float64(i+j+1) })},
	{"wild", entries(func(rng *rand.Rand, _, _, _ int) float64 { return math.Ldexp(rng.NormFloat64(), -rng.IntN(900)) })},
	{"graded", entries(func(rng *rand.Rand, _, i, j int) float64 { return math.Ldexp(rng.NormFloat64(), -3*(i+j)) })},
	{"identity", tridiagonal(func(_, _ int) (float64, float64) { return 1, 0 })},
	{"nearIdentity", tridiagonal(func(_, _ int) (float64, float64) { return 1, 1e-15 })},
	{"laplacian", tridiagonal(func(_, _ int) (float64, float64) { return 2, -1 })},
	{"clement", tridiagonal(func(n, i int) (float64, float64) { return 0, math.Sqrt(float64(i * (n - i))) })},
	{"wilkinson", tridiagonal(func(n, i int) (float64, float64) { return math.Abs(float64(i - n/2)), 1 })},
	{"glued4", glued(1e-4)},
	{"glued8", glued(1e-8)},
	{"glued14", glued(1e-14)},
	{"copies", spectrum(func(_, i int) float64 { return float64(-i / 40) })},
	{"rank3", spectrum(func(_, i int) float64 { return float64(max(0, 3-i)) })},
	{"cluster", spectrum(func(_, i int) float64 { return float64(i%2) + 1e-14*float64(i) })},
	{"twins", closeValues(2)},
	{"dozens", closeValues(12)},
	{"geometric", spectrum(func(n, i int) float64 { return math.Pow(1e-20, float64(i)/float64(n)) })},
}

// scaled returns a copy of a times 2 to the exp.
func scaled(a matrix, exp int) matrix {
	return symmetric(a.Rows, func(i, j int) float64 { return math.Ldexp(a.Data[i*a.Stride+j], exp) })
}

// check solves a scaled copy of a, and verifies that the vectors are orthonormal
// and have small residuals, and for small orders that the values are the largest.
func check(t rapid.TB, p *par.Pool, a matrix, k, exp int) {
	t.Helper()
	n := a.Rows
	values, v, err := Top(context.Background(), p, scaled(a, exp), k)
	if err != nil {
		t.Fatal(err)
	}
	for j := range values {
		values[j] = math.Ldexp(values[j], -exp)
		if j > 0 && values[j] > values[j-1] {
			t.Fatalf("value %d is above the one before", j)
		}
	}
	tol, norm := (16+float64(n)/2)*eps, 0.0
	for i := range n {
		norm = max(norm, mat.Norm(mat.NewVecDense(n, a.Row(i)), 1))
	}

	got, want := blas.NewDense[float64](k, k, nil), blas.NewDense[float64](k, k, nil)
	blas.Gemm(nil, blas.Trans, blas.NoTrans, 1, v, v, 0, got)
	for j := range k {
		want.Data[j*k+j] = 1
	}
	testkit.Near(t, got.Data, want.Data, tol)

	got, want = blas.NewDense[float64](n, k, nil), blas.NewDense[float64](n, k, nil)
	blas.Gemm(nil, blas.NoTrans, blas.NoTrans, 1, a, v, 0, got)
	for i, x := range v.Data {
		want.Data[i] = x * values[i%k]
	}
	testkit.Near(t, got.Data, want.Data, tol*norm)

	if n > 200 || norm == 0 {
		return
	}
	// gonum can panic on a tiny diagonal block, which the shift rules out.
	shifted := symmetric(n, func(i, j int) float64 { return a.Data[i*n+j] / norm })
	for i := range n {
		shifted.Data[i*n+i] += 2
	}
	var oracle mat.EigenSym
	if !oracle.Factorize(mat.NewSymDense(n, shifted.Data), false) {
		t.Fatal("gonum did not converge")
	}
	all := oracle.Values(nil)
	slices.Reverse(all)
	for j := range k {
		all[j] = (all[j] - 2) * norm
	}
	testkit.Near(t, values, all[:k], 3*tol*norm)
}

// eachReduction runs f with every matrix reduced directly, and by way of a band.
func eachReduction(t *testing.T, f func(*testing.T)) {
	t.Helper()
	defer func(usual func(_, _, _ int) bool) { worthBand = usual }(worthBand)
	for _, band := range []bool{false, true} {
		worthBand = func(_, _, _ int) bool { return band }
		t.Run(fmt.Sprint("band=", band), f)
	}
}

func TestSmallOrders(t *testing.T) {
	eachReduction(t, func(t *testing.T) { testkit.EachTier(t, testSmallOrders) })
}

func testSmallOrders(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		rng := testkit.Rand(t)
		n := 1 + rng.IntN(rapid.SampledFrom([]int{10, 40, 130}).Draw(t, "most"))
		g, exp := gallery[rng.IntN(len(gallery))], rapid.SampledFrom([]int{0, 0, -900, -401, 398, 900}).Draw(t, "exp")
		a := g.make(rng, n)
		if g.name == "wild" {
			exp = max(exp, 0) // or all its entries might underflow
		}
		t.Logf("%s of order %d", g.name, n)
		check(t, nil, a, 1+rng.IntN(n), exp)
	})
}

func TestGallery(t *testing.T) { eachReduction(t, testGallery) }

func testGallery(t *testing.T) {
	p := par.New(2)
	defer p.Close()
	orders := []int{1, 2, 3, 105, 189, 380}
	if testing.Short() {
		orders = orders[:4]
	}
	for _, g := range gallery {
		for _, n := range orders {
			t.Run(fmt.Sprint(g.name, "/", n), func(t *testing.T) {
				a := g.make(rand.New(rand.NewPCG(1, 2)), n)
				check(t, p, a, n, 0)
				check(t, p, a, n/3, 0)
			})
		}
	}
}

// Divide and conquer would hide it if isolate gave up on everything.
func TestIsolate(t *testing.T) {
	testkit.EachTier(t, func(t *testing.T) {
		const n, k = 300, 70
		for _, coupled := range []bool{true, false} {
			// The Laplacian has known values. Cut in the middle, it has each twice.
			d, e := slices.Repeat([]float64{2}, n), slices.Repeat([]float64{-1}, n)
			if !coupled {
				e[n/2-1] = 0
			}
			got, want := make([]float64, k), make([]float64, k)
			if ok := isolate(t.Context(), nil, new(arena), d, e, got, blas.NewDense[float64](n, k, nil)); ok != coupled {
				t.Fatalf("coupled is %v, and isolate reports %v", coupled, ok)
			}
			for j := range want {
				want[j] = 2 + 2*math.Cos(float64(j+1)*math.Pi/(n+1))
			}
			if coupled {
				testkit.Near(t, got, want, 8*eps)
			}
		}
	})
}

func TestEndsOfTheRange(t *testing.T) {
	for _, x := range []float64{math.SmallestNonzeroFloat64, math.MaxFloat64 / 4} {
		values, _, err := Top(t.Context(), nil, symmetric(3, func(_, _ int) float64 { return x }), 1)
		if err != nil {
			t.Fatal(err)
		}
		testkit.Near(t, values, []float64{3 * x}, 8*eps*x)
	}
}

func TestSameBitsOnAnyPool(t *testing.T) { eachReduction(t, testSameBits) }

func testSameBits(t *testing.T) {
	// The order is enough to share every step, and the counts reach both solvers.
	for i, k := range []int{40, 240} {
		a := gallery[2*i].make(rand.New(rand.NewPCG(3, 4)), 400)
		var want []float64
		for _, workers := range []int{1, 2, 5} {
			p := par.New(workers)
			values, vectors, err := Top(t.Context(), p, scaled(a, 0), k)
			p.Close()
			if err != nil {
				t.Fatal(err)
			}
			got := slices.Concat(values, vectors.Data)
			if want == nil {
				want = got
			}
			testkit.Near(t, got, want, 0)
		}
	}
}

func TestRefusals(t *testing.T) { eachReduction(t, testRefusals) }

func testRefusals(t *testing.T) {
	for _, x := range []float64{math.NaN(), math.Inf(-1)} {
		if _, _, err := Top(t.Context(), nil, blas.NewDense(2, 2, []float64{1, x, x, 1}), 1); !errors.Is(err, errNotFinite) {
			t.Errorf("entry %v: got %v", x, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, n := range []int{3, 600} {
		if _, _, err := Top(ctx, nil, gallery[0].make(rand.New(rand.NewPCG(1, 2)), n), 1); !errors.Is(err, context.Canceled) {
			t.Errorf("order %d after cancelling: got %v", n, err)
		}
	}
}

func BenchmarkTop(b *testing.B) {
	p := par.New(0)
	defer p.Close()
	for _, g := range gallery[:3] {
		for _, n := range []int{20, 64, 128, 250, 500, 1000, 2000, 4000} {
			for _, share := range []int{1, 3, 10} {
				b.Run(fmt.Sprintf("matrix=%s/n=%d/share=%d", g.name, n, share), func(b *testing.B) {
					a, work := g.make(rand.New(rand.NewPCG(1, 2)), n), blas.NewDense[float64](n, n, nil)
					b.ReportAllocs()
					for b.Loop() {
						copy(work.Data, a.Data)
						if _, _, err := Top(b.Context(), p, work, n/share); err != nil {
							b.Fatal(err)
						}
					}
				})
			}
		}
	}
}
