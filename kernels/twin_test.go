package kernels_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/testkit"
	"github.com/lowrank-go/lowrank/kernels"
)

// againstTwin calls f on copies of the arrays, once on the active tier and once on
// the portable one. The results, the arrays and the guards in their spare capacity
// must agree within tol times the precision.
func againstTwin[T kernels.Float](t *rapid.T, tol float64, arrays [][]T, f func(arrays [][]T) float64) {
	call := func() (whole []T, result float64) {
		var args [][]T
		for _, a := range arrays {
			args = append(args, slices.Clone(a[:cap(a)])[:len(a):cap(a)])
		}
		result = f(args)
		for _, a := range args {
			whole = append(whole, a[:cap(a)]...)
		}
		return whole, result
	}
	got, gotResult := call()
	defer kernels.Use(kernels.Use(kernels.Portable))
	want, wantResult := call()
	tol *= testkit.Eps[T]()
	testkit.Near(t, got, want, tol)
	testkit.Near(t, []float64{gotResult}, []float64{wantResult}, tol*(1+math.Abs(wantResult)))
}

// writesAsTwin is againstTwin for a kernel that only writes to one array.
func writesAsTwin[T kernels.Float](t *rapid.T, tol int, out []T, kernel func(out []T)) {
	againstTwin(t, float64(tol), [][]T{out}, func(a [][]T) float64 {
		kernel(a[0])
		return 0
	})
}

func vectorKernels[T kernels.Float](t *rapid.T) {
	rng := testkit.Rand(t)
	n := rng.IntN(150)
	x, both := testkit.Padded[T](rng, 1, n).Row(0), testkit.Padded[T](rng, 2, n)
	writesAsTwin(t, 8*n, both.Data, func(y []T) { y[0] = kernels.Dot(x, y) })
	writesAsTwin(t, 8, both.Data, func(y []T) { kernels.Axpy(-0.3, x, y) })
	writesAsTwin(t, 8, both.Data, func(y []T) { kernels.Scale(1.7, x, y) })
	writesAsTwin(t, 8, both.Data, func(y []T) { kernels.Rot(0.6, -0.8, y[:n], y[both.Stride:]) })
}

func TestVectorKernels(t *testing.T) {
	testkit.CheckTiers(t, vectorKernels[float64], vectorKernels[float32])
}

func tileKernel[T kernels.Float](t *rapid.T) {
	rng := testkit.Rand(t)
	_, cols := kernels.TileShape[T]()
	m, n, k := 1+rng.IntN(30), 1+rng.IntN(cols), 1+rng.IntN(50)
	a, b, c := testkit.Padded[T](rng, m, k), testkit.Padded[T](rng, k, n), testkit.Padded[T](rng, m, n)
	rsa, csa := a.Stride, 1
	if rapid.Bool().Draw(t, "transposed") {
		a = testkit.Padded[T](rng, k, m)
		rsa, csa = 1, a.Stride
	}
	beta := rapid.SampledFrom([]T{0, T(math.Copysign(0, -1)), 1, -0.5}).Draw(t, "beta")
	if beta == 0 {
		c.Row(m - 1)[n-1] = T(math.NaN()) // must not be read
	}
	writesAsTwin(t, 8*k, c.Data, func(out []T) {
		_, step := kernels.TileShape[T]()
		for j := 0; j < n; j += step {
			kernels.Tile(m, min(step, n-j), k, 0.7, a.Data, rsa, csa, b.Data[j:], b.Stride, beta, out[j:], c.Stride)
		}
	})
}

func TestTile(t *testing.T) { testkit.CheckTiers(t, tileKernel[float64], tileKernel[float32]) }

func addTileKernel[T, S kernels.Float](t *rapid.T) {
	rng := testkit.Rand(t)
	_, cols := kernels.TileShape[T]()
	m, n, k := 1+rng.IntN(30), 1+rng.IntN(cols), 1+rng.IntN(50)
	a, b, c := testkit.Padded[T](rng, k, m), testkit.Padded[T](rng, k, n), testkit.Padded[S](rng, m, n)
	writesAsTwin(t, 8*k*int(testkit.Eps[T]()/testkit.Eps[S]()), c.Data, func(out []S) {
		h := kernels.NewAhead(a.Data, m*n*k)
		for j := 0; j < n; j += kernels.TileWidth[T](n - j) {
			kernels.AddTile(&h, m, kernels.TileWidth[T](n-j), k, 0.7, a.Data, 1, a.Stride, b.Data[j:], b.Stride, out[j:], c.Stride)
		}
	})
}

func TestAddTile(t *testing.T) {
	testkit.CheckTiers(t, addTileKernel[float64, float64], addTileKernel[float32, float32])
	testkit.EachTier(t, func(t *testing.T) { testkit.Check(t, addTileKernel[float32, float64]) })
}

func copyKernels[T kernels.Float](t *rapid.T) {
	rng := testkit.Rand(t)
	m, n := 1+rng.IntN(40), 1+rng.IntN(150)
	src, same, turned := testkit.Padded[T](rng, m, n), testkit.Padded[T](rng, m, n), testkit.Padded[T](rng, n, m)
	wantSame, wantTurned := slices.Clone(same.Data), slices.Clone(turned.Data)
	for i := range m {
		for j, v := range src.Row(i) {
			wantSame[i*same.Stride+j], wantTurned[j*turned.Stride+i] = v, v
		}
	}
	kernels.Pack(m, n, src.Data, src.Stride, same.Data, same.Stride)
	testkit.Near(t, same.Data, wantSame, 0)
	kernels.Transpose(m, n, src.Data, src.Stride, turned.Data, turned.Stride)
	testkit.Near(t, turned.Data, wantTurned, 0)
}

