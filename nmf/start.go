package nmf

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
	"github.com/lowrank-go/lowrank/svd"
)

// start returns W and the transpose of H for a run to begin with.
func start[T kernels.Float](j *job, vs *views[T], restart int) (w, h blas.Dense[T], err error) {
	w, h = newBlock[T](j.in.rows, j.k), newBlock[T](j.in.cols, j.k)
	switch {
	case restart == 0 && (j.opts.W != nil || j.opts.H != nil):
		return w, h, given(j, vs, w, h)
	case restart > 0 || j.opts.Start == Random:
		for _, x := range []blas.Dense[T]{w, h} {
			for i := range x.Rows {
				for c := range x.Cols {
					x.Row(i)[c] = T(1 - j.rng.Float64())
				}
			}
		}
	default:
		if err := nndsvd(j, vs, w, h); err != nil {
			return w, h, err
		}
		fillZeros(j, w, h)
		if j.in.complete() && j.opts.Loss == Frobenius {
			return w, h, nil
		}
	}
	matchMean(j, w, h)
	return w, h, nil
}

// matchMean scales w so that the mean of the fit is that of the known cells.
func matchMean[T kernels.Float](j *job, w, h blas.Dense[T]) {
	mw, mh := momentsOf(j.pool, w), momentsOf(j.pool, h)
	mean := 0.
	for c := range j.k {
		mean += mw.mean(c) * mh.mean(c)
	}
	if mean > 0 {
		kernels.Scale(T(j.in.sum/j.in.cells/mean), w.Data, w.Data)
	}
}

// fillZeros replaces the zeros of the factors, if the run could not leave them,
// by a share of the mean of their column. Columns of zeros get random entries,
// for equal features would stay equal.
func fillZeros[T kernels.Float](j *job, factors ...blas.Dense[T]) {
	if j.opts.Method != Multiplicative && j.opts.Loss != KullbackLeibler {
		return
	}
	for _, x := range factors {
		m, fill := momentsOf(j.pool, x), make([]T, x.Cols)
		for c := range fill {
			fill[c] = T(Tune.Fill * m.mean(c))
		}
		level := cmp.Or(slices.Max(fill), 1)
		for i := range x.Rows {
			row := x.Row(i)
			for c, v := range row {
				switch {
				case fill[c] == 0:
					row[c] = level * T(1-j.rng.Float64())
				case v == 0:
					row[c] = fill[c]
				}
			}
		}
	}
}

// given sets w and h from the user's factors. One that is absent is fitted to the
// other.
func given[T kernels.Float](j *job, vs *views[T], w, h blas.Dense[T]) error {
	userW, err := userFactor("the starting W", j.opts.W, j.in.rows, j.k, false)
	if err != nil {
		return err
	}
	userH, err := userFactor("the starting H", j.opts.H, j.k, j.in.cols, true)
	if err != nil {
		return err
	}
	// The user's units may be out of the range of T, so scale in float64.
	topW, topH := columnMaxima(userW), columnMaxima(userH)
	toW, toH := make([]float64, j.k), make([]float64, j.k)
	absent, fit := j.opts.W == nil || j.opts.H == nil, 0.
	for c := range j.k {
		toH[c] = 1 / powerOfTwo(topH[c])
		toW[c] = 1 / toH[c] / j.in.scale
		fit = max(fit, topW[c]*toW[c])
	}
	const plausible = 1e9
	if absent = absent || !(fit < plausible && fit > 1/plausible); absent {
		for c := range j.k {
			toW[c] = 1 / powerOfTwo(topW[c])
		}
	}
	scaleColumns(j.pool, userW, toW)
	scaleColumns(j.pool, userH, toH)
	copy(w.Data, blockAs[T](j.pool, userW).Data)
	copy(h.Data, blockAs[T](j.pool, userH).Data)

	fillZeros(j, w, h)
	if absent {
		matchMean(j, w, h)
	}
	if j.opts.W == nil { // H is updated first, and would be fitted to a constant
		newUpdater[T](j.pool, j.in, j.k, j.opts.Loss).run(j.ctx, &update[T]{
			view: vs.view(j.pool, blas.NoTrans), own: newFactor(j.pool, w), fixed: newFactor(j.pool, h), into: w,
			penalty: newRowPenalty(j.k), effort: descend,
		})
		fillZeros(j, w)
	}
	return nil
}

