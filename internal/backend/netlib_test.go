//go:build netlib

package backend_test

import (
	"errors"
	"strings"
	"sync/atomic"
	"testing"

	gblas "gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/bench/workload"
	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/backend"
	"github.com/lowrank-go/lowrank/nmf"
	"github.com/lowrank-go/lowrank/svd"
	"github.com/lowrank-go/lowrank/svd/pca"
)

// A spy counts what it passes on to the library.
type spy struct {
	backend.Library
	multiplyAdds, eigenproblems atomic.Int64
}

func (s *spy) Dgemm(tA, tB gblas.Transpose, m, n, k int, alpha float64, a []float64, lda int, b []float64, ldb int, beta float64, c []float64, ldc int) {
	s.multiplyAdds.Add(int64(m * n * k))
	s.Library.Dgemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
}

func (s *spy) Sgemm(tA, tB gblas.Transpose, m, n, k int, alpha float32, a []float32, lda int, b []float32, ldb int, beta float32, c []float32, ldc int) {
	s.multiplyAdds.Add(int64(m * n * k))
	s.Library.Sgemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
}

func (s *spy) Dsyrk(ul gblas.Uplo, t gblas.Transpose, n, k int, alpha float64, a []float64, lda int, beta float64, c []float64, ldc int) {
	s.multiplyAdds.Add(int64(n * (n + 1) / 2 * k))
	s.Library.Dsyrk(ul, t, n, k, alpha, a, lda, beta, c, ldc)
}

func (s *spy) Ssyrk(ul gblas.Uplo, t gblas.Transpose, n, k int, alpha float32, a []float32, lda int, beta float32, c []float32, ldc int) {
	s.multiplyAdds.Add(int64(n * (n + 1) / 2 * k))
	s.Library.Ssyrk(ul, t, n, k, alpha, a, lda, beta, c, ldc)
}

func (s *spy) Eigen(n int, a []float64, lda int) ([]float64, error) {
	s.eigenproblems.Add(1)
	return s.Library.Eigen(n, a, lda)
}

func spyOn(t *testing.T) *spy {
	s := &spy{Library: backend.Get()}
	t.Cleanup(backend.Replace(s))
	return s
}

func TestEveryTermOfAProductReachesIt(t *testing.T) {
	const m, n, k = 700, 600, 50
	s, p := spyOn(t), blas.NewPool(2)
	defer p.Close()
	a, b := blas.NewDense[float64](m, k, nil), blas.NewDense[float64](k, n, nil)
	blas.Gemm(p, blas.NoTrans, blas.NoTrans, 1, a, b, 0, blas.NewDense[float64](m, n, nil))
	blas.Syrk(p, blas.Lower, blas.NoTrans, 1, a, 0, blas.NewDense[float64](m, m, nil))
	if got, want := s.multiplyAdds.Load(), int64(m*n*k+m*(m+1)/2*k); got != want {
		t.Errorf("OpenBLAS did %d multiply-adds, want %d", got, want)
	}
}

// Each solver passes over the data with k vectors four times at least. With k
// this small, its other products come to much less.
func TestSolversReachIt(t *testing.T) {
	const m, n, k = 900, 500, 4
	truncated := func(method svd.Method) func(*testing.T, mat.Matrix) error {
		return func(t *testing.T, a mat.Matrix) error {
			_, err := svd.Truncated(t.Context(), a, k, svd.Options{Method: method})
			return err
		}
	}
	data := workload.Images(m, n)
	for name, solve := range map[string]func(*testing.T, mat.Matrix) error{
		"lanczos":    truncated(svd.Lanczos),
		"randomized": truncated(svd.Randomized),
		"direct":     truncated(svd.Direct),
		"pca": func(t *testing.T, a mat.Matrix) error {
			_, err := pca.Fit(t.Context(), a, k, pca.Options{})
			return err
		},
	} {
		for precision, a := range map[string]mat.Matrix{"float64": data, "float32": workload.Float32(data)} {
			t.Run(name+"/"+precision, func(t *testing.T) {
				s := spyOn(t)
				if err := solve(t, a); err != nil {
					t.Fatal(err)
				}
				if got, least := s.multiplyAdds.Load(), int64(4*m*n*k); got < least || s.eigenproblems.Load() == 0 {
					t.Errorf("OpenBLAS did %d multiply-adds and %d eigenproblems, want at least %d and 1", got, s.eigenproblems.Load(), least)
				}
			})
		}
	}
}

// NMF starts from an SVD, so only the growth with the iterations shows that its
// own products arrive: A H' and W'A in each.
func TestNMFReachesIt(t *testing.T) {
	const m, n, k = 400, 300, 8
	data, s := workload.Images(m, n), spyOn(t)
	for _, a := range []mat.Matrix{data, workload.Float32(data)} {
		work := func(iterations int) int64 {
			_, err := nmf.Factorize(t.Context(), a, k, nmf.Options{MaxIter: iterations})
			if !errors.Is(err, nmf.ErrNotConverged) {
				t.Fatalf("after %d iterations: got %v, want a run cut short", iterations, err)
			}
			return s.multiplyAdds.Swap(0)
		}
		if got, least := work(5)-work(2), int64(3*2*m*n*k); got < least {
			t.Errorf("%T: OpenBLAS did %d multiply-adds in three iterations, want at least %d", a, got, least)
		}
	}
}

func TestItIsNamed(t *testing.T) {
	if b := blas.Backend(); b.Name != "netlib" || !strings.HasPrefix(b.Library, "OpenBLAS") {
		t.Errorf("the backend is %v", b)
	}
}
