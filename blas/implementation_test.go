package blas_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	gblas "gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
	"pgregory.net/rapid"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/testkit"
	"github.com/lowrank-go/lowrank/kernels"
)

var routines = []string{"gemm", "symm", "syrk", "syr2k", "trmm", "trsm", "gemv", "ger", "symv", "trsv"}

func oneOf[E any](rng *rand.Rand, choices ...E) E { return choices[rng.IntN(len(choices))] }

// drawCall returns valid arguments for a routine, with dimensions up to most. It
// steers clear of the faults in TestImplementationMendsGonum.
func drawCall[T kernels.Float](rng *rand.Rand, routine string, most int) []any {
	m, n, k := 1+rng.IntN(most), 1+rng.IntN(most), 1+rng.IntN(most)
	alpha, beta := oneOf[T](rng, 1, 1, -1, 0.7, 0.7, 0), oneOf[T](rng, 0, 1, -0.3)
	side, ul, diag := oneOf(rng, gblas.Left, gblas.Right), oneOf(rng, gblas.Upper, gblas.Lower), oneOf(rng, gblas.Unit, gblas.NonUnit)
	tA, tB := oneOf(rng, gblas.NoTrans, gblas.NoTrans, gblas.Trans, gblas.ConjTrans), oneOf(rng, gblas.NoTrans, gblas.Trans)
	order := map[gblas.Side]int{gblas.Left: m, gblas.Right: n}[side]

	op := func(t gblas.Transpose, rows, cols int) []any {
		if t != gblas.NoTrans {
			rows, cols = cols, rows
		}
		d := testkit.Padded[T](rng, rows, cols)
		return []any{d.Data, d.Stride}
	}
	matrix := func(rows, cols int) []any { return op(gblas.NoTrans, rows, cols) }
	vector := func(n int) []any {
		v := testkit.Padded[T](rng, n, 1).RowRange(0, n)
		if routine != "ger" && rng.IntN(5) == 0 {
			return []any{v.Data, -v.Stride}
		}
		return []any{v.Data, v.Stride}
	}
	// half has guards in the triangle that is not stored, and is well conditioned.
	half := func(n int) []any {
		d := testkit.Padded[T](rng, n, n)
		for i := range n {
			for j, row := 0, d.Row(i); j < n; j++ {
				switch {
				case i == j:
					row[j] += 2
				case (j > i) == (ul == gblas.Upper):
					row[j] *= 2 / T(n)
				default:
					row[j] = testkit.Guard
				}
			}
		}
		return []any{d.Data, d.Stride}
	}

	switch routine {
	case "gemm":
		return slices.Concat([]any{tA, tB, m, n, k, alpha}, op(tA, m, k), op(tB, k, n), []any{beta}, matrix(m, n))
	case "symm":
		return slices.Concat([]any{side, ul, m, n, alpha}, half(order), matrix(m, n), []any{beta}, matrix(m, n))
	case "syrk":
		if beta == 0 && ul == gblas.Lower && tA != gblas.NoTrans {
			beta = 1
		}
		return slices.Concat([]any{ul, tA, n, k, alpha}, op(tA, n, k), []any{beta}, half(n))
	case "syr2k":
		return slices.Concat([]any{ul, tA, n, k, alpha}, op(tA, n, k), op(tA, n, k), []any{beta}, half(n))
	case "trmm", "trsm":
		return slices.Concat([]any{side, ul, tA, diag, m, n, alpha}, half(order), matrix(m, n))
	case "gemv":
		in, out := m, n
		if tA == gblas.NoTrans {
			in, out = n, m
		}
		return slices.Concat([]any{tA, m, n, alpha}, matrix(m, n), vector(in), []any{beta}, vector(out))
	case "ger":
		return slices.Concat([]any{m, n, alpha}, vector(m), vector(n), matrix(m, n))
	case "symv":
		return slices.Concat([]any{ul, n, alpha}, half(n), vector(n), []any{beta}, vector(n))
	}
	return slices.Concat([]any{ul, tA, diag, n}, half(n), vector(n))
}

