package accuracy

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/svd"
)

const baselineVersion = 1

// The kinds of baseline.
const (
	kindSVD       = "svd"
	kindFrobenius = "nmf, squared error"
	kindKL        = "nmf, Kullback-Leibler"
)

// A Baseline is what is kept of an SVD or an NMF, to hold later ones to. Its size
// depends on k alone.
type Baseline struct{ stored baselineFile }

type baselineFile struct {
	Version int    `json:"version"`
	Kind    string `json:"kind"`
	Rows    int    `json:"rows"`
	Cols    int    `json:"cols"`
	K       int    `json:"k"`

	Objective float64   `json:"objective,omitempty"`
	Values    []float64 `json:"values,omitempty"`
	Next      float64   `json:"next_value,omitempty"` // gives the last gap
	U         []float64 `json:"u_sketch,omitempty"`
	V         []float64 `json:"v_sketch,omitempty"`
}

// NewSVDBaseline returns the baseline of f, an SVD of a. It factors a to learn how
// far the next value lies below those of f. If a is nil, it takes that gap to be
// the same as the one before.
func NewSVDBaseline(ctx context.Context, a mat.Matrix, f SVD) (*Baseline, error) {
	if err := f.check(a); err != nil {
		return nil, fmt.Errorf("accuracy: %w", err)
	}
	rows, k := f.U.Dims()
	cols, _ := f.V.Dims()
	b := baselineFile{
		Version: baselineVersion, Kind: kindSVD, Rows: rows, Cols: cols, K: k,
		Values: slices.Clone(f.Values), U: sketch(f.U).RawMatrix().Data, V: sketch(f.V).RawMatrix().Data,
	}
	switch {
	case k >= min(rows, cols):
	case a != nil:
		res, err := svd.Truncated(ctx, a, k+1, svd.Options{})
		if err != nil {
			return nil, err
		}
		b.Next = min(res.Values[k], f.Values[k-1])
	case k > 1:
		b.Next = max(0, f.Values[k-1]-(f.Values[k-2]-f.Values[k-1]))
	}
	return newBaseline(b)
}

// NewNMFBaseline returns the baseline of f, an NMF of a, under the loss that opts
// names.
func NewNMFBaseline(a mat.Matrix, f NMF, opts Options) (*Baseline, error) {
	reached, err := objective(a, f, opts.KullbackLeibler)
	if err != nil {
		return nil, fmt.Errorf("accuracy: %w", err)
	}
	rows, k := f.W.Dims()
	_, cols := f.H.Dims()
	return newBaseline(baselineFile{Version: baselineVersion, Kind: nmfKind(opts), Rows: rows, Cols: cols, K: k, Objective: reached})
}

func nmfKind(opts Options) string {
	if opts.KullbackLeibler {
		return kindKL
	}
	return kindFrobenius
}

func newBaseline(b baselineFile) (*Baseline, error) {
	size := sketchRows(b.K) * b.K
	switch {
	case b.Version != baselineVersion:
		return nil, fmt.Errorf("accuracy: the baseline has version %d, and this program reads %d", b.Version, baselineVersion)
	case b.K < 1, b.Kind == kindSVD && (len(b.Values) != b.K || len(b.U) != size || len(b.V) != size):
		return nil, errors.New("accuracy: the baseline is incomplete")
	case slices.ContainsFunc(slices.Concat(b.Values, b.U, b.V, []float64{b.Objective}), func(x float64) bool { return math.IsNaN(x - x) }):
		return nil, errors.New("accuracy: a baseline cannot hold a number that is not finite")
	case !slices.IsSortedFunc(b.Values, func(x, y float64) int { return cmp.Compare(y, x) }):
		return nil, errors.New("accuracy: the values are not in descending order")
	}
	return &Baseline{b}, nil
}

// ReadBaseline reads a file that [Baseline.Write] wrote.
func ReadBaseline(path string) (*Baseline, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("accuracy: no baseline: %w", err)
	}
	var b baselineFile
	if err := json.Unmarshal(text, &b); err != nil {
		return nil, fmt.Errorf("accuracy: %s is not a baseline: %w", path, err)
	}
	return newBaseline(b)
}

