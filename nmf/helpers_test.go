package nmf

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"
)

// randomMatrix has entries in (0.1, 1.1) with the given chance, and else zeros.
func randomMatrix(rng *rand.Rand, rows, cols int, density float64) *mat.Dense {
	a := mat.NewDense(rows, cols, nil)
	a.Apply(func(_, _ int, _ float64) float64 {
		if rng.Float64() < density {
			return 0.1 + rng.Float64()
		}
		return 0
	}, a)
	return a
}

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 1)) }

// planted returns the product of two sparse factors of rank k, and the right one.
func planted(seed uint64, rows, cols, k int) (a, h *mat.Dense) {
	rng := seeded(seed)
	h = randomMatrix(rng, k, cols, 0.4)
	return product(randomMatrix(rng, rows, k, 0.4), h), h
}

// noisy returns a planted matrix plus sparse noise.
func noisy(seed uint64, rows, cols, k int) *mat.Dense {
	a, _ := planted(seed, rows, cols, k)
	a.Add(a, scaled(0.3, randomMatrix(seeded(seed+1), rows, cols, 0.3)))
	return a
}

func product(a, b mat.Matrix) *mat.Dense {
	var c mat.Dense
	c.Mul(a, b)
	return &c
}

func scaled(by float64, a mat.Matrix) *mat.Dense {
	var c mat.Dense
	c.Scale(by, a)
	return &c
}

// distance returns |a - b| / |b|.
func distance(a, b mat.Matrix) float64 {
	var d mat.Dense
	d.Sub(a, b)
	return mat.Norm(&d, 2) / max(mat.Norm(b, 2), math.SmallestNonzeroFloat64)
}

// lossOf returns the loss of a fit from its definition. mask may be nil.
func lossOf(loss Loss, a, mask, w, h mat.Matrix) (sum float64) {
	fit := product(w, h)
	rows, cols := a.Dims()
	for i := range rows {
		for j := range cols {
			switch x, u := a.At(i, j), fit.At(i, j); {
			case mask != nil && mask.At(i, j) != 0:
			case loss == Frobenius:
				sum += (x - u) * (x - u)
			case x > 0:
				sum += x*math.Log(x/u) - x + u
			default:
				sum += u
			}
		}
	}
	return sum
}

// mustFit returns a converged result, after checking what holds of any result.
func mustFit(t rapid.TB, a mat.Matrix, k int, opts Options) *Result {
	t.Helper()
	res, err := Factorize(context.Background(), a, k, opts)
	if err != nil {
		t.Fatalf("k = %d, L1W %v: %v", k, opts.L1W, err)
	}
	checkResult(t, res)
	return res
}

func checkResult(t rapid.TB, res *Result) {
	t.Helper()
	for _, values := range [][]float64{res.W.RawMatrix().Data, res.H.RawMatrix().Data, res.Weights, {res.RelativeError}} {
		for _, v := range values {
			if !usable(v) {
				t.Fatalf("the result holds %v", v)
			}
		}
	}
	for j, weight := range res.Weights {
		length := 1.
		if j >= len(res.Weights)-res.Dead {
			length = 0
		}
		if got := mat.Norm(res.H.RowView(j), 2); math.Abs(got-length) > 1e-12 {
			t.Fatalf("row %d of H has length %v, want %v", j, got, length)
		}
		if got := mat.Norm(res.W.ColView(j), 2); math.Abs(got-weight) > 1e-5*weight || j > 0 && weight > res.Weights[j-1] {
			t.Fatalf("column %d of W has length %v, but the weights are %v", j, got, res.Weights)
		}
	}
}

// eachSolver runs f for each loss and method.
func eachSolver(t *testing.T, f func(*testing.T, Options)) {
	t.Helper()
	for _, loss := range []Loss{Frobenius, KullbackLeibler} {
		for _, method := range []Method{HALS, Multiplicative} {
			t.Run(fmt.Sprint(loss, "-", method), func(t *testing.T) { f(t, Options{Loss: loss, Method: method}) })
		}
	}
}

// eachLoss runs f for each loss, with the default method.
func eachLoss(t *testing.T, f func(*testing.T, Options)) {
	t.Helper()
	for _, loss := range []Loss{Frobenius, KullbackLeibler} {
		t.Run(loss.String(), func(t *testing.T) { f(t, Options{Loss: loss}) })
	}
}

// sizes are a matrix small enough to be solved in float64 alone, and one that
// starts in float32.
var sizes = [][2]int{{60, 40}, {300, 150}}
