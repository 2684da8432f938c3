package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// poissonFamily serves the Kullback-Leibler loss. Every n is whole vectors, and
// every k is positive.
var poissonFamily = family{"poisson", []kernel{
	{name: "mix", signature: "(n, k int, least float64, x, panel, u unsafe.Pointer)", amd64: mix, arm64: mixNEON},
	{name: "quotients", signature: "(n, k int, a, u, panel, p unsafe.Pointer)", amd64: quotients, arm64: quotientsNEON},
	{name: "newton", signature: "(n, k int, keep, floor float64, a, u, panel, terms, x unsafe.Pointer) float64", amd64: newton, arm64: newtonNEON},
	{name: "divergence", signature: "(n int, a, u, table unsafe.Pointer) float64", amd64: divergence, arm64: divergenceNEON},
}}

// wholeVectors walks rows of size bytes, unroll vectors at a time while they
// last. body gets the number of vectors and the offset of the first.
func (g *gen) wholeVectors(size reg.Register, unroll int, body func(vectors int, offset reg.Register)) {
	left, offset := g.copyOf(size), g.GP64()
	g.XORQ(offset, offset)
	for vectors := unroll; ; vectors = 1 {
		g.countDown(left, vectors*g.vec, func() {
			body(vectors, offset)
			g.ADDQ(imm(vectors*g.vec), offset)
		})
		if vectors == 1 {
			return
		}
	}
}

// nth returns the address of vector i after an offset in a row.
func (g *gen) nth(row, offset reg.Register, i int) operand.Mem {
	return indexed(row, offset, 1).Offset(i * g.vec)
}

func mix(g *gen) {
	size, k, least := g.stride("n"), g.param("k"), g.scalar("least")
	x, panel, u := g.param("x"), g.param("panel"), g.param("u")
	g.wholeVectors(size, 4, func(vectors int, offset reg.Register) {
		sums := make([]reg.VecVirtual, vectors)
		for i := range sums {
			sums[i] = g.fetch(least)
		}
		row := g.copyOf(panel)
		g.eachIndex(k, func(j reg.Register) {
			xj := g.spread(indexed(x, j, g.elem))
			for i, sum := range sums {
				g.fma(g.nth(row, offset, i), xj, sum)
			}
			g.ADDQ(size, row)
		})
		for i, sum := range sums {
			g.move(sum, g.nth(u, offset, i))
		}
	})
}

func quotients(g *gen) {
	size, a, u, row, p := g.stride("n"), g.param("a"), g.param("u"), g.param("panel"), g.param("p")
	g.wholeVectors(size, 1, func(_ int, offset reg.Register) {
		v := g.fetch(g.nth(a, offset, 0))
		g.div(g.nth(u, offset, 0), v, v)
		g.move(v, g.nth(u, offset, 0))
	})
	g.eachIndex(g.param("k"), func(j reg.Register) {
		sums := g.zeros(4)
		g.wholeVectors(size, len(sums), func(vectors int, offset reg.Register) {
			for i := range vectors {
				g.fma(g.nth(row, offset, i), g.fetch(g.nth(u, offset, i)), sums[i])
			}
		})
		g.pick(g.VMOVSD, g.VMOVSS)(g.totalOf(sums).AsX(), indexed(p, j, g.elem))
		g.ADDQ(size, row)
	})
}

