package blas

import (
	"slices"

	gblas "gonum.org/v1/gonum/blas"

	"github.com/lowrank-go/lowrank/kernels"
)

// A call reads the arguments of a BLAS routine, and notes whether any of them
// is for gonum to deal with. Each routine then reports whether it did the work.
type call[T kernels.Float] struct{ declined bool }

func newCall[T kernels.Float](alpha T) call[T] { return call[T]{declined: !suits(alpha)} }

// suits rules out an alpha for which BLAS has special rules, and the portable
// tier, where gonum has its own assembly or loops as good as ours.
func suits[T kernels.Float](alpha T) bool {
	return alpha != 0 && isFinite(alpha) && kernels.Active() != kernels.Portable
}

// eager, which only tests set, turns off the limits of below.
var eager bool

// below reports whether a size is under the least at which our code beats gonum's.
func below(size, least int) bool { return size < least && !eager }

// holds reports whether data is a valid matrix of that shape, and not empty. A
// vector is a matrix of one column.
func holds[T kernels.Float](rows, cols int, data []T, stride int) bool {
	return rows > 0 && cols > 0 && stride >= cols && len(data) >= (rows-1)*stride+cols
}

func (c *call[T]) require(ok bool) { c.declined = c.declined || !ok }

func (c *call[T]) trans(t gblas.Transpose) Transpose {
	c.require(t == gblas.NoTrans || t == gblas.Trans || t == gblas.ConjTrans)
	return t != gblas.NoTrans
}

func (c *call[T]) triangle(ul gblas.Uplo) Triangle {
	if ul == gblas.Upper {
		return Upper
	}
	c.require(ul == gblas.Lower)
	return Lower
}

func (c *call[T]) left(side gblas.Side) bool {
	c.require(side == gblas.Left || side == gblas.Right)
	return side == gblas.Left
}

func (c *call[T]) unit(d gblas.Diag) bool {
	c.require(d == gblas.Unit || d == gblas.NonUnit)
	return d == gblas.Unit
}

// matrix returns the stored matrix of an operand that is rows x cols as used.
func (c *call[T]) matrix(t Transpose, rows, cols int, data []T, stride int) Dense[T] {
	if t {
		rows, cols = cols, rows
	}
	c.require(holds(rows, cols, data, stride))
	return Dense[T]{Rows: rows, Cols: cols, Stride: stride, Data: data}
}

// sharedWork is the fewest multiply-adds that repay starting workers for one call.
const sharedWork = 1 << 22

// poolFor returns the pool for one call, which is nil if it is short.
func poolFor(work int) *Pool {
	if work < sharedWork {
		return nil
	}
	return NewPool(0)
}

func isFinite[T kernels.Float](x T) bool { return x*0 == 0 }

// finiteVector reports whether x is free of NaN and infinity.
func finiteVector[T kernels.Float](x []T) bool {
	// The sum of squares settles it, unless that overflows.
	return isFinite(kernels.Dot(x, x)) || !slices.ContainsFunc(x, func(v T) bool { return !isFinite(v) })
}

func (d Dense[T]) finite() bool {
	if d.Stride == d.Cols {
		const chunk = 1 << 16
		for part := range slices.Chunk(d.Data[:d.Rows*d.Cols], chunk) {
			if !finiteVector(part) {
				return false
			}
		}
		return true
	}
	for i := range d.Rows {
		if !finiteVector(d.Row(i)) {
			return false
		}
	}
	return true
}

func (d Dense[T]) hasZero() bool {
	for i := range d.Rows {
		if slices.Contains(d.Row(i), 0) {
			return true
		}
	}
	return false
}

// skipsNonFinite reports whether gonum, which passes over the zeros of a, might
// leave out of a product a term that would make it NaN.
func skipsNonFinite[T kernels.Float](a, b Dense[T]) bool {
	const zeroCost = 8 // times that of looking for a NaN
	if zeroCost*a.Rows*a.Cols < b.Rows*b.Cols {
		return a.hasZero() && !b.finite()
	}
	return !b.finite() && a.hasZero()
}
