package svd_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/svd"
)

// A hardCase is an input on which well-known solvers go wrong, often silently.
type hardCase struct {
	name string
	a    *mat.Dense
	k    int
	want []float64 // nil to ask gonum
}

func blockCopies(copies, rows, cols int) hardCase {
	block := gaussian(newRand(1), rows, cols)
	a := mat.NewDense(copies*rows, copies*cols, nil)
	for c := range copies {
		a.Slice(c*rows, (c+1)*rows, c*cols, (c+1)*cols).(*mat.Dense).Copy(block)
	}
	var f mat.SVD
	f.Factorize(block, mat.SVDNone)
	return hardCase{fmt.Sprintf("%d copies", copies), a, copies, repeat(copies, f.Values(nil)[0])}
}

func cycle(n int) hardCase {
	a := mat.NewDense(n, n, nil)
	for i := range n {
		a.Set(i, (i+1)%n, 1)
		a.Set((i+1)%n, i, 1)
	}
	return hardCase{fmt.Sprintf("cycle of %d", n), a, 6, append(repeat(2, 2), repeat(4, 2*math.Cos(2*math.Pi/float64(n)))...)}
}

func hardCases() []hardCase {
	rng := newRand(2)
	permutation := mat.NewDense(200, 200, nil)
	permutation.Permutation(200, rng.Perm(200))
	ones := mat.NewDense(200, 160, repeat(200*160, 1))
	spike := gaussian(rng, 200, 150)
	spike.Set(3, 4, 1e9)
	flat := gaussian(rng, 260, 200)
	flat.Apply(func(_, _ int, v float64) float64 { return v * float64(rng.IntN(20)/19) }, flat)
	spectrum := func(name string, m, n, k int, values []float64) hardCase {
		return hardCase{name, withSpectrum(rng, m, n, values), k, append(values, repeat(k, 0)...)}
	}
	fiveOnes := append(repeat(5, 1), span(200, 0.99, 0.01)...)
	nearOnes := append(span(10, 1, 1-9e-6), span(200, 0.9, 0.01)...)
	graded := floats.LogSpan(make([]float64, 30), 1, 1e-14)
	return []hardCase{
		{"identity", diagonal(repeat(100, 1)), 10, repeat(10, 1)},
		{"permutation", permutation, 10, repeat(10, 1)},
		blockCopies(2, 90, 80), blockCopies(5, 40, 30), blockCopies(40, 8, 7),
		{"five ones", diagonal(fiveOnes), 5, fiveOnes},
		cycle(100), cycle(300),
		{"near ones", diagonal(nearOnes), 5, nearOnes},
		spectrum("rank 3", 100, 80, 10, []float64{9, 5, 1}),
		spectrum("rank 3, large", 200, 180, 10, []float64{9, 5, 1}),
		{"all ones", ones, 10, append([]float64{math.Sqrt(200 * 160)}, repeat(9, 0)...)},
		{"all zeros", mat.NewDense(160, 200, nil), 10, repeat(10, 0)},
		{"full rank", gaussian(rng, 40, 60), 40, nil},
		{"one row", gaussian(rng, 1, 50), 1, nil},
		{"one column", gaussian(rng, 50, 1), 1, nil},
		spectrum("graded", 240, 220, 30, graded),
		{"graded, diagonal", diagonal(append(slices.Clone(graded), repeat(30, 0)...)), 30, graded},
		spectrum("graded, little room", 80, 60, 30, graded),
		spectrum("graded, all of it", 40, 30, 30, graded),
		spectrum("copies below a spike", 200, 180, 24, slices.Concat([]float64{1e8}, repeat(20, 1), span(100, 0.9, 0.1))),
		spectrum("two runs of copies", 240, 240, 35, slices.Concat(repeat(12, 3), repeat(20, 2), span(150, 1.9, 0.1))),
		{"spike", spike, 10, nil},
		{"flat", flat, 10, nil},
	}
}

func TestHardCases(t *testing.T) {
	scales := []float64{1e-300, 1e-20, 1e150, 1e290, 1e300}
	for n, c := range hardCases() {
		t.Run(c.name, func(t *testing.T) {
			if c.want == nil {
				c.want = denseValues(t, c.a)
			}
			check := func(form string, a mat.Matrix, scale float64, method svd.Method, p precision) {
				t.Run(fmt.Sprintf("%s,%v,%g", form, method, scale), func(t *testing.T) {
					res, err := svd.Truncated(t.Context(), a, c.k, svd.Options{Method: method})
					if err != nil {
						t.Fatal(err)
					}
					checkFactors(t, c.a, scale, res, p)
					checkConverged(t, c.want, scale, res, p)
				})
			}
			for _, method := range []svd.Method{svd.Auto, svd.Lanczos, svd.Direct} {
				check("dense", c.a, 1, method, double)
				check("sparse", toSparse[float64](c.a), 1, method, double)
				check("float32", toDense32(c.a), 1, method, single)
			}
			for i, scale := range scales {
				if c.want[0]*scale > 1e306 || testing.Short() && i != n%len(scales) {
					continue
				}
				var a mat.Dense
				a.Scale(scale, c.a)
				if (i+n)%2 == 0 {
					check("dense", &a, scale, svd.Auto, double)
				} else {
					check("sparse", toSparse[float64](&a), scale, svd.Lanczos, double)
				}
			}
			var a mat.Dense
			a.Scale(0x1p-80, c.a)
			check("float32", toSparse[float32](&a), 0x1p-80, svd.Lanczos, single)

			t.Run("randomized", func(t *testing.T) {
				res, err := svd.Truncated(t.Context(), c.a, c.k, svd.Options{Method: svd.Randomized})
				if err != nil {
					t.Fatal(err)
				}
				checkFactors(t, c.a, 1, res, double)
				checkValues(t, res.Values, c.want, 1e-2)
			})
		})
	}
}