// Write writes the baseline as JSON.
func (b *Baseline) Write(w io.Writer) error { return json.NewEncoder(w).Encode(b.stored) }

// matches returns an error unless the baseline is of that kind and size.
func (b *Baseline) matches(kind string, left, right mat.Matrix) error {
	rows, k := left.Dims()
	cols, _ := right.Dims()
	if s := b.stored; s.Kind != kind || s.Rows != rows || s.Cols != cols || s.K != k {
		const format = "%d x %d, k = %d (%s)"
		return fmt.Errorf("the baseline is for "+format+", not "+format, s.Rows, s.Cols, s.K, s.Kind, rows, cols, k, kind)
	}
	return nil
}

// CompareSVD reports how far the values and the subspaces of f lie from the
// baseline's. Signs do not matter, nor does a rotation among tied values.
func (b *Baseline) CompareSVD(f SVD, opts Options) Report {
	err := f.check(nil)
	if err == nil {
		err = b.matches(kindSVD, f.U, f.V)
	}
	if err != nil {
		return noAnswer(err).labelled(opts.Name, "baseline")
	}
	want := b.stored
	r := Report{valueError(opts, f.Values, want.Values, 2)} // both may be off, in opposite ways
	if !opts.ValuesOnly {
		// By Wedin's theorem the sines of the angles to the true subspace of the first j
		// vectors, times the gap below it, have a norm of at most sqrt(2j) residuals.
		s, _ := relative(append(slices.Clone(want.Values), want.Next), want.Values[0])
		u, v := sines(want.U, f.U), sines(want.V, f.V)
		r = append(r, worst("subspace", want.K, func(j int) (float64, float64) {
			return max(u[j], v[j]) * (s[j] - s[j+1]) / math.Sqrt(float64(2*(j+1))), 2 * opts.tripletBudget(1)
		}))
	}
	return r.labelled(opts.Name, "baseline")
}

// CompareNMF reports the objective of f, an NMF of a, against the baseline's. A
// lower one passes. The factors are not compared, since they need not be unique.
func (b *Baseline) CompareNMF(a mat.Matrix, f NMF, opts Options) Report {
	r := objectiveError(a, f, b.stored.Objective, opts)
	if r[0].Metric == "objective" {
		if err := b.matches(nmfKind(opts), f.W, f.H.T()); err != nil {
			r = noAnswer(err)
		}
	}
	return r.labelled(opts.Name, "baseline")
}

func sketchRows(k int) int { return 2*k + 30 }

// sketch returns G Q, where G is a fixed matrix of random signs, scaled so that it
// keeps the lengths of any k directions to within a small factor.
func sketch(q mat.Matrix) *mat.Dense {
	rows, k := q.Dims()
	s := mat.NewDense(sketchRows(k), k, nil)
	signs, row := rand.NewPCG(1, baselineVersion), make([]float64, k)
	entry := 1 / math.Sqrt(float64(sketchRows(k)))
	for i := range rows {
		mat.Row(row, i, q)
		for p := range sketchRows(k) {
			floats.AddScaled(s.RawRowView(p), entry*float64(1-2*int(signs.Uint64()>>63)), row)
		}
	}
	return s
}

// sines estimates, for each j, the norm of the sines of the angles between the
// first j+1 columns of q and those of the matrix with the stored sketch.
func sines(stored []float64, q mat.Matrix) []float64 {
	_, k := q.Dims()
	var qr mat.QR
	var basis, coordinates mat.Dense
	qr.Factorize(mat.NewDense(sketchRows(k), k, stored))
	qr.QTo(&basis)
	coordinates.Mul(basis.T(), sketch(q))
	norms := make([]float64, k)
	for j := range norms {
		norms[j] = mat.Norm(coordinates.Slice(j+1, sketchRows(k), 0, j+1), 2)
	}
	return norms
}
