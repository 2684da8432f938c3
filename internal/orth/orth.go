// Package orth orthonormalises tall blocks of vectors.
//
// The method is block Gram-Schmidt fused with Cholesky QR, repeated until the
// measured inner products are small. One pass over the rows applies a correction
// and measures for the next, so a block is read two or three times in all.
package orth

import (
	"math"
	"math/rand/v2"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

// Small is a matrix of coefficients. These are float64 whatever the vectors are.
type Small = blas.Dense[float64]

// A Workspace holds the pool, the random source and the scratch of one solve.
type Workspace[T kernels.Float] struct {
	pool    *par.Pool
	rng     *rand.PCG
	scratch []operand.Buffer[T] // for each worker
}

// NewWorkspace returns a workspace whose random vectors follow from the seed.
func NewWorkspace[T kernels.Float](p *par.Pool, seed uint64) *Workspace[T] {
	return &Workspace[T]{pool: p, rng: rand.NewPCG(seed, 0), scratch: make([]operand.Buffer[T], p.Workers())}
}

// Release hands the scratch on to other solves.
func (w *Workspace[T]) Release() {
	for i := range w.scratch {
		w.scratch[i].Release()
	}
}

// Randomize fills x with independent values, uniform in (-1, 1).
func (w *Workspace[T]) Randomize(x blas.Dense[T]) {
	seed := w.rng.Uint64()
	w.pool.Range(x.Rows, 1+1<<14/x.Cols, func(lo, hi, _ int) {
		rng := rand.NewPCG(seed, uint64(lo))
		for i := lo; i < hi; i++ {
			row := x.Row(i)
			for j := range row {
				row[j] = T(int64(rng.Uint64())) * 0x1p-63
			}
		}
	})
}

// Orthonormalize replaces X by orthonormal columns Y that are orthogonal to Q,
// the blocks of against side by side, and returns H and R with X = Q H + Y R.
//
// Where X has too low a rank, random directions complete Y and their rows of R
// are zero. Q and X together must have no more columns than rows. R is upper
// triangular unless X is ill conditioned.
func (w *Workspace[T]) Orthonormalize(x blas.Dense[T], against []blas.Dense[T]) (h, r Small) {
	f := w.factor(x, against, nil, Small{})
	if !f.done() {
		w.pass(x, against, f.step, probe[T]{})
	}
	return f.h, f.r
}

// Recur takes a step of a three-term recurrence, at half the cost of Orthonormalize.
// It replaces X by orthonormal columns Y with X = P known + Q H + Y R, where P and Q
// are the blocks of older and latest, and returns H and R.
//
// Each projection is made once, so Y is orthogonal to P and Q only as far as little
// has cancelled. The caller must watch that, and gets S'Y to do so.
func (w *Workspace[T]) Recur(x blas.Dense[T], older []blas.Dense[T], known Small, latest []blas.Dense[T], s blas.Dense[T]) (h, r, overlap Small) {
	h, _ = w.pass(x, older, correction{h: known}, probe[T]{q: latest})
	f := w.factor(x, nil, latest, h)
	overlap, _ = w.pass(x, nil, f.step, probe[T]{q: []blas.Dense[T]{s}})
	return h, f.r, overlap
}

// Factor is Orthonormalize against nothing, with the last pass left to the
// caller, who can merge it with another product: Y is the new X times M.
func (w *Workspace[T]) Factor(x blas.Dense[T]) (m, r Small) {
	f := w.factor(x, nil, nil, Small{})
	if f.done() {
		return Identity(x.Cols), f.r
	}
	return f.step.m, f.r
}

// A factorization has X = Q h + Y r, where Y is the current X after step.
type factorization struct {
	h, r Small
	step correction
}

// done reports whether X is orthonormal as it stands, and there is no step.
func (f factorization) done() bool { return f.step.m.Rows == 0 }

// maxPasses is far above need: each pass gains half the digits of T, and a
// column is refilled once it has lost them all.
const maxPasses = 12

// factor starts by taking the blocks of first, times coefs, from x.
func (w *Workspace[T]) factor(x blas.Dense[T], against, first []blas.Dense[T], coefs Small) factorization {
	eps, all := operand.Eps[T](), probe[T]{against, true}
	f := factorization{h: blas.NewDense[float64](Width(against), x.Cols, nil), r: Identity(x.Cols)}
	h, gram := w.pass(x, first, correction{h: coefs}, all)
	if magnify(x, gram, f.r) {
		h, gram = w.pass(x, nil, correction{}, all)
	}
	negligible := make([]float64, x.Cols)
	for j := range negligible {
		negligible[j] = eps * math.Sqrt(gram.At(j, j)) * f.r.At(j, j)
	}
	for pass := range maxPasses {
		if pass > 0 && isOrthonormal(h, gram, 16*eps) {
			f.step = correction{}
			break
		}
		if w.refill(x, gram, f.r, negligible) {
			h, gram = w.pass(x, nil, correction{}, all)
		}
		r, step, final := newCorrection(h, gram, eps)
		f.step = step
		blas.Gemm(w.pool, blas.NoTrans, blas.NoTrans, 1, h, f.r, 1, f.h)
		f.r = Product(w.pool, r, f.r)
		if final {
			break
		}
		h, gram = w.pass(x, against, step, all)
	}
	return f
}

// tiny returns a squared length below which underflow spoils inner products.
func tiny[T kernels.Float]() float64 {
	if operand.Single[T]() {
		return 0x1p-80
	}
	return 0x1p-800
}

// magnify scales up the columns of x that are too short to measure, records that
// on the diagonal of r, and reports whether there were any.
func magnify[T kernels.Float](x blas.Dense[T], gram, r Small) bool {
	found := false
	for j := range x.Cols {
		if gram.At(j, j) >= tiny[T]() {
			continue
		}
		found, r.Row(j)[j] = true, math.Pow(tiny[T](), 0.75)
		for i := range x.Rows {
			x.Row(i)[j] /= T(r.At(j, j))
		}
	}
	return found
}

// isOrthonormal reports whether h is zero and gram the identity, within tol.
func isOrthonormal(h, gram Small, tol float64) bool {
	for _, v := range h.Data {
		if math.Abs(v) > tol {
			return false
		}
	}
	for i := range gram.Rows {
		for j, v := range gram.Row(i) {
			if i == j {
				v--
			}
			if math.Abs(v) > tol {
				return false
			}
		}
	}
	return true
}

// refill replaces the columns of x that hold nothing of use by random ones, and
// reports whether there were any. Such a column is zero, or else the last pass
// failed to normalise it and all that it adds to the original columns, |x_j|
// times row j of r, is negligible.
func (w *Workspace[T]) refill(x blas.Dense[T], gram, r Small, negligible []float64) bool {
	refilled := false
	for j := range x.Cols {
		square := gram.At(j, j)
		useful := square > math.Sqrt(operand.Eps[T]())
		for l, v := range r.Row(j) {
			useful = useful || math.Sqrt(square)*math.Abs(v) > negligible[l]
		}
		if !useful || square < tiny[T]() {
			w.Randomize(x.ColRange(j, j+1))
			clear(r.Row(j))
			refilled = true
		}
	}
	return refilled
}
