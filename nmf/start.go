package nmf

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/orth"
	"github.com/lowrank-go/lowrank/kernels"
)

// start sets W and the transpose of H for a run to begin with.
func (j *job) start[T kernels.Float](vs *views[T], restart int, w, h blas.Dense[T]) error {
	divergence := j.opts.Loss == KullbackLeibler && j.in.sum > 0
	switch {
	case restart == 0 && (j.opts.W != nil || j.opts.H != nil):
		return j.given(vs, w, h)
	case restart > 0 || j.opts.Start == Random:
		for _, x := range []blas.Dense[T]{w, h} {
			for i := range x.Rows {
				for c := range x.Cols {
					x.Row(i)[c] = T(1 - j.rng.Float64())
				}
			}
		}
	case j.k == min(j.in.rows, j.in.cols) && j.in.complete() && !j.penalties.any():
		j.identityStart(vs, w, h)
		return nil
	case j.k == 1 && divergence && j.in.complete():
		setMargins(j.ws, vs, w, h)
		return nil
	default:
		guess := j.nndsvd[T]
		if divergence {
			guess = j.chiSquareStart[T]
		}
		if err := guess(vs, w, h); err != nil {
			return err
		}
		j.fillZeros(w, h)
		if !j.in.complete() {
			raiseFaintRows(j.ws, w)
			raiseFaintRows(j.ws, h)
		} else if j.opts.Loss == Frobenius {
			return nil
		}
	}
	j.matchMean(w, h)
	return nil
}

// identityStart makes one factor the identity and the other A. At full rank that is
// an optimum, which descent from elsewhere may miss.
func (j *job) identityStart[T kernels.Float](vs *views[T], w, h blas.Dense[T]) {
	side, whole, identity := sideW, w, h
	if j.k < j.in.cols {
		side, whole, identity = sideH, h, w
	}
	for c := range j.k {
		identity.Row(c)[c] = 1
	}
	vs.view(side).mul(j.ws, whole, identity)
}

// setMargins sets factors of one feature to the product of the margins over the total,
// which is the best of them under the divergence.
func setMargins[T kernels.Float](ws workspace, vs *views[T], w, h blas.Dense[T]) {
	mean := T(vs.sum / float64(vs.cols))
	for c, total := range vs.view(sideH).totals(ws) {
		h.Data[c*h.Stride] = total / mean
	}
	for i, total := range vs.view(sideW).totals(ws) {
		w.Data[i*w.Stride] = total / T(vs.cols)
	}
}

// matchMean scales w so that the mean of the fit is that of the known cells.
func (j *job) matchMean[T kernels.Float](w, h blas.Dense[T]) {
	mw, mh := momentsOf(j.ws, w), momentsOf(j.ws, h)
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
func (j *job) fillZeros[T kernels.Float](factors ...blas.Dense[T]) {
	const share = 0.05
	if !floored(j.opts.Method, j.opts.Loss) {
		return
	}
	for _, x := range factors {
		m, fill := momentsOf(j.ws, x), make([]T, x.Cols)
		for c := range fill {
			fill[c] = T(share * m.mean(c))
		}
		level := cmp.Or(slices.Max(fill), 1)
		for c := range fill {
			for i := 0; fill[c] == 0 && i < x.Rows; i++ {
				x.Row(i)[c] = level * T(1-j.rng.Float64())
			}
		}
		j.ws.Range(x.Rows, rowGrain(x), func(lo, hi, _ int) {
			for i := lo; i < hi; i++ {
				row := x.Row(i)
				for c, v := range row {
					if v == 0 {
						row[c] = fill[c]
					}
				}
			}
		})
	}
}

// raiseFaintRows gives the average row to those that a guess has all but left out. Known
// cells may fall into blocks, of which singular vectors each cover one, though a single
// feature could fit them all. Descent never leaves zero on both sides of a block.
func raiseFaintRows[T kernels.Float](ws workspace, x blas.Dense[T]) {
	const faint = 0.01
	m, mean := momentsOf(ws, x), make([]T, x.Cols)
	for c := range mean {
		mean[c] = T(m.mean(c))
	}
	least := faint * kernels.Dot(mean, mean)
	ws.Range(x.Rows, rowGrain(x), func(lo, hi, _ int) {
		for i := lo; i < hi; i++ {
			if kernels.Dot(x.Row(i), mean) < least {
				copy(x.Row(i), mean)
			}
		}
	})
}

// given sets w and h from the user's factors. One that is absent is fitted to the
// other, and a pair whose product is wildly off the scale of A is brought to it.
func (j *job) given[T kernels.Float](vs *views[T], w, h blas.Dense[T]) error {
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
	toW, toH, topFit := make([]float64, j.k), make([]float64, j.k), 0.
	for c := range j.k {
		toH[c] = 1 / powerOfTwo(topH[c])
		toW[c] = 1 / toH[c] / j.in.scale
		topFit = max(topFit, topW[c]*toW[c])
	}
	const wild = 1e9
	inScale := j.opts.W != nil && j.opts.H != nil && topFit < wild && topFit > 1/wild
	if !inScale {
		for c := range j.k {
			toW[c] = 1 / powerOfTwo(topW[c])
		}
	}
	orth.ScaleColumns(j.ws.Pool, userW, toW)
	orth.ScaleColumns(j.ws.Pool, userH, toH)
	kernels.Convert(1, userW.Data, w.Data)
	kernels.Convert(1, userH.Data, h.Data)
	j.fillZeros(w, h)
	if !inScale {
		j.matchMean(w, h)
	}

	if j.opts.W == nil { // H is updated first, and would be fitted to a constant
		newUpdater[T](j.ws, j.in, w.Rows, j.k, j.opts.Loss).run(j.ctx, &update[T]{
			view: vs.view(sideW), own: newFactor(j.ws, w), fixed: newFactor(j.ws, h), into: w,
			penalty: newRowPenalty(j.k), effort: descend,
		})
		j.fillZeros(w)
	}
	return nil
}

// userFactor checks a starting factor of the given size, and returns a copy of it
// or of its transpose. It returns ones for nil.
func userFactor(name string, f mat.Matrix, rows, cols int, transpose bool) (blas.Dense[float64], error) {
	x := workspace{}.newBlock[float64](rows, cols)
	if transpose {
		x = workspace{}.newBlock[float64](cols, rows)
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
