package spmm_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/internal/spmm"
	"github.com/lowrank-go/lowrank/internal/testkit"
	"github.com/lowrank-go/lowrank/kernels"
)

// Package sparse tests Mul and MulTrans against gonum, so here they are the reference.

// drawMatrix returns a matrix whose columns range from full to empty. Its entries
// are eighths, so that their sums with others are exact in any order.
func drawMatrix[T kernels.Float](t *rapid.T) *spmm.CSR[T] {
	rng := testkit.Rand(t)
	most := rapid.SampledFrom([][2]int{{9, 9}, {9, 9}, {60, 200}, {6000, 11}, {4, 40000}}).Draw(t, "limits")
	a := &spmm.CSR[T]{Rows: 1 + rng.IntN(most[0]), Cols: 1 + rng.IntN(most[1]), Indptr: []int{0}}
	for range a.Rows {
		for j := range a.Cols {
			if rng.IntN(1+j%7*(j%5)) == 0 && j%11 != 3 {
				a.Indices, a.Values = append(a.Indices, int32(j)), append(a.Values, T(rng.IntN(17)-8)/8)
			}
		}
		a.Indptr = append(a.Indptr, len(a.Indices))
	}
	return a
}

func slicedTranspose[T kernels.Float](t *rapid.T) {
	a, rng := drawMatrix[T](t), testkit.Rand(t)
	width := 1 + rng.IntN(1+rng.IntN(min(80, 200000/(a.Rows+a.Cols))))
	x, start := testkit.Padded[T](rng, a.Rows, width), testkit.Padded[T](rng, a.Cols, width)
	for i := range x.Rows {
		for j := range width {
			x.Row(i)[j] = T(rng.IntN(17)-8) / 8
		}
	}
	product := func(mul func(*par.Pool, blas.Dense[T], blas.Dense[T]), p *par.Pool) []T {
		dst := start
		dst.Data = slices.Clone(start.Data)
		mul(p, dst, x)
		return dst.Data
	}
	p := par.New(rapid.SampledFrom([]int{1, 3}).Draw(t, "workers"))
	defer p.Close()
	sliced := a.SlicedTranspose(p)
	defer sliced.Release() // so that the next case starts from used memory
	testkit.Near(t, product(sliced.Mul, p), product(a.MulTrans, nil), 0)
}

func mulGram[T kernels.Float](t *rapid.T) {
	a, rng := drawMatrix[T](t), testkit.Rand(t)
	width := 1 + rng.IntN(9)
	x, y := testkit.Padded[T](rng, a.Cols, width), blas.NewDense[T](a.Rows, width, nil)
	got, want := blas.NewDense[T](a.Cols, width, nil), blas.NewDense[T](a.Cols, width, nil)
	p := par.New(3)
	defer p.Close()
	a.MulGram(p, got, x)
	a.Mul(nil, y, x)
	a.MulTrans(nil, want, y)
	testkit.Near(t, got.Data, want.Data, 0)
}

func TestMulGram(t *testing.T) { testkit.CheckTiers(t, mulGram[float64], mulGram[float32]) }

func panels[T kernels.Float](t *rapid.T) {
	a, rng := drawMatrix[T](t), testkit.Rand(t)
	if len(a.Values) == 0 {
		t.Skip("panels need entries")
	}
	width := 1 + rng.IntN(1+rng.IntN(min(40, 200000/(a.Rows+a.Cols))))
	block := func(rows int) blas.Dense[T] { return blas.NewDense[T](rows, width, nil) }
	x, y, z, wantY, wantZ := block(a.Rows), block(a.Cols), block(a.Rows), block(a.Cols), block(a.Rows)
	for i := range x.Data {
		x.Data[i] = T(rng.IntN(3) - 1)
	}
	a.MulTrans(nil, wantY, x)
	a.Mul(nil, wantZ, wantY)

	p := par.New(3)
	defer p.Close()
	cut := a.Panels(p, 1<<rng.IntN(4))
	defer cut.Release()
	cut.MulTrans(p, y, x)
	testkit.Near(t, y.Data, wantY.Data, 0)
	cut.MulGram(p, z, x)
	testkit.Near(t, z.Data, wantZ.Data, 0)
}

func TestPanels(t *testing.T) { testkit.CheckTiers(t, panels[float64], panels[float32]) }

func TestSlicedTranspose(t *testing.T) {
	testkit.CheckTiers(t, slicedTranspose[float64], slicedTranspose[float32])
}

func TestRoundedKeepsTheDigitsOfLongRows(t *testing.T) {
	const rows, width, term = 100000, 3, 0.1
	lengths := []int{3, rows, 0, 5000, 1025, rows / 2}
	a := &spmm.CSR[float64]{Rows: rows, Cols: len(lengths), Indptr: []int{0}}
	for i := range rows {
		for j, n := range lengths {
			if i < n {
				a.Indices, a.Values = append(a.Indices, int32(j)), append(a.Values, term)
			}
		}
		a.Indptr = append(a.Indptr, len(a.Indices))
	}
	x, y := blas.NewDense(rows, width, slices.Repeat([]float32{1}, rows*width)), blas.NewDense[float32](a.Cols, width, nil)
	a.SlicedTranspose(nil).Rounded().Mul(nil, y, x)
	for j, n := range lengths {
		want := float32(n) * term
		testkit.Near(t, y.Row(j), slices.Repeat([]float32{want}, width), 5e-5*float64(want))
	}
}
