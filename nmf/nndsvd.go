package nmf

import (
	"errors"
	"math"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/eig"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/orth"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
	"github.com/lowrank-go/lowrank/svd"
)

// narrowWidth is a number of vectors whose products are faster than those of eight,
// but which is too few for the flat spectrum of a text.
const narrowWidth = 4

// nndsvd sets w and h by the method of Boutsidis and Gallopoulos.
func (j *job) nndsvd[T kernels.Float](vs *views[T], w, h blas.Dense[T]) error {
	width := mem.RoundUp(j.k+2, 8)
	if j.k == 1 || j.k == 2 && vs.stored.Sparse == nil {
		width = narrowWidth
	}
	squares, err := j.roughSVD(func(side int, dst, x blas.Dense[T]) { vs.view(side).mul(j.ws, dst, x) }, width, w, h)
	if err == nil && squares[j.k-1] < operand.Eps[T]()*squares[0] {
		// Power steps square the values, so vectors this far down are rounding noise.
		squares, err = j.fullSVD(vs, w, h)
	}
	if err == nil {
		keepDominant(j.ws, w, h, squares)
	}
	return err
}

// keepDominant turns w = A h and right singular vectors h into non-negative features.
// Of the positive and the negative parts of each pair, it keeps those with more weight.
func keepDominant[T kernels.Float](ws workspace, w, h blas.Dense[T], squares []float64) {
	onW, onH := positiveSquares(ws, w), positiveSquares(ws, h)
	toW, toH := make([]float64, w.Cols), make([]float64, w.Cols)
	for c, square := range squares {
		sign, share := 1., onH[c]
		if onW[c]*share < (square-onW[c])*(1-share) {
			sign, share = -1, 1-share
		}
		if share > 1e-12 {
			toH[c] = sign * math.Sqrt(float64(h.Rows)/share)
			toW[c] = 1 / toH[c]
		}
	}
	keepPositive(ws, w, toW)
	keepPositive(ws, h, toH)
}

// roughSVD sets h to leading right singular vectors and w to A h, and returns the
// squares of the values. It makes a few products with that many vectors, by shifted
// subspace iteration: a better SVD would cost more than the iterations that it saves.
// mul multiplies by A for sideW, and by A' for sideH.
func (j *job) roughSVD[T kernels.Float](mul func(side int, dst, x blas.Dense[T]), width int, w, h blas.Dense[T]) (squares []float64, err error) {
	const (
		maxSteps    = 4
		rough, fine = 0.03, 1e-7
	)
	flatSteps := 2 // the most without a gap after the values
	ws := j.ws.stage()
	defer ws.release()
	basis := orth.NewWorkspace[T](ws.Pool, j.opts.Seed)
	defer basis.Release()

	width = min(width, w.Rows, h.Rows)
	x, next, y := ws.newBlock[T](h.Rows, width), ws.newBlock[T](h.Rows, width), ws.newBlock[T](w.Rows, width)
	guess, fewColumns := y, h.Rows <= 32 && w.Rows > h.Rows
	if fewColumns { // a product then costs less than a random number for each row
		guess = x
	}
	basis.Randomize(guess)
	if width <= narrowWidth {
		// Ones are near the first vector of a non-negative matrix, and so are worth a step.
		for i := range guess.Rows {
			guess.Data[i*guess.Stride] = 1
		}
		flatSteps--
	}
	if fewColumns {
		mul(sideW, y, x)
	}
	var m moments
	for step, shift := 0, 0.; j.ctx.Err() == nil; step++ {
		mul(sideH, next, y)
		ws.Range(len(x.Data), passGrain, func(lo, hi, _ int) { kernels.Axpy(T(-shift), x.Data[lo:hi], next.Data[lo:hi]) })
		x, next = next, x
		basis.Orthonormalize(x, nil)
		mul(sideW, y, x)
		m = momentsOf(ws, y)

		// Each product shrinks the error by about the last value over the last wanted.
		wanted, last := m.leastSquares(w.Cols), m.leastSquares(width)
		off := math.Pow(last/wanted, float64(2*step+1))
		final := step == maxSteps || width == min(w.Rows, h.Rows) || step >= flatSteps && !(off < rough)
		if final || off < rough {
			squares, vectors, err := eig.Top(j.ctx, ws.Pool, blas.NewDense(width, width, m.gram()), w.Cols)
			if err != nil {
				return nil, err
			}
			if final || off < fine || !crowded(squares) {
				turn := orth.As[T](nil, vectors)
				blas.Gemm(ws.Pool, blas.NoTrans, blas.NoTrans, 1, y, turn, 0, w)
				blas.Gemm(ws.Pool, blas.NoTrans, blas.NoTrans, 1, x, turn, 0, h)
				return squares, nil
			}
		}
		shift = last / 2 // centres the squares that are to fade on zero
	}
	return nil, j.ctx.Err()
}

// crowded reports whether most of some falling values are near the one before, as those
// of like blocks are. Rough vectors then mix the blocks, and some get no feature.
func crowded(values []float64) bool {
	near := 0
	for i := 1; i < len(values); i++ {
		if values[i] > 0.95*values[i-1] {
			near++
		}
	}
	return 2*near >= len(values)
}

// fullSVD is roughSVD to a tolerance.
func (j *job) fullSVD[T kernels.Float](vs *views[T], w, h blas.Dense[T]) (squares []float64, err error) {
	opts := svd.Options{Method: svd.Randomized, Seed: j.opts.Seed, Workers: j.ws.Workers()}
	res, err := svd.Truncated(j.ctx, userMatrix(vs.stored), j.k, opts)
	if err != nil && !errors.Is(err, svd.ErrNotConverged) {
		return nil, err
	}
	values := res.Values
	kernels.Scale(float64(vs.alpha), values, values)
	orth.Convert(j.ws.Pool, w, blas.View(res.U))
	orth.Convert(j.ws.Pool, h, blas.View(res.V))
	orth.ScaleColumns(j.ws.Pool, w, values)
	for _, v := range values {
		squares = append(squares, v*v)
	}
	return squares, nil
}

// positiveSquares returns the sum of the squares of the positive entries of each
// column.
func positiveSquares[T kernels.Float](ws workspace, x blas.Dense[T]) []float64 {
	sums := make([]float64, x.Cols)
	par.Sum(ws.Pool, sums, x.Rows, rowGrain(x), func(acc []float64, lo, hi, _ int) {
		rows := rowsOf(x, lo, hi).Data
		for j := range acc {
			sum := 0.
			for at := j; at < len(rows); at += x.Stride {
				v := float64(rows[at])
				sum += v * (v + math.Abs(v)) // with no branch to mispredict
			}
			acc[j] += sum / 2
		}
	})
	return sums
}

// keepPositive multiplies the columns of x, and then zeroes its negative entries.
func keepPositive[T kernels.Float](ws workspace, x blas.Dense[T], by []float64) {
	orth.ScaleColumns(ws.Pool, x, by)
	ws.Range(len(x.Data), passGrain, func(lo, hi, _ int) {
		part := x.Data[lo:hi]
		kernels.Extrapolate(0, 0, part, part, part) // with no reach, it only clips
	})
}
