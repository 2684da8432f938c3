package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const tileSignature = "(m, n, k int, alpha float64, a unsafe.Pointer, rsa, csa int, b unsafe.Pointer, ldb int, beta float64, c unsafe.Pointer, ldc int, next uintptr, step int)"

var tileFamily = family{"tile", []kernel{
	{name: "tile", signature: tileSignature, amd64: tile, arm64: tileNEON},
	{name: "mixedTile", signature: tileSignature, amd64: mixedTile, arm64: mixedTileNEON, only64: true},
	{name: "pack", signature: "(m, n int, src unsafe.Pointer, lds int, dst unsafe.Pointer, ldd int)", amd64: pack, arm64: packNEON},
	{name: "transpose", signature: "(n int, src unsafe.Pointer, lds int, dst unsafe.Pointer, ldd int)", amd64: transpose, arm64: transposeNEON},
}}

func tile(g *gen) { tiles(g, g.elem, tileStore) }

// mixedTile multiplies float32 and adds to a C of float64. It takes whole vectors
// only, and beta to be one.
func mixedTile(g *gen) { tiles(newGen(g.Context, target{g.vec, 4}), g.elem, mixedStore) }

// tiles computes C, whose elements have that size, a block of rows at a time, each
// in registers. The widest shape is that of kernels.TileShape. The general registers
// all go to the inner loop, so the outer one keeps m, a and c in their parameter slots.
func tiles(g *gen, size int, store func(s span, acc [][]reg.VecVirtual, done operand.LabelRef)) {
	vectors := 2
	if g.avx512() {
		vectors = 3
	}
	for _, name := range []string{"rsa", "csa", "ldb"} {
		g.MOVQ(g.stride(name), g.slot(name))
	}
	g.SHLQ(operand.U8(1+size/4), g.slot("ldc"))
	next := g.param("next")
	g.forWidths(g.param("n"), vectors, func(s span) {
		if s.mask != nil && size != g.elem {
			return
		}
		again, done := g.label("block"), g.label("end")
		block := func(rows int) {
			prefetchC(s, rows, s.vectors*s.lanes()*size)
			store(s, tileProduct(s, tileRows(g, rows), next), done)
			g.SUBQ(imm(rows), g.slot("m"))
			g.JG(again)
		}
		g.here(again)
		rows := 8
		if !g.avx512() {
			if s.vectors > 1 {
				rows = 6
			}
			full := g.label("full")
			unlessFourServe(g, rows, full)
			block(4)
			g.JMP(done)
			g.here(full)
		}
		block(rows)
		g.here(done)
	})
}

// unlessFourServe jumps to full, unless the rows that are left make one block of four,
// or two of them where it would take two of that many rows.
func unlessFourServe(g *gen, rows int, full operand.LabelRef) {
	four := g.label("four")
	if rows < 8 {
		g.CMPQ(g.slot("m"), imm(8))
		g.JG(full)
		g.CMPQ(g.slot("m"), imm(rows))
		g.JG(four)
	}
	g.CMPQ(g.slot("m"), imm(4))
	g.JG(full)
	g.here(four)
}

// prefetchC asks for the block of C, if the product is long enough to hide the wait.
func prefetchC(s span, rows, bytes int) {
	short := s.label("short")
	s.CMPQ(s.slot("k"), imm(32))
	s.JL(short)
	c, ldc := s.param("c"), s.param("ldc")
	for range rows {
		for offset := 0; offset < bytes; offset += 64 {
			s.PREFETCHT0(at(c).Offset(offset))
		}
		s.PREFETCHT0(at(c).Offset(bytes - 1))
		s.ADDQ(ldc, c)
	}
	s.here(short)
}

// tileRows returns a pointer to each of the next rows of A. Past the last row
// they repeat it, so that a ragged edge needs no code of its own.
func tileRows(g *gen, rows int) []reg.Register {
	m, stride := g.param("m"), g.param("rsa")
	ptrs := []reg.Register{g.param("a")}
	for i := 1; i < rows; i++ {
		p := g.GP64()
		g.LEAQ(indexed(ptrs[i-1], stride, 1), p)
		g.CMPQ(m, imm(i))
		g.CMOVQLE(ptrs[i-1], p)
		ptrs = append(ptrs, p)
	}
	// Stay on the last row at the end: the slot must hold a valid pointer.
	g.ADDQ(ptrs[rows-1], stride)
	g.CMPQ(m, imm(rows))
	g.CMOVQLE(ptrs[rows-1], stride)
	g.MOVQ(stride, g.slot("a"))
	return ptrs
}

// tileProduct returns the rows of A B. Each term prefetches at next and moves it on.
func tileProduct(s span, rows []reg.Register, next reg.Register) [][]reg.VecVirtual {
	acc := make([][]reg.VecVirtual, len(rows))
	for i := range acc {
		acc[i] = s.zeros(s.vectors)
	}
	b, k, csa, ldb, offset := s.param("b"), s.param("k"), s.param("csa"), s.param("ldb"), s.GP64()
	s.XORQ(offset, offset)

	loop := s.label("loop")
	s.here(loop)
	bs := make([]reg.VecVirtual, s.vectors)
	for j := range bs {
		bs[j] = s.load(at(b), j)
	}
	for i, row := range rows {
		x := s.vector()
		s.broadcast(indexed(row, offset, 1), x)
		for j := range bs {
			s.fma(bs[j], x, acc[i][j])
		}
	}
	s.PREFETCHT1(at(next))
	s.ADDQ(s.slot("step"), next)
	s.ADDQ(csa, offset)
	s.ADDQ(ldb, b)
	s.DECQ(k)
	s.JNZ(loop)
	return acc
}

