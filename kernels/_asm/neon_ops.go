package main

import (
	"fmt"
	"math"
)

// Go's assembler has few instructions for vectors of floats. The rest are written
// as words, each with its GNU spelling in a comment, which a test of package
// kernels holds against a disassembler.

// word emits an encoded instruction. Bit 22 selects float64.
func (a *neon) word(encoding int, spelling string) {
	fmt.Fprintf(a.text, "\tWORD $0x%08x // %s\n", encoding|a.elem/8<<22, spelling)
}

// gnu spells a whole vector as GNU tools do.
func (a *neon) gnu(v vreg) string { return fmt.Sprintf("v%d.%s", int(v), a.pick("2d", "4s")) }

// whole spells a whole vector as Go does.
func (a *neon) whole(v vreg) string { return v.as(a.pick("D2", "S4")) }

// binary emits z = y op x.
func (a *neon) binary(op string, encoding int, x, y, z vreg) {
	a.word(encoding|int(x)<<16|int(y)<<5|int(z), fmt.Sprintf("%s %s, %s, %s", op, a.gnu(z), a.gnu(y), a.gnu(x)))
}

func (a *neon) add(x, y, z vreg) { a.binary("fadd", 0x4e20d400, x, y, z) }
func (a *neon) sub(x, y, z vreg) { a.binary("fsub", 0x4ea0d400, x, y, z) }
func (a *neon) div(x, y, z vreg) { a.binary("fdiv", 0x6e20fc00, x, y, z) }
func (a *neon) mul(x, y, z vreg) { a.binary("fmul", 0x6e20dc00, x, y, z) }

// atLeast sets z to the larger of x and floor, and to floor if x is a quiet NaN.
func (a *neon) atLeast(floor, x, z vreg) { a.binary("fmaxnm", 0x4e20c400, floor, x, z) }

// atMost is its opposite.
func (a *neon) atMost(ceiling, x, z vreg) { a.binary("fminnm", 0x4ea0c400, ceiling, x, z) }

// distance sets z to |y - x|.
func (a *neon) distance(x, y, z vreg) { a.binary("fabd", 0x6ea0d400, x, y, z) }

func (a *neon) move(from, to vreg) { a.emit("VMOV", from.as("B16"), to.as("B16")) }

// duplicate returns a new register with the value of v.
func (a *neon) duplicate(v vreg) vreg {
	c := a.vector()
	a.move(v, c)
	return c
}

// fma emits z += y*x, and fnma z -= y*x.
func (a *neon) fma(x, y, z vreg)  { a.emit("VFMLA", a.whole(x), a.whole(y), a.whole(z)) }
func (a *neon) fnma(x, y, z vreg) { a.emit("VFMLS", a.whole(x), a.whole(y), a.whole(z)) }

// fmaFirst emits z += y*x[0], which spares a broadcast.
func (a *neon) fmaFirst(x, y, z vreg) {
	a.word(0x4f801000|int(x)<<16|int(y)<<5|int(z), fmt.Sprintf("fmla %s, %s, v%d.%s[0]", a.gnu(z), a.gnu(y), int(x), a.pick("d", "s")))
}

// first returns a new register with the element at m in its first lane.
func (a *neon) first(m any) vreg {
	v := a.vector()
	a.emit(a.pick("FMOVD", "FMOVS"), m, v)
	return v
}

// spread copies the first lane of v to the others.
func (a *neon) spread(v vreg) { a.emit("VDUP", v.as(a.pick("D[0]", "S[0]")), a.whole(v)) }

// splat returns a new register with the element at m in every lane.
func (a *neon) splat(m addr) vreg {
	v := a.first(m)
	a.spread(v)
	return v
}

// constant returns a new register with the float64 x in every lane.
func (a *neon) constant(x float64) vreg {
	v := a.vector()
	a.scope(func() {
		bits := a.general()
		a.emit("MOVD", lit(math.Float64bits(x)), bits)
		a.emit("VDUP", bits, a.whole(v))
	})
	return v
}

// total leaves the sum of the lanes of v in each of them.
func (a *neon) total(v vreg) {
	for n := a.lanes(); n > 1; n /= 2 {
		a.binary("faddp", 0x6e20d400, v, v, v)
	}
}

// totalOf adds up every lane of the vectors, which it destroys.
func (a *neon) totalOf(vs []vreg) vreg {
	for _, v := range vs[1:] {
		a.add(v, vs[0], vs[0])
	}
	a.total(vs[0])
	return vs[0]
}

// transposed returns the columns of a square of as many vectors as there are
// lanes, by log2 of that many perfect shuffles.
func (a *neon) transposed(square []vreg) []vreg {
	half := len(square) / 2
	for range half {
		var next []vreg
		for i, v := range square[:half] {
			for _, op := range []string{"VZIP1", "VZIP2"} {
				next = append(next, a.vector())
				a.emit(op, a.whole(square[i+half]), a.whole(v), a.whole(next[len(next)-1]))
			}
		}
		square = next
	}
	return square
}
