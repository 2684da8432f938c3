package kernels_test

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/lowrank-go/lowrank/internal/testkit"
	"github.com/lowrank-go/lowrank/kernels"
)

func TestSurvey(t *testing.T) {
	testkit.CheckTiers(t, surveyProperty[float64], surveyProperty[float32])
}

func surveyProperty[T kernels.Float](t *rapid.T) {
	rng, n := testkit.Rand(t), rapid.IntRange(2, 90).Draw(t, "n")
	x, zeros := positives[T](rng, n), rng.IntN(n)
	clear(x[:zeros])
	var sum, squares T
	for _, v := range x {
		sum, squares = sum+v, squares+v*v
	}
	got := kernels.Survey(x)
	testkit.Near(t, []T{got.Sum, got.Squares}, []T{sum, squares}, float64(n*n)*testkit.Eps[T]())
	testkit.Near(t, []T{got.Positive, got.Least}, []T{T(n - zeros), 0}, 0)

	at := rng.Perm(n)
	x[at[0]], x[at[1]] = -1e-30, T(math.NaN())
	if got := kernels.Survey(x); got.Least != -1e-30 || !math.IsNaN(float64(got.Sum)) {
		t.Fatalf("got %+v for a negative element and a NaN", got)
	}
}

func TestConvert(t *testing.T) {
	testkit.CheckTiers(t, convertProperty[float64, float32], convertProperty[float32, float64])
}

func convertProperty[From, To kernels.Float](t *rapid.T) {
	rng, n := testkit.Rand(t), rapid.IntRange(0, 50).Draw(t, "n")
	x, y := positives[From](rng, n), positives[To](rng, n)
	want := slices.Clone(y[:cap(y)])
	for i, v := range x {
		want[i] = To(0.3 * float64(v))
	}
	kernels.Convert(0.3, x, y)
	testkit.Near(t, y[:cap(y)], want, 0)
}
