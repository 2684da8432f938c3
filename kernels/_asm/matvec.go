package main

import (
	"slices"

	"github.com/mmcloughlin/avo/reg"
)

// x has an element for each row of a, and y for each column.
const matvecSignature = "(m, n int, alpha float64, a unsafe.Pointer, lda int, x unsafe.Pointer, incx int, y unsafe.Pointer)"

var matvecFamily = family{"matvec", []kernel{
	{name: "combine", signature: matvecSignature, amd64: combine, arm64: combineNEON},
	{name: "rankOne", signature: matvecSignature, amd64: rankOne, arm64: rankOneNEON},
	{name: "rowDots", signature: matvecSignature, amd64: rowDots, arm64: rowDotsNEON},
}}

// weightedRows emits body for each row of a, two at a time while they last. body
// gets the row's place in its pair, its element of x and its address.
func (g *gen) weightedRows(body func(u int, weight reg.VecVirtual, row reg.Register)) {
	m, a, lda, x, incx := g.param("m"), g.param("a"), g.stride("lda"), g.param("x"), g.stride("incx")
	for _, group := range []int{2, 1} {
		g.countDown(m, group, func() {
			for u := range group {
				body(u, g.splat(x, 0), a)
				g.ADDQ(lda, a)
				g.ADDQ(incx, x)
			}
		})
	}
}

func combine(g *gen) {
	y, alpha := g.param("y"), g.scalar("alpha")
	g.forWidths(g.param("n"), rowVectors, func(s span) {
		acc := [2][]reg.VecVirtual{g.zeros(s.vectors), g.zeros(s.vectors)}
		g.weightedRows(func(u int, weight reg.VecVirtual, row reg.Register) {
			for j, sum := range acc[u] {
				g.fma(s.source(at(row), j), weight, sum)
			}
		})
		for j, sum := range acc[0] {
			yj := s.load(at(y), j)
			g.add(acc[1][j], sum, sum)
			g.fma(sum, alpha, yj)
			s.store(yj, at(y), j)
		}
	})
}

func rankOne(g *gen) {
	y, alpha := g.param("y"), g.scalar("alpha")
	g.forWidths(g.param("n"), rowVectors, func(s span) {
		ys := make([]reg.VecVirtual, s.vectors)
		for j := range ys {
			ys[j] = s.load(at(y), j)
			g.mul(alpha, ys[j], ys[j])
		}
		g.weightedRows(func(_ int, weight reg.VecVirtual, row reg.Register) {
			for j, yj := range ys {
				sum := s.load(at(row), j)
				g.fma(yj, weight, sum)
				s.store(sum, at(row), j)
			}
		})
	})
}

func rowDots(g *gen) {
	m, a, lda, x, alpha := g.param("m"), g.param("a"), g.stride("lda"), g.param("x"), g.scalar("alpha")
	g.MOVQ(g.stride("incx"), g.slot("incx"))
	moveOne := g.pick(g.VMOVSD, g.VMOVSS)
	for _, group := range []int{4, 1} {
		g.countDown(m, group, func() {
			rows, acc, y := make([]reg.Register, group), [2][]reg.VecVirtual{g.zeros(group), g.zeros(group)}, g.param("y")
			for u := range rows {
				rows[u] = g.GP64()
				g.MOVQ(a, rows[u])
				g.ADDQ(lda, a)
			}
			g.sweep(g.param("n"), 2, slices.Concat(rows, []reg.Register{y}), func(s span) {
				for j := range s.vectors {
					yj := s.load(at(y), j)
					for u, row := range rows {
						g.fma(s.source(at(row), j), yj, acc[j][u])
					}
				}
			})
			for u, sum := range acc[0] {
				old := g.vector().AsX()
				g.add(acc[1][u], sum, sum)
				g.total(sum)
				moveOne(at(x), old)
				g.fma(sum.AsX(), alpha.AsX(), old)
				moveOne(old, at(x))
				g.ADDQ(g.slot("incx"), x)
			}
		})
	}
}
