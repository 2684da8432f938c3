package main

func sweepNEON(a *neon) {
	gram, shift, inverse, b, xj := a.param("gram"), a.param("shift"), a.param("inverse"), a.param("b"), a.param("x")
	gain, zero := a.zeros(1)[0], a.zeros(1)[0]
	s, rowBytes := a.span(sweepVectors*a.lanes()), sweepVectors*neonBytes
	a.countDown(a.param("k"), 1, func() {
		// Even and odd terms have sums of their own, to hide the latency.
		slope, offset := [2][]vreg{s.loadAll(b.at(0)), a.zeros(sweepVectors)}, a.splat(shift.at(0))
		for _, sum := range slope[0] {
			a.add(offset, sum, sum)
		}
		terms, xl := a.param("k"), a.param("x")
		for _, group := range []int{2, 1} {
			a.countDown(terms, group, func() {
				for u := range group {
					c := a.splat(gram.at(u * a.elem))
					s.eachVector(func(i int) { a.fnma(s.load(xl.at(u*rowBytes), i), c, slope[u][i]) })
				}
				a.advance(lit(group*a.elem), gram)
				a.advance(lit(group*rowBytes), xl)
			})
		}
		inv := a.splat(inverse.at(0))
		s.eachVector(func(i int) {
			r, old := slope[0][i], s.load(xj.at(0), i)
			v := a.duplicate(old)
			a.add(slope[1][i], r, r)
			a.fma(r, inv, v)
			a.atLeast(zero, v, v)
			s.store(v, xj.at(0), i)
			a.sub(old, v, v)
			a.fma(v, r, gain)
		})
		a.advance(lit(a.elem), shift, inverse)
		a.advance(lit(rowBytes), b, xj)
	})
	a.total(gain)
	a.result(gain)
}

func sweepEachNEON(a *neon) {
	gram, shift, ridge, b, xj := a.param("gram"), a.param("shift"), a.param("ridge"), a.param("b"), a.param("x")
	least, gain, zero := a.scalar("least"), a.zeros(1)[0], a.zeros(1)[0]
	s, rowBytes, diagonal, kBytes := a.span(eachWidth), lit(eachWidth*a.elem), a.clone(gram), a.stride("k")
	a.countDown(a.param("k"), 1, func() {
		slopes, xl := s.loadAll(b.at(0)), a.param("x")
		a.countDown(a.param("k"), 1, func() {
			s.eachVector(func(i int) { a.fnma(s.load(xl.at(0), i), s.load(gram.at(0), i), slopes[i]) })
			a.advance(rowBytes, gram, xl)
		})
		offset, r := a.splat(shift.at(0)), a.splat(ridge.at(0))
		s.eachVector(func(i int) {
			slope, old, v := slopes[i], s.load(xj.at(0), i), s.load(diagonal.at(0), i)
			a.add(offset, slope, slope)
			a.fnma(old, r, slope)
			a.add(r, v, v)
			a.atLeast(least, v, v)
			a.div(v, slope, v)
			a.add(old, v, v)
			a.atLeast(zero, v, v)
			s.store(v, xj.at(0), i)
			a.sub(old, v, v)
			a.fma(v, slope, gain)
		})
		a.emit("ADD", kBytes.String()+"<<4", diagonal) // k rows of eachWidth
		a.advance(lit(a.elem), shift, ridge)
		a.advance(rowBytes, b, xj, diagonal)
	})
	a.total(gain)
	a.result(gain)
}

func rescaleNEON(a *neon) {
	floor, num, den, x := a.scalar("floor"), a.param("num"), a.param("den"), a.param("x")
	a.sweep(a.param("n"), 2, []gpr{num, den, x}, func(s neonSpan) {
		for i, v := range s.loadAll(num.at(0)) {
			a.div(s.load(den.at(0), i), v, v)
			a.mul(s.load(x.at(0), i), v, v)
			a.atLeast(floor, v, v)
			s.store(v, x.at(0), i)
		}
	})
}

func extrapolateNEON(a *neon) {
	beta, keep := a.scalar("beta"), a.scalar("keep")
	next, last, ahead := a.param("next"), a.param("last"), a.param("ahead")
	a.sweep(a.param("n"), 2, []gpr{next, last, ahead}, func(s neonSpan) {
		for i, v := range s.loadAll(next.at(0)) {
			step, floor := s.load(last.at(0), i), a.vector()
			a.sub(step, v, step)
			s.store(v, last.at(0), i)
			a.mul(v, keep, floor)
			a.fma(step, beta, v)
			a.atLeast(floor, v, v)
			s.store(v, ahead.at(0), i)
		}
	})
}

// collectNEON transposes a square of one vector a side at a time.
func collectNEON(a *neon) {
	indices, src, lds, dst, ldd := a.param("indices"), a.param("src"), a.stride("lds"), a.param("dst"), a.stride("ldd")
	side := a.span(a.lanes())
	a.countDown(a.param("m"), side.length, func() {
		rows, out := make([]gpr, side.length), a.clone(dst)
		for i := range rows {
			rows[i] = a.row(src, lds, indices.at(4*i))
		}
		a.countDown(a.param("n"), side.length, func() {
			square := make([]vreg, len(rows))
			for i, row := range rows {
				square[i] = side.load(row.at(0), 0)
			}
			for _, v := range a.transposed(square) {
				side.store(v, out.at(0), 0)
				a.advance(ldd, out)
			}
			a.advance(lit(neonBytes), rows...)
		})
		a.advance(lit(4*side.length), indices)
		a.advance(lit(neonBytes), dst)
	})
}
