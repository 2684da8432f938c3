package main

import "slices"

// neonRows walks the rows of a CSR matrix.
type neonRows struct {
	*neon
	rows, indptr, indices, values gpr
}

func (a *neon) sparseRows() neonRows {
	return neonRows{a, a.param("rows"), a.param("indptr"), a.param("indices"), a.param("values")}
}

// each emits row for every row. dense points to the matching row of a block.
func (r neonRows) each(dense gpr, stride any, row func()) {
	r.countDown(r.rows, 1, func() {
		row()
		r.advance(lit(8), r.indptr)
		r.advance(stride, dense)
	})
}

// entries emits body for each entry of the current row, in groups of each size
// while they last. body gets the entry's place in its group, its value in the first
// lane, and the row of the block at base that its index selects.
func (r neonRows) entries(groups []int, base, stride gpr, body func(u int, v vreg, row addr)) {
	index, value, count := r.general(), r.general(), r.general()
	r.emit("MOVD", r.indptr.at(0), index)
	r.emit("MOVD", r.indptr.at(8), count)
	r.emit("SUB", index, count)
	r.emit("ADD", index.shifted(r.elemShift()), r.values, value)
	r.emit("ADD", index.shifted(2), r.indices, index)
	for _, group := range groups {
		r.countDown(count, group, func() {
			for u := range group {
				r.scope(func() { body(u, r.first(value.at(r.elem*u)), r.row(base, stride, index.at(4*u)).at(0)) })
			}
			r.advance(lit(4*group), index)
			r.advance(lit(r.elem*group), value)
		})
	}
}

// gatherRow returns the current sparse row times the block at x.
func (r neonRows) gatherRow(s neonSpan, x, ldx gpr) []vreg {
	// Independent sums hide the latency of the additions.
	acc := make([][]vreg, min(4, 8/s.vectors))
	for u := range acc {
		acc[u] = r.zeros(s.vectors)
	}
	r.entries([]int{len(acc), 1}, x, ldx, func(u int, v vreg, row addr) {
		for j, xj := range s.loadAll(row) {
			r.fmaFirst(v, xj, acc[u][j])
		}
	})
	for j, sum := range acc[0] {
		for _, other := range acc[1:] {
			r.add(other[j], sum, sum)
		}
	}
	return acc[0]
}

// scatterRow adds xs, times each entry of the current sparse row, to its row of the block at y.
func (r neonRows) scatterRow(s neonSpan, xs []vreg, y, ldy gpr) {
	r.entries([]int{2, 1}, y, ldy, func(_ int, v vreg, row addr) {
		for j, sum := range s.loadAll(row) {
			r.fmaFirst(v, xs[j], sum)
			s.store(sum, row, j)
		}
	})
}

func gatherNEON(a *neon) {
	r := a.sparseRows()
	x, ldx, y, ldy := a.param("x"), a.stride("ldx"), a.param("y"), a.stride("ldy")
	a.forWidths(a.param("n"), rowVectors, func(s neonSpan) {
		r.each(y, ldy, func() {
			for j, sum := range r.gatherRow(s, x, ldx) {
				s.store(sum, y.at(0), j)
			}
		})
	})
}

func gatherSlicesNEON(a *neon) {
	r := a.sparseRows()
	targets, x, ldx, y, ldy := a.param("targets"), a.param("x"), a.stride("ldx"), a.param("y"), a.stride("ldy")
	a.forWidths(a.param("n"), rowVectors, func(s neonSpan) {
		r.each(targets, lit(4*sliceRows), func() {
			var acc [sliceRows][]vreg
			for u := range acc {
				acc[u] = a.zeros(s.vectors)
			}
			r.entries([]int{sliceRows}, x, ldx, func(u int, v vreg, row addr) {
				for j, xj := range s.loadAll(row) {
					a.fmaFirst(v, xj, acc[u][j])
				}
			})
			for u, sums := range slices.Backward(acc[:]) {
				row := a.row(y, ldy, targets.at(4*u))
				for j, sum := range sums {
					s.store(sum, row.at(0), j)
				}
			}
		})
	})
}

func scatterNEON(a *neon) {
	r := a.sparseRows()
	x, ldx, y, ldy := a.param("x"), a.stride("ldx"), a.param("y"), a.stride("ldy")
	a.forWidths(a.param("n"), rowVectors, func(s neonSpan) {
		r.each(x, ldx, func() { r.scatterRow(s, s.loadAll(x.at(0)), y, ldy) })
	})
}

func gatherScatterNEON(a *neon) {
	r := a.sparseRows()
	x, ldx, y, ldy := a.param("x"), a.stride("ldx"), a.param("y"), a.stride("ldy")
	a.forWidths(a.param("n"), rowVectors, func(s neonSpan) {
		r.each(x, lit(0), func() { r.scatterRow(s, r.gatherRow(s, x, ldx), y, ldy) })
	})
}