// invoke calls a routine on copies of the arguments. It returns all the arrays as
// they are afterwards, and what the routine panicked with.
func invoke[T kernels.Float](impl any, routine string, args []any) (arrays [][]T, panicked any) {
	var in []reflect.Value
	for _, arg := range args {
		if s, ok := arg.([]T); ok {
			s = slices.Clip(slices.Clone(s))
			arg, arrays = s, append(arrays, s)
		}
		in = append(in, reflect.ValueOf(arg))
	}
	prefix := "D"
	if reflect.TypeFor[T]().Size() == 4 {
		prefix = "S"
	}
	defer func() { panicked = recover() }()
	reflect.ValueOf(impl).MethodByName(prefix + routine).Call(in)
	return arrays, nil
}

// A fault spoils the arguments of a call.
type fault func(rng *rand.Rand, args []any)

// matchesGonum checks that a call has gonum's outcome: the same panic, NaN and
// infinity in the same places, and other values equal but for rounding.
func matchesGonum[T kernels.Float](t rapid.TB, rng *rand.Rand, spoil fault, most int) {
	for _, routine := range routines {
		args := drawCall[T](rng, routine, most)
		if spoil != nil {
			spoil(rng, args)
		}
		want, wantPanic := invoke[T](gonum.Implementation{}, routine, args)
		got, gotPanic := invoke[T](blas.Implementation{}, routine, args)
		if fmt.Sprint(gotPanic) != fmt.Sprint(wantPanic) {
			t.Fatalf("%s: panicked with %v, want %v", describe(routine, args), gotPanic, wantPanic)
		}
		tol := 8 * float64(most) * testkit.Eps[T]()
		for a := range want {
			for i, w := range want[a] {
				g := got[a][i]
				if g != w && !(math.IsNaN(float64(g)) && math.IsNaN(float64(w))) && !(math.Abs(float64(g-w)) <= tol) {
					t.Fatalf("%s: element %d of array %d is %v, want %v", describe(routine, args), i, a, g, w)
				}
			}
		}
	}
}

// checkCalls is matchesGonum as a property, on each tier and in both precisions.
func checkCalls(t *testing.T, spoil fault, sizes ...int) {
	t.Helper()
	property := func(check func(rapid.TB, *rand.Rand, fault, int)) func(*rapid.T) {
		return func(t *rapid.T) {
			rng := testkit.Rand(t)
			check(t, rng, spoil, oneOf(rng, sizes...))
		}
	}
	testkit.CheckTiers(t, property(matchesGonum[float64]), property(matchesGonum[float32]))
}

func describe(routine string, args []any) string {
	words := []string{routine}
	for _, arg := range args {
		if reflect.TypeOf(arg).Kind() != reflect.Slice {
			words = append(words, fmt.Sprint(arg))
		}
	}
	return strings.Join(words, " ")
}

// specialValues puts zeros in every array, and a NaN or an infinity in some. It
// spares guards and diagonals: a zero pivot gives infinities of no certain sign.
func specialValues(rng *rand.Rand, args []any) {
	for _, arg := range args {
		s, special := reflect.ValueOf(arg), oneOf(rng, 0, 0, math.NaN(), math.Inf(1), math.Inf(-1))
		for i := 0; s.Kind() == reflect.Slice && i < s.Len(); i++ {
			switch v := s.Index(i); {
			case math.Abs(v.Float()) > 1:
			case rng.IntN(s.Len()) < 4:
				v.SetFloat(special)
			case rng.IntN(4) == 0:
				v.SetFloat(0)
			}
		}
	}
}

