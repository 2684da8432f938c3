package sparse_test

import (
	"slices"
	"testing"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/blas/sparse"
	"github.com/lowrank-go/lowrank/internal/testkit"
)

func TestLongRowsKeepTheirDigits(t *testing.T) {
	const cols, width, term = 100000, 3, float32(0.1)
	lengths := slices.Concat([]int{cols, 5000, 0}, slices.Repeat([]int{3}, 70), []int{cols / 2}, slices.Repeat([]int{200}, 40), []int{4097})
	b := sparse.NewBuilder[float32](len(lengths), cols)
	for i, n := range lengths {
		for j := range n {
			b.Add(i, j, term)
		}
	}
	a, err := b.Build()
	if err != nil {
		t.Fatal(err)
	}
	x := blas.NewDense(cols, width, slices.Repeat([]float32{1}, cols*width))
	testkit.EachTier(t, func(t *testing.T) {
		y := blas.NewDense(len(lengths), width, slices.Repeat([]float32{testkit.Guard}, len(lengths)*width))
		a.Mul(nil, y, x)
		for i, n := range lengths {
			want := float32(n) * term
			testkit.Near(t, y.Row(i), slices.Repeat([]float32{want}, width), 5e-5*float64(want))
		}
	})
}
