package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

var eigenFamily = family{"eigen", []kernel{
	{name: "symStep", signature: "(lo int, a unsafe.Pointer, lda int, u, w, v, y, dots unsafe.Pointer)", amd64: symStep, arm64: symStepNEON, only64: true},
	{name: "sturm", signature: "(n int, d, squares, x, counts unsafe.Pointer)", amd64: sturm, arm64: sturmNEON, only64: true},
	{name: "secular", signature: "(n int, d, w unsafe.Pointer, m int, origin, shift, sums unsafe.Pointer)", amd64: secular, arm64: secularNEON, only64: true},
	{name: "loewner", signature: "(n int, d, origin, shift unsafe.Pointer, m int, x, y unsafe.Pointer)", amd64: loewner, arm64: loewnerNEON, only64: true},
	{name: "cauchy", signature: "(n int, d, z unsafe.Pointer, origin, shift float64, y unsafe.Pointer) float64", amd64: cauchy, arm64: cauchyNEON, only64: true},
	{name: "reflectRows", signature: "(m, n, k int, v, tau, a unsafe.Pointer, lda int)", amd64: reflectRows, arm64: reflectRowsNEON, only64: true},
	{name: "reflectCols", signature: "(m, n int, v unsafe.Pointer, tau float64, a unsafe.Pointer, lda int)", amd64: reflectCols, arm64: reflectColsNEON, only64: true},
}}

// Sizes that package kernels also has.
const (
	symBlock     = 8
	secularBatch = 8
	sturmBatch   = 32
	maxReflector = 16
)

// splat returns a new register with the element at base+offset in every lane.
func (g *gen) splat(base reg.Register, offset int) reg.VecVirtual {
	v := g.vector()
	g.broadcast(at(base).Offset(offset), v)
	return v
}

// constant returns a new register with the float64 x in every lane.
func (g *gen) constant(x float64) reg.VecVirtual {
	v, bits := g.vector(), g.GP64()
	g.MOVQ(operand.U64(math.Float64bits(x)), bits)
	g.VMOVQ(bits, v.AsX())
	g.broadcast(v.AsX(), v)
	return v
}

// symStep takes the rows of one block a few at a time.
func symStep(g *gen) {
	rows := 2
	if g.avx512() {
		rows = 4
	}
	lo, a, lda := g.stride("lo"), g.param("a"), g.stride("lda")
	u, w, v, y := g.param("u"), g.param("w"), g.param("v"), g.param("y")
	s, j := span{g, 1, nil}, g.GP64()
	for first := 0; first < symBlock; first += rows {
		var ptrs []reg.Register
		var ui, wi, vi []reg.VecVirtual
		for r := range rows {
			ptrs = append(ptrs, g.GP64())
			g.MOVQ(a, ptrs[r])
			g.ADDQ(lda, a)
			ui, wi, vi = append(ui, g.vector()), append(wi, g.vector()), append(vi, g.vector())
			g.broadcast(indexed(u, lo, 1).Offset((first+r)*g.elem), ui[r])
			g.broadcast(indexed(w, lo, 1).Offset((first+r)*g.elem), wi[r])
			g.broadcast(indexed(v, lo, 1).Offset((first+r)*g.elem), vi[r])
		}
		acc := g.zeros(rows)
		columns := func(mirrored bool) {
			uj, wj, vj, yj := s.load(indexed(u, j, 1), 0), s.load(indexed(w, j, 1), 0), s.load(indexed(v, j, 1), 0), s.load(indexed(y, j, 1), 0)
			for r, p := range ptrs {
				x := s.load(indexed(p, j, 1), 0)
				g.fnma(wj, ui[r], x)
				g.fnma(uj, wi[r], x)
				s.store(x, indexed(p, j, 1), 0)
				g.fma(x, vi[r], yj)
				if mirrored {
					g.fma(x, vj, acc[r])
				}
			}
			s.store(yj, indexed(y, j, 1), 0)
			g.ADDQ(imm(g.vec), j)
		}
		loop, diagonal := g.label("loop"), g.label("diagonal")
		g.XORQ(j, j)
		g.TESTQ(lo, lo)
		g.JZ(diagonal)
		g.here(loop)
		columns(true)
		g.CMPQ(j, lo)
		g.JL(loop)
		g.here(diagonal)
		for range symBlock / g.lanes() {
			columns(false)
		}
		dots := g.param("dots")
		for r, sum := range acc {
			g.total(sum)
			g.VMOVSD(sum.AsX(), at(dots).Offset((first+r)*g.elem))
		}
	}
}

