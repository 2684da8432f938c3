package accuracy

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/lowrank-go/lowrank/blas/sparse"
)

// extremes are scales at which squares overflow or vanish, or which fall under
// an absolute threshold.
var extremes = [2][]float64{{1e-300, 1e300, 1e-20, 1e150}, {1e-30, 1e30, 1e-20, 1e15}}

func repeat(n int, x float64) []float64 { return slices.Repeat([]float64{x}, n) }

// The spectra that Krylov methods get wrong, with n values in the tail.
func tied(ties, n int) []float64 { return append(repeat(ties, 1), steps(n, 0.99, 0.01)...) }
func clustered(n int) []float64  { return append(steps(10, 1, 1-9e-6), steps(n, 0.9, 0.01)...) }
func graded(n int) []float64     { return floats.LogSpan(make([]float64, n), 1, 1e-14) }

func powerLaw(n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = 1 / math.Sqrt(float64(i+1))
	}
	return values
}

var svdGallery = sync.OnceValue(func() []problem {
	r := newSource()
	var gallery []problem
	add := func(name string, a *sparse.CSR[float64], k int, values []float64) {
		if values == nil {
			values = denseValues(a)
		}
		gallery = append(gallery, problem{name: name, a: a, k: k, values: values})
	}

	order := r.Perm(100)
	add("identity", diagonal(repeat(100, 1)), 10, repeat(10, 1))
	add("permutation", build(100, 100, func(add adder) {
		for i, j := range order {
			add(i, j, 1)
		}
	}), 10, repeat(10, 1))
	block := r.gaussian(5, 4)
	for _, n := range []int{2, 5, 40} {
		add(fmt.Sprintf("%d copies of a block", n), copies(n, block), n, repeat(n, denseValues(block)[0]))
	}
	add("five tied values", diagonal(tied(5, 200)), 5, tied(5, 200))
	add("cycle", build(100, 100, func(add adder) {
		for i := range 100 {
			add(i, (i+1)%100, 1)
			add((i+1)%100, i, 1)
		}
	}), 6, append(repeat(2, 2), repeat(4, 2*math.Cos(2*math.Pi/100))...))
	add("cluster", diagonal(clustered(100)), 5, clustered(100))
	add("rank 3", product(r.gaussian(100, 3), r.gaussian(3, 80)), 10, nil)
	add("all ones", constant(100, 80, 1), 10, append([]float64{math.Sqrt(8000)}, repeat(9, 0)...))
	add("all zeros", constant(100, 80, 0), 10, repeat(10, 0))
	add("k at full rank", r.gaussian(30, 20), 20, nil)
	add("one row", r.gaussian(1, 50), 1, nil)
	add("one column", r.gaussian(50, 1), 1, nil)
	for i := range gallery {
		gallery[i].scales = extremes
	}

	add("graded", r.withValues(80, 60, graded(30)), 30, graded(30))
	noise, left, right := r.gaussian(200, 150), r.gaussian(200, 1), r.gaussian(1, 150)
	add("spike", tabulate(200, 150, func(i, j int) float64 {
		return noise.At(i, j) + 1e9*left.At(i, 0)*right.At(0, j)/math.Sqrt(200*150)
	}), 10, nil)
	add("flat", r.scattered(150, 250, 0.04), 10, nil)
	add("investing titles", table(investing, 9), 3, []float64{3.909418044290, 2.609118806810, 1.996827836065})
	add("Deerwester", table(deerwester, 9), 9, nil)

	// At these sizes no solver can afford a dense factorization.
	add("large power law", r.withValues(1100, 900, powerLaw(900)), 3, powerLaw(900))
	add("large tied values", r.withValues(1600, 2000, slices.Concat(repeat(11, 1), powerLaw(1500))), 12, repeat(12, 1))
	add("large cluster", r.withValues(2000, 1600, clustered(1500)), 5, clustered(1500))
	add("large graded", r.withValues(2000, 1600, graded(20)), 20, graded(20))
	add("large rank 3", r.withValues(1600, 2000, powerLaw(3)), 10, append(powerLaw(3), repeat(7, 0)...))
	add("large copies of a block", copies(400, block), 9, repeat(9, denseValues(block)[0]))
	gallery[len(gallery)-1].scales = extremes
	return append(gallery, badProblems(r)...)
})

