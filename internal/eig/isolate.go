package eig

import (
	"context"
	"math"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

// Sizes in a tridiagonal matrix whose eigenvalues lie in [-1, 1].
const (
	// resolution is the grid on which bisection places the eigenvalues.
	resolution = 0x1p-53
	// minCoupling is the least entry beside the diagonal that kernels.Sturm allows.
	minCoupling = 0x1p-56
	// minGap keeps the errors of two eigenvalues a small part of their distance, and
	// so their vectors nearly orthogonal.
	minGap = 0x1p-43
)

// fewPairs reports whether isolate is faster than divide for k pairs of n.
func fewPairs(n, k int) bool { return k <= 7*kernels.Lanes[float64]()+2*n/5 }

// A chain is a symmetric tridiagonal matrix whose eigenvalues lie in [-1, 1].
// off[i] joins row i to the one before, and has a zero at each end.
type chain struct{ diagonal, off, squares []float64 }

// isolate finds the leading eigenpairs of the matrix of diagonal d and off-diagonal
// e one by one: each value by bisection, and its vector by a twisted factorization.
// That takes time in proportion to their number, but cannot tell apart the vectors
// of a tight cluster. It checks its results, and reports whether they hold.
func isolate(ctx context.Context, p *par.Pool, room *arena, d, e, values []float64, vectors blas.Dense[float64]) bool {
	n, k := vectors.Dims()
	c, scale := newChain(room, d, e[:n-1])
	if scale*negligible > 1 {
		return false // the matrix is zero, and the least couplings would show in its values
	}
	p.Range(k, kernels.SturmBatch, func(lo, hi, _ int) {
		if ctx.Err() == nil {
			c.bisect(n-1-lo, values[lo:hi])
		}
	})
	for j := 1; j < k; j++ {
		if values[j-1]-values[j] < minGap {
			return false
		}
	}

	const batch = 8 // columns of vectors in a cache line
	residuals := room.floats(k)
	p.Range(k, batch, func(lo, hi, _ int) {
		scratch := mem.Take[float64](kernels.TwistScratch * n)
		defer mem.Give(scratch)
		kernels.Twist(c.diagonal, c.off, values[lo:hi], residuals[lo:], vectors.Data[lo:], vectors.Stride, scratch)
	})
	for _, residual := range residuals {
		if !(residual <= (2+math.Sqrt(float64(n)))*eps) {
			return false
		}
	}
	kernels.Scale(1/scale, values, values)
	return ctx.Err() == nil && orthogonalize(p, room, vectors)
}

// newChain returns a matrix times a power of two, and that factor.
func newChain(room *arena, d, e []float64) (c chain, scale float64) {
	n := len(d)
	c = chain{room.floats(n), room.zeros(n + 1), room.floats(n)}
	for i, x := range e {
		c.off[i+1] = math.Abs(x)
	}
	bound := negligible / 4 // Gershgorin's, kept above zero
	for i, x := range d {
		if reach := math.Abs(x) + c.off[i] + c.off[i+1]; reach > bound {
			bound = reach
		}
	}
	scale = toUnit(bound * (1 + 8*eps))
	kernels.Scale(scale, d, c.diagonal)
	c.squares[0] = 1 // joins nothing
	for i, x := range e {
		if x *= scale; math.Abs(x) < minCoupling {
			x = minCoupling
		}
		c.off[i+1], c.squares[i+1] = x, x*x
	}
	return c, scale
}

// bisect sets values to consecutive eigenvalues, descending from the one that has
// the given number below it. They share out the points of each Sturm count, so the
// fewer they are, the faster their intervals shrink.
func (c *chain) bisect(below int, values []float64) {
	var (
		points [kernels.SturmBatch]float64
		counts [kernels.SturmBatch]int64
	)
	each := len(points) / len(values)
	for j := range values {
		values[j] = -1 // the lower end of its interval
	}
	for width := uint64(2 / resolution); width > 1; {
		width = (width + uint64(each)) / uint64(each+1)
		step, at := float64(width)*resolution, 0
		for _, x := range values {
			for range each {
				x += step
				points[at] = x
				at++
			}
		}
		kernels.Sturm(c.diagonal, c.squares, &points, &counts)
		for j := range values {
			var passed int64 // points that are not above the value, counted without a branch
			for _, count := range counts[j*each:][:each] {
				passed -= (count - int64(below-j) - 1) >> 63
			}
			values[j] += float64(passed) * step
		}
	}
}

// orthogonalize makes the nearly orthonormal columns of z so to rounding, by steps
// of Newton and Schulz, and reports whether they were near enough. Residuals stay
// small: two vectors overlap by their residuals over the distance of their values,
// and to mix them costs that share of the distance.
func orthogonalize(p *par.Pool, room *arena, z blas.Dense[float64]) bool {
	n, k := z.Dims()
	if k == 1 {
		return true
	}
	excess, old := blas.NewDense(k, k, room.floats(k*k)), blas.NewDense(n, k, room.floats(n*k))
	for {
		blas.Syrk(p, blas.Full, blas.Trans, 1, z, 0, excess)
		for j := range k {
			excess.Data[j*k+j]--
		}
		squares := kernels.Dot(excess.Data, excess.Data)
		if !(squares < 1.0/64) {
			return false
		}
		if squares > 16*eps*eps {
			copy(old.Data, z.Data)
			blas.Gemm(p, blas.NoTrans, blas.NoTrans, -0.5, old, excess, 1, z)
		}
		if squares < eps { // a step squares the error
			return true
		}
	}
}
