package orth

import (
	"math"
	"slices"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/kernels"
)

// A correction replaces X by (X - Q h) m.
type correction struct{ h, m Small }

// newCorrection returns the correction that would make X orthonormal and
// orthogonal to Q in exact arithmetic, given h = Q'X and gram = X'X, which it
// overwrites. It also returns r, the inverse of its m, and whether the result
// needs no measuring: the correction neither magnifies rounding errors, nor takes
// so much from Q as to pass on Q's own slight want of orthogonality.
//
// The Gram matrix of X - Q h is gram - h'h, and r is its Cholesky factor. Columns
// are scaled to unit length first, so their sizes do not matter. A pivot lost in
// rounding leaves its column projected but not normalised, for the next pass.
func newCorrection(h, gram Small, eps float64) (r Small, c correction, final bool) {
	n := gram.Rows
	norms := make([]float64, n)
	for j := range norms {
		norms[j] = math.Sqrt(gram.At(j, j))
	}
	overlap := 0.0
	for i := range h.Rows {
		for j, v := range h.Row(i) {
			if v = math.Abs(v); v > overlap*norms[j] {
				overlap = v / norms[j]
			}
		}
	}
	blas.Gemm(nil, blas.Trans, blas.NoTrans, -1, h, h, 1, gram)
	for i := range n {
		row := gram.Row(i)
		for j := range row {
			row[j] /= norms[i] * norms[j]
		}
	}

	// A Lanczos basis is orthogonal only to the square root of eps, and h'h is no
	// better than that.
	r, m := factorWithInverse(gram, eps, 64*eps*math.Sqrt(float64(n))+16*math.Sqrt(eps)*overlap*overlap)
	squares := make([]float64, n)
	for i := range n {
		mRow, rRow := m.Row(i), r.Row(i)
		for j, v := range mRow {
			squares[j] += v * v
			mRow[j] = v / norms[i]
			rRow[j] *= norms[j]
		}
	}
	return r, correction{h, m}, slices.Max(squares) <= 4 && overlap <= 0x1p-12
}

// factorWithInverse returns the Cholesky factor of s and its inverse. Most often s is
// I + E for so small an E that its square is lost in rounding. They are then I + F and
// I - F, where F is the upper triangle of E with its diagonal halved.
func factorWithInverse(s Small, eps, floor float64) (r, m Small) {
	n := s.Rows
	if !isOrthonormal(Small{}, s, math.Sqrt(eps/float64(4*n))) {
		r, order := cholesky(s, floor)
		return r, invert(r, order)
	}
	r, m = blas.NewDense[float64](n, n, nil), blas.NewDense[float64](n, n, nil)
	for i := range n {
		from, rRow, mRow := s.Row(i)[i:], r.Row(i)[i:], m.Row(i)[i:]
		for j, v := range from {
			rRow[j], mRow[j] = v, -v
		}
		rRow[0] = (1 + from[0]) / 2
		mRow[0] = 1 / rRow[0]
	}
	return r, m
}

// cholesky returns r with r'r = s, which is upper triangular once its rows and
// columns are both taken in the order returned. That is the natural order unless
// a pivot is much smaller than another. Pivots below floor are raised to it, and
// their rows left otherwise empty.
func cholesky(s Small, floor float64) (r Small, order []int) {
	n := s.Rows
	r, order = blas.NewDense[float64](n, n, nil), make([]int, n)
	pivots := make([]float64, n)
	for j := range n {
		order[j], pivots[j] = j, s.At(j, j)
	}
	first := 0 // every column before it has had its turn
	for step := range n {
		best := step
		for l := step; l < n; l++ {
			if pivots[order[l]] > pivots[order[best]] {
				best = l
			}
		}
		if pivots[order[step]] < pivots[order[best]]/16 {
			order[step], order[best] = order[best], order[step]
		}
		j := order[step]
		row := r.Row(j)
		if !(pivots[j] > floor) {
			row[j] = math.Sqrt(floor)
			continue
		}
		if j == step && first == step {
			first++
		}
		copy(row[first:], s.Row(j)[first:])
		for _, i := range order[:step] {
			kernels.Axpy(-r.Data[i*n+j], r.Row(i)[first:], row[first:])
		}
		for _, i := range order[:step] {
			row[i] = 0
		}
		root := math.Sqrt(pivots[j])
		kernels.Scale(1/root, row, row)
		row[j] = root
		for _, l := range order[step+1:] {
			pivots[l] -= row[l] * row[l]
		}
	}
	return r, order
}

// invert returns the inverse of a factor from cholesky.
func invert(r Small, order []int) Small {
	n := r.Rows
	m := blas.NewDense[float64](n, n, nil)
	starts := make([]int, n) // where each finished row of m stops being zero
	first := n
	for step := n - 1; step >= 0; step-- {
		i := order[step]
		first = min(first, i)
		starts[i] = first
		row, factors := m.Row(i), r.Row(i)
		row[i] = 1
		for _, l := range order[step+1:] {
			kernels.Axpy(-factors[l], m.Row(l)[starts[l]:], row[starts[l]:])
		}
		kernels.Scale(1/factors[i], row, row)
	}
	return m
}
