package nmf

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
	"github.com/lowrank-go/lowrank/svd"
)

// nndsvd sets w and h by the method of Boutsidis and Gallopoulos. Of the positive
// and the negative parts of each pair of singular vectors, it keeps the pair that
// has more weight.
func nndsvd[T kernels.Float](j *job, vs *views[T], w, h blas.Dense[T]) error {
	a := &source[T]{views: vs, pool: j.pool}
	if j.opts.Loss == KullbackLeibler && j.in.sum > 0 {
		a.roots = [2][]T{a.rootTotals(sideW), a.rootTotals(sideH)}
	}
	// A better SVD would cost more than the iterations that it saves.
	opts := svd.Options{
		Method: svd.Randomized, Passes: 2, Oversample: roundUp(j.k+2, 8) - j.k, Seed: j.opts.Seed, Workers: j.pool.Workers(),
	}
	res, err := svd.Truncated(j.ctx, a, j.k, opts)
	if err == nil && res.Values[j.k-1] < math.Sqrt(operand.Eps[T]())*res.Values[0] {
		// Power steps square the values, so vectors this far down are rounding noise.
		// A run to a tolerance recovers them.
		opts.Passes, opts.Oversample = 0, 0
		res, err = svd.Truncated(j.ctx, a, j.k, opts)
	}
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
	setPositivePart(j.pool, w, u, toW, a.roots[sideW])
	setPositivePart(j.pool, h, v, toH, a.roots[sideH])
	return nil
}

// positiveSquares returns the sum of the squares of the positive entries of each
// column.
func positiveSquares(p *par.Pool, x blas.Dense[float64]) []float64 {
	sums := make([]float64, x.Cols)
	par.Sum(p, sums, x.Rows, 1+1<<15/x.Cols, func(acc []float64, lo, hi, _ int) {
		for i := lo; i < hi; i++ {
			for j, v := range x.Row(i)[:len(acc)] {
				acc[j] += v * (v + math.Abs(v)) / 2 // with no branch to mispredict
			}
		}
	})
	return sums
}

// setPositivePart sets dst to max(0, x), after multiplying the columns of x, and
// its rows unless byRow is nil.
func setPositivePart[T kernels.Float](p *par.Pool, dst blas.Dense[T], x blas.Dense[float64], byColumn []float64, byRow []T) {
	p.Range(x.Rows, 1+1<<15/x.Cols, func(lo, hi, _ int) {
		for i := lo; i < hi; i++ {
			in, out := x.Row(i)[:len(byColumn)], dst.Row(i)[:len(byColumn)]
			for j, c := range byColumn {
				v := float64(c * in[j]) // fused with the sum, it would leave its rounding in place of zero
				out[j] = T((v + math.Abs(v)) / 2)
			}
			if byRow != nil {
				kernels.Scale(byRow[i], out, out)
			}
		}
	})
}

// A source offers the views to package svd, which then needs no copies of its own.
type source[T kernels.Float] struct {
	*views[T]
	pool *par.Pool
	// roots, unless they are nil, divide the rows and the columns. Squared error is
	// then close to the divergence, as in correspondence analysis.
	roots   [2][]T
	divided blas.Dense[T]
}

// rootTotals returns the root of the total of each row of a view, relative to
// their mean. A constant keeps nearly empty rows from ruling the SVD.
func (s *source[T]) rootTotals(side int) []T {
	v := s.view(s.pool, side)
	totals := make([]T, v.rows)
	v.totals(s.pool, blas.NewDense(v.rows, 1, totals))
	for i, total := range totals {
		totals[i] = T(math.Sqrt(0.1 + float64(total)*float64(v.rows)/s.sum))
	}
	return totals
}

func (s *source[T]) Dims() (rows, cols int) { return s.rows, s.cols }

func (s *source[T]) T() mat.Matrix { return mat.Transpose{Matrix: s} }

func (s *source[T]) At(int, int) float64 { panic("nmf: package svd read a cell of a source") }

// Open gives the norm of the undivided matrix, as only its rough size matters.
func (s *source[T]) Open(*par.Pool) (operand.Op[T], float64, error) {
	return s, math.Sqrt(s.squares), nil
}

func (s *source[T]) Entries() int {
	d := storedValues(s.stored)
	return d.Rows * d.Cols
}

func (s *source[T]) Mul(p *par.Pool, t blas.Transpose, dst, x blas.Dense[T]) error {
	side := sideW
	if t {
		side = sideH
	}
	if s.roots[side] == nil {
		s.view(p, side).mul(p, dst, x)
		return nil
	}
	if s.divided.Cols < x.Cols {
		s.divided = newBlock[T](max(s.rows, s.cols), x.Cols)
	}
	divided := s.divided.Slice(0, x.Rows, 0, x.Cols)
	divideRows(p, divided, x, s.roots[1-side])
	s.view(p, side).mul(p, dst, divided)
	divideRows(p, dst, dst, s.roots[side])
	return nil
}

func divideRows[T kernels.Float](p *par.Pool, dst, x blas.Dense[T], by []T) {
	p.Range(x.Rows, 16*blockRows, func(lo, hi, _ int) {
		for i := lo; i < hi; i++ {
			kernels.Scale(1/by[i], x.Row(i), dst.Row(i))
		}
	})
}
