package accuracy

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/svd"
)

// SVD is a truncated singular value decomposition, A ≈ U diag(Values) V'.
type SVD struct {
	U, V   mat.Matrix // m x k and n x k
	Values []float64  // descending
}

// PCA is a set of principal components, named as R's prcomp names them.
type PCA struct {
	Scores, Rotation mat.Matrix // m x k and n x k
	StdDev           []float64  // descending, with divisor m - 1
}

// NMF is a non-negative factorization, A ≈ W H.
type NMF struct {
	W, H mat.Matrix // m x k and k x n
}

// MeasureSVD reports the residuals and the orthogonality of an SVD of a. Those would
// pass any k of its triplets, so it also holds the values to the largest that package
// svd finds. If a is nil it reports the orthogonality alone.
func MeasureSVD(a mat.Matrix, f SVD, opts Options) Report {
	r := measureVectors(a, f, opts)
	if a != nil && f.check(a) == nil {
		// The seed makes this a second opinion on a result of that package too.
		largest, err := svd.Truncated(context.Background(), a, len(f.Values), svd.Options{Seed: 1 << 40})
		if largest == nil {
			r = append(r, noAnswer(err)...)
		} else {
			m := valueError(opts, f.Values, largest.Values, 1)
			if m.Metric = "largest"; largest.Values[0] > 0 {
				m.Budget += slices.Max(largest.Residuals) / largest.Values[0] // those may be off too
			}
			r = append(r, m)
		}
	}
	return r.labelled(opts.Name, "factors")
}

func measureVectors(a mat.Matrix, f SVD, opts Options) Report {
	if err := f.check(a); err != nil {
		return noAnswer(err)
	}
	r := Report{orthogonality(opts, f.U, f.V)}
	if a != nil {
		s, unit := relative(f.Values, f.Values[0])
		u, v := mat.DenseCopyOf(f.U), mat.DenseCopyOf(f.V)
		av, atu := products(a, unit, u, v)
		r = append(r, worst(opts.vectorMetric(), len(s), func(j int) (float64, float64) {
			if opts.ValuesOnly {
				return math.Abs(mat.Dot(u.ColView(j), av.ColView(j)) - s[j]), opts.tripletBudget(s[j])
			}
			return max(distance(av, u, j, s[j]), distance(atu, v, j, s[j])), opts.tripletBudget(s[j])
		}))
	}
	return r
}

// check returns an error unless the parts of f agree in size, with each other and
// with a if that is not nil.
func (f SVD) check(a mat.Matrix) error {
	if f.U == nil || f.V == nil || len(f.Values) == 0 {
		return errors.New("a factor is missing")
	}
	m, ku := f.U.Dims()
	n, kv := f.V.Dims()
	rows, cols := m, n
	if a != nil {
		rows, cols = a.Dims()
	}
	if k := len(f.Values); m != rows || n != cols || ku != k || kv != k {
		return fmt.Errorf("factors of %d x %d and %d x %d do not fit %d values of a %d x %d matrix", m, ku, n, kv, k, rows, cols)
	}
	return nil
}

// relative returns values over the largest, so that no square of them overflows,
// and the divisor, which is 1 for the zero matrix.
func relative(values []float64, largest float64) (scaled []float64, unit float64) {
	if unit = largest; unit == 0 {
		unit = 1
	}
	scaled = make([]float64, len(values))
	for i, s := range values {
		scaled[i] = s / unit
	}
	return scaled, unit
}

// valueError compares values with the first of want, within slack times the budget.
func valueError(opts Options, values, want []float64, slack float64) Measure {
	got, _ := relative(values, want[0])
	want, _ = relative(want, want[0])
	return worst("value", len(got), func(i int) (float64, float64) {
		return math.Abs(got[i] - want[i]), slack * opts.tripletBudget(want[i])
	})
}

func orthogonality(opts Options, factors ...mat.Matrix) Measure {
	m := Measure{Metric: "orthogonality", Budget: opts.orthogonalityBudget()}
	for _, factor := range factors {
		var gram mat.Dense
		q := mat.DenseCopyOf(factor)
		gram.Mul(q.T(), q)
		for i := range gram.RawMatrix().Rows {
			row := gram.RawRowView(i)
			row[i]--
			for _, x := range row {
				m.Error = max(m.Error, math.Abs(x)) // max keeps a NaN
			}
		}
	}
	return m
}

// products returns A V and A'U, over unit.
func products(a mat.Matrix, unit float64, u, v *mat.Dense) (av, atu *mat.Dense) {
	rows, cols := a.Dims()
	_, k := u.Dims()
	av, atu = mat.NewDense(rows, k, nil), mat.NewDense(cols, k, nil)
	operand.EachNonZero(a, func(i, j int, x float64) {
		floats.AddScaled(av.RawRowView(i), x/unit, v.RawRowView(j))
		floats.AddScaled(atu.RawRowView(j), x/unit, u.RawRowView(i))
	})
	return av, atu
}