// The Sturm kernels follow sturmChains vectors of points at once, to hide latency.
// They rescale after sturmRows rows, in which a polynomial cannot underflow.
const (
	sturmChains = 4
	sturmRows   = 8
)

// sturm counts the changes of sign along the leading minors, of which p is the
// last and q the one before.
func sturm(g *gen) {
	x, counts, points, exponent := g.param("x"), g.param("counts"), g.GP64(), g.constant(math.Inf(1))
	g.MOVQ(imm(sturmBatch), points)
	g.countDown(points, sturmChains*g.lanes(), func() {
		n, d, squares := g.param("n"), g.param("d"), g.param("squares")
		var p []reg.VecVirtual
		for range sturmChains {
			p = append(p, g.constant(1))
		}
		q, changes := g.zeros(sturmChains), g.zeros(sturmChains)
		rows := func(count int) {
			for i := range count {
				diagonal, square := g.splat(d, i*g.elem), g.splat(squares, i*g.elem)
				for c := range p {
					t := g.vector()
					g.sub(at(x).Offset(c*g.vec), diagonal, t)
					g.mul(square, q[c], q[c])
					g.VFMSUB231PD(t, p[c], q[c])
					g.VXORPD(p[c], q[c], t)
					g.VPSRLQ(operand.U8(63), t, t)
					g.VPADDQ(t, changes[c], changes[c])
				}
				p, q = q, p
			}
			g.ADDQ(imm(count*g.elem), d)
			g.ADDQ(imm(count*g.elem), squares)
		}
		g.countDown(n, sturmRows, func() {
			rows(sturmRows)
			for c := range p {
				// To invert the bits of an exponent is about to negate it.
				s, t := g.vector(), g.vector()
				g.VANDPD(exponent, p[c], s)
				g.VANDPD(exponent, q[c], t)
				g.VMAXPD(s, t, t)
				g.VXORPD(exponent, t, t)
				g.mul(t, p[c], p[c])
				g.mul(t, q[c], q[c])
			}
		})
		g.countDown(n, 2, func() { rows(2) })
		g.countDown(n, 1, func() { rows(1) })
		for c, sum := range changes {
			g.move(sum, at(counts).Offset(c*g.vec))
		}
		g.ADDQ(imm(sturmChains*g.vec), x)
		g.ADDQ(imm(sturmChains*g.vec), counts)
	})
}

// secular gives each point a lane, so that no sum crosses lanes.
func secular(g *gen) {
	origins, shifts, sums := g.param("origin"), g.param("shift"), g.param("sums")
	zero, one := g.zeros(1)[0], g.constant(1)
	g.sweep(g.param("m"), 1, []reg.Register{origins, shifts, sums}, func(s span) {
		origin, shift, acc := s.load(at(origins), 0), s.load(at(shifts), 0), g.zeros(4)
		d, w := g.param("d"), g.param("w")
		g.countDown(g.param("n"), 1, func() {
			r, weight, term, side := g.splat(d, 0), g.splat(w, 0), g.vector(), g.vector()
			g.sub(origin, r, r)
			g.sub(shift, r, r)
			g.VDIVPD(r, one, r)
			g.mul(r, weight, term)
			g.VMINPD(zero, r, side)
			g.fma(side, weight, acc[0])
			g.fma(side, term, acc[1])
			g.VMAXPD(zero, r, side)
			g.fma(side, weight, acc[2])
			g.fma(side, term, acc[3])
			g.ADDQ(imm(g.elem), d)
			g.ADDQ(imm(g.elem), w)
		})
		for i, sum := range acc {
			g.move(sum, at(sums).Offset(i*secularBatch*g.elem))
		}
	})
}

