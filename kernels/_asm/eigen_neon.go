package main

import "math"

// sturmNEON is sturm, with the squares negated for want of a fused subtraction.
func sturmNEON(a *neon) {
	x, counts, points, s := a.param("x"), a.param("counts"), a.general(), a.span(sturmChains*a.lanes())
	zero, exponent := a.zeros(1)[0], a.constant(math.Inf(1))
	bitwise := func(op string, x, y, z vreg) { a.emit(op, x.as("B16"), y.as("B16"), z.as("B16")) }
	a.emit("MOVD", lit(sturmBatch), points)
	a.countDown(points, s.length, func() {
		n, d, squares, xs := a.param("n"), a.param("d"), a.param("squares"), s.loadAll(x.at(0))
		var p []vreg
		for range sturmChains {
			p = append(p, a.constant(1))
		}
		q, changes := a.zeros(sturmChains), a.zeros(sturmChains)
		rows := func(count int) {
			for i := range count {
				a.scope(func() {
					diagonal, square, t := a.splat(d.at(i*a.elem)), a.splat(squares.at(i*a.elem)), a.vector()
					a.sub(square, zero, square)
					for c := range p {
						a.sub(xs[c], diagonal, t)
						a.mul(square, q[c], q[c])
						a.fma(t, p[c], q[c])
						bitwise("VEOR", p[c], q[c], t)
						a.emit("VUSRA", lit(63), a.whole(t), a.whole(changes[c]))
					}
				})
				p, q = q, p
			}
			a.advance(lit(count*a.elem), d, squares)
		}
		a.countDown(n, sturmRows, func() {
			rows(sturmRows)
			s.eachVector(func(c int) {
				t, u := a.vector(), a.vector()
				bitwise("VAND", exponent, p[c], t)
				bitwise("VAND", exponent, q[c], u)
				a.atLeast(u, t, t)
				bitwise("VEOR", exponent, t, t)
				a.mul(t, p[c], p[c])
				a.mul(t, q[c], q[c])
			})
		})
		a.countDown(n, 2, func() { rows(2) })
		a.countDown(n, 1, func() { rows(1) })
		for c, sum := range changes {
			s.store(sum, counts.at(0), c)
		}
		a.advance(lit(s.length*a.elem), x, counts)
	})
}

// secularNEON gives each point a lane, so that no sum crosses lanes.
func secularNEON(a *neon) {
	origins, shifts, sums := a.param("origin"), a.param("shift"), a.param("sums")
	zero, one := a.zeros(1)[0], a.constant(1)
	a.sweep(a.param("m"), 1, []gpr{origins, shifts, sums}, func(s neonSpan) {
		origin, shift, acc := s.load(origins.at(0), 0), s.load(shifts.at(0), 0), a.zeros(4)
		d, w := a.param("d"), a.param("w")
		a.countDown(a.param("n"), 1, func() {
			r, weight, term, side := a.splat(d.at(0)), a.splat(w.at(0)), a.vector(), a.vector()
			a.sub(origin, r, r)
			a.sub(shift, r, r)
			a.div(r, one, r)
			a.mul(r, weight, term)
			a.atMost(zero, r, side)
			a.fma(side, weight, acc[0])
			a.fma(side, term, acc[1])
			a.atLeast(zero, r, side)
			a.fma(side, weight, acc[2])
			a.fma(side, term, acc[3])
			a.advance(lit(a.elem), d, w)
		})
		for i, sum := range acc {
			s.store(sum, sums.at(i*secularBatch*a.elem), 0)
		}
	})
}

func loewnerNEON(a *neon) {
	xs, ys := a.param("x"), a.param("y")
	a.sweep(a.param("m"), 1, []gpr{xs, ys}, func(s neonSpan) {
		x, y := s.load(xs.at(0), 0), s.load(ys.at(0), 0)
		d, origin, shift := a.param("d"), a.param("origin"), a.param("shift")
		a.countDown(a.param("n"), 1, func() {
			left, right, ratio := a.splat(d.at(0)), a.splat(d.at(a.elem)), a.splat(origin.at(0))
			a.sub(left, x, left)
			a.sub(x, right, right)
			a.atLeast(left, right, right)
			a.sub(x, ratio, ratio)
			a.add(a.splat(shift.at(0)), ratio, ratio)
			a.div(right, ratio, ratio)
			a.mul(ratio, y, y)
			a.advance(lit(a.elem), d, origin, shift)
		})
		s.store(y, ys.at(0), 0)
	})
}

func cauchyNEON(a *neon) {
	d, z, y := a.param("d"), a.param("z"), a.param("y")
	origin, shift, sum := a.scalar("origin"), a.scalar("shift"), a.zeros(1)[0]
	a.sweep(a.param("n"), 1, []gpr{d, z, y}, func(s neonSpan) {
		x := s.load(d.at(0), 0)
		a.sub(origin, x, x)
		a.sub(shift, x, x)
		a.div(x, s.load(z.at(0), 0), x)
		s.store(x, y.at(0), 0)
		if s.length == 1 {
			a.emit("FMOVD", x, x) // clears the other lane, which may hold 0/0
		}
		a.fma(x, x, sum)
	})
	a.total(sum)
	a.result(sum)
}
