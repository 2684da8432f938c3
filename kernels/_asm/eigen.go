package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

var eigenFamily = family{"eigen", []kernel{
	{name: "sturm", signature: "(n int, d, squares, x, counts unsafe.Pointer)", amd64: sturm, arm64: sturmNEON, only64: true},
	{name: "twist", signature: "(n int, d, off unsafe.Pointer, m int, x, residuals, z unsafe.Pointer, ldz int, scratch unsafe.Pointer)", amd64: twist, only64: true},
	{name: "secular", signature: "(n int, d, w unsafe.Pointer, m int, origin, shift, sums unsafe.Pointer)", amd64: secular, arm64: secularNEON, only64: true},
	{name: "loewner", signature: "(n int, d, origin, shift unsafe.Pointer, m int, x, y unsafe.Pointer)", amd64: loewner, arm64: loewnerNEON, only64: true},
	{name: "cauchy", signature: "(n int, d, z unsafe.Pointer, origin, shift float64, y unsafe.Pointer) float64", amd64: cauchy, arm64: cauchyNEON, only64: true},
}}

// Constants that package kernels also has.
const (
	sturmBatch   = 32
	secularBatch = 8
	nudge        = 0x1p-104
	flush        = 0x1p-400
)

// The Sturm kernels follow sturmChains vectors of points at once, to hide latency.
// They rescale after sturmRows rows, in which a polynomial cannot underflow.
const (
	sturmChains = 4
	sturmRows   = 8
)

// sturm counts the changes of sign along the leading minors, of which p is the
// last and q the one before.
func sturm(g *gen) {
	x, counts, points, exponent := g.param("x"), g.param("counts"), g.GP64(), g.constant(math.Inf(1))
	g.MOVQ(imm(sturmBatch), points)
	g.countDown(points, sturmChains*g.lanes(), func() {
		n, d, squares := g.param("n"), g.param("d"), g.param("squares")
		var p []reg.VecVirtual
		for range sturmChains {
			p = append(p, g.constant(1))
		}
		q, changes := g.zeros(sturmChains), g.zeros(sturmChains)
		rows := func(count int) {
			for i := range count {
				diagonal, square := g.splat(d, i*g.elem), g.splat(squares, i*g.elem)
				for c := range p {
					t := g.vector()
					g.sub(at(x).Offset(c*g.vec), diagonal, t)
					g.mul(square, q[c], q[c])
					g.VFMSUB231PD(t, p[c], q[c])
					g.VXORPD(p[c], q[c], t)
					g.VPSRLQ(operand.U8(63), t, t)
					g.VPADDQ(t, changes[c], changes[c])
				}
				p, q = q, p
			}
			g.ADDQ(imm(count*g.elem), d)
			g.ADDQ(imm(count*g.elem), squares)
		}
		g.countDown(n, sturmRows, func() {
			rows(sturmRows)
			for c := range p {
				// To invert the bits of an exponent is about to negate it.
				s, t := g.vector(), g.vector()
				g.VANDPD(exponent, p[c], s)
				g.VANDPD(exponent, q[c], t)
				g.VMAXPD(s, t, t)
				g.VXORPD(exponent, t, t)
				g.mul(t, p[c], p[c])
				g.mul(t, q[c], q[c])
			}
		})
		g.countDown(n, 2, func() { rows(2) })
		g.countDown(n, 1, func() { rows(1) })
		for c, sum := range changes {
			g.move(sum, at(counts).Offset(c*g.vec))
		}
		g.ADDQ(imm(sturmChains*g.vec), x)
		g.ADDQ(imm(sturmChains*g.vec), counts)
	})
}

