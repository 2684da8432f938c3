package svd

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/orth"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

// Result is a truncated singular value decomposition, A ≈ U diag(Values) V'.
type Result struct {
	// U and V are m x k and n x k, with orthonormal columns. The entry of largest
	// magnitude in each column of V is positive.
	U, V *mat.Dense
	// Values holds the k largest singular values, descending.
	Values []float64
	// Residuals holds max(|A v - s u|, |A'u - s v|) for each triplet, as measured.
	Residuals []float64
	// Norm is the Frobenius norm of A. It is NaN for an operator.
	Norm float64
	// Method is the method that ran, and never Auto.
	Method Method
	// Iterations is the number of block products with A'A.
	Iterations int
	// Converged reports whether every triplet met the tolerance.
	Converged bool

	workers int
}

// Shares returns each triplet's share of the squared Frobenius norm of A. They
// are zero if A is, and NaN if its norm is not known.
func (r *Result) Shares() []float64 {
	shares := make([]float64, len(r.Values))
	if r.Norm == 0 {
		return shares
	}
	for i, s := range r.Values {
		shares[i] = min(1, (s/r.Norm)*(s/r.Norm))
	}
	return shares
}

// FrobeniusError returns the Frobenius norm of A minus its reconstruction, which
// by the Eckart-Young theorem is the least of any matrix of rank k. It comes from
// the difference of two squares, so an error below about 1e-7 of Norm (1e-3 for
// float32 input) is lost in rounding. It is NaN if the norm is not known.
func (r *Result) FrobeniusError() float64 {
	m, k := r.U.Dims()
	if n, _ := r.V.Dims(); k == min(m, n) {
		return 0
	}
	return r.Norm * math.Sqrt(max(0, 1-floats.Sum(r.Shares())))
}

// Reconstruct returns U diag(Values) V', a dense matrix of the size of A. For a
// few of its rows, pass those rows of [Result.Scores] to [Result.Unproject].
func (r *Result) Reconstruct() *mat.Dense {
	return r.unproject(operand.Matrix[float64]{Dense: blas.View(r.Scores())})
}

// Scores returns U diag(Values): the rows of A in the coordinates of V.
func (r *Result) Scores() *mat.Dense {
	scores := mat.DenseCopyOf(r.U)
	for i := range scores.RawMatrix().Rows {
		floats.Mul(scores.RawRowView(i), r.Values)
	}
	return scores
}

// Project returns X V: new rows in the coordinates of V, as Scores gives those of
// A. X is any matrix that Truncated accepts, with the columns of A.
func (r *Result) Project(x mat.Matrix) (*mat.Dense, error) {
	v := blas.View(r.V)
	p := par.New(r.workers)
	defer p.Close()
	if operand.Is32(x) {
		return prefixed(multiply(p, x, orth.As[float32](p, v)))
	}
	return prefixed(multiply(p, x, v))
}

func multiply[T kernels.Float](p *par.Pool, x mat.Matrix, v blas.Dense[T]) (*mat.Dense, error) {
	m, err := checkRows[T](p, x, v.Rows)
	if err != nil {
		return nil, err
	}
	rows, _ := m.Dims()
	dst := blas.NewDense[T](rows, v.Cols, nil)
	if err := m.Op().Mul(p, blas.NoTrans, dst, v); err != nil {
		return nil, err
	}
	return asMat(orth.As[float64](p, dst)), nil
}

// Unproject returns Z V', the way back from Project. Z has k columns.
func (r *Result) Unproject(z mat.Matrix) (*mat.Dense, error) {
	m, err := checkRows[float64](nil, z, len(r.Values))
	if err != nil {
		return prefixed[*mat.Dense](nil, err)
	}
	if m.Sparse != nil {
		m = operand.Matrix[float64]{Dense: blas.View(mat.DenseCopyOf(z))}
	}
	return r.unproject(m), nil
}

func (r *Result) unproject(z operand.Matrix[float64]) *mat.Dense {
	p := par.New(r.workers)
	defer p.Close()
	rows, _ := z.Dims()
	v := blas.View(r.V)
	dst := blas.NewDense[float64](rows, v.Rows, nil)
	blas.Gemm(p, blas.Transpose(z.Transposed), blas.Trans, 1, z.Dense, v, 0, dst)
	return asMat(dst)
}

// checkRows returns x if it is finite and has that many columns.
func checkRows[T kernels.Float](p *par.Pool, x mat.Matrix, cols int) (operand.Matrix[T], error) {
	m, err := operand.Of[T](x)
	if err != nil {
		return m, err
	}
	if r, c := m.Dims(); r == 0 || c != cols {
		return m, fmt.Errorf("the rows given are %d x %d, but there must be at least one, with %d columns", r, c, cols)
	}
	_, err = m.Norm(p)
	return m, err
}