// badArgument makes a flag unknown, a size or stride too small, or an array short.
func badArgument(rng *rand.Rand, args []any) {
	i := rng.IntN(len(args))
	v := reflect.ValueOf(args[i])
	switch v.Kind() {
	case reflect.Uint8:
		args[i] = reflect.Zero(v.Type()).Interface()
	case reflect.Int:
		args[i] = 0
		if isStride := i > 0 && reflect.TypeOf(args[i-1]).Kind() == reflect.Slice; !isStride && rng.IntN(2) == 0 {
			args[i] = -1
		}
	case reflect.Slice:
		last := v.Len() - 1
		for v.Index(last).Float() < -1 { // a guard
			last--
		}
		args[i] = v.Slice(0, last).Interface()
	}
}

func TestImplementation(t *testing.T) {
	withAndWithoutLimits(func(t *testing.T) { checkCalls(t, nil, 5, 30, 60) })(t)
}

// TestImplementationLarge reaches the sizes that use several workers, from several
// goroutines at once.
func TestImplementationLarge(t *testing.T) {
	if testing.Short() {
		t.Skip("gonum is slow at these sizes")
	}
	for seed := range uint64(6) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			rng := rand.New(rand.NewPCG(seed, 0))
			matchesGonum[float64](t, rng, nil, 450)
			matchesGonum[float32](t, rng, nil, 450)
		})
	}
}

func TestImplementationSpecialValues(t *testing.T) {
	defer blas.LiftLimits()()
	checkCalls(t, specialValues, 5, 30)
}

func TestImplementationPanics(t *testing.T) {
	defer blas.LiftLimits()()
	checkCalls(t, badArgument, 5, 12)
}

// The entries are small whole numbers, so sums are exact and the largest has ties.
func TestImplementationMagnitudes(t *testing.T) {
	ours, stock := blas.Implementation{}, gonum.Implementation{}
	testkit.EachTier(t, func(t *testing.T) {
		testkit.Check(t, func(t *rapid.T) {
			rng := testkit.Rand(t)
			n, inc, spread := rng.IntN(300), oneOf(rng, 1, 1, 1, 2, -1), oneOf(rng, 0, 1, 5.0)
			x, y := make([]float64, 2*n+1), make([]float32, 2*n+1)
			for i := range x {
				x[i] = math.Round(spread * rng.NormFloat64())
				if rng.IntN(4*n+1) == 0 {
					x[i] = oneOf(rng, math.NaN(), math.Inf(-1))
				}
				y[i] = float32(x[i])
			}
			got := fmt.Sprint(ours.Dasum(n, x, inc), ours.Sasum(n, y, inc), ours.Idamax(n, x, inc), ours.Isamax(n, y, inc))
			want := fmt.Sprint(stock.Dasum(n, x, inc), stock.Sasum(n, y, inc), stock.Idamax(n, x, inc), stock.Isamax(n, y, inc))
			if got != want {
				t.Fatalf("%d elements, %d apart: got %s, want %s", n, inc, got, want)
			}
		})
	})
}

// TestImplementationMendsGonum holds the three calls that gonum v0.17 gets wrong.
func TestImplementationMendsGonum(t *testing.T) {
	var impl blas.Implementation
	testkit.EachTier(t, func(t *testing.T) {
		a := make([]float64, 6)
		impl.Dger(3, 2, 2, []float64{3, 0, 2, 0, 1}, -2, []float64{10, 1}, -1, a, 2)
		testkit.Near(t, a, []float64{2, 20, 4, 40, 6, 60}, 0)

		y := []float32{7, 7, 7}
		impl.Sgemv(gblas.Trans, 1, 2, 1, []float32{1, 2}, 2, []float32{3}, 1, 0, y, 1)
		testkit.Near(t, y, []float32{3, 6, 7}, 0)

		c := []float64{math.NaN(), 7, math.NaN(), math.NaN()}
		impl.Dsyrk(gblas.Lower, gblas.Trans, 2, 1, 1, []float64{1, 2}, 2, 0, c, 2)
		testkit.Near(t, c, []float64{1, 7, 2, 4}, 0)
	})
}
