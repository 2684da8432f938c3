package main

import "fmt"

func tileNEON(a *neon) {
	tilesNEON(a, a.stride("ldc"), 1, func(s neonSpan) func([]vreg, gpr) {
		alpha, beta, betaBits := a.scalar("alpha"), a.scalar("beta"), a.param("beta")
		a.advance(betaBits, betaBits) // drops the sign of a zero
		return func(row []vreg, c gpr) {
			overwrite := a.label("overwrite")
			s.eachVector(func(j int) { a.mul(alpha, row[j], row[j]) })
			a.emit("CBZ", betaBits, overwrite)
			s.eachVector(func(j int) { a.fma(s.load(c.at(0), j), beta, row[j]) })
			a.here(overwrite)
			s.eachVector(func(j int) { s.store(row[j], c.at(0), j) })
		}
	})
}

func mixedTileNEON(a *neon) {
	ldc := a.stride("ldc")
	a.elem = 4
	tilesNEON(a, ldc, a.lanes(), func(s neonSpan) func([]vreg, gpr) {
		a.elem = 8
		alpha := a.scalar("alpha")
		a.elem = 4
		return func(row []vreg, c gpr) {
			a.elem = 8
			sums := a.span(s.length)
			sums.eachVector(func(j int) {
				wide, sum, upper := a.vector(), sums.load(c.at(0), j), j%2
				spelling := [...]string{"fcvtl %s, v%d.2s", "fcvtl2 %s, v%d.4s"}[upper]
				a.word(0x0e217800|upper<<30|int(row[j/2])<<5|int(wide), fmt.Sprintf(spelling, a.gnu(wide), int(row[j/2])))
				a.fma(alpha, wide, sum)
				sums.store(sum, c.at(0), j)
			})
			a.elem = 4
		}
	})
}

// tilesNEON holds six rows of four vectors, as kernels.TileShape says, for widths
// that are multiples of unit. prepare returns the code that stores a row at c.
func tilesNEON(a *neon, ldc gpr, unit int, prepare func(neonSpan) func(row []vreg, c gpr)) {
	const rows, vectors = 6, 4
	m, next, rsa, c := a.param("m"), a.param("a"), a.stride("rsa"), a.param("c")
	csa, ldb := a.stride("csa"), a.stride("ldb")
	a.forWidths(a.param("n"), vectors, func(s neonSpan) {
		if s.length%unit != 0 {
			return
		}
		block, done := a.label("block"), a.label("end")
		a.here(block)

		// Past the last row the pointers repeat it, as on amd64.
		ptrs, acc := make([]gpr, rows), make([][]vreg, rows)
		for i := range rows {
			ptrs[i], acc[i] = a.clone(next), a.zeros(s.vectors)
			a.advance(rsa, next)
			a.emit("CMP", lit(i+1), m)
			a.emit("CSEL", "GT", next, ptrs[i], next)
		}
		b, offset := a.param("b"), a.general()
		a.emit("MOVD", "ZR", offset)
		a.countDown(a.param("k"), 1, func() {
			bs := s.loadAll(b.at(0))
			for i, row := range ptrs {
				a.scope(func() {
					x := a.first(row.plus(offset))
					for j := range bs {
						a.fmaFirst(x, bs[j], acc[i][j])
					}
				})
			}
			a.advance(csa, offset)
			a.advance(ldb, b)
		})

		update := prepare(s)
		for _, row := range acc {
			update(row, c)
			a.emit("SUB", lit(1), m)
			a.emit("CBZ", m, done)
			a.advance(ldc, c)
		}
		a.emit("B", block)
		a.here(done)
	})
}

func packNEON(a *neon) {
	m, src, lds, dst, ldd := a.param("m"), a.param("src"), a.stride("lds"), a.param("dst"), a.stride("ldd")
	a.forWidths(a.param("n"), rowVectors, func(s neonSpan) {
		a.countDown(m, 1, func() {
			for j, v := range s.loadAll(src.at(0)) {
				s.store(v, dst.at(0), j)
			}
			a.advance(lds, src)
			a.advance(ldd, dst)
		})
	})
}

func transposeNEON(a *neon) {
	src, lds, dst, ldd := a.param("src"), a.stride("lds"), a.param("dst"), a.stride("ldd")
	s := a.span(a.lanes())
	a.countDown(a.param("n"), a.lanes(), func() {
		row, squares := a.clone(src), [2][]vreg{}
		for i := range squares {
			for range a.lanes() {
				squares[i] = append(squares[i], s.load(row.at(0), 0))
				a.advance(lds, row)
			}
			squares[i] = a.transposed(squares[i])
		}
		for j := range a.lanes() {
			s.store(squares[0][j], dst.at(0), 0)
			s.store(squares[1][j], dst.at(neonBytes), 0)
			a.advance(ldd, dst)
		}
		a.advance(lit(neonBytes), src)
	})
}
