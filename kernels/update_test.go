package kernels_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/lowrank-go/lowrank/internal/testkit"
	"github.com/lowrank-go/lowrank/kernels"
)

// positives returns n values in (0.25, 1.25), with guards in the spare capacity.
func positives[T kernels.Float](rng *rand.Rand, n int) []T {
	d := testkit.Padded[T](rng, 1, n)
	for i, v := range d.Row(0) {
		d.Data[i] = 0.75 + v/2
	}
	return d.Data[:n]
}

func TestSweep(t *testing.T) { testkit.CheckTiers(t, sweepProperty[float64], sweepProperty[float32]) }

// The width depends on the tier, so Sweep is checked against its formula.
func sweepProperty[T kernels.Float](t *rapid.T) {
	rng, k, width := testkit.Rand(t), rapid.IntRange(1, 19).Draw(t, "k"), kernels.SweepWidth[T]()
	gram, shift, inverse := positives[T](rng, k*k), positives[T](rng, k), positives[T](rng, k)
	b, x := positives[T](rng, k*width), positives[T](rng, k*width)
	kernels.Scale(2/T(k), gram, gram)
	kernels.Scale(-1, shift, shift)
	inverse[rng.IntN(k)] = 0

	want, wantGain := slices.Clone(x[:cap(x)]), 0.
	for at := range k * width {
		j, lane := at/width, at%width
		slope := b[at] + shift[j]
		for l := range k {
			slope -= gram[j*k+l] * want[l*width+lane]
		}
		next := max(0, want[at]+inverse[j]*slope)
		want[at], wantGain = next, wantGain+float64((next-want[at])*slope)
	}
	gain := kernels.Sweep(gram, shift, inverse, b, x)
	testkit.Near(t, x[:cap(x)], want, 100*testkit.Eps[T]())
	testkit.Near(t, []float64{gain}, []float64{wantGain}, 100*testkit.Eps[T]()*(1+wantGain))
}

func TestSweepEach(t *testing.T) {
	testkit.CheckTiers(t, sweepEachProperty[float64], sweepEachProperty[float32])
}

func sweepEachProperty[T kernels.Float](t *rapid.T) {
	const width = kernels.EachWidth
	rng, k := testkit.Rand(t), rapid.IntRange(1, 11).Draw(t, "k")
	gram, shift, ridge := positives[T](rng, k*k*width), positives[T](rng, k), positives[T](rng, k)
	b, x := positives[T](rng, k*width), positives[T](rng, k*width)
	kernels.Scale(1/T(k), gram, gram)
	kernels.Scale(-0.25, shift, shift)

	want, wantGain := slices.Clone(x[:cap(x)]), 0.
	for at := range k * width {
		j, lane := at/width, at%width
		slope := b[at] + shift[j] - ridge[j]*want[at]
		for l := range k {
			slope -= gram[(j*k+l)*width+lane] * want[l*width+lane]
		}
		next := max(0, want[at]+slope/max(1, gram[(j*k+j)*width+lane]+ridge[j]))
		want[at], wantGain = next, wantGain+float64((next-want[at])*slope)
	}
	gain := kernels.SweepEach(1, gram, shift, ridge, b, x)
	testkit.Near(t, x[:cap(x)], want, 100*testkit.Eps[T]())
	testkit.Near(t, []float64{gain}, []float64{wantGain}, 100*testkit.Eps[T]()*(1+wantGain))
}

func TestRescale(t *testing.T) {
	testkit.CheckTiers(t, rescaleProperty[float64], rescaleProperty[float32])
}

func rescaleProperty[T kernels.Float](t *rapid.T) {
	rng, n := testkit.Rand(t), rapid.IntRange(1, 70).Draw(t, "n")
	num, den, x, undefined := positives[T](rng, n), positives[T](rng, n), positives[T](rng, n), rng.IntN(n)
	num[undefined], den[undefined] = 0, 0
	againstTwin(t, 8, [][]T{num, den, x}, func(a [][]T) float64 {
		if kernels.Rescale(0.5, a[0], a[1], a[2]); a[2][undefined] != 0.5 {
			t.Fatalf("0/0 gave %v, want the floor", a[2][undefined])
		}
		return 0
	})
}

func TestExtrapolate(t *testing.T) {
	testkit.CheckTiers(t, extrapolateProperty[float64], extrapolateProperty[float32])
}

func extrapolateProperty[T kernels.Float](t *rapid.T) {
	rng, n := testkit.Rand(t), rapid.IntRange(0, 70).Draw(t, "n")
	beta, keep := T(rng.Float64()), T(rng.Float64())
	againstTwin(t, 4, [][]T{positives[T](rng, n), positives[T](rng, n), positives[T](rng, n)}, func(a [][]T) float64 {
		kernels.Extrapolate(beta, keep, a[0], a[1], a[2])
		return 0
	})
}

func TestCollect(t *testing.T) {
	testkit.CheckTiers(t, collectProperty[float64], collectProperty[float32])
}

func collectProperty[T kernels.Float](t *rapid.T) {
	rng, m, n := testkit.Rand(t), 8*rapid.IntRange(0, 5).Draw(t, "m"), 4*rapid.IntRange(1, 6).Draw(t, "n")
	src, dst := testkit.Padded[T](rng, 13, n), testkit.Padded[T](rng, n, m)
	indices, want := make([]int32, m), slices.Clone(dst.Data)
	for p := range indices {
		indices[p] = rng.Int32N(13)
		for j, v := range src.Row(int(indices[p])) {
			want[j*dst.Stride+p] = v
		}
	}
	kernels.Collect(indices, n, src.Data, src.Stride, dst.Data, dst.Stride)
	testkit.Near(t, dst.Data, want, 0)
}