// twist gives each value a lane. A row of scratch is two vectors, for the ways up and
// down: first the ratios of neighbouring elements, and then their running products,
// which are 1 on the far side of the twist.
func twist(g *gen) {
	xs, residuals, zs := g.param("x"), g.param("residuals"), g.param("z")
	g.sweep(g.param("m"), 1, []reg.Register{xs, residuals, zs}, func(s span) {
		x := s.load(at(xs), 0)
		pivot, row := g.leastPivot(x)
		g.runningProducts(row)

		unit := g.zeros(1)[0]
		g.fromBothEnds(func(top, _ twistRow) {
			v := g.fetch(top.up())
			g.mul(top.down(), v, v)
			g.move(v, top.up())
			g.fma(v, v, unit)
		})
		g.VSQRTPD(unit, unit)
		g.VDIVPD(unit, g.constant(1), unit)
		z, ldz := g.copyOf(zs), g.stride("ldz")
		g.fromBothEnds(func(top, _ twistRow) {
			v := g.vector()
			g.mul(top.up(), unit, v)
			s.store(v, at(z), 0)
			g.ADDQ(ldz, z)
		})
		g.mul(unit, pivot, pivot)
		g.fma(unit, pivot, x)
		s.store(x, at(xs), 0)
		g.VANDNPD(pivot, g.signBit(), pivot)
		s.store(pivot, at(residuals), 0)
	})
}

// A twistRow is the index of a row, and a pointer to its scratch.
type twistRow struct {
	*gen
	index, scratch reg.Register
}

func (r twistRow) up() operand.Mem   { return at(r.scratch) }
func (r twistRow) down() operand.Mem { return at(r.scratch).Offset(r.vec) }

// entry returns the row's element of an array, or a later one, in every lane.
func (r twistRow) entry(array reg.Register, later int) reg.VecVirtual {
	return r.spread(indexed(array, r.index, r.elem).Offset(later * r.elem))
}

// fromBothEnds runs body for each row from the top, and its match from the bottom.
func (g *gen) fromBothEnds(body func(top, bottom twistRow)) {
	top, bottom := twistRow{g, g.GP64(), g.param("scratch")}, twistRow{g, g.param("n"), g.GP64()}
	g.XORQ(top.index, top.index)
	g.IMUL3Q(imm(2*g.vec), bottom.index, bottom.scratch)
	g.ADDQ(top.scratch, bottom.scratch)
	g.countDown(bottom.index, 1, func() {
		g.SUBQ(imm(2*g.vec), bottom.scratch)
		body(top, bottom)
		g.INCQ(top.index)
		g.ADDQ(imm(2*g.vec), top.scratch)
	})
}

// leastPivot fills the scratch with ratios, and returns the least pivot and its row.
// The index of bottom is one past its row.
func (g *gen) leastPivot(x reg.VecVirtual) (pivot, row reg.VecVirtual) {
	d, off := g.param("d"), g.param("off")
	ratios, tiny := g.zeros(2), g.constant(nudge)
	eliminate := func(ratio, diagonal, behind, ahead reg.VecVirtual, to operand.Mem) {
		g.sub(diagonal, x, diagonal)
		g.fnma(behind, ratio, diagonal)
		g.add(tiny, diagonal, diagonal)
		g.VDIVPD(diagonal, ahead, ratio)
		g.move(ratio, to)
	}
	g.fromBothEnds(func(top, bottom twistRow) {
		eliminate(ratios[0], top.entry(d, 0), top.entry(off, 0), top.entry(off, 1), top.up())
		eliminate(ratios[1], bottom.entry(d, -1), bottom.entry(off, 0), bottom.entry(off, -1), bottom.down())
	})

	// A row's pivot takes the ratios of its neighbours. The last has none below it.
	state, least, one, sign := g.zeros(4), g.constant(math.Inf(1)), g.constant(1), g.signBit()
	pivot, row = state[0], state[1]
	above, index := state[2], state[3]
	g.fromBothEnds(func(top, bottom twistRow) {
		p, size, last := top.entry(d, 0), g.vector(), g.label("last")
		g.sub(x, p, p)
		g.fma(top.entry(off, 0), above, p)
		g.move(top.up(), above)
		g.CMPQ(bottom.index, imm(1))
		g.JE(last)
		g.fma(top.down().Offset(2*g.vec), top.entry(off, 1), p)
		g.here(last)
		g.VANDNPD(p, sign, size)
		take := g.whereLess(size, least)
		take(p, pivot)
		take(index, row)
		g.VMINPD(least, size, least)
		g.add(one, index, index)
	})
	return pivot, row
}

