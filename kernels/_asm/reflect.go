package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

var reflectFamily = family{"reflect", []kernel{
	{name: "symStep", signature: "(first, n int, a unsafe.Pointer, lda int, u, w, v, y unsafe.Pointer)", amd64: symStep, arm64: symStepNEON, only64: true},
	{name: "chase", signature: "(a unsafe.Pointer, lda int, u, next, head unsafe.Pointer)", amd64: chase, arm64: chaseNEON, only64: true},
	{name: "reflectPair", signature: "(m, n int, u, v, a unsafe.Pointer, lda int)", amd64: reflectPair, arm64: reflectPairNEON, only64: true},
}}

// Constants that package kernels also has.
const (
	symBlock    = 8
	bandwidth   = 16
	negligible  = 0x1p-160
	pairVectors = 3
)

// symStep takes a few rows at a time. i and j are a row and a column, in bytes.
func symStep(g *gen) {
	rows := g.lanes() / 2
	a, u, w, v, y := g.param("a"), g.param("u"), g.param("w"), g.param("v"), g.param("y")
	s, i, j, lo, lda, next := span{g, 1, nil}, g.stride("first"), g.GP64(), g.GP64(), g.stride("lda"), g.label("rows")
	g.here(next)
	var ptrs []reg.Register
	var ui, wi, vi []reg.VecVirtual
	for r := range rows {
		element := func(vector reg.Register) reg.VecVirtual { return g.spread(indexed(vector, i, 1).Offset(r * g.elem)) }
		ptrs, ui, wi, vi = append(ptrs, g.copyOf(a)), append(ui, element(u)), append(wi, element(w)), append(vi, element(v))
		g.ADDQ(lda, a)
	}
	acc := g.zeros(rows)
	columns := func(mirrored bool) {
		uj, wj, vj, yj := s.load(indexed(u, j, 1), 0), s.load(indexed(w, j, 1), 0), s.load(indexed(v, j, 1), 0), s.load(indexed(y, j, 1), 0)
		for r, p := range ptrs {
			x := s.load(indexed(p, j, 1), 0)
			g.fnma(wj, ui[r], x)
			g.fnma(uj, wi[r], x)
			s.store(x, indexed(p, j, 1), 0)
			g.fma(x, vi[r], yj)
			if mirrored {
				g.fma(x, vj, acc[r])
			}
		}
		s.store(yj, indexed(y, j, 1), 0)
		g.ADDQ(imm(g.vec), j)
	}
	loop, diagonal := g.label("loop"), g.label("diagonal")
	g.XORQ(j, j)
	g.MOVQ(i, lo)
	g.ANDQ(imm(-symBlock*g.elem), lo)
	g.JZ(diagonal)
	g.here(loop)
	columns(true)
	g.CMPQ(j, lo)
	g.JL(loop)
	g.here(diagonal)
	for range symBlock / g.lanes() {
		columns(false)
	}
	for r, sum := range acc {
		yi := indexed(y, i, 1).Offset(r * g.elem)
		g.total(sum)
		g.VADDSD(yi, sum.AsX(), sum.AsX())
		g.VMOVSD(sum.AsX(), yi)
	}
	g.ADDQ(imm(rows*g.elem), i)
	g.CMPQ(i, g.stride("n"))
	g.JL(next)
}

// A bulge is the operands of chase. A row of a block is its span.
type bulge struct {
	span
	a, lda, u reg.Register
}

// chase reloads little that it has stored: a load would wait for a store that crosses
// a cache line, and for all the work before that.
func chase(g *gen) {
	c := bulge{span{g, bandwidth / g.lanes(), nil}, g.param("a"), g.stride("lda"), g.param("u")}
	above := g.copyOf(c.a)
	g.ADDQ(c.lda, c.a)
	if !g.avx512() {
		c.diagonal()
	}
	sums, lastRow := c.weighted(0)
	reflected := func(i int, row operand.Mem) []reg.VecVirtual {
		x, ui := c.loadAll(row), c.splat(c.u, i*c.elem)
		for j := range x {
			c.fnma(sums[j], ui, x[j])
		}
		return x
	}
	next := reflected(bandwidth-1, lastRow)
	c.householder(next)
	if g.avx512() {
		c.diagonal() // with registers to spare, it fills the wait for the square roots
	}
	c.eachRow(0, func(i int, row operand.Mem) {
		x := reflected(i, row)
		dot := c.dot(x, next)
		for j := range x {
			c.fnma(next[j], dot, x[j])
			c.store(x[j], row, j)
		}
		c.VMOVHPD(c.lastTwo(x).AsX(), at(above).Offset((bandwidth+i)*c.elem))
	})
}

// lastTwo returns a register that starts with the last two elements of a row.
func (c bulge) lastTwo(x []reg.VecVirtual) reg.VecVirtual {
	v := c.vector()
	if c.avx512() {
		c.VEXTRACTF64X2(operand.U8(3), x[len(x)-1], v.AsX())
	} else {
		c.VEXTRACTF128(operand.U8(1), x[len(x)-1], v.AsX())
	}
	return v
}

// eachRow runs body on the rows of the block that starts at a column.
func (c bulge) eachRow(column int, body func(i int, row operand.Mem)) {
	row := c.copyOf(c.a)
	for i := range bandwidth {
		if i > 0 {
			c.ADDQ(c.lda, row)
		}
		body(i, at(row).Offset(column*c.elem))
	}
}

