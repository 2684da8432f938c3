package svd_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas/sparse"
	"github.com/lowrank-go/lowrank/svd"
)

// A value too small for the Gram operator to rank, among so many like it that a
// vector which misses it still has a small residual.
func TestSmallValueAboveAFloor(t *testing.T) {
	for _, c := range []struct{ floor, ratio float64 }{{1e-5, 3}, {1e-7, 1.001}, {1e-8, 1.001}, {1e-8, 1.1}, {1e-11, 1.1}, {1e-11, 3}} {
		for _, n := range []int{300, 10000} {
			t.Run(fmt.Sprint(c, n), func(t *testing.T) {
				want := slices.Concat([]float64{1, c.floor * c.ratio}, span(n, c.floor, c.floor*(1-1e-7)))
				a := sparseDiagonal(t, want)
				checkConverged(t, want, 1, factor(t, a, 2, svd.Options{}), double)
				checkConverged(t, want, 1, factor(t, sparse.Convert[float32](a), 2, svd.Options{}), single)
				checkValues(t, factor(t, a, 2, svd.Options{Method: svd.Randomized}).Values, want, 1e-2)
			})
		}
	}
}

// Here the Gram matrix ranks its own rounding errors above the second value.
func TestSmallValueBesideANullSpace(t *testing.T) {
	for _, second := range []float64{1e-11, 1e-12, 0} {
		a := mat.NewDense(200, 160, nil)
		a.Slice(0, 199, 0, 159).(*mat.Dense).Copy(withSpectrum(newRand(1), 199, 159, []float64{1}))
		a.Set(199, 159, second)
		for _, method := range []svd.Method{svd.Direct, svd.Lanczos} {
			checkConverged(t, []float64{1, second}, 1, factor(t, a, 2, svd.Options{Method: method}), double)
		}
	}
}

// Each seed listed starts from a block that holds little of the last copy, if it has
// few columns to spare.
func TestLooseTolerancesFindEveryCopy(t *testing.T) {
	for copies, unlucky := range map[int][]uint64{2: nil, 3: {378, 953}, 4: nil, 7: {329, 963}} {
		want := slices.Concat(repeat(copies, 1), span(10, 0.97, 0.9699), span(100, 0.96, 0))
		for _, a := range []mat.Matrix{diagonal(want), sparseDiagonal(t, want)} {
			for _, method := range []svd.Method{svd.Randomized, svd.Lanczos} {
				check := func(seed uint64) {
					opts := svd.Options{Method: method, Tol: 1e-2, Seed: seed, Workers: 1}
					checkValues(t, factor(t, a, copies, opts).Values, want, 1e-2)
				}
				for seed := range uint64(50) {
					check(seed)
				}
				for _, seed := range unlucky {
					check(seed)
				}
			}
		}
	}
}

func TestClusterWiderThanARestartKeeps(t *testing.T) {
	want := slices.Concat(span(60, 1, 1-6e-6), span(10, 0.9999, 0.9998), span(1000, 0.998, 0))
	checkConverged(t, want, 1, factor(t, sparseDiagonal(t, want), 2, svd.Options{MaxIter: 2000}), double)
}

// The Krylov space is all but invariant every few steps, and then moves on.
func TestClusterFarAboveTheRest(t *testing.T) {
	want := slices.Concat(span(20, 1, 1-2e-6), span(250, 1e-3, 0))
	for _, a := range []mat.Matrix{diagonal(want), sparseDiagonal(t, want)} {
		for seed := range uint64(20) {
			checkConverged(t, want, 1, factor(t, a, 1, svd.Options{Method: svd.Lanczos, Seed: seed}), double)
		}
	}
}

// The rounding errors of a sum of equal terms add up, and do not cancel.
func TestLongSumsInFloat32(t *testing.T) {
	const n = 150000
	for name, c := range map[string]struct{ rows, cols int }{"rows": {3, n}, "columns": {n, 4000}} {
		t.Run(name, func(t *testing.T) {
			b, rng := sparse.NewBuilder[float32](c.rows, c.cols), newRand(1)
			for i := range n {
				if c.rows < c.cols {
					b.Add(0, i, 1)
					continue
				}
				b.Add(i, 0, 1)
				for range 4 { // so full that the products do without a transposed copy
					b.Add(i, 1+rng.IntN(c.cols-1), 1e-4)
				}
			}
			a, err := b.Build()
			if err != nil {
				t.Fatal(err)
			}
			checkConverged(t, []float64{math.Sqrt(n)}, 1, factor(t, a, 1, svd.Options{}), single)
		})
	}
}

func TestMostlyEmptyRowsAndColumns(t *testing.T) {
	const rows, cols = 30, 20
	small := gaussian(newRand(1), rows, cols)
	want := factor(t, small, cols, svd.Options{}).Values
	for _, gaps := range [][2]int{{1, 7}, {7, 1}, {3, 9}} {
		b := sparse.NewBuilder[float64](gaps[0]*rows, gaps[1]*cols)
		for i := range rows * cols {
			b.Add(i/cols*gaps[0]+gaps[0]/2, i%cols*gaps[1]+gaps[1]/2, small.At(i/cols, i%cols))
		}
		a, err := b.Build()
		if err != nil {
			t.Fatal(err)
		}
		for _, a := range []mat.Matrix{a, a.T()} {
			// The last k is past the rank, so its vectors may need the empty part.
			for _, k := range []int{3, cols, min(gaps[0]*rows, gaps[1]*cols, cols+2)} {
				res := factor(t, a, k, svd.Options{})
				checkConverged(t, append(want[:cols:cols], 0, 0), 1, res, double)
				checkFactors(t, mat.DenseCopyOf(a), 1, res, double)
			}
		}
	}
}

// A small wide matrix is cut by columns. Its copies of a value take a second round.
func TestWideSparseMatrixInPanels(t *testing.T) {
	const k = 12
	want := slices.Concat(repeat(10, 1), span(190, 0.9, 0.1))
	dense := mat.NewDense(200, 720, nil) // with a few empty columns
	dense.Copy(withSpectrum(newRand(1), 200, 700, want))
	opts := svd.Options{Method: svd.Lanczos, Workers: 1}
	a := toSparse[float64](dense)
	res := factor(t, a, k, opts)
	checkConverged(t, want, 1, res, double)
	checkFactors(t, dense, 1, res, double)
	checkConverged(t, want, 1, factor(t, sparse.Convert[float32](a).T(), k, opts), single)
	if opts.Workers = 3; !mat.Equal(factor(t, a, k, opts).V, res.V) {
		t.Error("the bits depend on the number of workers")
	}
}

func sparseDiagonal(t *testing.T, values []float64) *sparse.CSR[float64] {
	t.Helper()
	b := sparse.NewBuilder[float64](len(values), len(values))
	for i, v := range values {
		b.Add(i, i, v)
	}
	a, err := b.Build()
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func factor(t *testing.T, a mat.Matrix, k int, opts svd.Options) *svd.Result {
	t.Helper()
	res, err := svd.Truncated(t.Context(), a, k, opts)
	if err != nil {
		t.Fatal(err)
	}
	return res
}
