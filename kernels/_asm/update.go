package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// sweepVectors is the width of the tile of a sweep, as in package kernels.
const sweepVectors = 4

// eachWidth is that of sweepEach, in elements.
const eachWidth = 16

// updateFamily serves non-negative least squares.
var updateFamily = family{"update", []kernel{
	{name: "sweep", signature: "(k int, gram, shift, inverse, b, x unsafe.Pointer) float64", amd64: sweep, arm64: sweepNEON},
	{name: "sweepEach", signature: "(k int, least float64, gram, shift, ridge, b, x unsafe.Pointer) float64", amd64: sweepEach, arm64: sweepEachNEON},
	{name: "rescale", signature: "(n int, floor float64, num, den, x unsafe.Pointer)", amd64: rescale, arm64: rescaleNEON},
	{name: "extrapolate", signature: "(n int, beta, keep float64, next, last, ahead unsafe.Pointer)", amd64: extrapolate, arm64: extrapolateNEON},
	{name: "collect", signature: "(m int, indices unsafe.Pointer, n int, src unsafe.Pointer, lds int, dst unsafe.Pointer, ldd int)", amd64: collect, arm64: collectNEON},
}}

// eachIndex runs body for j from 0 to n-1, where n > 0.
func (g *gen) eachIndex(n operand.Op, body func(j reg.Register)) {
	j, loop := g.GP64(), g.label("index")
	g.XORQ(j, j)
	g.here(loop)
	body(j)
	g.INCQ(j)
	g.CMPQ(j, n)
	g.JL(loop)
}

func sweep(g *gen) {
	k, gram, shift, inverse := g.param("k"), g.param("gram"), g.param("shift"), g.param("inverse")
	b, x := g.param("b"), g.param("x")
	xj, rowBytes := g.copyOf(x), sweepVectors*g.vec
	gain, zero := g.zeros(1)[0], g.zeros(1)[0]
	g.eachIndex(k, func(j reg.Register) {
		// Even and odd terms have sums of their own, to hide the latency.
		slope := [2][]reg.VecVirtual{make([]reg.VecVirtual, sweepVectors), g.zeros(sweepVectors)}
		s := g.spread(indexed(shift, j, g.elem))
		for i := range sweepVectors {
			slope[0][i] = g.vector()
			g.add(at(b).Offset(i*g.vec), s, slope[0][i])
		}
		terms, xl := g.copyOf(k), g.copyOf(x)
		for _, group := range []int{2, 1} {
			g.countDown(terms, group, func() {
				for u := range group {
					c := g.spread(at(gram).Offset(u * g.elem))
					for i, sum := range slope[u] {
						g.fnma(at(xl).Offset(u*rowBytes+i*g.vec), c, sum)
					}
				}
				g.ADDQ(imm(group*g.elem), gram)
				g.ADDQ(imm(group*rowBytes), xl)
			})
		}
		inv := g.spread(indexed(inverse, j, g.elem))
		for i, r := range slope[0] {
			cell, v := at(xj).Offset(i*g.vec), slope[1][i]
			g.add(v, r, r)
			g.move(cell, v)
			g.fma(r, inv, v)
			g.atLeast(zero, v, v)
			step := g.vector()
			g.sub(cell, v, step)
			g.move(v, cell)
			g.fma(step, r, gain)
		}
		g.ADDQ(imm(rowBytes), b)
		g.ADDQ(imm(rowBytes), xj)
	})
	g.total(gain)
	g.result(gain)
}

