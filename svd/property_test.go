package svd_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/lowrank-go/lowrank/internal/testkit"
	"github.com/lowrank-go/lowrank/svd"
)

// awkwardSpectrum returns n descending values made of runs: exact copies, tight
// clusters, slow and fast decay, with cliffs between them and maybe zeros last.
func awkwardSpectrum(rng *rand.Rand, n int) []float64 {
	values, level := make([]float64, 0, n), 1.0
	for len(values) < n {
		ratio := []float64{1, 1, 1 - 1e-12, 1 - 1e-9, 1 - 1e-6, 0.9999, 0.99, 0.9, 0.3}[rng.IntN(9)]
		for range min(n-len(values), 1+rng.IntN(1+rng.IntN(60))) {
			values = append(values, level)
			level *= ratio
		}
		level *= []float64{0.999, 0.99, 0.9, 0.9, 0.9, 0.5, 0.5, 0.1, 1e-3, 1e-7, 0}[rng.IntN(11)]
	}
	return values
}

// drawForm returns a in one of the forms that Truncated takes.
func drawForm(t *rapid.T, a *mat.Dense) (mat.Matrix, precision) {
	m, n := a.Dims()
	switch rapid.SampledFrom([]string{"dense", "strided", "transposed", "sparse", "sparse transposed", "float32", "sparse float32"}).Draw(t, "form") {
	case "strided":
		wide := mat.NewDense(m, n+3, repeat(m*(n+3), math.NaN()))
		view := wide.Slice(0, m, 1, n+1).(*mat.Dense)
		view.Copy(a)
		return view, double
	case "transposed":
		return mat.DenseCopyOf(a.T()).T(), double
	case "sparse":
		return toSparse[float64](a), double
	case "sparse transposed":
		return toSparse[float64](a.T()).T(), double
	case "float32":
		return toDense32(a), single
	case "sparse float32":
		return toSparse[float32](a.T()).T(), single
	}
	return a, double
}

func TestKnownSpectra(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		rng := testkit.Rand(t)
		m, n := 1+rng.IntN(300), 1+rng.IntN(300)
		k := 1 + rng.IntN(1+rng.IntN(min(m, n)))
		want := awkwardSpectrum(rng, min(m, n))
		a := diagonalOrHidden(rng, m, n, want)
		form, p := drawForm(t, a)
		method := rapid.SampledFrom([]svd.Method{svd.Lanczos, svd.Auto, svd.Direct}).Draw(t, "method")
		res, err := svd.Truncated(t.Context(), form, k, svd.Options{Method: method, Seed: rng.Uint64()})
		if err != nil {
			t.Fatal(err)
		}
		checkFactors(t, a, 1, res, p)
		checkConverged(t, want, 1, res, p)
	})
}

// diagonalOrHidden sometimes leaves the matrix diagonal, where rounding errors
// do not help a solver to find the copies of a value.
func diagonalOrHidden(rng *rand.Rand, m, n int, values []float64) *mat.Dense {
	if rng.IntN(3) > 0 {
		return withSpectrum(rng, m, n, values)
	}
	a := mat.NewDense(m, n, nil)
	for i, v := range values {
		a.Set(i, i, v)
	}
	return a
}

func TestAgainstGonum(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		rng := testkit.Rand(t)
		m, n := 1+rng.IntN(110), 1+rng.IntN(110)
		k := 1 + rng.IntN(1+rng.IntN(min(m, n)))
		a := mat.DenseCopyOf(toDense32(gaussian(rng, m, n)))
		form, p := drawForm(t, a)
		method := rapid.SampledFrom([]svd.Method{svd.Lanczos, svd.Auto}).Draw(t, "method")
		res, err := svd.Truncated(t.Context(), form, k, svd.Options{Method: method})
		if err != nil {
			t.Fatal(err)
		}
		var full mat.SVD
		if !full.Factorize(a, mat.SVDThin) {
			t.Fatal("gonum's SVD failed")
		}
		want := append(full.Values(nil), 0)
		checkFactors(t, a, 1, res, p)
		checkConverged(t, want, 1, res, p)

		// Wedin's theorem bounds the angle between the subspaces by residual over gap.
		var v, overlap, rest mat.Dense
		full.VTo(&v)
		leading := v.Slice(0, n, 0, k)
		overlap.Mul(leading.T(), res.V)
		rest.Mul(leading, &overlap)
		rest.Sub(res.V, &rest)
		limit := 2 * (floats.Norm(res.Residuals, 2) + 100*p.eps*want[0]) / (want[k-1] - want[k])
		if sine := rest.Norm(2); sine > limit {
			t.Fatalf("the subspaces are %g apart, beyond %g", sine, limit)
		}

		// Eckart and Young: the error is what the other values add up to.
		var diff mat.Dense
		diff.Sub(a, res.Reconstruct())
		tail, norm := floats.Norm(want[k:], 2), a.Norm(2)
		share := func(x float64) float64 { return x * x / (norm * norm) }
		got := []float64{share(diff.Norm(2)), share(res.FrobeniusError()), 1 - floats.Sum(res.Shares())}
		testkit.Near(t, got, repeat(3, share(tail)), 1000*p.eps)

		// A V and U S differ by the residuals.
		slack := floats.Norm(res.Residuals, 2) + 100*p.eps*want[0]
		scores, err := res.Project(form)
		if err != nil {
			t.Fatal(err)
		}
		testkit.Near(t, scores.RawMatrix().Data, res.Scores().RawMatrix().Data, slack)
		back, err := res.Unproject(mat.DenseCopyOf(scores.T()).T())
		if err != nil {
			t.Fatal(err)
		}
		testkit.Near(t, back.RawMatrix().Data, res.Reconstruct().RawMatrix().Data, slack)
	})
}