func loewner(g *gen) {
	xs, ys := g.param("x"), g.param("y")
	g.sweep(g.param("m"), 1, []reg.Register{xs, ys}, func(s span) {
		x, y := s.load(at(xs), 0), s.load(at(ys), 0)
		d, origin, shift := g.param("d"), g.param("origin"), g.param("shift")
		g.countDown(g.param("n"), 1, func() {
			left, right, ratio := g.splat(d, 0), g.splat(d, g.elem), g.splat(origin, 0)
			g.sub(left, x, left)
			g.sub(x, right, right)
			g.VMAXPD(left, right, right)
			g.sub(x, ratio, ratio)
			g.add(g.splat(shift, 0), ratio, ratio)
			g.VDIVPD(right, ratio, ratio)
			g.mul(ratio, y, y)
			for _, p := range []reg.Register{d, origin, shift} {
				g.ADDQ(imm(g.elem), p)
			}
		})
		s.store(y, at(ys), 0)
	})
}

func cauchy(g *gen) {
	d, z, y := g.param("d"), g.param("z"), g.param("y")
	origin, shift, sum := g.scalar("origin"), g.scalar("shift"), g.zeros(1)[0]
	g.sweep(g.param("n"), 1, []reg.Register{d, z, y}, func(s span) {
		x := s.load(at(d), 0)
		g.sub(origin, x, x)
		g.sub(shift, x, x)
		g.VDIVPD(x, s.load(at(z), 0), x)
		s.store(x, at(y), 0)
		// A lane past the end may hold 0/0.
		if s.mask != nil && g.avx512() {
			g.VMOVUPD_Z(x, s.mask, x)
		} else if s.mask != nil {
			g.VANDPD(x, s.mask, x)
		}
		g.fma(x, x, sum)
	})
	g.total(sum)
	g.result(sum)
}

func reflectRows(g *gen) {
	m, k, v, tau, a, lda := g.param("m"), g.param("k"), g.param("v"), g.param("tau"), g.param("a"), g.stride("lda")
	g.forWidths(g.param("n"), rowVectors, func(s span) {
		g.countDown(k, 1, func() {
			// Both passes step through the m rows and the m elements of v.
			pass := func(row, elem reg.Register, body func(x reg.VecVirtual, i, j int)) {
				count := g.GP64()
				g.MOVQ(m, count)
				for _, unroll := range []int{4, 1} {
					g.countDown(count, unroll, func() {
						for i := range unroll {
							x := g.splat(elem, i*g.elem)
							for j := range s.vectors {
								body(x, i, j)
							}
							g.ADDQ(lda, row)
						}
						g.ADDQ(imm(unroll*g.elem), elem)
					})
				}
			}
			// Even and odd rows have their own sums, to hide the latency of additions.
			acc, row, elem := [2][]reg.VecVirtual{g.zeros(s.vectors), g.zeros(s.vectors)}, g.GP64(), g.GP64()
			g.MOVQ(a, row)
			g.MOVQ(v, elem)
			pass(row, elem, func(x reg.VecVirtual, i, j int) { g.fma(s.source(at(row), j), x, acc[i%2][j]) })
			factor := g.splat(tau, 0)
			for j, sum := range acc[0] {
				g.add(acc[1][j], sum, sum)
				g.mul(factor, sum, sum)
			}
			pass(a, v, func(x reg.VecVirtual, _, j int) {
				y := s.load(at(a), j)
				g.fnma(acc[0][j], x, y)
				s.store(y, at(a), j)
			})
			g.ADDQ(imm(g.elem), tau)
		})
	})
}

func reflectCols(g *gen) {
	m, v, a, lda, tau := g.param("m"), g.param("v"), g.param("a"), g.stride("lda"), g.scalar("tau")
	g.forWidths(g.param("n"), maxReflector/g.lanes(), func(s span) {
		var vs, scaled []reg.VecVirtual
		for j := range s.vectors {
			vs, scaled = append(vs, s.load(at(v), j)), append(scaled, g.vector())
			g.mul(tau, vs[j], scaled[j])
		}
		g.countDown(m, 1, func() {
			var row []reg.VecVirtual
			sum := g.zeros(1)[0]
			for j := range s.vectors {
				row = append(row, s.load(at(a), j))
				g.fma(row[j], vs[j], sum)
			}
			g.total(sum)
			g.broadcast(sum.AsX(), sum)
			for j, x := range row {
				g.fnma(scaled[j], sum, x)
				s.store(x, at(a), j)
			}
			g.ADDQ(lda, a)
		})
	})
}
