package kernels_test

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/lowrank-go/lowrank/internal/testkit"
	"github.com/lowrank-go/lowrank/kernels"
)

func TestScreen(t *testing.T) {
	testkit.EachTier(t, func(t *testing.T) { testkit.Check(t, screenProperty) })
}

func screenProperty(t *rapid.T) {
	const rows, limit = kernels.ScreenRows, kernels.ScreenLimit
	rng, n := testkit.Rand(t), 4*rapid.IntRange(0, 9).Draw(t, "quads")
	a, x, offset := make([]uint8, rows*n), make([]int8, n), rng.Int32N(2000)-1000
	// A third of the elements are at each extreme, where a sum of 16 bits could saturate.
	for j := range x {
		x[j] = int8(max(-limit, min(limit, rng.IntN(6*limit)-3*limit)))
	}
	var scales, scores [rows]float32
	for i := range rows {
		sum := offset
		for j, xj := range x {
			element := max(0, min(255, rng.Int32N(768)-256))
			a[j/4*4*rows+4*i+j%4] = uint8(element)
			sum += element * int32(xj)
		}
		scales[i] = rng.Float32()
		scores[i] = scales[i] * float32(sum)
	}
	for _, bar := range scores {
		above := kernels.Screen(a, x, offset, &scales, bar)
		for i, score := range scores {
			if got := above>>i&1 == 1; got != (score > bar) {
				t.Fatalf("row %d scores %v against a bar of %v, but its bit is %v", i, score, bar, got)
			}
		}
	}
}
