package main

import "github.com/mmcloughlin/avo/reg"

var vectorFamily = family{"vector", []kernel{
	{name: "dot", signature: "(n int, x, y unsafe.Pointer) float64", amd64: dot, arm64: dotNEON},
	{name: "axpy", signature: "(n int, alpha float64, x, y unsafe.Pointer)", amd64: axpy, arm64: axpyNEON},
	{name: "scale", signature: "(n int, alpha float64, x, y unsafe.Pointer)", amd64: scale, arm64: scaleNEON},
	{name: "rot", signature: "(n int, c, s float64, x, y unsafe.Pointer)", amd64: rot, arm64: rotNEON},
}}

// sweepPair calls body for each vector i of the parameters x and y.
func (g *gen) sweepPair(body func(s span, x, y reg.Register, i int)) {
	x, y := g.param("x"), g.param("y")
	g.sweep(g.param("n"), 4, []reg.Register{x, y}, func(s span) {
		for i := range s.vectors {
			body(s, x, y, i)
		}
	})
}

func dot(g *gen) {
	acc := g.zeros(4)
	g.sweepPair(func(s span, x, y reg.Register, i int) {
		g.fma(s.source(at(y), i), s.load(at(x), i), acc[i])
	})
	g.add(acc[1], acc[0], acc[0])
	g.add(acc[3], acc[2], acc[2])
	g.add(acc[2], acc[0], acc[0])
	g.total(acc[0])
	g.result(acc[0])
}

func axpy(g *gen) {
	alpha := g.scalar("alpha")
	g.sweepPair(func(s span, x, y reg.Register, i int) {
		v := s.load(at(y), i)
		g.fma(s.source(at(x), i), alpha, v)
		s.store(v, at(y), i)
	})
}

func scale(g *gen) {
	alpha := g.scalar("alpha")
	g.sweepPair(func(s span, x, y reg.Register, i int) {
		v := g.vector()
		g.mul(s.source(at(x), i), alpha, v)
		s.store(v, at(y), i)
	})
}

func rot(g *gen) {
	cos, sin := g.scalar("c"), g.scalar("s")
	g.sweepPair(func(s span, x, y reg.Register, i int) {
		u, v, t := s.load(at(x), i), s.load(at(y), i), g.vector()
		g.mul(u, cos, t)
		g.fma(v, sin, t)
		g.mul(v, cos, v)
		g.fnma(u, sin, v)
		s.store(t, at(x), i)
		s.store(v, at(y), i)
	})
}