// distance returns the length of column j of X - s Y.
func distance(x, y *mat.Dense, j int, s float64) float64 {
	d := mat.Col(nil, j, x)
	floats.AddScaled(d, -s, mat.Col(nil, j, y))
	return math.Sqrt(floats.Dot(d, d))
}

// centre subtracts the mean from each column. Taking the first row off first is
// exact where the offset dwarfs the spread.
func centre(x *mat.Dense) {
	_, cols := x.Dims()
	for j := range cols {
		col := mat.Col(nil, j, x)
		floats.AddConst(-col[0], col)
		floats.AddConst(-stat.Mean(col, nil), col)
		x.SetCol(j, col)
	}
}

// measurePCA judges a PCA of x, which is scaled as the solver was told to and may
// be centred. Want holds the singular values of the centred matrix, and offset is
// the norm of the matrix that centring takes off.
func measurePCA(x mat.Matrix, want []float64, offset float64, f PCA, opts Options) Report {
	rows, _ := x.Dims()
	values := floats.ScaleTo(make([]float64, len(f.StdDev)), math.Sqrt(float64(rows-1)), f.StdDev)
	if err := (SVD{f.Scores, f.Rotation, values}).check(x); err != nil {
		return noAnswer(err)
	}
	r := Report{orthogonality(opts, f.Rotation), valueError(opts, values, want, 1)}
	s, unit := relative(values, want[0])
	scores, v := mat.DenseCopyOf(f.Scores), mat.DenseCopyOf(f.Rotation)
	scores.Scale(1/unit, scores)
	// Centring is a projection on the left, so it can be moved to the scores.
	centred := mat.DenseCopyOf(scores)
	centre(centred)
	xv, xts := products(x, unit, centred, v)
	centre(xv)
	if opts.ValuesOnly {
		return append(r, worst(opts.vectorMetric(), len(s), func(j int) (float64, float64) {
			// The scores are s u, but those of a null axis have no direction.
			quotient, length := mat.Norm(xv.ColView(j), 2), mat.Norm(centred.ColView(j), 2)
			if want[j] > opts.floor()*want[0] {
				quotient = mat.Dot(centred.ColView(j), xv.ColView(j)) / length
			}
			return max(math.Abs(quotient-s[j]), math.Abs(length-s[j])), opts.tripletBudget(s[j])
		}))
	}
	return append(r, worst("residual", len(s), func(j int) (float64, float64) {
		residual := distance(xv, centred, j, 1)
		if want[j] > opts.floor()*want[0] { // a null axis has no left vector
			residual = max(residual, distance(xts, v, j, s[j]*s[j])/s[j])
		}
		return residual, opts.tripletBudget(s[j])
	}), worst("centring", len(s), func(j int) (float64, float64) {
		return distance(scores, centred, j, 1), opts.centringBudget(s[j], offset/unit)
	}))
}

// objective returns |A - WH|^2 over |A|^2, or the generalised Kullback-Leibler
// divergence over the sum of A.
func objective(a mat.Matrix, f NMF, kullbackLeibler bool) (float64, error) {
	if f.W == nil || f.H == nil {
		return 0, errors.New("a factor is missing")
	}
	rows, cols := a.Dims()
	m, k := f.W.Dims()
	if kh, n := f.H.Dims(); m != rows || kh != k || n != cols || k == 0 {
		return 0, fmt.Errorf("factors of %d x %d and %d x %d do not fit a %d x %d matrix", m, k, kh, n, rows, cols)
	}
	w, h := mat.DenseCopyOf(f.W), mat.DenseCopyOf(f.H.T())
	if !(mat.Min(w) >= 0 && mat.Min(h) >= 0) || math.IsNaN(0*(mat.Sum(w)+mat.Sum(h))) {
		return 0, errors.New("a factor has an entry that is negative or not finite")
	}
	// Start from the loss of WH against zero, and correct it at each non-zero.
	var loss, scale float64
	if kullbackLeibler {
		for j := range k {
			loss += mat.Sum(w.ColView(j)) * mat.Sum(h.ColView(j))
		}
	} else {
		var ww, hh mat.Dense
		ww.Mul(w.T(), w)
		hh.Mul(h.T(), h)
		loss = floats.Dot(ww.RawMatrix().Data, hh.RawMatrix().Data)
	}
	operand.EachNonZero(a, func(i, j int, x float64) {
		if y := floats.Dot(w.RawRowView(i), h.RawRowView(j)); kullbackLeibler {
			loss, scale = loss+x*math.Log(x/y)-x, scale+x
		} else {
			loss, scale = loss+x*(x-2*y), scale+x*x
		}
	})
	if scale == 0 {
		scale = 1
	}
	return max(0, loss/scale), nil
}

// objectiveError judges an NMF against the objective of the best known factors.
func objectiveError(a mat.Matrix, f NMF, best float64, opts Options) Report {
	reached, err := objective(a, f, opts.KullbackLeibler)
	if err != nil {
		return noAnswer(err)
	}
	return Report{{Metric: "objective", Error: reached, Budget: opts.objectiveBudget(best)}}
}
