package main

// sweepPair calls body for each vector i of the parameters x and y.
func (a *neon) sweepPair(body func(s neonSpan, x, y addr, i int)) {
	x, y := a.param("x"), a.param("y")
	a.sweep(a.param("n"), 4, []gpr{x, y}, func(s neonSpan) {
		s.eachVector(func(i int) { body(s, x.at(0), y.at(0), i) })
	})
}

func dotNEON(a *neon) {
	acc := a.zeros(4)
	a.sweepPair(func(s neonSpan, x, y addr, i int) { a.fma(s.load(x, i), s.load(y, i), acc[i]) })
	a.result(a.totalOf(acc))
}

func axpyNEON(a *neon) {
	alpha := a.scalar("alpha")
	a.sweepPair(func(s neonSpan, x, y addr, i int) {
		v := s.load(y, i)
		a.fma(s.load(x, i), alpha, v)
		s.store(v, y, i)
	})
}

func scaleNEON(a *neon) {
	alpha := a.scalar("alpha")
	a.sweepPair(func(s neonSpan, x, y addr, i int) {
		v := s.load(x, i)
		a.mul(v, alpha, v)
		s.store(v, y, i)
	})
}

func rotNEON(a *neon) {
	cos, sin := a.scalar("c"), a.scalar("s")
	a.sweepPair(func(s neonSpan, x, y addr, i int) {
		u, v, t := s.load(x, i), s.load(y, i), a.vector()
		a.mul(u, cos, t)
		a.fma(v, sin, t)
		a.mul(v, cos, v)
		a.fnma(u, sin, v)
		s.store(t, x, i)
		s.store(v, y, i)
	})
}
