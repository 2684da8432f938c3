// Package backend is the switch between lowrank's own dense arithmetic and
// OpenBLAS. No other package knows of the build tag netlib, which turns it.
package backend

import (
	"gonum.org/v1/gonum/blas"

	"github.com/lowrank-go/lowrank/kernels"
)

// A Library does dense arithmetic on the calling goroutine alone. Callers divide
// the work among their workers, just as they do for our own kernels.
type Library interface {
	blas.Float64Level3
	blas.Float32Level3

	// Eigen overwrites the symmetric, row-major matrix a with its eigenvectors, as
	// columns, and returns its eigenvalues, ascending.
	Eigen(n int, a []float64, lda int) ([]float64, error)
	// String returns the library's account of its version and kernels.
	String() string
}

// Gemm is the general product of l, in either precision.
func Gemm[T kernels.Float](l Library, tA, tB blas.Transpose, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) {
	switch c := any(c).(type) {
	case []float64:
		l.Dgemm(tA, tB, m, n, k, float64(alpha), any(a).([]float64), lda, any(b).([]float64), ldb, float64(beta), c, ldc)
	case []float32:
		l.Sgemm(tA, tB, m, n, k, float32(alpha), any(a).([]float32), lda, any(b).([]float32), ldb, float32(beta), c, ldc)
	}
}

// Syrk is the symmetric product of l, in either precision.
func Syrk[T kernels.Float](l Library, ul blas.Uplo, t blas.Transpose, n, k int, alpha T, a []T, lda int, beta T, c []T, ldc int) {
	switch c := any(c).(type) {
	case []float64:
		l.Dsyrk(ul, t, n, k, float64(alpha), any(a).([]float64), lda, float64(beta), c, ldc)
	case []float32:
		l.Ssyrk(ul, t, n, k, float32(alpha), any(a).([]float32), lda, float32(beta), c, ldc)
	}
}
