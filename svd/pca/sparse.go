package pca

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/blas/sparse"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

// maxImplicit is the largest mean, in units of the data's spread, that is taken
// out of a product instead of its column. With more, digits would be lost. A
// column with such a mean is over 16/17 full, so centring it adds few entries.
const maxImplicit = 4

// A sparseOp multiplies by X - 1 mean', where X is sparse.
type sparseOp[T kernels.Float] struct {
	operand.Op[T] // X
	operand.Grammer[T]
	operand.Refiner
	operand.Releaser
	ones, mean blas.Dense[T]
}

func newSparseOp[T kernels.Float](p *par.Pool, stored operand.Matrix[T], c columns, spread float64) (operand.Op[T], error) {
	rows, cols := stored.Dims()
	mean := blas.NewDense[T](cols, 1, nil)
	var full []int32
	for j, center := range c.center {
		if mu := center * c.gain[j]; math.Abs(mu) > maxImplicit*spread {
			full = append(full, int32(j))
		} else {
			mean.Data[j] = T(mu)
		}
	}
	var err error
	if full != nil {
		stored, err = centerFull(p, stored, c, full)
	} else if c.scales() {
		stored.Sparse = scaled(p, stored, c.gain)
	}
	if err != nil || !slices.ContainsFunc(mean.Data, func(mu T) bool { return mu != 0 }) {
		return stored.Op(), err
	}
	op := stored.Op()
	return &sparseOp[T]{op, op.(operand.Grammer[T]), op.(operand.Refiner), op.(operand.Releaser), blas.NewDense(rows, 1, slices.Repeat([]T{1}, rows)), mean}, nil
}

func eachRowRange[T kernels.Float](p *par.Pool, a *sparse.CSR[T], f func(lo, hi, worker int)) {
	rows, _ := a.Dims()
	p.Range(rows, taskEntries/(a.NNZ()/rows+8), f)
}

// scaled returns the stored matrix with each variable multiplied by its gain. Only
// the values are copied.
func scaled[T kernels.Float](p *par.Pool, m operand.Matrix[T], gain []float64) *sparse.CSR[T] {
	indptr, indices, values := m.Sparse.Raw()
	out := mem.Make[T](len(values))
	eachRowRange(p, m.Sparse, func(lo, hi, _ int) {
		if !m.Transposed {
			for q := indptr[lo]; q < indptr[hi]; q++ {
				out[q] = values[q] * T(gain[indices[q]])
			}
			return
		}
		for i := lo; i < hi; i++ {
			kernels.Scale(T(gain[i]), values[indptr[i]:indptr[i+1]], out[indptr[i]:])
		}
	})
	return sparse.WithValues(m.Sparse, out)
}

// centerFull returns a copy of m in which every variable is multiplied by its gain,
// and those in full, which ascends, are centred and have an entry in every row.
func centerFull[T kernels.Float](p *par.Pool, m operand.Matrix[T], c columns, full []int32) (operand.Matrix[T], error) {
	a := m.Sparse
	if m.Transposed {
		a = a.Transposed(p)
	}
	rows, cols := a.Dims()
	implicit := slices.Repeat([]uint8{1}, cols)
	for _, j := range full {
		implicit[j] = 0
	}
	indptr := make([]int, rows+1)
	eachRowRange(p, a, func(lo, hi, _ int) {
		for i := lo; i < hi; i++ {
			indices, _ := a.Row(i)
			n := len(full)
			for _, j := range indices {
				n += int(implicit[j])
			}
			indptr[i+1] = n
		}
	})
	for i := range rows {
		indptr[i+1] += indptr[i]
	}
	outIndices, outValues := mem.Make[int32](indptr[rows]), mem.Make[T](indptr[rows])
	eachRowRange(p, a, func(lo, hi, _ int) {
		for i := lo; i < hi; i++ {
			indices, values := a.Row(i)
			q, rest := 0, full
			for at := indptr[i]; at < indptr[i+1]; at++ {
				var j int32
				var v float64
				if q < len(indices) && (len(rest) == 0 || indices[q] <= rest[0]) {
					j, v = indices[q], float64(values[q])
					q++
				} else {
					j = rest[0]
				}
				if implicit[j] == 0 {
					v, rest = v-c.center[j], rest[1:]
				}
				outIndices[at], outValues[at] = j, T(v*c.gain[j])
			}
		}
	})
	out, err := sparse.NewCSR(rows, cols, indptr, outIndices, outValues)
	return operand.Matrix[T]{Sparse: out}, err
}

func (s *sparseOp[T]) Mul(p *par.Pool, t blas.Transpose, dst, x blas.Dense[T]) error {
	return mulCentered(p, s.Op, t, s.ones, s.mean, dst, x)
}

// Gram corrects that of X. If X - l r' is the side that t names and s = X'l, it
// is X'X - s r' - r (s - l'l r)'.
func (s *sparseOp[T]) Gram(ctx context.Context, p *par.Pool, t blas.Transpose, dst blas.Dense[T]) error {
	l, r := s.ones, s.mean
	if t {
		l, r = r, l
	}
	sums := blas.NewDense[T](dst.Rows, 1, nil)
	if err := errors.Join(s.Grammer.Gram(ctx, p, t, dst), s.Op.Mul(p, !t, sums, l)); err != nil {
		return err
	}
	ll := T(0)
	for chunk := range slices.Chunk(l.Data, 1024) { // short sums keep float32 accurate
		ll += kernels.Dot(chunk, chunk)
	}
	for i, ri := range r.Data {
		for j, rj := range r.Data[:i+1] {
			g := dst.Row(i)[j] - sums.Data[i]*rj - ri*(sums.Data[j]-ll*rj)
			dst.Row(i)[j], dst.Row(j)[i] = g, g
		}
	}
	return nil
}
