package nearest

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/testkit"
	"github.com/lowrank-go/lowrank/kernels"
	"github.com/lowrank-go/lowrank/text"
)

// The best few, with the screen or without, must be the start of the whole ranking.
func TestScreenLosesNothing(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		rng, dims := testkit.Rand(t), rapid.OneOf(rapid.IntRange(1, 40), rapid.IntRange(90, 310)).Draw(t, "dims")
		// A small spread makes the cosines differ by less than a byte can tell.
		spread := rapid.SampledFrom([]float64{0, 1e-3, 0.03, 1, 1e3}).Draw(t, "spread")
		x, centre := New(dims, nil, 0), testkit.Padded[float64](rng, 1, dims).Row(0)
		for range 2 {
			vectors := blas.NewDense[float64](200+rng.IntN(100), dims, nil)
			for i := 1; i < vectors.Rows; i++ { // the first has no direction
				for j, c := range centre {
					vectors.Row(i)[j] = c + spread*math.Pow(rng.NormFloat64(), 3)
				}
			}
			x.Append(make([]string, vectors.Rows), vectors)
			for range searchesToRepay {
				q, skip := slices.Clone(x.Unit(1+rng.IntN(199))), []int{rng.IntN(200)}
				kernels.Scale(float32(rng.NormFloat64()), q, q)
				all := x.top(q, len(x.names), skip)
				if !slices.IsSortedFunc(all, func(a, b text.Match) int { return cmp.Or(cmp.Compare(b.Score, a.Score), a.Index-b.Index) }) {
					t.Fatalf("the ranking is out of order: %v", all)
				}
				if got := x.top(q, 3, skip); !slices.Equal(got, all[:3]) {
					t.Fatalf("got %v, want %v", got, all[:3])
				}
			}
		}
		if made := x.screen.Load() != nil; made != kernels.ScreenIsFast() {
			t.Fatalf("a screen was made: %v", made)
		}
	})
}
