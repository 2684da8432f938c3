package main

import "github.com/mmcloughlin/avo/reg"

// surveyFamily serves the first passes over a matrix.
var surveyFamily = family{"survey", []kernel{
	{name: "survey", signature: "(n int, one, huge float64, x, totals unsafe.Pointer)", amd64: survey},
	{name: "convert", signature: "(n int, alpha float64, x, y unsafe.Pointer)", amd64: convert},
}}

// survey counts an element as min(1, huge x), which needs no comparison.
func survey(g *gen) {
	x, one, huge := g.param("x"), g.scalar("one"), g.scalar("huge")
	sum, squares, count, least := g.zeros(2), g.zeros(2), g.zeros(2), g.zeros(1)[0]
	atMost := g.pick(g.VMINPD, g.VMINPS)
	g.sweep(g.param("n"), 2, []reg.Register{x}, func(s span) {
		for i := range s.vectors {
			v := s.load(at(x), i)
			g.add(v, sum[i], sum[i])
			g.fma(v, v, squares[i])
			atMost(least, v, least)
			g.mul(huge, v, v)
			atMost(one, v, v)
			g.add(v, count[i], count[i])
		}
	})
	g.reduce(atMost, least)
	totals := g.param("totals")
	for i, v := range []reg.VecVirtual{g.totalOf(sum), g.totalOf(squares), g.totalOf(count), least} {
		g.pick(g.VMOVSD, g.VMOVSS)(v.AsX(), at(totals).Offset(i*g.elem))
	}
}

// convert reads the target's type and writes the other. n is a multiple of 8.
func convert(g *gen) {
	x, y, alpha, n := g.param("x"), g.param("y"), g.vector(), g.vec/8
	g.VBROADCASTSD(g.slot("alpha"), alpha)
	g.countDown(g.param("n"), n, func() {
		v := g.vector()
		if g.elem == 4 {
			g.VCVTPS2PD(at(x), v)
			g.VMULPD(alpha, v, v)
			g.VMOVUPD(v, at(y))
		} else if g.VMULPD(at(x), alpha, v); g.avx512() {
			g.VCVTPD2PS(v, v.AsY())
			g.VMOVUPS(v.AsY(), at(y))
		} else {
			g.VCVTPD2PSY(v, v.AsX())
			g.VMOVUPS(v.AsX(), at(y))
		}
		g.PREFETCHT0(at(x).Offset(4096))
		g.ADDQ(imm(n*g.elem), x)
		g.ADDQ(imm(n*(12-g.elem)), y)
	})
}
