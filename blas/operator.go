package blas

import "gonum.org/v1/gonum/mat"

// An Operator is an m x n matrix A that is known only by its products with
// blocks of vectors, such as one kept on disk or never formed at all.
//
// A solver calls the methods from the goroutine that called it, one at a time.
// They must set every element of dst, leave x as it is, and keep neither. Both
// are row-major, may have a stride wider than their columns, and differ in
// width from call to call. An error stops the solver, which returns it wrapped.
type Operator interface {
	// Dims returns m and n.
	Dims() (rows, cols int)
	// MulTo sets the m x b matrix dst to A x.
	MulTo(dst, x *mat.Dense) error
	// MulTransTo sets the n x b matrix dst to A' x.
	MulTransTo(dst, x *mat.Dense) error
}
