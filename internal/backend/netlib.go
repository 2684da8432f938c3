//go:build netlib

package backend

/*
#cgo LDFLAGS: -llapacke -lopenblas

void openblas_set_num_threads(int);
char *openblas_get_config(void);
*/
import "C"

import (
	"errors"
	"fmt"
	"sync"

	"gonum.org/v1/netlib/blas/netlib"
	"gonum.org/v1/netlib/lapack/lapacke"
)

// Linked reports whether this build hands its dense arithmetic to a Library.
const Linked = true

// Get returns the linked library.
func Get() Library { return library() }

// library holds OpenBLAS to one thread, or its threads and our workers would
// compete for the same cores. The setting belongs to the whole process, so it
// waits for the first use.
var library = sync.OnceValue(func() Library {
	C.openblas_set_num_threads(1)
	return openBLAS{}
})

type openBLAS struct{ netlib.Implementation }

// maxEigenOrder is the largest order whose workspace LAPACK can count in 32 bits.
const maxEigenOrder = 32750

func (openBLAS) Eigen(n int, a []float64, lda int) ([]float64, error) {
	if n > maxEigenOrder {
		return nil, fmt.Errorf("an eigenproblem of order %d is past LAPACK's limit of %d: build without the netlib tag", n, maxEigenOrder)
	}
	values := make([]float64, n)
	// The least workspace that dsyevd documents, and room for its blocks.
	work, iwork := make([]float64, 1+6*n+2*n*n+64*n), make([]int32, 3+5*n)
	if !lapacke.Dsyevd('V', 'L', n, a, lda, values, work, len(work), iwork, len(iwork)) {
		return nil, errors.New("LAPACK's eigensolver did not converge")
	}
	return values, nil
}

func (openBLAS) String() string { return C.GoString(C.openblas_get_config()) }