// tileStore writes alpha acc + beta C, and jumps to done after the last row.
func tileStore(s span, acc [][]reg.VecVirtual, done operand.LabelRef) {
	c, ldc, m := s.param("c"), s.param("ldc"), s.param("m")
	alpha := s.scalar("alpha")
	eachRow := func(c, last operand.Op, f func(v reg.VecVirtual, j int)) {
		for i, row := range acc {
			for j, v := range row {
				f(v, j)
			}
			s.CMPQ(m, imm(i+1))
			s.JE(last)
			s.ADDQ(ldc, c)
		}
	}

	// All rows are loaded before any is stored. In a narrow C a masked store spans the
	// next row, whose load would have to wait for it.
	store, old := s.label("store"), s.GP64()
	if !s.avx512() {
		// Adding to C takes one instruction for each vector, not two.
		scale := s.label("scale")
		s.MOVQ(operand.U64(math.Float64bits(1)), old)
		s.CMPQ(old, s.slot("beta"))
		s.JNE(scale)
		s.MOVQ(c, old)
		scaleAndAdd := s.pick(s.VFMADD213PD, s.VFMADD213PS)
		eachRow(old, store, func(v reg.VecVirtual, j int) { scaleAndAdd(s.source(at(old), j), alpha, v) })
		s.JMP(store)
		s.here(scale)
	}
	for _, row := range acc {
		for _, v := range row {
			s.mul(v, alpha, v)
		}
	}
	s.MOVQ(s.slot("beta"), old)
	s.ADDQ(old, old) // drops the sign of a zero
	s.JZ(store)
	beta := s.scalar("beta")
	s.MOVQ(c, old)
	eachRow(old, store, func(v reg.VecVirtual, j int) { s.fma(s.source(at(old), j), beta, v) })
	s.here(store)
	eachRow(c, done, func(v reg.VecVirtual, j int) { s.store(v, at(c), j) })
	s.MOVQ(c, s.slot("c"))
}

// mixedStore is tileStore for mixedTile.
func mixedStore(s span, acc [][]reg.VecVirtual, done operand.LabelRef) {
	c, ldc, m, alpha := s.param("c"), s.param("ldc"), s.param("m"), s.vector()
	s.VBROADCASTSD(s.slot("alpha"), alpha)
	for i, row := range acc {
		for j, v := range row {
			low, high := s.vector(), s.vector()
			if s.avx512() {
				s.VEXTRACTF64X4(operand.U8(1), v, high.AsY())
				s.VCVTPS2PD(v.AsY(), low)
				s.VCVTPS2PD(high.AsY(), high)
			} else {
				s.VEXTRACTF128(operand.U8(1), v, high.AsX())
				s.VCVTPS2PD(v.AsX(), low)
				s.VCVTPS2PD(high.AsX(), high)
			}
			for h, half := range []reg.VecVirtual{low, high} {
				sum := at(c).Offset((2*j + h) * s.vec)
				s.VFMADD213PD(sum, alpha, half)
				s.VMOVUPD(half, sum)
			}
		}
		s.CMPQ(m, imm(i+1))
		s.JE(done)
		s.ADDQ(ldc, c)
	}
	s.MOVQ(c, s.slot("c"))
}

func pack(g *gen) {
	m, src, lds, dst, ldd := g.param("m"), g.param("src"), g.stride("lds"), g.param("dst"), g.stride("ldd")
	g.forWidths(g.param("n"), rowVectors, func(s span) {
		g.countDown(m, 1, func() {
			for j := range s.vectors {
				s.store(s.load(at(src), j), at(dst), j)
			}
			g.ADDQ(lds, src)
			g.ADDQ(ldd, dst)
		})
	})
}

// transpose fills 32 bytes of each of n rows of dst, on either tier. n is a multiple of
// four. Each vector is loaded as halves of two rows, which leaves only shuffles within the
// halves.
func transpose(g *gen) {
	src, lds, dst, ldd := g.param("src"), g.stride("lds"), g.param("dst"), g.stride("ldd")
	half := 16 / g.elem
	low, high := g.pick(g.VUNPCKLPD, g.VUNPCKLPS), g.pick(g.VUNPCKHPD, g.VUNPCKHPS)
	g.countDown(g.param("n"), half, func() {
		row, square := g.GP64(), make([]reg.VecVirtual, half)
		g.MOVQ(src, row)
		for i := range square {
			square[i] = g.YMM()
			g.VMOVUPS(at(row), square[i].AsX())
			g.VINSERTF128(operand.U8(1), indexed(row, lds, half), square[i], square[i])
			g.ADDQ(lds, row)
		}
		for range half / 2 { // perfect shuffles
			var next []reg.VecVirtual
			for i, v := range square[:half/2] {
				next = append(next, g.YMM(), g.YMM())
				low(square[i+half/2], v, next[2*i])
				high(square[i+half/2], v, next[2*i+1])
			}
			square = next
		}
		for _, v := range square {
			g.VMOVUPS(v, at(dst))
			g.ADDQ(ldd, dst)
		}
		g.ADDQ(imm(16), src)
	})
}
