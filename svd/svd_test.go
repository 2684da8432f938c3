package svd_test

import (
	"context"
	"errors"
	"math"
	"runtime"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/testkit"
	"github.com/lowrank-go/lowrank/svd"
)

func TestBadInput(t *testing.T) {
	good := gaussian(newRand(1), 6, 4)
	with := func(v float64) *mat.Dense {
		a := mat.DenseCopyOf(good)
		a.Set(5, 2, v)
		return a
	}
	for _, c := range []struct {
		a    mat.Matrix
		k    int
		opts svd.Options
		want string
	}{
		{with(math.NaN()), 2, svd.Options{}, "row 5, column 2"},
		{with(math.Inf(-1)).T(), 2, svd.Options{}, "row 2, column 5"},
		{toSparse[float64](with(math.Inf(1))), 2, svd.Options{}, "row 5, column 2"},
		{toDense32(with(math.NaN())), 2, svd.Options{}, "row 5, column 2"},
		{mat.NewDense(2, 2, repeat(4, math.MaxFloat64)), 1, svd.Options{}, "too large"},
		{good, 0, svd.Options{}, "from 1 to 4"},
		{good, 5, svd.Options{}, "from 1 to 4"},
		{&mat.Dense{}, 1, svd.Options{}, "0 x 0"},
		{nil, 1, svd.Options{}, "nil"},
		{(*mat.Dense)(nil), 1, svd.Options{}, "nil"},
		{blas.Dense32{Rows: 3, Cols: 3, Stride: 3, Data: make([]float32, 8)}, 1, svd.Options{}, "8 elements"},
		{good, 1, svd.Options{Tol: math.NaN()}, "tolerance"},
		{good, 1, svd.Options{Tol: -1}, "tolerance"},
		{good, 1, svd.Options{Method: 9}, "unknown method"},
		{good, 1, svd.Options{MaxIter: -1}, "negative"},
		{good, 1, svd.Options{Passes: 2}, "only to the randomized"},
		{mat.NewDiagDense(20000, nil), 1, svd.Options{Method: svd.Direct}, "limited"},
	} {
		res, err := svd.Truncated(t.Context(), c.a, c.k, c.opts)
		if res != nil || err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got error %v, want one about %q and no result", err, c.want)
		}
	}
}

func TestProjectRefusesBadRows(t *testing.T) {
	res, err := svd.Truncated(t.Context(), gaussian(newRand(1), 6, 4), 2, svd.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for want, x := range map[string]mat.Matrix{
		"with 4 columns":  mat.NewDense(1, 3, nil),
		"row 0, column 1": mat.NewDense(1, 4, []float64{0, math.NaN(), 0, 0}),
	} {
		if _, err := res.Project(x); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one about %q", err, want)
		}
	}
	if _, err := res.Unproject(mat.NewDense(1, 3, nil)); err == nil {
		t.Error("Unproject took three coordinates for two components")
	}
}

func TestOperator(t *testing.T) {
	want := span(150, 10, 0.1)
	a := withSpectrum(newRand(1), 150, 190, want)
	for _, scale := range []float64{1, 1e-250, 1e250} {
		var scaled mat.Dense
		scaled.Scale(scale, a)
		res, err := svd.TruncatedOp(t.Context(), operator{Matrix: &scaled}, 6, svd.Options{})
		if err != nil {
			t.Fatal(err)
		}
		checkFactors(t, a, scale, res, double)
		checkConverged(t, want, scale, res, double)
	}

	broken := errors.New("disk gone")
	calls := 0
	_, err := svd.TruncatedOp(t.Context(), operator{a, func(*mat.Dense) error {
		if calls++; calls == 5 {
			return broken
		}
		return nil
	}}, 6, svd.Options{})
	if !errors.Is(err, broken) || calls != 5 {
		t.Errorf("got error %v after %d products, want the operator's after 5", err, calls)
	}

	_, err = svd.TruncatedOp(t.Context(), operator{a, func(dst *mat.Dense) error {
		dst.Set(7, 0, math.NaN())
		return nil
	}}, 6, svd.Options{})
	if err == nil || !strings.Contains(err.Error(), "row 7") {
		t.Errorf("got error %v, want one about row 7", err)
	}
}

