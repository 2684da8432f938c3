package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The operations on amd64 registers that kernels share.

// div sets z to x/y.
func (g *gen) div(y, x, z operand.Op) { g.pick(g.VDIVPD, g.VDIVPS)(y, x, z) }

// atLeast sets z to the larger of x and floor, and to floor if x is NaN.
func (g *gen) atLeast(floor, x, z operand.Op) { g.pick(g.VMAXPD, g.VMAXPS)(floor, x, z) }

// copyOf returns a new general register with the value of r.
func (g *gen) copyOf(r reg.Register) reg.Register {
	c := g.GP64()
	g.MOVQ(r, c)
	return c
}

// fetch returns the vector at m in a new register.
func (g *gen) fetch(m operand.Op) reg.VecVirtual {
	v := g.vector()
	g.move(m, v)
	return v
}

// spread returns the element at m in every lane of a new register.
func (g *gen) spread(m operand.Mem) reg.VecVirtual {
	v := g.vector()
	g.broadcast(m, v)
	return v
}

// splat returns a new register with the element at base+offset in every lane.
func (g *gen) splat(base reg.Register, offset int) reg.VecVirtual {
	return g.spread(at(base).Offset(offset))
}

// constant returns a new register with the float64 x in every lane.
func (g *gen) constant(x float64) reg.VecVirtual {
	v, bits := g.vector(), g.GP64()
	g.MOVQ(operand.U64(math.Float64bits(x)), bits)
	g.VMOVQ(bits, v.AsX())
	g.broadcast(v.AsX(), v)
	return v
}

// signBit returns a vector of negative zeros.
func (g *gen) signBit() reg.VecVirtual {
	v := g.vector()
	g.VPCMPEQD(v.AsX(), v.AsX(), v.AsX())
	g.pick(g.VPSLLQ, g.VPSLLD)(operand.U8(8*g.elem-1), v.AsX(), v.AsX())
	g.broadcast(v.AsX(), v)
	return v
}

// total adds up the lanes of v, which it destroys, into the first one.
func (g *gen) total(v reg.VecVirtual) { g.reduce(g.add, v) }

// totalOf adds up every lane of the vectors, which it destroys.
func (g *gen) totalOf(vs []reg.VecVirtual) reg.VecVirtual {
	for _, v := range vs[1:] {
		g.add(v, vs[0], vs[0])
	}
	g.total(vs[0])
	return vs[0]
}

// reduce combines the lanes of v by op, into the first one.
func (g *gen) reduce(op func(...operand.Op), v reg.VecVirtual) {
	t := g.vector()
	if g.avx512() {
		g.VEXTRACTF64X4(operand.U8(1), v, t.AsY())
		op(t.AsY(), v.AsY(), v.AsY())
		g.VEXTRACTF32X4(operand.U8(1), v.AsY(), t.AsX())
	} else {
		g.VEXTRACTF128(operand.U8(1), v, t.AsX())
	}
	op(t.AsX(), v.AsX(), v.AsX())
	g.VUNPCKHPD(v.AsX(), v.AsX(), t.AsX())
	op(t.AsX(), v.AsX(), v.AsX())
	if g.elem == 4 {
		g.VMOVSHDUP(v.AsX(), t.AsX())
		op(t.AsX(), v.AsX(), v.AsX())
	}
}

// whereLess compares float64 lanes, and returns a function that copies one register
// to another in the lanes where x < y.
func (g *gen) whereLess(x, y reg.VecVirtual) func(from operand.Op, to reg.VecVirtual) {
	const less = operand.U8(0x11)
	if g.avx512() {
		mask := g.K()
		g.VCMPPD(less, y, x, mask)
		return func(from operand.Op, to reg.VecVirtual) { g.VBLENDMPD(from, to, mask, to) }
	}
	mask := g.vector()
	g.VCMPPD(less, y, x, mask)
	return func(from operand.Op, to reg.VecVirtual) { g.VBLENDVPD(mask, from, to, to) }
}
