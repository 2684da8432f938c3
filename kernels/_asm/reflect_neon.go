package main

// symStepNEON takes four rows at a time. i is the first of them, in bytes.
func symStepNEON(a *neon) {
	const rows = 4
	i, next, lda, s, loop := a.stride("first"), a.param("a"), a.stride("lda"), a.span(a.lanes()), a.label("rows")
	a.here(loop)
	u, w, v, y := a.param("u"), a.param("w"), a.param("v"), a.param("y")
	atRow := func(vector gpr) gpr {
		p := a.clone(vector)
		a.advance(i, p)
		return p
	}
	elements := func(p gpr) (vs []vreg) {
		for r := range rows {
			vs = append(vs, a.splat(p.at(r*a.elem)))
		}
		return vs
	}
	ui, wi, vi, yi := elements(atRow(u)), elements(atRow(w)), elements(atRow(v)), atRow(y)
	acc, ptrs := a.zeros(rows), make([]gpr, rows)
	for r := range ptrs {
		ptrs[r] = a.clone(next)
		a.advance(lda, next)
	}
	columns := func(mirrored bool) {
		uj, wj, vj, yj := s.load(u.at(0), 0), s.load(w.at(0), 0), s.load(v.at(0), 0), s.load(y.at(0), 0)
		for r, p := range ptrs {
			x := s.load(p.at(0), 0)
			a.fnma(wj, ui[r], x)
			a.fnma(uj, wi[r], x)
			s.store(x, p.at(0), 0)
			a.fma(x, vi[r], yj)
			if mirrored {
				a.fma(x, vj, acc[r])
			}
		}
		s.store(yj, y.at(0), 0)
		a.advance(lit(neonBytes), append([]gpr{u, w, v, y}, ptrs...)...)
	}
	lo := a.general()
	a.emit("AND", lit(-symBlock*a.elem), i, lo)
	a.countDown(lo, neonBytes, func() { columns(true) })
	for range symBlock / a.lanes() {
		a.scope(func() { columns(false) })
	}
	for r, sum := range acc {
		a.total(sum)
		a.add(a.first(yi.at(r*a.elem)), sum, sum)
		a.span(1).store(sum, yi.at(r*a.elem), 0)
	}
	a.advance(lit(rows*a.elem), i)
	a.emit("CMP", a.stride("n"), i)
	a.emit("BLT", loop)
}

// A neonBulge is the operands of chaseNEON. A row of a block is its span.
type neonBulge struct {
	neonSpan
	a, lda, u, next gpr
}

func chaseNEON(a *neon) {
	c := neonBulge{a.span(bandwidth), a.param("a"), a.stride("lda"), a.param("u"), a.param("next")}
	c.advance(c.lda, c.a)
	c.scope(c.diagonal)
	sums := c.weighted(0)
	reflected := func(row addr, ui vreg) []vreg {
		x := c.loadAll(row)
		for j := range x {
			c.fnma(sums[j], ui, x[j])
		}
		return x
	}
	last := c.general()
	c.emit("MOVD", lit(bandwidth-1), last)
	c.emit("MADD", c.lda, c.a, last, last)
	next := reflected(last.at(0), c.splat(c.u.at((bandwidth-1)*c.elem)))
	c.scope(func() { c.householder(next) })
	above := c.param("a")
	c.advance(lit(bandwidth*c.elem), above)
	c.eachRow(0, func(row addr, ui vreg, offset gpr) {
		x := reflected(row, ui)
		dot := c.dot(x, next)
		for j := range x {
			c.fnma(next[j], dot, x[j])
			c.store(x[j], row, j)
		}
		c.emit("FMOVD", c.first(row.base.at((bandwidth-1)*c.elem)), above.plus(offset))
	})
}

// eachRow runs body on the rows of the block that starts at a column, with their
// elements of u and the offsets of those.
func (c neonBulge) eachRow(column int, body func(row addr, ui vreg, offset gpr)) {
	c.scope(func() {
		row, offset, count := c.clone(c.a), c.general(), c.general()
		c.emit("MOVD", lit(bandwidth), count)
		c.emit("MOVD", lit(0), offset)
		c.countDown(count, 1, func() {
			ui := c.first(c.u.plus(offset))
			c.spread(ui)
			body(row.at(column*c.elem), ui, offset)
			c.advance(c.lda, row)
			c.advance(lit(c.elem), offset)
		})
	})
}