// wrongTranspose is an operator whose two products belong to different matrices.
type wrongTranspose struct {
	operator
	other *mat.Dense
}

func (o wrongTranspose) MulTransTo(dst, x *mat.Dense) error { return o.mul(dst, o.other.T(), x) }

func TestInconsistentOperatorDoesNotConverge(t *testing.T) {
	rng := newRand(1)
	op := wrongTranspose{operator{Matrix: gaussian(rng, 160, 140)}, gaussian(rng, 160, 140)}
	if _, err := svd.TruncatedOp(t.Context(), op, 3, svd.Options{MaxIter: 200}); !errors.Is(err, svd.ErrNotConverged) {
		t.Errorf("got error %v, want ErrNotConverged", err)
	}
}

func TestStoppingShortKeepsTheResult(t *testing.T) {
	a := gaussian(newRand(1), 300, 250)
	for _, limit := range []int{1, 4} {
		res, err := svd.Truncated(t.Context(), a, 20, svd.Options{Method: svd.Lanczos, MaxIter: limit})
		if !errors.Is(err, svd.ErrNotConverged) || res == nil || res.Converged {
			t.Fatalf("got error %v, want ErrNotConverged and a result", err)
		}
		checkFactors(t, a, 1, res, double)
	}
}

func TestPasses(t *testing.T) {
	want := span(400, 1, 0.01)
	a := diagonal(want)
	previous := math.Inf(1)
	for _, passes := range []int{1, 3, 9} {
		res, err := svd.Truncated(t.Context(), a, 10, svd.Options{Method: svd.Randomized, Passes: passes, Oversample: 5})
		if err != nil {
			t.Fatal(err)
		}
		checkFactors(t, a, 1, res, double)
		miss := want[9] - res.Values[9]
		if res.Iterations != passes+1 || miss >= previous {
			t.Errorf("%d passes took %d products and missed by %g, after %g", passes, res.Iterations, miss, previous)
		}
		previous = miss
	}

	// One pass captures the range of a matrix of low rank.
	res, err := svd.Truncated(t.Context(), withSpectrum(newRand(1), 200, 150, want[:8]), 8, svd.Options{Method: svd.Randomized, Passes: 1, Oversample: -1})
	if err != nil {
		t.Fatal(err)
	}
	testkit.Near(t, res.Values, want[:8], 1e-14)
}

func TestProgressAndCancellation(t *testing.T) {
	a := randomSparse(newRand(1), 9000, 3000, 10)
	goroutines := runtime.NumGoroutine()
	var last svd.Progress
	res, err := svd.Truncated(t.Context(), a, 5, svd.Options{Workers: 4, Progress: func(p svd.Progress) { last = p }})
	if err != nil {
		t.Fatal(err)
	}
	if want := (svd.Progress{Iterations: res.Iterations, Converged: 5, K: 5}); last != want {
		t.Errorf("the last progress was %+v, want %+v", last, want)
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	res, err = svd.Truncated(ctx, a, 5, svd.Options{Workers: 4, Progress: func(p svd.Progress) {
		if last = p; p.Iterations == 3 {
			cancel()
		}
	}})
	if res != nil || !errors.Is(err, context.Canceled) || last.Iterations != 3 {
		t.Errorf("got error %v after %d products, want cancellation after 3", err, last.Iterations)
	}
	// A worker that has signalled its exit may still be on its way out.
	for tries := 0; runtime.NumGoroutine() > goroutines; tries++ {
		if runtime.Gosched(); tries > 1e7 {
			t.Fatal("workers outlive the call")
		}
	}
}

func TestMethodText(t *testing.T) {
	var m svd.Method
	if err := m.UnmarshalText([]byte("Lanczos")); err != nil || m != svd.Lanczos {
		t.Errorf("got %v and error %v", m, err)
	}
	if err := m.UnmarshalText([]byte("qr")); err == nil {
		t.Error("an unknown name was accepted")
	}
}
