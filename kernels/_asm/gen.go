package main

import (
	"fmt"
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A target is a vector width and an element type, both as sizes in bytes.
type target struct{ vec, elem int }

var targets = []target{{32, 8}, {32, 4}, {64, 8}, {64, 4}}

func (t target) avx512() bool { return t.vec == 64 }
func (t target) lanes() int   { return t.vec / t.elem }

func (t target) suffix() string {
	if t.avx512() {
		return fmt.Sprintf("AVX512F%d", 8*t.elem)
	}
	return fmt.Sprintf("AVX2F%d", 8*t.elem)
}

// gen emits one function for one target. Its instructions take operands in Go's
// order, destination last.
type gen struct {
	*build.Context
	target
	labels int

	fma       func(...operand.Op) // z += y*x
	fnma      func(...operand.Op) // z -= y*x
	add, sub  func(...operand.Op) // z = y+x, z = y-x
	mul       func(...operand.Op)
	move      func(...operand.Op)
	broadcast func(...operand.Op)
}

func newGen(c *build.Context, t target) *gen {
	g := &gen{Context: c, target: t}
	g.fma = g.pick(c.VFMADD231PD, c.VFMADD231PS)
	g.fnma = g.pick(c.VFNMADD231PD, c.VFNMADD231PS)
	g.add = g.pick(c.VADDPD, c.VADDPS)
	g.sub = g.pick(c.VSUBPD, c.VSUBPS)
	g.mul = g.pick(c.VMULPD, c.VMULPS)
	g.move = g.pick(c.VMOVUPD, c.VMOVUPS)
	g.broadcast = g.pick(c.VBROADCASTSD, c.VBROADCASTSS)
	return g
}

// pick returns the float64 or the float32 form of an instruction.
func (g *gen) pick(f64, f32 func(...operand.Op)) func(...operand.Op) {
	if g.elem == 8 {
		return f64
	}
	return f32
}

// vector returns a new register of the target's width.
func (g *gen) vector() reg.VecVirtual {
	if g.avx512() {
		return g.ZMM()
	}
	return g.YMM()
}

// zeros returns n new registers, cleared.
func (g *gen) zeros(n int) []reg.VecVirtual {
	vs := make([]reg.VecVirtual, n)
	for i := range vs {
		vs[i] = g.vector()
		g.VXORPS(vs[i], vs[i], vs[i])
	}
	return vs
}

// param loads an integer or pointer parameter.
func (g *gen) param(name string) reg.Register { return g.Load(g.Param(name), g.GP64()) }

// stride loads a parameter that counts elements, as bytes.
func (g *gen) stride(name string) reg.Register {
	r := g.param(name)
	g.IMUL3Q(imm(g.elem), r, r)
	return r
}

// scalar broadcasts a float64 parameter to a vector of the element type.
func (g *gen) scalar(name string) reg.VecVirtual {
	v := g.vector()
	g.VMOVSD(g.slot(name), v.AsX())
	if g.elem == 4 {
		g.VCVTSD2SS(v.AsX(), v.AsX(), v.AsX())
	}
	g.broadcast(v.AsX(), v)
	return v
}

// slot returns the address of a parameter, for values that get no register.
func (g *gen) slot(name string) operand.Mem {
	b, err := g.Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return b.Addr
}

// result returns the first lane of v as the function's float64 result.
func (g *gen) result(v reg.VecVirtual) {
	if g.elem == 4 {
		g.VCVTSS2SD(v.AsX(), v.AsX(), v.AsX())
	}
	b, err := g.ReturnIndex(0).Resolve()
	if err != nil {
		panic(err)
	}
	g.VMOVSD(v.AsX(), b.Addr)
}

// label returns a new label, to be placed with here.
func (g *gen) label(hint string) operand.LabelRef {
	g.labels++
	return operand.LabelRef(fmt.Sprintf("%s%d", hint, g.labels))
}

func (g *gen) here(l operand.LabelRef) { g.Label(string(l)) }

// countDown runs body while n >= step, taking step off n each time.
func (g *gen) countDown(n operand.Op, step int, body func()) {
	loop, done := g.label("loop"), g.label("done")
	g.CMPQ(n, imm(step))
	g.JL(done)
	g.here(loop)
	body()
	g.SUBQ(imm(step), n)
	g.CMPQ(n, imm(step))
	g.JGE(loop)
	g.here(done)
}

// A span is a run of whole vectors, the last of which may be cut by a mask.
type span struct {
	*gen
	vectors int
	mask    reg.Register // nil if the last vector is full
}

// maskFor returns a mask of the first n%lanes lanes.
func (g *gen) maskFor(n reg.Register) reg.Register {
	count := g.GP64()
	g.MOVQ(n, count)
	g.ANDQ(imm(g.lanes()-1), count)
	if g.avx512() {
		bits, k := g.GP64(), g.K()
		g.MOVQ(operand.I32(-1), bits)
		g.BZHIQ(count, bits, bits)
		g.KMOVW(bits.As32(), k)
		return k
	}
	// maskWindow, in tier_amd64.go, is a vector of ones followed by a vector of zeros.
	window, v := g.GP64(), g.vector()
	g.LEAQ(operand.NewDataAddr(operand.Symbol{Name: "·maskWindow"}, 32), window)
	g.NEGQ(count)
	g.move(operand.Mem{Base: window, Index: count, Scale: uint8(g.elem)}, v)
	return v
}

// forWidths emits body once for each shape that a row of n elements can have,
// 0 < n <= most*lanes, and the branches that choose among them.
func (g *gen) forWidths(n reg.Register, most int, body func(span)) {
	done := g.label("end")
	for vectors := 1; vectors <= most; vectors++ {
		full, wider := g.label("full"), g.label("wider")
		g.CMPQ(n, imm(vectors*g.lanes()))
		g.JG(wider)
		g.JE(full)
		body(span{g, vectors, g.maskFor(n)})
		g.JMP(done)
		g.here(full)
		body(span{g, vectors, nil})
		g.JMP(done)
		g.here(wider)
	}
	g.here(done)
}

// sweep walks n elements of the arrays at ptrs: unroll vectors at a time, then
// singly, then a masked rest. It consumes n and advances ptrs.
func (g *gen) sweep(n reg.Register, unroll int, ptrs []reg.Register, body func(span)) {
	for _, vectors := range slices.Compact([]int{unroll, 1}) {
		g.countDown(n, vectors*g.lanes(), func() {
			body(span{g, vectors, nil})
			for _, p := range ptrs {
				g.ADDQ(imm(vectors*g.vec), p)
			}
		})
	}
	done := g.label("end")
	g.TESTQ(n, n)
	g.JLE(done)
	body(span{g, 1, g.maskFor(n)})
	g.here(done)
}

func (s span) masked(i int) bool { return s.mask != nil && i == s.vectors-1 }

// load returns vector i of the row at m in a new register, masked lanes zero.
func (s span) load(m operand.Mem, i int) reg.VecVirtual {
	v, m := s.vector(), m.Offset(i*s.vec)
	switch {
	case !s.masked(i):
		s.move(m, v)
	case s.avx512() && s.elem == 8:
		s.VMOVUPD_Z(m, s.mask, v)
	case s.avx512():
		s.VMOVUPS_Z(m, s.mask, v)
	default:
		s.VMASKMOVPS(m, s.mask, v)
	}
	return v
}

// loadAll returns every vector of the row at m.
func (s span) loadAll(m operand.Mem) []reg.VecVirtual {
	vs := make([]reg.VecVirtual, s.vectors)
	for i := range vs {
		vs[i] = s.load(m, i)
	}
	return vs
}

// source is like load, but leaves the vector in memory if it needs no mask.
func (s span) source(m operand.Mem, i int) operand.Op {
	if s.masked(i) {
		return s.load(m, i)
	}
	return m.Offset(i * s.vec)
}

// store writes v as vector i of the row at m.
func (s span) store(v reg.Register, m operand.Mem, i int) {
	m = m.Offset(i * s.vec)
	switch {
	case !s.masked(i):
		s.move(v, m)
	case s.avx512():
		s.move(v, s.mask, m)
	default:
		s.VMASKMOVPS(v, s.mask, m)
	}
}

func imm(n int) operand.I32 { return operand.I32(n) }

func at(base reg.Register) operand.Mem { return operand.Mem{Base: base} }

func indexed(base, index reg.Register, scale int) operand.Mem {
	return operand.Mem{Base: base, Index: index, Scale: uint8(scale)}
}
