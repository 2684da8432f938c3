package main

import (
	"slices"

	"github.com/mmcloughlin/avo/reg"
)

var centerFamily = family{"center", []kernel{
	{name: "moments", signature: "(m, n int, x unsafe.Pointer, ldx int, shift, sum, abs, squares unsafe.Pointer)", amd64: moments, arm64: momentsNEON},
	{name: "centerCols", signature: "(m, n int, x unsafe.Pointer, ldx int, shift, scale, rest, y unsafe.Pointer, ldy int)", amd64: centerCols, arm64: centerColsNEON},
	{name: "center", signature: "(n int, shift, scale, rest float64, x, y unsafe.Pointer)", amd64: center, arm64: centerNEON},
}}

// downRows calls body for each of the m rows of a strip, with copies of ptrs that
// advance by strides.
func (g *gen) downRows(ptrs, strides []reg.Register, body func(row []reg.Register)) {
	row := make([]reg.Register, len(ptrs))
	for i, p := range ptrs {
		row[i] = g.GP64()
		g.MOVQ(p, row[i])
	}
	g.countDown(g.param("m"), 1, func() {
		body(row)
		for i, stride := range strides {
			g.ADDQ(stride, row[i])
		}
	})
}

// loadEach returns, for each vector of the span, that vector of every array.
func (s span) loadEach(arrays ...reg.Register) [][]reg.VecVirtual {
	vs := make([][]reg.VecVirtual, s.vectors)
	for i := range vs {
		for _, a := range arrays {
			vs[i] = append(vs[i], s.load(at(a), i))
		}
	}
	return vs
}

func moments(g *gen) {
	x, ldx, shift := g.param("x"), g.stride("ldx"), g.param("shift")
	sums := []reg.Register{g.param("sum"), g.param("abs"), g.param("squares")}
	sign, next := g.signBit(), g.param("m")
	// The rows that follow are fetched in order, which memory serves faster than strips.
	g.IMULQ(ldx, next)
	g.ADDQ(x, next)
	g.sweep(g.param("n"), 2, append([]reg.Register{x, shift}, sums...), func(s span) {
		shifts, acc := s.loadEach(shift), s.loadEach(sums...)
		g.downRows([]reg.Register{x}, []reg.Register{ldx}, func(row []reg.Register) {
			for i, a := range acc {
				if i*g.vec%64 == 0 {
					g.PREFETCHT1(at(next).Offset(i * g.vec))
				}
				d := s.load(at(row[0]), i)
				g.sub(shifts[i][0], d, d)
				g.add(d, a[0], a[0])
				g.VANDNPS(d, sign, d)
				g.add(d, a[1], a[1])
				g.fma(d, d, a[2])
			}
			g.ADDQ(imm(s.vectors*g.vec), next)
		})
		for i, a := range acc {
			for j, sum := range sums {
				s.store(a[j], at(sum), i)
			}
		}
	})
}

// centered turns v into (v - shift) scale + rest.
func (g *gen) centered(v, shift, scale, rest reg.VecVirtual) reg.VecVirtual {
	g.sub(shift, v, v)
	g.pick(g.VFMADD213PD, g.VFMADD213PS)(rest, scale, v)
	return v
}

func centerCols(g *gen) {
	matrices, strides := []reg.Register{g.param("x"), g.param("y")}, []reg.Register{g.stride("ldx"), g.stride("ldy")}
	vectors := []reg.Register{g.param("shift"), g.param("scale"), g.param("rest")}
	g.sweep(g.param("n"), 4, slices.Concat(matrices, vectors), func(s span) {
		held := s.loadEach(vectors...)
		g.downRows(matrices, strides, func(row []reg.Register) {
			for i, v := range held {
				s.store(g.centered(s.load(at(row[0]), i), v[0], v[1], v[2]), at(row[1]), i)
			}
		})
	})
}

func center(g *gen) {
	shift, scale, rest := g.scalar("shift"), g.scalar("scale"), g.scalar("rest")
	g.sweepPair(func(s span, x, y reg.Register, i int) {
		s.store(g.centered(s.load(at(x), i), shift, scale, rest), at(y), i)
	})
}
