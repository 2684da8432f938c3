package main

// wholeVectors walks the n elements of rows, unroll vectors at a time while they
// last. body gets where it is in each of them; the registers stay as they are.
func (a *neon) wholeVectors(unroll int, rows []gpr, body func(s neonSpan, at []addr)) {
	a.scope(func() {
		ptrs, at := make([]gpr, len(rows)), make([]addr, len(rows))
		for i, row := range rows {
			ptrs[i] = a.clone(row)
			at[i] = ptrs[i].at(0)
		}
		a.walk(a.param("n"), []int{unroll * a.lanes(), a.lanes()}, ptrs, func(s neonSpan) { body(s, at) })
	})
}

func mixNEON(a *neon) {
	size, least := a.stride("n"), a.scalar("least")
	a.wholeVectors(4, []gpr{a.param("panel"), a.param("u")}, func(s neonSpan, at []addr) {
		row, x, sums := a.clone(at[0].base), a.param("x"), make([]vreg, s.vectors)
		for i := range sums {
			sums[i] = a.duplicate(least)
		}
		a.countDown(a.param("k"), 1, func() {
			xj := a.first(x.at(0))
			for i, v := range s.loadAll(row.at(0)) {
				a.fmaFirst(xj, v, sums[i])
			}
			a.advance(size, row)
			a.advance(lit(a.elem), x)
		})
		for i, sum := range sums {
			s.store(sum, at[1], i)
		}
	})
}

func quotientsNEON(a *neon) {
	size, u, row, p := a.stride("n"), a.param("u"), a.param("panel"), a.param("p")
	a.wholeVectors(1, []gpr{a.param("a"), u}, func(s neonSpan, at []addr) {
		v := s.load(at[0], 0)
		a.div(s.load(at[1], 0), v, v)
		s.store(v, at[1], 0)
	})
	a.countDown(a.param("k"), 1, func() {
		sums := a.zeros(4)
		a.wholeVectors(len(sums), []gpr{row, u}, func(s neonSpan, at []addr) {
			s.eachVector(func(i int) { a.fma(s.load(at[0], i), s.load(at[1], i), sums[i]) })
		})
		a.span(1).store(a.totalOf(sums), p.at(0), 0)
		a.advance(size, row)
		a.advance(lit(a.elem), p)
	})
}

// newtonNEON applies each coordinate's step to u during the pass of the next.
func newtonNEON(a *neon) {
	size, counts, u, row := a.stride("n"), a.param("a"), a.param("u"), a.param("panel")
	terms, x, previous := a.param("terms"), a.param("x"), a.clone(row)
	keep, floor, step, gain := a.scalar("keep"), a.scalar("floor"), a.zeros(1)[0], a.zeros(1)[0]
	a.countDown(a.param("k"), 1, func() {
		ps, hs, top := a.zeros(2), a.zeros(2), a.zeros(1)[0]
		a.wholeVectors(len(ps), []gpr{u, row, previous, counts}, func(s neonSpan, at []addr) {
			for i, v := range s.loadAll(at[0]) {
				t := s.load(at[1], i)
				a.fmaFirst(step, s.load(at[2], i), v)
				s.store(v, at[0], i)
				a.div(v, t, t)
				a.atLeast(t, top, top)
				a.mul(s.load(at[3], i), t, v)
				a.add(v, ps[i], ps[i])
				a.fma(v, t, hs[i])
			}
		})

		// From here on only the first lane counts.
		p, h, slope, least := a.totalOf(ps), a.totalOf(hs), a.vector(), a.vector()
		for n := a.lanes(); n > 1; n /= 2 {
			a.binary("fmaxnmp", 0x6e20c400, top, top, top)
		}
		xj, cost, ridge := a.first(x.at(0)), a.first(terms.at(0)), a.first(terms.at(a.elem))
		a.fma(ridge, xj, cost)
		a.sub(cost, p, slope)
		a.add(ridge, h, h)
		a.move(h, p)
		a.fnma(slope, top, p)
		a.atLeast(h, p, h)
		a.div(h, slope, p)
		a.add(xj, p, p)
		a.mul(keep, xj, least)
		a.atLeast(floor, least, least)
		a.atLeast(least, p, p)
		a.span(1).store(p, x.at(0), 0)
		a.sub(xj, p, step)
		a.fma(slope, step, gain)

		a.emit("MOVD", row, previous)
		a.advance(size, row)
		a.advance(lit(a.elem), x)
		a.advance(lit(2*a.elem), terms)
	})
	a.result(gain)
}

// divergenceNEON takes the logarithm as divergence does, with its constants in
// registers.
func divergenceNEON(a *neon) {
	mantissa, terms := lit(52), 10
	if a.elem == 4 {
		mantissa, terms = 23, 4
	}
	table, constant, sum := a.param("table"), make([]vreg, logSeries+terms), a.zeros(1)[0]
	for i := range constant {
		constant[i] = a.splat(table.at(i * a.elem))
	}
	a.wholeVectors(1, []gpr{a.param("a"), a.param("u")}, func(s neonSpan, at []addr) {
		count, m, e, t := s.load(at[0], 0), s.load(at[1], 0), a.vector(), a.vector()
		a.div(m, count, m)
		a.atLeast(constant[logTiny], m, m)
		a.emit("VADD", a.whole(constant[logShift]), a.whole(m), a.whole(m))
		a.emit("VUSHR", mantissa, a.whole(m), a.whole(e))
		a.emit("VSHL", mantissa, a.whole(e), a.whole(t))
		a.emit("VSUB", a.whole(t), a.whole(m), a.whole(m))
		a.emit("VADD", a.whole(constant[logRootHalf]), a.whole(m), a.whole(m))
		a.emit("VADD", a.whole(constant[logMagic]), a.whole(e), a.whole(e)) // an integer in the low bits of a float
		a.sub(constant[logBias], e, e)

		a.add(constant[logOne], m, t)
		a.sub(constant[logOne], m, m)
		a.div(t, m, m)
		a.mul(m, m, t)
		series, next := a.duplicate(constant[logSeries+terms-1]), a.vector()
		for i := terms - 2; i >= 0; i-- {
			a.move(constant[logSeries+i], next)
			a.fma(series, t, next)
			series, next = next, series
		}
		a.mul(series, m, m)
		a.fma(constant[logLn2], e, m)
		a.fma(count, m, sum)
	})
	a.total(sum)
	a.result(sum)
}
