// Package testkit holds what the property tests of several packages share.
package testkit

import (
	"flag"
	"math"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/kernels"
)

// Guard fills the padding of test matrices. It is large, so that reading it
// spoils a result, and writing over it is seen by comparing whole arrays.
const Guard = -7.25e9

// Check runs a property with a fixed seed, unless -rapid.seed gives another.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, property)
}

// EachTier runs f as a subtest on every tier of this CPU. Tests that use it must
// not be parallel.
func EachTier(t *testing.T, f func(*testing.T)) {
	t.Helper()
	for _, tier := range kernels.Tiers() {
		t.Run(tier.String(), func(t *testing.T) {
			defer kernels.Use(kernels.Use(tier))
			f(t)
		})
	}
}

// CheckTiers checks the two precisions of a property on every tier.
func CheckTiers(t *testing.T, f64, f32 func(*rapid.T)) {
	t.Helper()
	EachTier(t, func(t *testing.T) {
		t.Run("float64", func(t *testing.T) { Check(t, f64) })
		t.Run("float32", func(t *testing.T) { Check(t, f32) })
	})
}

// Rand returns a generator with a drawn seed, for data too bulky to draw.
func Rand(t *rapid.T) *rand.Rand {
	return rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
}

// Padded returns a matrix of values in (-1, 1) with guards after each row, and
// at an odd alignment.
func Padded[T kernels.Float](rng *rand.Rand, rows, cols int) blas.Dense[T] {
	stride, skip := cols+rng.IntN(4), rng.IntN(8)
	d := blas.Dense[T]{Rows: rows, Cols: cols, Stride: stride, Data: make([]T, skip+rows*stride+32)[skip:]}
	for i := range d.Data {
		d.Data[i] = Guard
	}
	for i := range rows {
		for j := range cols {
			d.Data[i*stride+j] = T(2*rng.Float64() - 1)
		}
	}
	return d
}

// Eps returns the distance from 1 to the next larger T.
func Eps[T kernels.Float]() float64 { return operand.Eps[T]() }

// Near fails the test unless got is within tol of want in every element.
func Near[T kernels.Float](t rapid.TB, got, want []T, tol float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d elements, want %d", len(got), len(want))
	}
	for i, w := range want {
		if got[i] != w && !(math.Abs(float64(got[i])-float64(w)) <= tol) {
			t.Fatalf("element %d: got %v, want %v within %.2g", i, got[i], w, tol)
		}
	}
}