// weighted returns u' times a block, and the address of its last row.
func (c bulge) weighted(column int) (sums []reg.VecVirtual, lastRow operand.Mem) {
	acc := [2][]reg.VecVirtual{c.zeros(c.vectors), c.zeros(c.vectors)}
	c.eachRow(column, func(i int, row operand.Mem) {
		ui := c.splat(c.u, i*c.elem)
		for j, sum := range acc[i%2] {
			c.fma(c.source(row, j), ui, sum)
		}
		lastRow = row
	})
	for j, sum := range acc[0] {
		c.add(acc[1][j], sum, sum)
	}
	return acc[0], lastRow
}

// dot returns the inner product of two rows in every lane.
func (c bulge) dot(x, y []reg.VecVirtual) reg.VecVirtual {
	sum, other := c.vector(), c.vector()
	c.mul(x[0], y[0], sum)
	for j := 1; j < len(x); j++ {
		c.fma(x[j], y[j], sum)
	}
	if c.avx512() {
		c.VSHUFF64X2(operand.U8(0x4e), sum, sum, other)
		c.add(other, sum, sum)
	}
	c.VPERMPD(operand.U8(0x4e), sum, other)
	c.add(other, sum, sum)
	c.VPERMILPD(operand.U8(0x55), sum, other)
	c.add(other, sum, sum)
	return sum
}

// householder replaces the row x by its reflector, and stores that in next.
func (c bulge) householder(x []reg.VecVirtual) {
	last, next, pivot := c.vectors-1, at(c.param("next")), c.lastTwo(x)
	c.VPERMILPD(operand.U8(1), pivot.AsX(), pivot.AsX())
	head := c.load(at(c.param("head")), last)
	c.mul(head, x[last], x[last])
	squares, scale, done := c.dot(x, x), c.zeros(1)[0], c.label("scaled")
	c.VUCOMISD(c.constant(negligible*negligible).AsX(), squares.AsX())
	c.JLS(done)
	norm, sign, p := squares.AsX(), c.signBit().AsX(), pivot.AsX()
	c.VFMADD231SD(p, p, norm)
	c.VSQRTSD(norm, norm, norm)
	c.VANDPD(p, sign, sign)
	c.VORPD(sign, norm, norm)
	c.VADDSD(norm, p, p)
	c.VMULSD(p, norm, norm)
	c.VSQRTSD(norm, norm, norm)
	c.VDIVSD(norm, c.constant(1).AsX(), norm)
	c.broadcast(norm, scale)
	c.broadcast(p, pivot)
	c.here(done)
	c.fnma(head, pivot, pivot) // leaves the last lane
	c.add(pivot, x[last], x[last])
	for j := range x {
		c.mul(scale, x[j], x[j])
		c.store(x[j], next, j)
	}
}

// diagonal reflects both sides of D, as D - u w' - w u'.
func (c bulge) diagonal() {
	room := at(c.GP64())
	c.LEAQ(c.AllocLocal(bandwidth*c.elem+c.vec).Offset(c.vec-1), room.Base)
	c.ANDQ(imm(-c.vec), room.Base)
	w, _ := c.weighted(bandwidth)
	u := c.loadAll(at(c.u))
	half := c.dot(w, u)
	c.mul(c.constant(0.5), half, half)
	for j := range w {
		c.fnma(u[j], half, w[j])
		c.store(w[j], room, j)
	}
	c.eachRow(bandwidth, func(i int, row operand.Mem) {
		ui, wi := c.splat(c.u, i*c.elem), c.spread(room.Offset(i*c.elem))
		for j := range w {
			x := c.load(row, j)
			c.fnma(w[j], ui, x)
			c.fnma(u[j], wi, x)
			c.store(x, row, j)
		}
	})
}

// reflectPair takes u'A, v'A and u'v in one pass, and updates A in a second.
func reflectPair(g *gen) {
	lda := g.stride("lda")
	g.forWidths(g.param("n"), pairVectors, func(s span) {
		pass := func(body func(i int, ui, vi reg.VecVirtual, row operand.Mem)) {
			m, u, v, row := g.param("m"), g.param("u"), g.param("v"), g.param("a")
			for _, unroll := range []int{4, 1} {
				g.countDown(m, unroll, func() {
					for i := range unroll {
						body(i, g.splat(u, i*g.elem), g.splat(v, i*g.elem), at(row))
						g.ADDQ(lda, row)
					}
					g.ADDQ(imm(unroll*g.elem), u)
					g.ADDQ(imm(unroll*g.elem), v)
				})
			}
		}
		// Even and odd rows have their own sums if registers allow, to hide latency.
		n := s.vectors
		sets := [][]reg.VecVirtual{g.zeros(2*n + 1)}
		if g.avx512() || n == 1 {
			sets = append(sets, g.zeros(2*n+1))
		}
		pass(func(i int, ui, vi reg.VecVirtual, row operand.Mem) {
			acc := sets[i%len(sets)]
			g.fma(ui, vi, acc[2*n])
			for j := range n {
				x := s.load(row, j)
				g.fma(x, ui, acc[j])
				g.fma(x, vi, acc[n+j])
			}
		})
		sums := sets[0]
		for _, other := range sets[1:] {
			for j, sum := range sums {
				g.add(other[j], sum, sum)
			}
		}
		for j := range n {
			g.fnma(sums[j], sums[2*n], sums[n+j])
		}
		pass(func(_ int, ui, vi reg.VecVirtual, row operand.Mem) {
			for j := range n {
				x := s.load(row, j)
				g.fnma(sums[j], ui, x)
				g.fnma(sums[n+j], vi, x)
				s.store(x, row, j)
			}
		})
	})
}