var pcaGallery = sync.OnceValue(func() []problem {
	r := newSource()
	g := r.gaussian(500, 10)
	gallery := []problem{
		{name: "offset of 1e9", a: tabulate(500, 10, func(i, j int) float64 { return g.At(i, j) + 1e9 }), k: 5, offset: 1e9, float64Only: true},
		{name: "offset of 1e3", a: tabulate(500, 10, func(i, j int) float64 { return float64(float32(g.At(i, j) + 1e3)) }), k: 5, offset: 1e3},
		{name: "constant", a: constant(50, 6, 0.1), k: 3},
		{name: "constant and tiny columns, scaled", k: 5, standardize: true, a: tabulate(500, 5, func(i, j int) float64 {
			return [...]float64{0.1, 1e-20 * g.At(i, j), g.At(i, j)}[min(j, 2)]
		})},
		{name: "rank 3", a: product(r.gaussian(100, 3), r.gaussian(3, 20)), k: 6},
		{name: "wide", a: r.gaussian(20, 300), k: 8, scales: extremes},
		{name: "mostly zeros", a: r.scattered(200, 120, 0.05), k: 5},
		{name: "mostly zeros, scaled", a: r.scattered(200, 120, 0.05), k: 5, standardize: true},
		{name: "USArrests, scaled", a: table(usArrests, 4), k: 4, standardize: true},
		{name: "iris", a: table(iris, 4), k: 4},
	}
	for i, p := range gallery {
		gallery[i].values = denseValues(prepared(p.a, p.standardize))
	}
	// Centring is a change of rank one, so five of six tied values survive it.
	large := r.withValues(2000, 1600, slices.Concat(repeat(5, 1), powerLaw(1500)))
	gallery = append(gallery, problem{name: "large tied values", a: large, k: 5, values: repeat(5, 1)})
	return append(gallery, badProblems(r)...)
})

var nmfGallery = sync.OnceValue(func() []problem {
	r := newSource()
	// Each feature has a row and a column to itself, which makes the factors unique.
	factor := func(rows, k int, density float64) *mat.Dense {
		f := mat.DenseCopyOf(r.scattered(rows, k, density))
		f.Slice(0, k, 0, k).(*mat.Dense).Copy(diagonal(repeat(k, 1)))
		return f
	}
	exact := func(name string, w, h mat.Matrix, k int) problem {
		return problem{name: name, a: product(w, h), k: k, planted: NMF{w, h}}
	}
	// The planted factors are feasible, so the optimum is no worse than they are.
	counts := func(name string, w, h mat.Matrix, k int) problem {
		p := exact(name, w, h, k)
		mean := p.a
		rows, cols := mean.Dims()
		p.a = build(rows, cols, func(add adder) {
			mean.DoNonZero(func(i, j int, x float64) { add(i, j, distuv.Poisson{Lambda: 8 * x, Src: r}.Rand()/8) })
		})
		return p
	}

	w, h := factor(60, 4, 0.4), factor(40, 4, 0.4).T()
	planted := exact("planted", w, h, 4)
	planted.scales = [2][]float64{{1e-10, 1e10, 1e-4, 1e4}, {1e-10, 1e10, 1e-4, 1e4}}
	holed := func(f mat.Matrix) mat.Matrix {
		rows, k := f.Dims()
		return tabulate(rows, k, func(i, j int) float64 { return f.At(i, j) * float64(min(1, (i+1)%7)) })
	}
	return append([]problem{
		planted,
		exact("zero rows and columns", holed(w), holed(h.T()).T(), 4),
		exact("all ones", constant(60, 1, 1), constant(1, 40, 1), 4),
		exact("k at full rank", r.scattered(30, 6, 0.5), diagonal(repeat(6, 1)), 6),
		counts("planted counts", w, h, 4),
		counts("large planted counts", factor(1500, 8, 0.03), factor(1000, 8, 0.03).T(), 8),
		{name: "bad negative entry", a: spoilt(planted.a, -1), k: 4, bad: true},
	}, badProblems(r)...)
})
