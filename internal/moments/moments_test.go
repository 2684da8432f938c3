package moments

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/internal/testkit"
	"github.com/lowrank-go/lowrank/kernels"
)

// exact works in 400 bits, with an exponent that cannot overflow.
func exact(x []float64) (mean, spread float64) {
	wide := func(v float64) *big.Float { return big.NewFloat(v).SetPrec(400) }
	n, sum, squares := wide(float64(len(x))), wide(0), wide(0)
	for _, v := range x {
		sum.Add(sum, wide(v))
	}
	sum.Quo(sum, n)
	for _, v := range x {
		d := wide(v)
		squares.Add(squares, d.Mul(d.Sub(d, sum), d))
	}
	mean, _ = sum.Float64()
	spread, _ = squares.Sqrt(squares.Quo(squares, n)).Float64()
	return mean, spread
}

func TestAgainstExactArithmetic(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, size := range [][2]int{{1, 8}, {9000, 8}, {3, 4*stripCols + 9}} {
		a := mat.NewDense(size[0], size[1], nil)
		a.Apply(func(i, j int, _ float64) float64 {
			g, outlier := rng.NormFloat64(), 0.0
			if i == 0 || i == size[0]/2 || i == size[0]-1 {
				outlier = 1e4 // where the shift is taken from
			}
			return [...]float64{g, 1e6 + g, 0.1, 0, 1e-30 * g, 1e30 * max(g, 0), outlier + g, float64(rng.IntN(20) / 19)}[j%8]
		}, a)
		for name, x := range testkit.Storages(a) {
			if operand.Is32(x) {
				check[float32](t, name, x)
			} else {
				check[float64](t, name, x)
			}
		}
	}
}

func check[T kernels.Float](t *testing.T, name string, x mat.Matrix) {
	t.Helper()
	m, err := operand.Of[T](x)
	if err != nil {
		t.Fatal(err)
	}
	p := par.New(3)
	defer p.Close()
	c, err := Of(p, m, false)
	if err != nil {
		t.Fatal(name, err)
	}
	for j := max(0, len(c.Mean)-24); j < len(c.Mean); j++ {
		mean, spread := exact(mat.Col(nil, j, x))
		tol := 200 * testkit.Eps[T]() * spread
		if !(math.Abs(c.Spread[j]-spread) <= tol && math.Abs(c.Mean[j]-mean) <= tol+0x1p-52*math.Abs(mean)) {
			t.Errorf("%s, column %d: got %v and %v, want %v and %v", name, j, c.Mean[j], c.Spread[j], mean, spread)
		}
	}
}
