package eig

import (
	"math"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

// The scratch that a merge needs for each row.
const (
	mergeFloats = 7
	mergeInts   = 5
)

// rootsPerTask is the share of a large merge that one task takes.
const rootsPerTask = 32

// The halves of a node in which a vector is not zero, in the order in which
// vectors are gathered.
const (
	firstHalf = iota
	bothHalves
	secondHalf
	deflated // the vector takes no part in the merge
)

// A merge joins two solved halves. In the basis of their eigenvectors the node
// is a diagonal matrix plus rho z z'. Rows are counted from the node's first.
type merge struct {
	secular
	pool *par.Pool

	half          int // the size of the first half
	values        []float64
	vectors       blas.Dense[float64]
	gathered, mix blas.Dense[float64]

	z        []float64
	extent   []int     // for each row, firstHalf to deflated
	kept     []int     // the row of each pole
	dropped  []int     // the deflated rows, by ascending value
	place    []int     // for each pole, its row in gathered
	poleAt   []float64 // the poles, in the order of gathered
	zAt      []float64 // and the z for which the computed roots are exact
	unwanted int       // the roots below this one need no vectors
}

// run merges rows [lo, mid) and [mid, hi) of t. At the root of the tree it forms
// only the vectors of the k largest values.
func (m *merge) run(t *tree, lo, mid, hi, k int) {
	n := hi - lo
	floats, ints := t.floats[mergeFloats*lo:], t.ints[mergeInts*lo:]
	m.half, m.values, m.vectors = mid-lo, t.values[lo:hi], t.vectors.Slice(lo, hi, lo, hi)
	m.gathered, m.mix = t.gathered.Slice(lo, hi, lo, hi), t.mix.Slice(lo, hi, lo, hi)
	m.z, m.poles, m.weights, m.origin = floats[:n], floats[n:n], floats[2*n:2*n], floats[3*n:4*n]
	m.shift, m.poleAt, m.zAt = floats[4*n:5*n], floats[5*n:6*n], floats[6*n:7*n]
	m.extent, m.kept, m.dropped, m.place = ints[:n], ints[n:n], ints[2*n:2*n], ints[3*n:4*n]

	order, sorted := t.order[lo:hi], ints[4*n:5*n]
	for i := m.half; i < n; i++ {
		order[i] += m.half
	}
	interleave(sorted, order[:m.half], order[m.half:], m.values)
	m.deflate(sorted, t.off[mid-1])
	firsts, seconds := m.gather()

	// Root j goes to row j.
	roots := len(m.poles)
	m.each(0, roots, (*merge).solve)
	for j := range roots {
		m.values[j], sorted[j] = m.origin[j]+m.shift[j], j
	}
	interleave(order, sorted[:roots], m.dropped, m.values)
	m.unwanted = 0
	if n == len(t.values) {
		for _, row := range order[:n-k] {
			if row < roots {
				m.unwanted++
			}
		}
	}
	if m.unwanted == roots {
		return
	}

	m.each(0, roots, (*merge).refit)
	m.each(m.unwanted, roots, (*merge).coefficients)
	blas.Gemm(m.pool, blas.NoTrans, blas.NoTrans, 1, m.mix.Slice(m.unwanted, roots, 0, roots-seconds),
		m.gathered.Slice(0, roots-seconds, 0, m.half), 0, m.vectors.Slice(m.unwanted, roots, 0, m.half))
	blas.Gemm(m.pool, blas.NoTrans, blas.NoTrans, 1, m.mix.Slice(m.unwanted, roots, firsts, roots),
		m.gathered.Slice(firsts, roots, m.half, n), 0, m.vectors.Slice(m.unwanted, roots, m.half, n))
}

// each calls f on ranges that cover [from, to). Most merges are tiny and have no
// pool, and this spares them a closure.
func (m *merge) each(from, to int, f func(m *merge, lo, hi int)) {
	if m.pool == nil {
		f(m, from, to)
		return
	}
	m.pool.Range(to-from, rootsPerTask, func(lo, hi, _ int) { f(m, from+lo, from+hi) })
}

// interleave merges two lists of indices, each by ascending value, into dst.
func interleave(dst, a, b []int, values []float64) {
	for i := range dst {
		if len(b) == 0 || len(a) > 0 && values[a[0]] <= values[b[0]] {
			dst[i], a = a[0], a[1:]
		} else {
			dst[i], b = b[0], b[1:]
		}
	}
}

// deflate sets up the secular equation. It leaves out the vectors that are good
// already: those with a tiny z, and those whose z a rotation can move to a
// neighbour of nearly the same value.
func (m *merge) deflate(sorted []int, off float64) {
	d, z, rho, sign := m.values, m.z, math.Abs(off), math.Copysign(1, off)
	for i := range z {
		if row := m.vectors.Row(i); i < m.half {
			z[i], m.extent[i] = row[m.half-1], firstHalf
		} else {
			z[i], m.extent[i] = sign*row[m.half], secondHalf
		}
	}
	tol := max(negligible, 2*eps*max(-d[sorted[0]], d[sorted[len(d)-1]], rho))
	for _, i := range sorted {
		if rho*math.Abs(z[i]) <= tol {
			m.drop(i)
			continue
		}
		if last := len(m.kept) - 1; last >= 0 {
			h := m.kept[last]
			if squares := z[h]*z[h] + z[i]*z[i]; math.Abs((d[i]-d[h])*z[h]*z[i]) <= tol*squares {
				m.rotate(h, i, math.Sqrt(squares))
				m.drop(h)
				m.kept = m.kept[:last]
			}
		}
		m.kept = append(m.kept, i)
	}
	for _, i := range m.kept {
		m.poles, m.weights = append(m.poles, d[i]), append(m.weights, rho*z[i]*z[i])
	}
}

// rotate moves all of z[h] to z[i], which becomes norm.
func (m *merge) rotate(h, i int, norm float64) {
	cos, sin := m.z[i]/norm, -m.z[h]/norm
	kernels.Rot(cos, sin, m.vectors.Row(h), m.vectors.Row(i))
	move := (m.values[i] - m.values[h]) * sin * sin
	m.values[h] += move
	m.values[i] -= move
	m.z[i] = norm
	if m.extent[h] != m.extent[i] {
		m.extent[i] = bothHalves
	}
}

// drop deflates row i.
func (m *merge) drop(i int) {
	m.extent[i] = deflated
	at := len(m.dropped)
	m.dropped = append(m.dropped, i)
	for ; at > 0 && m.values[m.dropped[at-1]] > m.values[i]; at-- {
		m.dropped[at] = m.dropped[at-1]
	}
	m.dropped[at] = i
}

// gather copies the kept vectors aside, grouped by extent so that the products
// skip their zero halves, and moves the deflated ones to the last rows. It
// returns how many are confined to each half.
func (m *merge) gather() (firsts, seconds int) {
	var count [deflated]int
	for _, i := range m.kept {
		count[m.extent[i]]++
	}
	next := [deflated]int{0, count[firstHalf], count[firstHalf] + count[bothHalves]}
	for j, i := range m.kept {
		m.place[j] = next[m.extent[i]]
		next[m.extent[i]]++
		m.poleAt[m.place[j]] = m.poles[j]
	}
	roots := len(m.kept)
	m.each(0, roots, (*merge).copyAside)

	free := roots
	for j, i := range m.dropped {
		if i >= roots {
			continue
		}
		for m.extent[free] == deflated {
			free++
		}
		copy(m.vectors.Row(free), m.vectors.Row(i))
		m.values[free], m.dropped[j] = m.values[i], free
		free++
	}
	return count[firstHalf], count[secondHalf]
}

func (m *merge) copyAside(lo, hi int) {
	for j := lo; j < hi; j++ {
		from, to := 0, len(m.values)
		switch m.extent[m.kept[j]] {
		case firstHalf:
			to = m.half
		case secondHalf:
			from = m.half
		}
		copy(m.gathered.Row(m.place[j])[from:to], m.vectors.Row(m.kept[j])[from:to])
	}
}

// refit finds, for poles [lo, hi), the z of which the computed roots are the
// exact eigenvalues. Vectors made from it are orthogonal however close the roots
// are (Gu and Eisenstat). It reuses the room of the weights.
func (m *merge) refit(lo, hi int) {
	last := len(m.poles) - 1
	for j := lo; j < hi; j++ {
		m.weights[j] = (m.origin[last] - m.poles[j]) + m.shift[last]
	}
	kernels.Loewner(m.poles, m.origin[:last], m.shift, m.poles[lo:hi], m.weights[lo:hi])
	for j := lo; j < hi; j++ {
		m.zAt[m.place[j]] = math.Copysign(math.Sqrt(math.Abs(m.weights[j])), m.z[m.kept[j]])
	}
}

// coefficients sets rows [lo, hi) of mix to the eigenvectors of those roots, in
// the basis of the gathered vectors.
func (m *merge) coefficients(lo, hi int) {
	poles := m.poleAt[:len(m.poles)]
	for j := lo; j < hi; j++ {
		row := m.mix.Row(j)[:len(poles)]
		squares := kernels.Cauchy(poles, m.zAt, m.origin[j], m.shift[j], row)
		kernels.Scale(1/math.Sqrt(squares), row, row)
	}
}
