package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// screenFamily serves the search for near vectors. It works on bytes, so one
// variant for each tier is enough.
var screenFamily = family{"screen", []kernel{
	{name: "screen", signature: "(quads, offset int, a, x, scales, bar, above unsafe.Pointer)", amd64: screen, only64: true},
}}

// screenRows is ScreenRows of package kernels.
const screenRows = 64

func screen(g *gen) {
	a, x, ones, lanes := g.param("a"), g.param("x"), g.vector(), g.vec/4
	one := g.GP32()
	g.MOVL(operand.U32(1), one)
	g.VMOVD(one, ones.AsX())
	g.VPBROADCASTW(ones.AsX(), ones)
	sums := make([]reg.VecVirtual, screenRows/lanes)
	offset := g.XMM()
	g.VMOVQ(g.slot("offset"), offset)
	for i := range sums {
		sums[i] = g.vector()
		g.VBROADCASTSS(offset, sums[i])
	}
	g.countDown(g.param("quads"), 1, func() {
		quad := g.vector()
		g.VPBROADCASTD(at(x), quad)
		for i, sum := range sums {
			v := g.vector()
			g.VMOVUPS(at(a).Offset(i*g.vec), v)
			g.VPMADDUBSW(quad, v, v)
			g.VPMADDWD(ones, v, v)
			g.VPADDD(v, sum, sum)
		}
		g.ADDQ(imm(4*screenRows), a)
		g.ADDQ(imm(4), x)
	})

	const greater = operand.U8(0x1e)
	scales, above, bar, bits := g.param("scales"), g.param("above"), g.vector(), g.GP32()
	g.VBROADCASTSS(at(g.param("bar")), bar)
	for i, sum := range sums {
		g.VCVTDQ2PS(sum, sum)
		g.VMULPS(at(scales).Offset(i*g.vec), sum, sum)
		if g.avx512() {
			k := g.K()
			g.VCMPPS(greater, bar, sum, k)
			g.KMOVW(k, at(above).Offset(2*i))
		} else {
			g.VCMPPS(greater, bar, sum, sum)
			g.VMOVMSKPS(sum, bits)
			g.MOVB(bits.As8(), at(above).Offset(i))
		}
	}
}