// newton applies each coordinate's step to u during the pass of the next.
func newton(g *gen) {
	size, a, u, row := g.stride("n"), g.param("a"), g.param("u"), g.param("panel")
	terms, x, previous := g.param("terms"), g.param("x"), g.copyOf(row)
	keep, floor, step, gain := g.scalar("keep"), g.scalar("floor"), g.zeros(1)[0], g.zeros(1)[0]
	g.eachIndex(g.slot("k"), func(j reg.Register) {
		ps, hs, top := g.zeros(2), g.zeros(2), g.zeros(1)[0]
		g.wholeVectors(size, len(ps), func(vectors int, offset reg.Register) {
			for i := range vectors {
				v, t := g.fetch(g.nth(u, offset, i)), g.fetch(g.nth(row, offset, i))
				g.fma(g.nth(previous, offset, i), step, v)
				g.move(v, g.nth(u, offset, i))
				g.div(v, t, t)
				g.atLeast(t, top, top)
				g.mul(g.nth(a, offset, i), t, v)
				g.add(v, ps[i], ps[i])
				g.fma(v, t, hs[i])
			}
		})

		// From here on only the first lane counts.
		scalar := func(m operand.Mem) reg.Register {
			v := g.XMM()
			g.pick(g.VMOVSD, g.VMOVSS)(m, v)
			return v
		}
		p, h := g.totalOf(ps).AsX(), g.totalOf(hs).AsX()
		g.reduce(g.pick(g.VMAXPD, g.VMAXPS), top)
		xj, cost, ridge := scalar(indexed(x, j, g.elem)), scalar(at(terms)), scalar(at(terms).Offset(g.elem))
		slope, least := g.XMM(), g.XMM()
		g.fma(ridge, xj, cost)
		g.sub(cost, p, slope)
		g.add(ridge, h, h)
		g.move(h, p)
		g.fnma(slope, top.AsX(), p)
		g.atLeast(h, p, h)
		g.pick(g.VDIVSD, g.VDIVSS)(h, slope, p)
		g.add(xj, p, p)
		g.mul(keep.AsX(), xj, least)
		g.atLeast(floor.AsX(), least, least)
		g.atLeast(least, p, p)
		g.pick(g.VMOVSD, g.VMOVSS)(p, indexed(x, j, g.elem))
		g.sub(xj, p, p)
		g.fma(slope, p, gain.AsX())
		g.broadcast(p, step)

		g.MOVQ(row, previous)
		g.ADDQ(size, row)
		g.ADDQ(imm(2*g.elem), terms)
	})
	g.result(gain)
}

// The places in the table of constants of divergence, as in package kernels.
const (
	logOne = iota
	logTiny
	logRootHalf
	logShift
	logMagic
	logBias
	logLn2
	logSeries
)

// divergence writes a/u as 2^e m with m between the roots of 1/2 and 2, and sums
// the series log m = 2 atanh((m-1)/(m+1)).
func divergence(g *gen) {
	size, a, u, table := g.stride("n"), g.param("a"), g.param("u"), g.param("table")
	constant := func(i int) reg.VecVirtual { return g.spread(at(table).Offset(i * g.elem)) }
	addBits, mantissa, terms := g.pick(g.VPADDQ, g.VPADDD), operand.U8(52), 10
	if g.elem == 4 {
		mantissa, terms = 23, 4
	}
	one, sum := constant(logOne), g.zeros(1)[0]
	g.wholeVectors(size, 1, func(_ int, offset reg.Register) {
		m, e, t := g.fetch(g.nth(a, offset, 0)), g.vector(), g.vector()
		g.div(g.nth(u, offset, 0), m, m)
		g.atLeast(constant(logTiny), m, m)
		addBits(constant(logShift), m, m)
		g.pick(g.VPSRLQ, g.VPSRLD)(mantissa, m, e)
		g.pick(g.VPSLLQ, g.VPSLLD)(mantissa, e, t)
		g.VXORPS(t, m, m)
		addBits(constant(logRootHalf), m, m)
		g.VORPS(constant(logMagic), e, e) // an integer in the low bits of a float
		g.sub(constant(logBias), e, e)

		g.add(one, m, t)
		g.sub(one, m, m)
		g.div(t, m, m)
		g.mul(m, m, t)
		series := constant(logSeries + terms - 1)
		for i := terms - 2; i >= 0; i-- {
			next := constant(logSeries + i)
			g.fma(series, t, next)
			series = next
		}
		g.mul(series, m, m)
		g.fma(constant(logLn2), e, m)
		g.fma(g.nth(a, offset, 0), m, sum)
	})
	g.total(sum)
	g.result(sum)
}