// weighted returns u' times a block.
func (c neonBulge) weighted(column int) []vreg {
	sums := c.zeros(c.vectors)
	c.eachRow(column, func(row addr, ui vreg, _ gpr) {
		c.eachVector(func(j int) { c.fma(c.load(row, j), ui, sums[j]) })
	})
	return sums
}

// dot returns the inner product of two rows in every lane.
func (c neonBulge) dot(x, y []vreg) vreg {
	acc := c.zeros(2)
	for j := range x {
		c.fma(x[j], y[j], acc[j%2])
	}
	return c.totalOf(acc)
}

// householder replaces the row x by its reflector, and stores that in next.
func (c neonBulge) householder(x []vreg) {
	end, pivot, scale, done := x[c.vectors-1], c.vector(), c.zeros(1)[0], c.label("scaled")
	c.emit("VDUP", end.as("D[1]"), c.whole(pivot))
	c.emit("FMOVD", end, end) // clears the pivot
	norm, t := c.dot(x, x), c.constant(negligible*negligible)
	c.emit("FCMPD", t, norm)
	c.emit("BLS", done)
	c.fma(pivot, pivot, norm)
	c.emit("FSQRTD", norm, norm)
	c.emit("FNEGD", norm, t)
	c.emit("FCMPD", scale, pivot)
	c.emit("FCSELD", "MI", t, norm, norm)
	c.add(norm, pivot, pivot)
	c.mul(pivot, norm, norm)
	c.emit("FSQRTD", norm, norm)
	c.emit("FDIVD", norm, c.constant(1), scale)
	c.spread(scale)
	c.here(done)
	c.emit("VMOV", pivot.as("D[0]"), end.as("D[1]"))
	for j := range x {
		c.mul(scale, x[j], x[j])
		c.store(x[j], c.next.at(0), j)
	}
}

// diagonal reflects both sides of D, as D - u w' - w u'. It keeps w in next.
func (c neonBulge) diagonal() {
	w, u := c.weighted(bandwidth), c.loadAll(c.u.at(0))
	half := c.dot(w, u)
	c.mul(c.constant(0.5), half, half)
	for j := range w {
		c.fnma(u[j], half, w[j])
		c.store(w[j], c.next.at(0), j)
	}
	c.eachRow(bandwidth, func(row addr, ui vreg, offset gpr) {
		wi := c.first(c.next.plus(offset))
		c.spread(wi)
		c.eachVector(func(j int) {
			x := c.load(row, j)
			c.fnma(w[j], ui, x)
			c.fnma(u[j], wi, x)
			c.store(x, row, j)
		})
	})
}

func reflectPairNEON(a *neon) {
	lda := a.stride("lda")
	a.forWidths(a.param("n"), pairVectors, func(s neonSpan) {
		pass := func(body func(ui, vi vreg, row addr)) {
			u, v, row := a.param("u"), a.param("v"), a.param("a")
			a.countDown(a.param("m"), 1, func() {
				body(a.splat(u.at(0)), a.splat(v.at(0)), row.at(0))
				a.advance(lda, row)
				a.advance(lit(a.elem), u, v)
			})
		}
		us, vs, overlap := a.zeros(s.vectors), a.zeros(s.vectors), a.zeros(1)[0]
		pass(func(ui, vi vreg, row addr) {
			a.fma(ui, vi, overlap)
			for j, x := range s.loadAll(row) {
				a.fma(x, ui, us[j])
				a.fma(x, vi, vs[j])
			}
		})
		for j := range vs {
			a.fnma(us[j], overlap, vs[j])
		}
		pass(func(ui, vi vreg, row addr) {
			for j, x := range s.loadAll(row) {
				a.fnma(us[j], ui, x)
				a.fnma(vs[j], vi, x)
				s.store(x, row, j)
			}
		})
	})
}
