package svd_test

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/blas/sparse"
	"github.com/lowrank-go/lowrank/internal/testkit"
	"github.com/lowrank-go/lowrank/kernels"
	"github.com/lowrank-go/lowrank/svd"
)

func newRand(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 7)) }

func gaussian(rng *rand.Rand, m, n int) *mat.Dense {
	a := mat.NewDense(m, n, nil)
	a.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, a)
	return a
}

// withSpectrum returns an m x n matrix with the given singular values, and zeros
// after them. Reflections hide the diagonal.
func withSpectrum(rng *rand.Rand, m, n int, values []float64) *mat.Dense {
	a := mat.NewDense(m, n, nil)
	for i, v := range values {
		a.Set(i, i, v)
	}
	for range 3 {
		u, v := gaussian(rng, m, 1).ColView(0), gaussian(rng, n, 1).ColView(0)
		var au, av mat.VecDense
		au.MulVec(a.T(), u)
		a.RankOne(a, -2/mat.Dot(u, u), u, &au)
		av.MulVec(a, v)
		a.RankOne(a, -2/mat.Dot(v, v), &av, v)
	}
	return a
}

func diagonal(values []float64) *mat.Dense {
	return mat.DenseCopyOf(mat.NewDiagDense(len(values), values))
}

func span(n int, from, to float64) []float64 { return floats.Span(make([]float64, n), from, to) }

func repeat(n int, v float64) []float64 { return slices.Repeat([]float64{v}, n) }

func toSparse[T kernels.Float](a mat.Matrix) *sparse.CSR[T] {
	m, n := a.Dims()
	b := sparse.NewBuilder[T](m, n)
	for i := range m {
		for j := range n {
			if v := a.At(i, j); v != 0 {
				b.Add(i, j, T(v))
			}
		}
	}
	s, err := b.Build()
	if err != nil {
		panic(err)
	}
	return s
}

func toDense32(a mat.Matrix) blas.Dense32 {
	m, n := a.Dims()
	d := blas.NewDense[float32](m, n, nil)
	for i := range d.Data {
		d.Data[i] = float32(a.At(i/n, i%n))
	}
	return d
}

func denseValues(t rapid.TB, a mat.Matrix) []float64 {
	var f mat.SVD
	if !f.Factorize(a, mat.SVDNone) {
		t.Fatal("gonum's SVD failed")
	}
	return f.Values(nil)
}

// precision is what a result owes.
type precision struct{ eps, tol float64 }

var (
	double = precision{0x1p-52, 1e-8}
	single = precision{0x1p-23, 1e-4}
)

func (p precision) bound(value, largest float64) float64 {
	return max(p.tol*min(largest, 100*value), 100*p.eps*largest)
}

// checkFactors checks what every result owes, converged or not: orthonormal
// vectors, the sign rule, and residuals that are the true ones. The result is
// that of scale times a.
func checkFactors(t rapid.TB, a *mat.Dense, scale float64, res *svd.Result, p precision) {
	t.Helper()
	k, largest := len(res.Values), res.Values[0]/scale
	for _, q := range []*mat.Dense{res.U, res.V} {
		var gram mat.Dense
		gram.Mul(q.T(), q)
		testkit.Near(t, gram.RawMatrix().Data, diagonal(repeat(k, 1)).RawMatrix().Data, 200*p.eps)
	}
	var av, atu mat.Dense
	av.Mul(a, res.V)
	atu.Mul(a.T(), res.U)
	for j, s := range res.Values {
		u, v := mat.Col(nil, j, res.U), mat.Col(nil, j, res.V)
		left, right := mat.Col(nil, j, &av), mat.Col(nil, j, &atu)
		floats.AddScaled(left, -s/scale, u)
		floats.AddScaled(right, -s/scale, v)
		residual := max(floats.Norm(left, 2), floats.Norm(right, 2))
		if got := res.Residuals[j] / scale; !(math.Abs(got-residual) <= 50*p.eps*largest) {
			t.Fatalf("triplet %d: reported residual %g, true residual %g", j, got, residual)
		}
		peak := floats.Norm(v, math.Inf(1))
		if i := slices.IndexFunc(v, func(x float64) bool { return math.Abs(x) >= (1-1e-4)*peak }); v[i] < 0 {
			t.Fatalf("column %d of V has its largest entry negative", j)
		}
	}
}

// checkConverged checks the values and residuals of a result for scale times a
// matrix whose singular values start with want.
func checkConverged(t rapid.TB, want []float64, scale float64, res *svd.Result, p precision) {
	t.Helper()
	if !res.Converged {
		t.Fatal("the result is not marked as converged")
	}
	for j, s := range res.Values {
		bound := p.bound(want[j], want[0])
		if !(math.Abs(s/scale-want[j]) <= bound) {
			t.Fatalf("value %d is %.17g, want %.17g within %.2g", j, s/scale, want[j], bound)
		}
		if !(res.Residuals[j]/scale <= bound*(1+100*p.tol)) {
			t.Fatalf("residual %d is %g, above its bound %g", j, res.Residuals[j]/scale, bound)
		}
	}
}

// operator hides a matrix behind its products.
type operator struct {
	mat.Matrix
	fail func(dst *mat.Dense) error
}

func (o operator) MulTo(dst, x *mat.Dense) error { return o.mul(dst, o.Matrix, x) }

func (o operator) MulTransTo(dst, x *mat.Dense) error { return o.mul(dst, o.T(), x) }

func (o operator) mul(dst *mat.Dense, a, x mat.Matrix) error {
	dst.Mul(a, x)
	if o.fail != nil {
		return o.fail(dst)
	}
	return nil
}

// checkValues checks the relative error of each value that is not rounding error.
func checkValues(t rapid.TB, got, want []float64, tol float64) {
	t.Helper()
	for j, s := range got {
		if !(math.Abs(s-want[j]) <= max(tol*want[j], 100*double.eps*want[0])) {
			t.Fatalf("value %d is %g, want %g within a relative %g", j, s, want[j], tol)
		}
	}
}

// randomSparse returns a matrix whose early columns are the fullest, as in text.
func randomSparse(rng *rand.Rand, m, n, perRow int) *sparse.CSR[float64] {
	b := sparse.NewBuilder[float64](m, n)
	for i := range m * perRow {
		b.Add(i/perRow, int(math.Pow(float64(n), rng.Float64())), rng.Float64())
	}
	a, err := b.Build()
	if err != nil {
		panic(err)
	}
	return a
}