func TestCopies(t *testing.T) { testkit.CheckTiers(t, copyKernels[float64], copyKernels[float32]) }

// someRows returns sparse rows that start part of the way into their arrays.
func someRows[T kernels.Float](rng *rand.Rand, rows, cols int) (indptr []int, indices []int32, values []T) {
	for range rows + 1 {
		for range rng.IntN(14) {
			indices, values = append(indices, rng.Int32N(int32(cols))), append(values, T(2*rng.Float64()-1))
		}
		indptr = append(indptr, len(indices))
	}
	return indptr, indices, values
}

func sparseKernels[T kernels.Float](t *rapid.T) {
	rng := testkit.Rand(t)
	rows, cols, n := 1+rng.IntN(12), 1+rng.IntN(20), 1+rng.IntN(1+rng.IntN(150))
	indptr, indices, values := someRows[T](rng, rows, cols)
	check := func(kernel func([]int, []int32, []T, int, []T, int, []T, int), x, y blas.Dense[T]) {
		writesAsTwin(t, 8*(len(values)+1), y.Data, func(out []T) { kernel(indptr, indices, values, n, x.Data, x.Stride, out, y.Stride) })
	}
	byRow, byCol := testkit.Padded[T](rng, rows, n), testkit.Padded[T](rng, cols, n)
	check(kernels.Gather[T], byCol, byRow)
	check(kernels.Scatter[T], byRow, byCol)
	check(kernels.GatherScatter[T], byCol, testkit.Padded[T](rng, cols, n))

	for i := range indptr {
		indptr[i] -= indptr[i] % kernels.SliceRows
	}
	targets := make([]int32, rows*kernels.SliceRows)
	for i, row := range rng.Perm(len(targets)) {
		targets[i] = int32(row)
	}
	targets[len(targets)-1] = targets[len(targets)-2]
	check(func(indptr []int, indices []int32, values []T, n int, x []T, ldx int, y []T, ldy int) {
		kernels.GatherSlices(indptr, targets, indices, values, n, x, ldx, y, ldy)
	}, byCol, testkit.Padded[T](rng, len(targets), n))
}

func distribute[T kernels.Float](t *rapid.T) {
	rng := testkit.Rand(t)
	rows, cols, first, step := 1+rng.IntN(40), 1+rng.IntN(20), rng.IntN(100), 1+rng.IntN(4)
	indptr, indices, values := someRows[T](rng, rows, cols)
	room := step * len(values) // for each column
	next := make([]int, cols)
	for j := range next {
		next[j] = j * room
	}
	wantNext, wantIndices, wantValues := slices.Clone(next), make([]int32, cols*room), make([]T, cols*room)
	for i := range rows {
		for q := indptr[i]; q < indptr[i+1]; q++ {
			at := &wantNext[indices[q]]
			wantIndices[*at], wantValues[*at] = int32(first+i), values[q]
			*at += step
		}
	}
	gotIndices, gotValues := make([]int32, cols*room), make([]T, cols*room)
	kernels.Distribute(indptr, indices, values, first, step, next, gotIndices, gotValues)
	testkit.Near(t, gotValues, wantValues, 0)
	if !slices.Equal(gotIndices, wantIndices) || !slices.Equal(next, wantNext) {
		t.Fatalf("got rows %v and places %v, want %v and %v", gotIndices, next, wantIndices, wantNext)
	}
}

func TestDistribute(t *testing.T) { testkit.CheckTiers(t, distribute[float64], distribute[float32]) }

func TestSparseKernels(t *testing.T) {
	testkit.CheckTiers(t, sparseKernels[float64], sparseKernels[float32])
}

func narrowKernels[T kernels.Float](t *rapid.T) {
	rng := testkit.Rand(t)
	m, n, b := 1+rng.IntN(20), 1+rng.IntN(150), 1+rng.IntN(5)
	a, x, y := testkit.Padded[T](rng, m, n), testkit.Padded[T](rng, b, n), testkit.Padded[T](rng, m, b)
	h := kernels.NewAhead(a.Data, m*n*b)
	writesAsTwin(t, 8*n, y.Data, func(out []T) { kernels.NarrowMul(&h, m, n, b, a.Data, a.Stride, x.Data, x.Stride, out, y.Stride) })
	writesAsTwin(t, 8*m, x.Data, func(out []T) { kernels.NarrowMulTrans(&h, m, n, b, a.Data, a.Stride, out, x.Stride, y.Data, y.Stride) })
}

func TestNarrowKernels(t *testing.T) {
	testkit.CheckTiers(t, narrowKernels[float64], narrowKernels[float32])
}

func TestShortSlicesPanic(t *testing.T) {
	x := make([]float64, 8)
	testkit.EachTier(t, func(t *testing.T) {
		for name, call := range map[string]func(){
			"Dot":       func() { kernels.Dot(x, x[:7]) },
			"Axpy":      func() { kernels.Axpy(1, x, x[:7]) },
			"Tile":      func() { kernels.Tile(3, 2, 2, 1, x[:5], 2, 1, x, 2, 0, x, 2) },
			"Pack":      func() { kernels.Pack(3, 3, x, 3, x, 2) },
			"Transpose": func() { kernels.Transpose(4, 2, x, 2, x[:7:7], 4) },
			"Gather":    func() { kernels.Gather([]int{0, 2}, []int32{0}, x, 1, x, 1, x, 1) },
		} {
			func() {
				defer func() {
					if recover() == nil {
						t.Errorf("%s took a slice that is too short", name)
					}
				}()
				call()
			}()
		}
	})
}
