package blas

import (
	gblas "gonum.org/v1/gonum/blas"

	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/kernels"
)

func gemm[T kernels.Float](tA, tB gblas.Transpose, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) bool {
	args := newCall(alpha)
	ta, tb := args.trans(tA), args.trans(tB)
	ma, mb, mc := args.matrix(ta, m, k, a, lda), args.matrix(tb, k, n, b, ldb), args.matrix(NoTrans, m, n, c, ldc)
	if args.declined {
		return false
	}
	// gonum takes A B' by inner products, which skip nothing.
	inner := ta == NoTrans && tb == Trans
	if thinGemm(ta, tb, m, n, k) || !inner && skipsNonFinite(ma, mb) {
		return false
	}
	p := poolFor(m * n * k)
	defer p.Close()
	Gemm(p, ta, tb, alpha, ma, mb, beta, mc)
	return true
}

// thinGemm reports whether a product is so thin that gonum's loops over long rows
// are faster than tiles.
func thinGemm(ta, tb Transpose, m, n, k int) bool {
	switch {
	case tb == NoTrans:
		return below(m, 2) || below(m*k, 32)
	case ta == NoTrans:
		return below(m, 8) || below(m*n, 64)
	}
	return below(m, 4) || below(m*k, 64)
}

func symm[T kernels.Float](side gblas.Side, ul gblas.Uplo, m, n int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) bool {
	args := newCall(alpha)
	left, part := args.left(side), args.triangle(ul)
	k := n
	if left {
		k = m
	}
	ma, mb, mc := args.matrix(NoTrans, k, k, a, lda), args.matrix(NoTrans, m, n, b, ldb), args.matrix(NoTrans, m, n, c, ldc)
	if args.declined {
		return false
	}
	p := poolFor(m * n * k)
	defer p.Close()

	// A is filled out a panel of rows at a time.
	const panelRows = 192
	room := mem.Take[T](min(k, panelRows) * k)
	defer mem.Give(room)
	for lo := 0; lo < k; lo += panelRows {
		hi := min(k, lo+panelRows)
		panel := NewDense(hi-lo, k, room[:(hi-lo)*k])
		kernels.Transpose(k, hi-lo, ma.Data[lo:], lda, panel.Data, panel.Stride)
		for i := lo; i < hi; i++ {
			from, to := part.stored(i, k)
			copy(panel.Row(i - lo)[from:to], ma.Row(i)[from:to])
		}
		if left {
			Gemm(p, NoTrans, NoTrans, alpha, panel, mb, beta, mc.RowRange(lo, hi))
		} else {
			Gemm(p, NoTrans, Trans, alpha, mb, panel, beta, mc.ColRange(lo, hi))
		}
	}
	return true
}

// stored returns the range of columns, other than the diagonal, that row i has in
// the Upper or Lower triangle of a matrix of order n.
func (part Triangle) stored(i, n int) (lo, hi int) {
	if part == Upper {
		return i + 1, n
	}
	return 0, i
}

func syrk[T kernels.Float](ul gblas.Uplo, t gblas.Transpose, n, k int, alpha T, a []T, lda int, beta T, c []T, ldc int) bool {
	args := newCall(alpha)
	part, trans := args.triangle(ul), args.trans(t)
	ma, mc := args.matrix(trans, n, k, a, lda), args.matrix(NoTrans, n, n, c, ldc)
	if args.declined || below(n, 16) || below(k, 4) || trans == Trans && skipsNonFinite(ma, ma) {
		return false
	}
	p := poolFor(n * n * k / 2)
	defer p.Close()
	Syrk(p, part, trans, alpha, ma, beta, mc)
	return true
}

// clearForSyrk clears C in the one valid case in which gonum v0.17 would multiply
// it by a beta of zero, and so keep a NaN.
func clearForSyrk[T kernels.Float](ul gblas.Uplo, t gblas.Transpose, n, k int, a []T, lda int, beta T, c []T, ldc int) {
	if beta == 0 && ul == gblas.Lower && (t == gblas.Trans || t == gblas.ConjTrans) && holds(k, n, a, lda) && holds(n, n, c, ldc) {
		for i := range n {
			clear(c[i*ldc:][:i+1])
		}
	}
}

func syr2k[T kernels.Float](ul gblas.Uplo, t gblas.Transpose, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) bool {
	args := newCall(alpha)
	part, trans := args.triangle(ul), args.trans(t)
	ma, mb, mc := args.matrix(trans, n, k, a, lda), args.matrix(trans, n, k, b, ldb), args.matrix(NoTrans, n, n, c, ldc)
	if args.declined || below(n, 16) || !ma.finite() || !mb.finite() {
		return false
	}
	p := poolFor(n * n * k)
	defer p.Close()
	multiply(p, trans, !trans, alpha, &ma, &mb, beta, &mc, part)
	multiply(p, trans, !trans, alpha, &mb, &ma, 1, &mc, part)
	return true
}
