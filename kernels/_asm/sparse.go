package main

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// rowVectors is the most vectors of a row held at once, as in package kernels.
const rowVectors = 4

// sliceRows is the number of rows in a slice, as in package kernels.
const sliceRows = 4

// streamAhead is how many entries ahead a row is prefetched.
const streamAhead = 512

// placeAhead is how many entries ahead distribute prefetches the place of one.
const placeAhead = 64

const sparseSignature = "(rows int, indptr, indices, values unsafe.Pointer, n int, x unsafe.Pointer, ldx int, y unsafe.Pointer, ldy int)"

var sparseFamily = family{"sparse", []kernel{
	{name: "gather", signature: sparseSignature, amd64: gather, arm64: gatherNEON},
	{
		name:      "gatherSlices",
		signature: "(rows int, indptr, targets, indices, values unsafe.Pointer, n int, x unsafe.Pointer, ldx int, y unsafe.Pointer, ldy int)",
		amd64:     gatherSlices,
		arm64:     gatherSlicesNEON,
	},
	{name: "scatter", signature: sparseSignature, amd64: scatter, arm64: scatterNEON},
	{name: "gatherScatter", signature: sparseSignature, amd64: gatherScatter, arm64: gatherScatterNEON},
	{
		name:      "distribute",
		signature: "(rows int, indptr, indices, values unsafe.Pointer, first, last, step int, next, toIndices, toValues unsafe.Pointer)",
		amd64:     distribute,
	},
}}

// sparseRows walks the rows of a CSR matrix.
type sparseRows struct {
	*gen
	rows, indptr, indices, values reg.Register
}

func (g *gen) sparseRows() sparseRows {
	return sparseRows{g, g.param("rows"), g.param("indptr"), g.param("indices"), g.param("values")}
}

// each emits row for every row. dense points to the matching row of a block.
func (r sparseRows) each(dense reg.Register, stride operand.Op, row func()) {
	r.countDown(r.rows, 1, func() {
		row()
		r.ADDQ(imm(8), r.indptr)
		r.ADDQ(stride, dense)
	})
}

// entries emits body for each entry of the current row, in groups of each size
// while they last. body gets the entry's place in its group, its value in every lane,
// and the row of the block at base that its index selects.
func (r sparseRows) entries(groups []int, base, stride reg.Register, body func(u int, v reg.VecVirtual, row operand.Mem)) {
	p, count := r.GP64(), r.GP64()
	r.MOVQ(at(r.indptr), p)
	r.MOVQ(at(r.indptr).Offset(8), count)
	r.SUBQ(p, count)
	for _, group := range groups {
		r.countDown(count, group, func() {
			for u := range group {
				offset, v := r.GP64(), r.vector()
				r.MOVL(indexed(r.indices, p, 4).Offset(4*u), offset.As32())
				r.IMULQ(stride, offset)
				r.broadcast(indexed(r.values, p, r.elem).Offset(r.elem*u), v)
				body(u, v, indexed(base, offset, 1))
			}
			if group > 1 {
				// The scattered loads keep the hardware from following these two streams.
				r.PREFETCHT0(indexed(r.indices, p, 4).Offset(4 * streamAhead))
				r.PREFETCHT0(indexed(r.values, p, r.elem).Offset(r.elem * streamAhead))
			}
			r.ADDQ(imm(group), p)
		})
	}
}

