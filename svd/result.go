package svd

import "gonum.org/v1/gonum/mat"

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
}
