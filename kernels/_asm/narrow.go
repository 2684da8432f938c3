package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const narrowSignature = "(m, n, b int, a unsafe.Pointer, lda int, x unsafe.Pointer, ldx int, y unsafe.Pointer, ldy int, next uintptr, step int)"

var narrowFamily = family{"narrow", []kernel{
	{name: "narrowMul", signature: narrowSignature, amd64: narrow(narrowMul)},
	{name: "narrowMulTrans", signature: narrowSignature, amd64: narrow(narrowMulTrans)},
}}

// narrow emits body for each b from 1 to 4. Its fetch is to be emitted once for each
// vector of A that is used.
func narrow(body func(g *gen, b int, fetch func())) func(*gen) {
	return func(g *gen) {
		done := g.label("end")
		for b := 1; b <= 4; b++ {
			wider := g.label("wider")
			g.CMPQ(g.slot("b"), imm(b))
			g.JNE(wider)
			next, step := g.param("next"), g.param("step")
			body(g, b, func() {
				g.PREFETCHT1(at(next))
				g.ADDQ(step, next)
			})
			g.JMP(done)
			g.here(wider)
		}
		g.here(done)
	}
}

// narrowMul takes a group of rows of A at a time, as many as leave registers for their
// inner products with every row of X. m is a multiple of four.
func narrowMul(g *gen, b int, fetch func()) {
	rows := min(4, g.vec/4/b)
	a, lda, ldx, y := g.param("a"), g.stride("lda"), g.stride("ldx"), g.param("y")
	g.MOVQ(g.stride("ldy"), g.slot("ldy"))
	g.countDown(g.slot("m"), rows, func() {
		dots := make([][]reg.VecVirtual, rows)
		for i := range dots {
			dots[i] = g.zeros(b)
		}
		a0, a2, x0, x2 := g.GP64(), g.GP64(), g.param("x"), g.GP64()
		g.MOVQ(a, a0)
		g.LEAQ(indexed(a, lda, 2), a2)
		g.LEAQ(indexed(x0, ldx, 2), x2)
		g.sweep(g.param("n"), 1, []reg.Register{a0, a2, x0, x2}, func(s span) {
			xs := make([]reg.VecVirtual, b)
			for j := range xs {
				xs[j] = s.load(rowOf(x0, x2, ldx, j), 0)
			}
			for i, row := range dots {
				v := s.load(rowOf(a0, a2, lda, i), 0)
				for j, dot := range row {
					g.fma(v, xs[j], dot)
				}
				fetch()
			}
		})
		for _, row := range dots {
			for j, dot := range row {
				g.total(dot)
				g.pick(g.VADDSD, g.VADDSS)(at(y).Offset(j*g.elem), dot.AsX(), dot.AsX())
				g.pick(g.VMOVSD, g.VMOVSS)(dot.AsX(), at(y).Offset(j*g.elem))
			}
			g.ADDQ(g.slot("ldy"), y)
		}
		g.LEAQ(indexed(a, lda, rows), a)
	})
}

// narrowMulTrans holds a strip of X in registers while it walks down the rows of A.
func narrowMulTrans(g *gen, b int, fetch func()) {
	a, lda, x0, x2, ldx, ldy := g.param("a"), g.stride("lda"), g.param("x"), g.GP64(), g.stride("ldx"), g.stride("ldy")
	g.LEAQ(indexed(x0, ldx, 2), x2)
	g.sweep(g.param("n"), min(4, g.vec/4/b), []reg.Register{a, x0, x2}, func(s span) {
		sums := make([][]reg.VecVirtual, b)
		for j := range sums {
			sums[j] = g.zeros(s.vectors)
		}
		g.downRows([]reg.Register{a, g.param("y")}, []reg.Register{lda, ldy}, func(row []reg.Register) {
			as := s.loadEach(row[0])
			for j, sum := range sums {
				weight := g.splat(row[1], j*g.elem)
				for i, v := range as {
					g.fma(v[0], weight, sum[i])
				}
			}
			for range as {
				fetch()
			}
		})
		for j, sum := range sums {
			for i, v := range sum {
				g.add(s.source(rowOf(x0, x2, ldx, j), i), v, v)
				s.store(v, rowOf(x0, x2, ldx, j), i)
			}
		}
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
