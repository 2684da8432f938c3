package main

import "slices"

// weightedRows emits body for each row of a, two at a time while they last. body
// gets the row's place in its pair, its element of x in the first lane, and its
// address.
func (a *neon) weightedRows(body func(u int, weight vreg, row addr)) {
	m, row, lda, x, incx := a.param("m"), a.param("a"), a.stride("lda"), a.param("x"), a.stride("incx")
	for _, group := range []int{2, 1} {
		a.countDown(m, group, func() {
			for u := range group {
				a.scope(func() { body(u, a.first(x.at(0)), row.at(0)) })
				a.advance(lda, row)
				a.advance(incx, x)
			}
		})
	}
}

func combineNEON(a *neon) {
	y, alpha := a.param("y"), a.scalar("alpha")
	a.forWidths(a.param("n"), rowVectors, func(s neonSpan) {
		acc := [2][]vreg{a.zeros(s.vectors), a.zeros(s.vectors)}
		a.weightedRows(func(u int, weight vreg, row addr) {
			for j, v := range s.loadAll(row) {
				a.fmaFirst(weight, v, acc[u][j])
			}
		})
		for j, yj := range s.loadAll(y.at(0)) {
			a.add(acc[1][j], acc[0][j], acc[0][j])
			a.fma(acc[0][j], alpha, yj)
			s.store(yj, y.at(0), j)
		}
	})
}

func rankOneNEON(a *neon) {
	y, alpha := a.param("y"), a.scalar("alpha")
	a.forWidths(a.param("n"), rowVectors, func(s neonSpan) {
		ys := s.loadAll(y.at(0))
		for _, yj := range ys {
			a.mul(alpha, yj, yj)
		}
		a.weightedRows(func(_ int, weight vreg, row addr) {
			for j, sum := range s.loadAll(row) {
				a.fmaFirst(weight, ys[j], sum)
				s.store(sum, row, j)
			}
		})
	})
}

func rowDotsNEON(a *neon) {
	m, next, lda, x, incx, alpha := a.param("m"), a.param("a"), a.stride("lda"), a.param("x"), a.stride("incx"), a.scalar("alpha")
	for _, group := range []int{4, 1} {
		a.countDown(m, group, func() {
			rows, acc, y := make([]gpr, group), [2][]vreg{a.zeros(group), a.zeros(group)}, a.param("y")
			for u := range rows {
				rows[u] = a.clone(next)
				a.advance(lda, next)
			}
			a.sweep(a.param("n"), 2, slices.Concat(rows, []gpr{y}), func(s neonSpan) {
				s.eachVector(func(j int) {
					yj := s.load(y.at(0), j)
					for u, row := range rows {
						a.fma(s.load(row.at(0), j), yj, acc[j][u])
					}
				})
			})
			for u, sum := range acc[0] {
				old := a.first(x.at(0))
				a.add(acc[1][u], sum, sum)
				a.total(sum)
				a.fma(sum, alpha, old)
				a.span(1).store(old, x.at(0), 0)
				a.advance(incx, x)
			}
		})
	}
}
