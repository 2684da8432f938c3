package main

import "github.com/mmcloughlin/avo/reg"

var magnitudeFamily = family{"magnitude", []kernel{
	{name: "magnitudes", signature: "(n int, x, results unsafe.Pointer)", amd64: magnitudes},
}}

func magnitudes(g *gen) {
	const unroll = 2
	x, sign, sums, largest := g.param("x"), g.signBit(), g.zeros(unroll), g.zeros(unroll)
	larger := g.pick(g.VMAXPD, g.VMAXPS)
	g.sweep(g.param("n"), unroll, []reg.Register{x}, func(s span) {
		for i, v := range s.loadAll(at(x)) {
			g.VANDNPS(v, sign, v)
			g.add(v, sums[i], sums[i])
			larger(v, largest[i], largest[i])
		}
	})
	larger(largest[1], largest[0], largest[0])
	g.reduce(larger, largest[0])
	results := g.param("results")
	for i, v := range []reg.VecVirtual{g.totalOf(sums), largest[0]} {
		g.pick(g.VMOVSD, g.VMOVSS)(v.AsX(), at(results).Offset(i*g.elem))
	}
}