func sweepEach(g *gen) {
	k, gram, shift, ridge := g.param("k"), g.param("gram"), g.param("shift"), g.param("ridge")
	b, x, least := g.param("b"), g.param("x"), g.scalar("least")
	xj, diagonal, rowBytes := g.copyOf(x), g.copyOf(gram), eachWidth*g.elem
	gain, zero, across := g.zeros(1)[0], g.zeros(1)[0], g.GP64()
	g.IMUL3Q(imm(rowBytes), k, across)
	g.eachIndex(k, func(j reg.Register) {
		slopes, s := g.zeros(eachWidth/g.lanes()), g.spread(indexed(shift, j, g.elem))
		for i, slope := range slopes {
			g.add(at(b).Offset(i*g.vec), s, slope)
		}
		xl := g.copyOf(x)
		g.countDown(g.copyOf(k), 1, func() {
			for i, slope := range slopes {
				g.fnma(at(xl).Offset(i*g.vec), g.fetch(at(gram).Offset(i*g.vec)), slope)
			}
			g.ADDQ(imm(rowBytes), gram)
			g.ADDQ(imm(rowBytes), xl)
		})
		r := g.spread(indexed(ridge, j, g.elem))
		for i, slope := range slopes {
			cell, v := at(xj).Offset(i*g.vec), g.vector()
			g.fnma(cell, r, slope)
			g.add(at(diagonal).Offset(i*g.vec), r, v)
			g.atLeast(least, v, v)
			g.div(v, slope, v)
			g.add(cell, v, v)
			g.atLeast(zero, v, v)
			step := g.vector()
			g.sub(cell, v, step)
			g.move(v, cell)
			g.fma(step, slope, gain)
		}
		g.LEAQ(indexed(diagonal, across, 1).Offset(rowBytes), diagonal)
		g.ADDQ(imm(rowBytes), b)
		g.ADDQ(imm(rowBytes), xj)
	})
	g.total(gain)
	g.result(gain)
}

func rescale(g *gen) {
	floor, num, den, x := g.scalar("floor"), g.param("num"), g.param("den"), g.param("x")
	g.sweep(g.param("n"), 2, []reg.Register{num, den, x}, func(s span) {
		for i := range s.vectors {
			v := s.load(at(num), i)
			g.div(s.source(at(den), i), v, v)
			g.mul(s.source(at(x), i), v, v)
			g.atLeast(floor, v, v)
			s.store(v, at(x), i)
		}
	})
}

func extrapolate(g *gen) {
	beta, keep := g.scalar("beta"), g.scalar("keep")
	next, last, ahead := g.param("next"), g.param("last"), g.param("ahead")
	g.sweep(g.param("n"), 2, []reg.Register{next, last, ahead}, func(s span) {
		for i := range s.vectors {
			v, step, floor := s.load(at(next), i), g.vector(), g.vector()
			g.sub(s.source(at(last), i), v, step)
			s.store(v, at(last), i)
			g.mul(v, keep, floor)
			g.fma(step, beta, v)
			g.atLeast(floor, v, v)
			s.store(v, at(ahead), i)
		}
	})
}

// collect transposes two squares of 16 bytes a side at once, in the halves of
// AVX2 registers. It does so on both tiers: wider vectors would need more row
// pointers than there are registers.
func collect(g *gen) {
	side := 16 / g.elem
	for _, name := range []string{"lds", "ldd"} {
		g.MOVQ(g.stride(name), g.slot(name))
	}
	indices, dst := g.param("indices"), g.param("dst")
	g.countDown(g.slot("m"), 2*side, func() {
		rows := make([]reg.Register, 2*side)
		for i := range rows {
			row := g.GP64()
			g.MOVL(at(indices).Offset(4*i), row.As32())
			g.IMULQ(g.slot("lds"), row)
			g.ADDQ(g.slot("src"), row)
			rows[i] = row
		}
		out, j, loop := g.copyOf(dst), g.GP64(), g.label("loop")
		g.XORQ(j, j)
		g.here(loop)
		vs := make([]reg.VecVirtual, side)
		for i := range vs {
			vs[i] = g.YMM()
			g.VMOVUPS(indexed(rows[i], j, g.elem), vs[i].AsX())
			g.VINSERTF128(operand.U8(1), indexed(rows[i+side], j, g.elem), vs[i], vs[i])
		}
		for range side / 2 { // a transposition is log2(side) perfect shuffles
			vs = g.interleave(vs)
		}
		for _, v := range vs {
			g.VMOVUPS(v, at(out))
			g.ADDQ(g.slot("ldd"), out)
		}
		g.ADDQ(imm(side), j)
		g.CMPQ(j, g.slot("n"))
		g.JL(loop)
		g.ADDQ(imm(8*side), indices)
		g.ADDQ(imm(32), dst)
	})
}

// interleave shuffles the first half of vs with the second, like a pack of cards.
func (g *gen) interleave(vs []reg.VecVirtual) (out []reg.VecVirtual) {
	for i, v := range vs[:len(vs)/2] {
		low, high := g.YMM(), g.YMM()
		g.pick(g.VUNPCKLPD, g.VUNPCKLPS)(vs[i+len(vs)/2], v, low)
		g.pick(g.VUNPCKHPD, g.VUNPCKHPS)(vs[i+len(vs)/2], v, high)
		out = append(out, low, high)
	}
	return out
}