// A tall matrix has its Gram matrix formed, which then helps to measure residuals.
func TestTallMatrices(t *testing.T) {
	rng := newRand(5)
	for _, smallest := range []float64{0.9, 0.04, 1e-3} {
		want := append(floats.LogSpan(make([]float64, 8), 1, smallest), span(122, 0.9*smallest, 0)...)
		a := withSpectrum(rng, 1500, 130, want)
		for _, limit := range []int{3, 0} {
			res, err := svd.Truncated(t.Context(), a, 8, svd.Options{MaxIter: limit})
			if res == nil {
				t.Fatal(err)
			}
			checkFactors(t, a, 1, res, double)
			if limit == 0 {
				checkConverged(t, want, 1, res, double)
			}
		}
	}
}

func TestRandomizedMeetsTolerance(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		rng := testkit.Rand(t)
		n, k := 500+rng.IntN(3000), 1+rng.IntN(1+rng.IntN(80))
		want := make([]float64, n)
		switch rapid.SampledFrom([]string{"flat", "edge", "power", "geometric", "low rank", "outliers", "awkward"}).Draw(t, "spectrum") {
		case "flat":
			floats.Span(want, 1, rng.Float64())
		case "edge": // as at the top of a random matrix's
			for i := range want {
				want[i] = 1 - math.Pow(float64(i)/float64(n), 2.0/3)
			}
		case "power":
			for i, power := 0, 0.05+rng.Float64(); i < n; i++ {
				want[i] = math.Pow(float64(i+1), -power)
			}
		case "geometric":
			floats.LogSpan(want, 1, math.Pow(10, -100*rng.Float64()))
		case "low rank":
			floats.Span(want[:2+rng.IntN(2*k)], 1, 0.1)
		case "outliers":
			floats.Span(want, 1, rng.Float64())
			floats.Scale(1/(1+0.1*rng.Float64()), want[1+rng.IntN(2*k):])
		case "awkward":
			want = awkwardSpectrum(rng, n)
		}
		tol := rapid.SampledFrom([]float64{1e-2, 1e-2, 1e-1, 1e-4}).Draw(t, "tol")
		res, err := svd.Truncated(t.Context(), mat.NewDiagDense(n, want), k, svd.Options{Method: svd.Randomized, Tol: tol, Seed: rng.Uint64()})
		if err != nil {
			t.Fatal(err)
		}
		checkValues(t, res.Values, want, tol)
	})
}

func bits(res *svd.Result) []float64 {
	return slices.Concat(res.Values, res.Residuals, res.U.RawMatrix().Data, res.V.RawMatrix().Data)
}

func TestSameBitsWithAnyWorkers(t *testing.T) {
	rng := newRand(3)
	decaying := func(m, n int) *mat.Dense {
		a := gaussian(rng, m, n)
		a.Apply(func(_, j int, v float64) float64 { return v / float64(j+1) }, a)
		return a
	}
	for name, c := range map[string]struct {
		a      mat.Matrix
		k      int
		method svd.Method
	}{
		"dense":      {decaying(1500, 400), 5, svd.Lanczos},
		"gram":       {decaying(2500, 200), 70, svd.Auto},
		"float32":    {toDense32(decaying(400, 1500)), 5, svd.Lanczos},
		"sparse":     {randomSparse(rng, 9000, 5000, 12), 12, svd.Auto},
		"randomized": {randomSparse(rng, 5000, 9000, 12), 12, svd.Randomized},
	} {
		t.Run(name, func(t *testing.T) {
			var first []float64
			for _, workers := range []int{1, 2, 7} {
				res, err := svd.Truncated(t.Context(), c.a, c.k, svd.Options{Method: c.method, Workers: workers})
				if err != nil {
					t.Fatal(err)
				}
				if first == nil {
					first = bits(res)
				}
				testkit.Near(t, bits(res), first, 0)
			}
		})
	}
}

func TestManyCallers(t *testing.T) {
	a := randomSparse(newRand(4), 2500, 300, 8)
	var wg sync.WaitGroup
	results, errs := make([]*svd.Result, 64), make([]error, 64)
	for i := range results {
		wg.Go(func() { results[i], errs[i] = svd.Truncated(t.Context(), a, 3, svd.Options{Workers: 1 + i%3}) })
	}
	wg.Wait()
	for i, res := range results {
		if errs[i] != nil {
			t.Fatal(errs[i])
		}
		testkit.Near(t, bits(res), bits(results[0]), 0)
	}
}