// gatherRow returns the current sparse row times the block at x.
func (r sparseRows) gatherRow(s span, x, ldx reg.Register) []reg.VecVirtual {
	// Independent sums hide the latency of the additions.
	acc := make([][]reg.VecVirtual, min(4, 8/s.vectors))
	for u := range acc {
		acc[u] = r.zeros(s.vectors)
	}
	r.entries([]int{len(acc), 1}, x, ldx, func(u int, v reg.VecVirtual, row operand.Mem) {
		for j := range s.vectors {
			r.fma(s.source(row, j), v, acc[u][j])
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
func (r sparseRows) scatterRow(s span, xs []reg.VecVirtual, y, ldy reg.Register) {
	r.entries([]int{2, 1}, y, ldy, func(_ int, v reg.VecVirtual, row operand.Mem) {
		for j := range xs {
			sum := s.load(row, j)
			r.fma(xs[j], v, sum)
			s.store(sum, row, j)
		}
	})
}

func gather(g *gen) {
	r := g.sparseRows()
	x, ldx, y, ldy := g.param("x"), g.stride("ldx"), g.param("y"), g.stride("ldy")
	g.forWidths(g.param("n"), rowVectors, func(s span) {
		r.each(y, ldy, func() {
			for j, sum := range r.gatherRow(s, x, ldx) {
				s.store(sum, at(y), j)
			}
		})
	})
}

func gatherSlices(g *gen) {
	r := g.sparseRows()
	targets, x, ldx, y, ldy := g.param("targets"), g.param("x"), g.stride("ldx"), g.param("y"), g.stride("ldy")
	vectors := rowVectors
	if !g.avx512() {
		vectors /= 2
	}
	g.forWidths(g.param("n"), vectors, func(s span) {
		r.each(targets, imm(4*sliceRows), func() {
			var acc [sliceRows][]reg.VecVirtual
			for u := range acc {
				acc[u] = g.zeros(s.vectors)
			}
			r.entries([]int{sliceRows}, x, ldx, func(u int, v reg.VecVirtual, row operand.Mem) {
				for j, sum := range acc[u] {
					g.fma(s.source(row, j), v, sum)
				}
			})
			for u, sums := range slices.Backward(acc[:]) {
				offset := g.GP64()
				g.MOVL(at(targets).Offset(4*u), offset.As32())
				g.IMULQ(ldy, offset)
				for j, sum := range sums {
					s.store(sum, indexed(y, offset, 1), j)
				}
			}
		})
	})
}

func scatter(g *gen) {
	r := g.sparseRows()
	x, ldx, y, ldy := g.param("x"), g.stride("ldx"), g.param("y"), g.stride("ldy")
	g.forWidths(g.param("n"), rowVectors, func(s span) {
		r.each(x, ldx, func() { r.scatterRow(s, s.loadAll(at(x)), y, ldy) })
	})
}

func gatherScatter(g *gen) {
	r := g.sparseRows()
	x, ldx, y, ldy := g.param("x"), g.stride("ldx"), g.param("y"), g.stride("ldy")
	g.forWidths(g.param("n"), rowVectors, func(s span) {
		r.each(x, imm(0), func() { r.scatterRow(s, r.gatherRow(s, x, ldx), y, ldy) })
	})
}

func distribute(g *gen) {
	r := g.sparseRows()
	row, next, toIndices, toValues := g.param("first"), g.param("next"), g.param("toIndices"), g.param("toValues")
	p, count, column, place, value := g.GP64(), g.GP64(), g.GP64(), g.GP64(), g.XMM()
	move := g.pick(g.VMOVSD, g.VMOVSS)
	g.MOVQ(at(r.indptr), p)
	r.each(row, imm(1), func() {
		g.MOVQ(at(r.indptr).Offset(8), count)
		g.SUBQ(p, count)
		g.countDown(count, 1, func() {
			// Stores that miss the cache wait for one another, and prefetches do not.
			g.LEAQ(at(p).Offset(placeAhead), column)
			g.CMPQ(column, g.slot("last"))
			g.CMOVQGT(p, column)
			g.MOVL(indexed(r.indices, column, 4), column.As32())
			g.MOVQ(indexed(next, column, 8), place)
			g.PREFETCHT0(indexed(toIndices, place, 4))
			g.PREFETCHT0(indexed(toValues, place, g.elem))

			g.MOVL(indexed(r.indices, p, 4), column.As32())
			g.MOVQ(indexed(next, column, 8), place)
			g.MOVL(row.(reg.GPVirtual).As32(), indexed(toIndices, place, 4))
			move(indexed(r.values, p, g.elem), value)
			move(value, indexed(toValues, place, g.elem))
			g.ADDQ(g.slot("step"), place)
			g.MOVQ(place, indexed(next, column, 8))
			g.INCQ(p)
		})
	})
}