// userFactor checks a starting factor of the given size, and returns a copy of it
// or of its transpose. It returns ones for nil.
func userFactor(name string, f mat.Matrix, rows, cols int, transpose bool) (blas.Dense[float64], error) {
	x := newBlock[float64](rows, cols)
	if transpose {
		x = newBlock[float64](cols, rows)
	}
	if f == nil {
		for i := range x.Rows {
			for c := range x.Cols {
				x.Row(i)[c] = 1
			}
		}
		return x, nil
	}
	m, err := operand.Of[float64](f)
	if r, c := m.Dims(); err == nil && (r != rows || c != cols) {
		err = fmt.Errorf("it is %d x %d, but must be %d x %d", r, c, rows, cols)
	}
	if err == nil {
		err = m.Check(wantUsable, usable)
	}
	if err != nil {
		return x, fmt.Errorf("%s: %w", name, err)
	}
	m.Transposed = m.Transposed != transpose
	m.Each(func(i, j int, v float64) { x.Row(i)[j] = v })
	return x, nil
}

func columnMaxima(x blas.Dense[float64]) []float64 {
	top := make([]float64, x.Cols)
	for i := range x.Rows {
		for j, v := range x.Row(i) {
			top[j] = max(top[j], v)
		}
	}
	return top
}

// nndsvd sets w and h by the method of Boutsidis and Gallopoulos. Of the positive
// and the negative parts of each pair of singular vectors, it keeps the pair that
// has more weight.
func nndsvd[T kernels.Float](j *job, vs *views[T], w, h blas.Dense[T]) error {
	res, err := svd.Truncated(j.ctx, source[T]{vs, j.pool}, j.k, svd.Options{
		Method: svd.Randomized, Passes: Tune.Passes, Oversample: Tune.Over, Seed: j.opts.Seed, Workers: j.pool.Workers(),
	})
	if err != nil && !errors.Is(err, svd.ErrNotConverged) {
		return err
	}
	u, v := blas.View(res.U), blas.View(res.V)
	positiveU, positiveV := positiveSquares(j.pool, u), positiveSquares(j.pool, v)
	toW, toH := make([]float64, j.k), make([]float64, j.k)
	for c, value := range res.Values {
		sign, shareV := 1., positiveV[c]
		if positiveU[c]*shareV < (1-positiveU[c])*(1-shareV) {
			sign, shareV = -1, 1-shareV
		}
		if shareV > 1e-12 {
			toH[c] = sign * math.Sqrt(float64(h.Rows)/shareV)
			toW[c] = value / toH[c]
		}
	}
	setPositivePart(j.pool, w, u, toW)
	setPositivePart(j.pool, h, v, toH)
	return nil
}

// positiveSquares returns the sum of the squares of the positive entries of each
// column.
func positiveSquares(p *par.Pool, x blas.Dense[float64]) []float64 {
	sums := make([]float64, x.Cols)
	par.Sum(p, sums, x.Rows, 1+1<<15/x.Cols, func(acc []float64, lo, hi, _ int) {
		for i := lo; i < hi; i++ {
			for j, v := range x.Row(i)[:len(acc)] {
				acc[j] += v * (v + math.Abs(v)) / 2
			}
		}
	})
	return sums
}

// setPositivePart sets dst to max(0, x), after multiplying column j by by[j].
func setPositivePart[T kernels.Float](p *par.Pool, dst blas.Dense[T], x blas.Dense[float64], by []float64) {
	p.Range(x.Rows, 1+1<<15/x.Cols, func(lo, hi, _ int) {
		for i := lo; i < hi; i++ {
			in, out := x.Row(i)[:len(by)], dst.Row(i)[:len(by)]
			for j, c := range by {
				out[j] = T((c*in[j] + math.Abs(c*in[j])) / 2)
			}
		}
	})
}

// A source offers the views to package svd, which then needs no copies of its own.
type source[T kernels.Float] struct {
	*views[T]
	pool *par.Pool
}

func (s source[T]) Dims() (rows, cols int) { return s.rows, s.cols }

func (s source[T]) T() mat.Matrix { return mat.Transpose{Matrix: s} }

func (s source[T]) At(i, j int) (a float64) {
	s.view(s.pool, blas.NoTrans).eachEntry(i, func(c int, v T) {
		if c == j {
			a = float64(v)
		}
	})
	return a
}

func (s source[T]) Open(*par.Pool) (operand.Op[T], float64, error) {
	return s, math.Sqrt(s.squares), nil
}

func (s source[T]) Entries() int {
	d := storedValues(s.stored)
	return d.Rows * d.Cols
}

func (s source[T]) Mul(p *par.Pool, t blas.Transpose, dst, x blas.Dense[T]) error {
	s.view(p, t).mul(p, dst, x)
	return nil
}
