package blas

import (
	gblas "gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
)

// Implementation is a BLAS for gonum that runs on lowrank's kernels. A program
// turns it on, before it starts any arithmetic, with
//
//	blas64.Use(blas.Implementation{})
//	blas32.Use(blas.Implementation{})
//
// It keeps the contract of the implementation that it embeds by handing over to
// it whatever is not plain: bad arguments, so that the panics are the same, and
// operands with a NaN or an infinity that gonum would skip beside a zero. Tiny
// problems go to it too. Results otherwise differ from gonum's only in rounding.
//
// It has no state, and is safe for concurrent use. A large call uses up to
// GOMAXPROCS goroutines, which end before it returns.
type Implementation struct {
	gonum.Implementation

	// An interface calls the methods of a pointer-sized value without a wrapper,
	// which pays for the extra call when we hand a tiny problem over.
	_ *struct{}
}

var (
	_ gblas.Float64 = Implementation{}
	_ gblas.Float32 = Implementation{}
)

// The least work for which our code repays its checks and copies: multiply-adds
// for products of matrices, and elements of the matrix otherwise. Each routine also
// hands over the shapes that are too thin for it.
const (
	minGemm   = 200
	minSyrk   = 4096
	minLevel2 = 1024
)

// Dgemm sets C to alpha op(A) op(B) + beta C.
func (impl Implementation) Dgemm(tA, tB gblas.Transpose, m, n, k int, alpha float64, a []float64, lda int, b []float64, ldb int, beta float64, c []float64, ldc int) {
	if below(m*n*k, minGemm) || !gemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc) {
		impl.Implementation.Dgemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

// Sgemm is Dgemm in float32.
func (impl Implementation) Sgemm(tA, tB gblas.Transpose, m, n, k int, alpha float32, a []float32, lda int, b []float32, ldb int, beta float32, c []float32, ldc int) {
	if below(m*n*k, minGemm) || !gemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc) {
		impl.Implementation.Sgemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

// Dsymm sets C to alpha A B + beta C or alpha B A + beta C, for a symmetric A.
func (impl Implementation) Dsymm(side gblas.Side, ul gblas.Uplo, m, n int, alpha float64, a []float64, lda int, b []float64, ldb int, beta float64, c []float64, ldc int) {
	if below(min(m, n), 4) || below(m*n, 64) || !symm(side, ul, m, n, alpha, a, lda, b, ldb, beta, c, ldc) {
		impl.Implementation.Dsymm(side, ul, m, n, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

// Ssymm is Dsymm in float32.
func (impl Implementation) Ssymm(side gblas.Side, ul gblas.Uplo, m, n int, alpha float32, a []float32, lda int, b []float32, ldb int, beta float32, c []float32, ldc int) {
	if below(min(m, n), 4) || below(m*n, 64) || !symm(side, ul, m, n, alpha, a, lda, b, ldb, beta, c, ldc) {
		impl.Implementation.Ssymm(side, ul, m, n, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

// Dsyrk sets a triangle of C to alpha op(A) op(A)' + beta C.
func (impl Implementation) Dsyrk(ul gblas.Uplo, t gblas.Transpose, n, k int, alpha float64, a []float64, lda int, beta float64, c []float64, ldc int) {
	if below(n*n*k, minSyrk) || !syrk(ul, t, n, k, alpha, a, lda, beta, c, ldc) {
		clearForSyrk(ul, t, n, k, a, lda, beta, c, ldc)
		impl.Implementation.Dsyrk(ul, t, n, k, alpha, a, lda, beta, c, ldc)
	}
}

// Ssyrk is Dsyrk in float32.
func (impl Implementation) Ssyrk(ul gblas.Uplo, t gblas.Transpose, n, k int, alpha float32, a []float32, lda int, beta float32, c []float32, ldc int) {
	if below(n*n*k, minSyrk) || !syrk(ul, t, n, k, alpha, a, lda, beta, c, ldc) {
		clearForSyrk(ul, t, n, k, a, lda, beta, c, ldc)
		impl.Implementation.Ssyrk(ul, t, n, k, alpha, a, lda, beta, c, ldc)
	}
}

// Dsyr2k sets a triangle of C to alpha (op(A) op(B)' + op(B) op(A)') + beta C.
func (impl Implementation) Dsyr2k(ul gblas.Uplo, t gblas.Transpose, n, k int, alpha float64, a []float64, lda int, b []float64, ldb int, beta float64, c []float64, ldc int) {
	if below(n*n*k, minSyrk) || !syr2k(ul, t, n, k, alpha, a, lda, b, ldb, beta, c, ldc) {
		impl.Implementation.Dsyr2k(ul, t, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

// Ssyr2k is Dsyr2k in float32.
func (impl Implementation) Ssyr2k(ul gblas.Uplo, t gblas.Transpose, n, k int, alpha float32, a []float32, lda int, b []float32, ldb int, beta float32, c []float32, ldc int) {
	if below(n*n*k, minSyrk) || !syr2k(ul, t, n, k, alpha, a, lda, b, ldb, beta, c, ldc) {
		impl.Implementation.Ssyr2k(ul, t, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
	}
}

// Dtrmm sets B to alpha op(A) B or alpha B op(A), for a triangular A.
func (impl Implementation) Dtrmm(side gblas.Side, ul gblas.Uplo, t gblas.Transpose, d gblas.Diag, m, n int, alpha float64, a []float64, lda int, b []float64, ldb int) {
	if thinTriangle(side, m, n) || !trmm(side, ul, t, d, m, n, alpha, a, lda, b, ldb) {
		impl.Implementation.Dtrmm(side, ul, t, d, m, n, alpha, a, lda, b, ldb)
	}
}

// Strmm is Dtrmm in float32.
func (impl Implementation) Strmm(side gblas.Side, ul gblas.Uplo, t gblas.Transpose, d gblas.Diag, m, n int, alpha float32, a []float32, lda int, b []float32, ldb int) {
	if thinTriangle(side, m, n) || !trmm(side, ul, t, d, m, n, alpha, a, lda, b, ldb) {
		impl.Implementation.Strmm(side, ul, t, d, m, n, alpha, a, lda, b, ldb)
	}
}

// Dtrsm overwrites B with the X for which op(A) X or X op(A) is alpha B, for a
// triangular A.
func (impl Implementation) Dtrsm(side gblas.Side, ul gblas.Uplo, t gblas.Transpose, d gblas.Diag, m, n int, alpha float64, a []float64, lda int, b []float64, ldb int) {
	if thinTriangle(side, m, n) || !trsm(side, ul, t, d, m, n, alpha, a, lda, b, ldb) {
		impl.Implementation.Dtrsm(side, ul, t, d, m, n, alpha, a, lda, b, ldb)
	}
}

// Strsm is Dtrsm in float32.
func (impl Implementation) Strsm(side gblas.Side, ul gblas.Uplo, t gblas.Transpose, d gblas.Diag, m, n int, alpha float32, a []float32, lda int, b []float32, ldb int) {
	if thinTriangle(side, m, n) || !trsm(side, ul, t, d, m, n, alpha, a, lda, b, ldb) {
		impl.Implementation.Strsm(side, ul, t, d, m, n, alpha, a, lda, b, ldb)
	}
}

// Dgemv sets y to alpha op(A) x + beta y.
func (impl Implementation) Dgemv(t gblas.Transpose, m, n int, alpha float64, a []float64, lda int, x []float64, incX int, beta float64, y []float64, incY int) {
	if below(m*n, minLevel2) || !gemv(t, m, n, alpha, a, lda, x, incX, beta, y, incY) {
		impl.Implementation.Dgemv(t, m, n, alpha, a, lda, x, incX, beta, y, incY)
	}
}

// Sgemv is Dgemv in float32.
func (impl Implementation) Sgemv(t gblas.Transpose, m, n int, alpha float32, a []float32, lda int, x []float32, incX int, beta float32, y []float32, incY int) {
	if below(m*n, minLevel2) || !gemv(t, m, n, alpha, a, lda, x, incX, beta, y, incY) {
		if t != gblas.NoTrans && incY == 1 && 0 <= n && n < len(y) {
			y = y[:n] // gonum v0.17 clears the whole slice if beta is zero
		}
		impl.Implementation.Sgemv(t, m, n, alpha, a, lda, x, incX, beta, y, incY)
	}
}

// Dger adds alpha x y' to A.
func (impl Implementation) Dger(m, n int, alpha float64, x []float64, incX int, y []float64, incY int, a []float64, lda int) {
	if below(m*n, minLevel2) && incX|incY >= 0 || !ger(m, n, alpha, x, incX, y, incY, a, lda) {
		impl.Implementation.Dger(m, n, alpha, x, incX, y, incY, a, lda)
	}
}

// Sger is Dger in float32.
func (impl Implementation) Sger(m, n int, alpha float32, x []float32, incX int, y []float32, incY int, a []float32, lda int) {
	if below(m*n, minLevel2) && incX|incY >= 0 || !ger(m, n, alpha, x, incX, y, incY, a, lda) {
		impl.Implementation.Sger(m, n, alpha, x, incX, y, incY, a, lda)
	}
}

// Dsymv sets y to alpha A x + beta y, for a symmetric A.
func (impl Implementation) Dsymv(ul gblas.Uplo, n int, alpha float64, a []float64, lda int, x []float64, incX int, beta float64, y []float64, incY int) {
	if below(n*n, minLevel2) || !symv(ul, n, alpha, a, lda, x, incX, beta, y, incY) {
		impl.Implementation.Dsymv(ul, n, alpha, a, lda, x, incX, beta, y, incY)
	}
}

// Ssymv is Dsymv in float32.
func (impl Implementation) Ssymv(ul gblas.Uplo, n int, alpha float32, a []float32, lda int, x []float32, incX int, beta float32, y []float32, incY int) {
	if below(n*n, minLevel2) || !symv(ul, n, alpha, a, lda, x, incX, beta, y, incY) {
		impl.Implementation.Ssymv(ul, n, alpha, a, lda, x, incX, beta, y, incY)
	}
}

// Dtrsv overwrites x with the solution of op(A) z = x, for a triangular A.
func (impl Implementation) Dtrsv(ul gblas.Uplo, t gblas.Transpose, d gblas.Diag, n int, a []float64, lda int, x []float64, incX int) {
	if below(n*n, minLevel2) || !trsv(ul, t, d, n, a, lda, x, incX) {
		impl.Implementation.Dtrsv(ul, t, d, n, a, lda, x, incX)
	}
}

// Strsv is Dtrsv in float32.
func (impl Implementation) Strsv(ul gblas.Uplo, t gblas.Transpose, d gblas.Diag, n int, a []float32, lda int, x []float32, incX int) {
	if below(n*n, minLevel2) || !trsv(ul, t, d, n, a, lda, x, incX) {
		impl.Implementation.Strsv(ul, t, d, n, a, lda, x, incX)
	}
}

// Dasum returns the sum of the absolute values of x.
func (impl Implementation) Dasum(n int, x []float64, incX int) float64 {
	if sum, ok := asum(n, x, incX); ok {
		return sum
	}
	return impl.Implementation.Dasum(n, x, incX)
}

// Sasum is Dasum in float32.
func (impl Implementation) Sasum(n int, x []float32, incX int) float32 {
	if sum, ok := asum(n, x, incX); ok {
		return sum
	}
	return impl.Implementation.Sasum(n, x, incX)
}

// Idamax returns the index of the first element of x with the largest absolute value.
func (impl Implementation) Idamax(n int, x []float64, incX int) int {
	if index, ok := iamax(n, x, incX); ok {
		return index
	}
	return impl.Implementation.Idamax(n, x, incX)
}

// Isamax is Idamax in float32.
func (impl Implementation) Isamax(n int, x []float32, incX int) int {
	if index, ok := iamax(n, x, incX); ok {
		return index
	}
	return impl.Implementation.Isamax(n, x, incX)
}