// runningProducts multiplies up the ratios, outwards from the given row.
func (g *gen) runningProducts(row reg.VecVirtual) {
	one, tiny, upward, downward := g.constant(1), g.constant(flush), g.constant(1), g.constant(1)
	first, last := g.zeros(1)[0], g.vector()
	g.VCVTSI2SDQ(g.param("n"), first.AsX(), last.AsX())
	g.broadcast(last.AsX(), last)
	extend := func(product, x, y reg.VecVirtual, m operand.Mem) {
		ratio := g.fetch(one)
		g.whereLess(x, y)(m, ratio)
		g.VFMADD213PD(tiny, ratio, product)
		g.sub(tiny, product, product)
		g.move(product, m)
	}
	g.fromBothEnds(func(top, bottom twistRow) {
		g.sub(one, last, last)
		extend(upward, last, row, bottom.up())
		extend(downward, row, first, top.down())
		g.add(one, first, first)
	})
}

// secular gives each point a lane, so that no sum crosses lanes.
func secular(g *gen) {
	origins, shifts, sums := g.param("origin"), g.param("shift"), g.param("sums")
	zero, one := g.zeros(1)[0], g.constant(1)
	g.sweep(g.param("m"), 1, []reg.Register{origins, shifts, sums}, func(s span) {
		origin, shift, acc := s.load(at(origins), 0), s.load(at(shifts), 0), g.zeros(4)
		d, w := g.param("d"), g.param("w")
		g.countDown(g.param("n"), 1, func() {
			r, weight, term, side := g.splat(d, 0), g.splat(w, 0), g.vector(), g.vector()
			g.sub(origin, r, r)
			g.sub(shift, r, r)
			g.VDIVPD(r, one, r)
			g.mul(r, weight, term)
			g.VMINPD(zero, r, side)
			g.fma(side, weight, acc[0])
			g.fma(side, term, acc[1])
			g.VMAXPD(zero, r, side)
			g.fma(side, weight, acc[2])
			g.fma(side, term, acc[3])
			g.ADDQ(imm(g.elem), d)
			g.ADDQ(imm(g.elem), w)
		})
		for i, sum := range acc {
			g.move(sum, at(sums).Offset(i*secularBatch*g.elem))
		}
	})
}

func loewner(g *gen) {
	xs, ys := g.param("x"), g.param("y")
	g.sweep(g.param("m"), 1, []reg.Register{xs, ys}, func(s span) {
		x, y := s.load(at(xs), 0), s.load(at(ys), 0)
		d, origin, shift := g.param("d"), g.param("origin"), g.param("shift")
		g.countDown(g.param("n"), 1, func() {
			left, right, ratio := g.splat(d, 0), g.splat(d, g.elem), g.splat(origin, 0)
			g.sub(left, x, left)
			g.sub(x, right, right)
			g.VMAXPD(left, right, right)
			g.sub(x, ratio, ratio)
			g.add(g.splat(shift, 0), ratio, ratio)
			g.VDIVPD(right, ratio, ratio)
			g.mul(ratio, y, y)
			for _, p := range []reg.Register{d, origin, shift} {
				g.ADDQ(imm(g.elem), p)
			}
		})
		s.store(y, at(ys), 0)
	})
}

func cauchy(g *gen) {
	d, z, y := g.param("d"), g.param("z"), g.param("y")
	origin, shift, sum := g.scalar("origin"), g.scalar("shift"), g.zeros(1)[0]
	g.sweep(g.param("n"), 1, []reg.Register{d, z, y}, func(s span) {
		x := s.load(at(d), 0)
		g.sub(origin, x, x)
		g.sub(shift, x, x)
		g.VDIVPD(x, s.load(at(z), 0), x)
		s.store(x, at(y), 0)
		// A lane past the end may hold 0/0.
		if s.mask != nil && g.avx512() {
			g.VMOVUPD_Z(x, s.mask, x)
		} else if s.mask != nil {
			g.VANDPD(x, s.mask, x)
		}
		g.fma(x, x, sum)
	})
	g.total(sum)
	g.result(sum)
}
