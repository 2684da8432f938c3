package main

// downRows calls body for each of the m rows of a strip, with copies of ptrs that
// advance by strides.
func (a *neon) downRows(ptrs, strides []gpr, body func(row []gpr)) {
	row := make([]gpr, len(ptrs))
	for i, p := range ptrs {
		row[i] = a.clone(p)
	}
	a.countDown(a.param("m"), 1, func() {
		body(row)
		for i, stride := range strides {
			a.advance(stride, row[i])
		}
	})
}

func momentsNEON(a *neon) {
	x, ldx, shift := a.param("x"), a.stride("ldx"), a.param("shift")
	sum, abs, squares := a.param("sum"), a.param("abs"), a.param("squares")
	a.sweep(a.param("n"), 4, []gpr{x, shift, sum, abs, squares}, func(s neonSpan) {
		shifts, sums, sizes, squared := s.loadAll(shift.at(0)), s.loadAll(sum.at(0)), s.loadAll(abs.at(0)), s.loadAll(squares.at(0))
		a.downRows([]gpr{x}, []gpr{ldx}, func(row []gpr) {
			for i, d := range s.loadAll(row[0].at(0)) {
				size := a.vector()
				a.distance(shifts[i], d, size)
				a.sub(shifts[i], d, d)
				a.add(d, sums[i], sums[i])
				a.add(size, sizes[i], sizes[i])
				a.fma(d, d, squared[i])
			}
		})
		for i := range s.vectors {
			s.store(sums[i], sum.at(0), i)
			s.store(sizes[i], abs.at(0), i)
			s.store(squared[i], squares.at(0), i)
		}
	})
}

// centered returns (v - shift) scale + rest, and destroys v.
func (a *neon) centered(v, shift, scale, rest vreg) vreg {
	sum := a.duplicate(rest)
	a.sub(shift, v, v)
	a.fma(scale, v, sum)
	return sum
}

func centerColsNEON(a *neon) {
	x, y, strides := a.param("x"), a.param("y"), []gpr{a.stride("ldx"), a.stride("ldy")}
	shift, scale, rest := a.param("shift"), a.param("scale"), a.param("rest")
	a.sweep(a.param("n"), 4, []gpr{x, y, shift, scale, rest}, func(s neonSpan) {
		shifts, scales, rests := s.loadAll(shift.at(0)), s.loadAll(scale.at(0)), s.loadAll(rest.at(0))
		a.downRows([]gpr{x, y}, strides, func(row []gpr) {
			for i, v := range s.loadAll(row[0].at(0)) {
				s.store(a.centered(v, shifts[i], scales[i], rests[i]), row[1].at(0), i)
			}
		})
	})
}

func centerNEON(a *neon) {
	shift, scale, rest := a.scalar("shift"), a.scalar("scale"), a.scalar("rest")
	a.sweepPair(func(s neonSpan, x, y addr, i int) { s.store(a.centered(s.load(x, i), shift, scale, rest), y, i) })
}
