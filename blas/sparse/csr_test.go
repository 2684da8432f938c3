package sparse_test

import (
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/blas/sparse"
	"github.com/lowrank-go/lowrank/internal/testkit"
	"github.com/lowrank-go/lowrank/kernels"
)

// drawMatrix returns one matrix twice. Its entries come in no order, with
// duplicates and explicit zeros, and a few rows have most of them.
func drawMatrix[T kernels.Float](t *rapid.T) (*sparse.CSR[T], *mat.Dense) {
	rng := testkit.Rand(t)
	most := rapid.SampledFrom([][3]int{{9, 9, 40}, {9, 9, 40}, {60, 60, 3000}, {3000, 40, 50000}, {40, 900, 9000}}).Draw(t, "limits")
	rows, cols := 1+rng.IntN(most[0]), 1+rng.IntN(most[1])
	b, dense := sparse.NewBuilder[T](rows, cols), mat.NewDense(rows, cols, nil)
	for range rng.IntN(most[2]) {
		i, j, v := rng.IntN(1+rng.IntN(rows)), rng.IntN(cols), float64(rng.IntN(9)-4)/8
		b.Add(i, j, T(v))
		dense.Set(i, j, dense.At(i, j)+v)
	}
	a, err := b.Build()
	if err != nil {
		t.Fatal(err)
	}
	return a, dense
}

func products[T kernels.Float](t *rapid.T) {
	a, dense := drawMatrix[T](t)
	if !mat.Equal(a, dense) {
		t.Fatal("the builder's matrix differs")
	}
	rng := testkit.Rand(t)
	width := 1 + rng.IntN(1+rng.IntN(80))
	check := func(a mat.Matrix, mul func(p *blas.Pool, dst, x blas.Dense[T])) {
		rows, cols := a.Dims()
		x, start := testkit.Padded[T](rng, cols, width), testkit.Padded[T](rng, rows, width)
		var product mat.Dense
		product.Mul(a, mat.DenseCopyOf(x))
		want := slices.Clone(start.Data)
		for i := range rows {
			for j := range width {
				want[i*start.Stride+j] = T(product.At(i, j))
			}
		}
		tol := 4 * float64(cols) * mat.Norm(a, 2) * testkit.Eps[T]()
		for _, workers := range []int{1, 3} {
			p, dst := blas.NewPool(workers), start
			dst.Data = slices.Clone(start.Data)
			mul(p, dst, x)
			p.Close()
			testkit.Near(t, dst.Data, want, tol)
			want, tol = dst.Data, 0
		}
	}
	check(dense, a.Mul)
	check(dense.T(), a.MulTrans)
	check(dense.T(), func(p *blas.Pool, dst, x blas.Dense[T]) { a.Transposed(p).Mul(p, dst, x) })
}

func TestProducts(t *testing.T) {
	t.Run("float64", func(t *testing.T) { testkit.Check(t, products[float64]) })
	t.Run("float32", func(t *testing.T) { testkit.Check(t, products[float32]) })
}

// The sum of each cell's terms is 1 only in the order given. The widths take one to
// four passes of the sort.
func TestRepeatsAreSummedInOrder(t *testing.T) {
	for _, cols := range []int{200, 60_000, 1 << 20, sparse.MaxDim} {
		for _, cells := range []int{5, 100} {
			b := sparse.NewBuilder[float64](1, cols)
			for _, term := range []float64{1e30, -1e30, 1} {
				for q := range cells {
					b.Add(0, q*37%cells*(cols/cells), term)
				}
			}
			a, err := b.Build()
			if err != nil {
				t.Fatal(err)
			}
			if indices, values := a.Row(0); !slices.IsSorted(indices) || !slices.Equal(values, slices.Repeat([]float64{1}, cells)) {
				t.Errorf("%d cells among %d columns: got %v at %v", cells, cols, values, indices)
			}
		}
	}
}

func TestNewCSRCopiesOnlyIfItMust(t *testing.T) {
	indices, values := []int32{0, 2, 1}, []float64{1, 2, 3}
	a, err := sparse.NewCSR(2, 3, []int{0, 2, 3}, indices, values)
	if err != nil {
		t.Fatal(err)
	}
	if _, i, v := a.Raw(); &i[0] != &indices[0] || &v[0] != &values[0] {
		t.Error("sorted rows were copied")
	}

	indptr, indices, values := []int{0, 3, 5}, []int32{2, 0, 2, 1, 1}, []float64{1, 2, 3, 4, 0}
	if a, err = sparse.NewCSR(2, 3, indptr, indices, values); err != nil {
		t.Fatal(err)
	}
	if want := mat.NewDense(2, 3, []float64{2, 0, 4, 0, 4, 0}); !mat.Equal(a, want) || !mat.Equal(sparse.Convert[float32](a), want) || a.NNZ() != 3 {
		t.Errorf("got\n%v", mat.Formatted(a))
	}
	if !slices.Equal(indptr, []int{0, 3, 5}) || !slices.Equal(indices, []int32{2, 0, 2, 1, 1}) || !slices.Equal(values, []float64{1, 2, 3, 4, 0}) {
		t.Error("the caller's slices were changed")
	}
}

func TestBadStructure(t *testing.T) {
	one := []float64{1, 1}
	csr := func(rows, cols int, indptr []int, indices ...int32) error {
		_, err := sparse.NewCSR(rows, cols, indptr, indices, one)
		return err
	}
	b := sparse.NewBuilder[float64](2, 2)
	b.Add(1, 1, 1)
	b.Add(0, 2, 1)
	_, built := b.Build()
	_, outside := sparse.FromTriplets(2, 2, []int32{0, -1}, []int32{0, 0}, one)
	_, uneven := sparse.FromTriplets(2, 2, []int32{0}, []int32{0, 0}, one)
	for want, err := range map[string]error{
		"size -1 x 2":                    csr(-1, 2, nil),
		"2 rows need 3":                  csr(2, 2, []int{0, 2}, 0, 1),
		"1 indices but 2 values":         csr(1, 2, []int{0, 2}, 0),
		"starts at 1":                    csr(1, 2, []int{1, 2}, 0, 1),
		"ends at 1":                      csr(1, 2, []int{0, 1}, 0, 1),
		"decreases at row 1":             csr(2, 2, []int{0, 3, 2}, 0, 1),
		"row 1 has column index 2":       csr(2, 2, []int{0, 1, 2}, 0, 2),
		"row 0 has column index -1":      csr(1, 2, []int{0, 2}, 1, -1),
		"entry 1 is at row 0, column 2":  built,
		"entry 1 is at row -1, column 0": outside,
		"1 row indices":                  uneven,
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one about %q", err, want)
		}
	}
}
