package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

var gramFamily = family{"gram", []kernel{
	{name: "gram", signature: "(m, n, b int, a unsafe.Pointer, lda int, x, y unsafe.Pointer, ld int)", amd64: gram},
}}

// gram takes a group of rows of A at a time, as many as leave registers for their
// inner products with every row of X. m is a multiple of four, and b is 2 or 4.
func gram(g *gen) {
	m, lda, ld := g.param("m"), g.stride("lda"), g.stride("ld")
	four, done := g.label("four"), g.label("end")
	g.CMPQ(g.slot("b"), imm(2))
	g.JNE(four)
	gramGroups(g, m, lda, ld, 4, 2)
	g.JMP(done)
	g.here(four)
	gramGroups(g, m, lda, ld, g.vec/16, 4)
	g.here(done)
}

func gramGroups(g *gen, m, lda, ld reg.Register, rows, b int) {
	a := g.param("a")
	g.countDown(m, rows, func() {
		dots := make([][]reg.VecVirtual, rows)
		for i := range dots {
			dots[i] = g.zeros(b)
		}
		// along calls body with each vector of the group's rows, and of the named block's.
		along := func(name string, body func(s span, as []reg.VecVirtual, block func(j int) operand.Mem), ahead bool) {
			a0, a1, b0, b1, next := g.GP64(), g.GP64(), g.param(name), g.GP64(), g.GP64()
			g.MOVQ(a, a0)
			g.LEAQ(indexed(a, lda, 2), a1)
			g.LEAQ(indexed(b0, ld, 2), b1)
			g.LEAQ(indexed(a, lda, rows), next)
			g.sweep(g.param("n"), 1, []reg.Register{a0, a1, b0, b1}, func(s span) {
				as := make([]reg.VecVirtual, rows)
				for i := range as {
					as[i] = s.load(rowOf(a0, a1, lda, i), 0)
				}
				body(s, as, func(j int) operand.Mem { return rowOf(b0, b1, ld, j) })
				for offset := 0; ahead && offset < rows*g.vec; offset += 64 {
					g.PREFETCHT1(at(next).Offset(offset))
				}
				g.ADDQ(imm(rows*g.vec), next)
			})
		}
		along("x", func(s span, as []reg.VecVirtual, x func(int) operand.Mem) {
			for j := range b {
				v := s.load(x(j), 0)
				for i := range as {
					g.fma(v, as[i], dots[i][j])
				}
			}
		}, false)
		for _, row := range dots {
			for _, v := range row {
				g.total(v)
				g.broadcast(v.AsX(), v)
			}
		}
		// This half reads from the cache, which leaves the memory free for the next group.
		along("y", func(s span, as []reg.VecVirtual, y func(int) operand.Mem) {
			for j := range b {
				v := s.load(y(j), 0)
				for i := range as {
					g.fma(as[i], dots[i][j], v)
				}
				s.store(v, y(j), 0)
			}
		}, true)
		g.LEAQ(indexed(a, lda, rows), a)
	})
}

// rowOf addresses row i < 4, given pointers to rows 0 and 2.
func rowOf(first, third, stride reg.Register, i int) operand.Mem {
	base := [...]reg.Register{first, third}[i/2]
	if i%2 == 0 {
		return at(base)
	}
	return indexed(base, stride, 1)
}
