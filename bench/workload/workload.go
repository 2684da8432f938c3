// Package workload generates matrices with the structure of real data, for
// benchmarks that anyone can repeat. The seeds are fixed: a kind and a size
// always give the same matrix.
package workload

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/blas/sparse"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/kernels"
)

// Named returns the matrix that a name such as "text:2000x5000" stands for. The
// kinds are text, counts, logcounts, skewed, decay and images.
func Named(name string) (mat.Matrix, error) {
	kind, rows, cols, err := Parse(name)
	if err != nil {
		return nil, err
	}
	switch kind {
	case "text":
		return Text(rows, cols), nil
	case "counts":
		return Counts(rows, cols), nil
	case "logcounts":
		return LogCounts(rows, cols), nil
	case "skewed":
		return Skewed(rows, cols), nil
	case "decay":
		return Decay(rows, cols), nil
	case "images":
		return Images(rows, cols), nil
	}
	return nil, fmt.Errorf("workload: unknown kind %q: choose from text, counts, logcounts, skewed, decay, images", kind)
}

// Parse splits a name of the form KIND:ROWSxCOLS.
func Parse(name string) (kind string, rows, cols int, err error) {
	kind, size, _ := strings.Cut(name, ":")
	if _, err := fmt.Sscanf(size+"\n", "%dx%d\n", &rows, &cols); err != nil || min(rows, cols) < 1 || max(rows, cols) > sparse.MaxDim {
		return "", 0, 0, fmt.Errorf("workload: %q is not of the form KIND:ROWSxCOLS", name)
	}
	return kind, rows, cols, nil
}

// Float32 returns a rounded to float32. A CSR matrix stays sparse.
func Float32(a mat.Matrix) mat.Matrix {
	rows, cols := a.Dims()
	if s, ok := a.(*sparse.CSR[float64]); ok {
		indptr, indices, values := s.Raw()
		return mustCSR(rows, cols, indptr, indices, narrow(values))
	}
	return blas.NewDense(rows, cols, narrow(mat.DenseCopyOf(a).RawMatrix().Data))
}

func narrow(x []float64) []float32 {
	y := mem.Make[float32](len(x))
	for i, v := range x {
		y[i] = float32(v)
	}
	return y
}

// mustCSR is for arrays that are well formed by construction.
func mustCSR[T kernels.Float](rows, cols int, indptr []int, indices []int32, values []T) *sparse.CSR[T] {
	a, err := sparse.NewCSR(rows, cols, indptr, indices, values)
	if err != nil {
		panic(err)
	}
	return a
}

func newRand() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }
