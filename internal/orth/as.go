package orth

import (
	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/kernels"
)

// As is Convert, without the copy if the elements are of type To already.
func As[To, From kernels.Float](m blas.Dense[From]) blas.Dense[To] {
	if same, ok := any(m).(blas.Dense[To]); ok {
		return same
	}
	return Convert[To](m)
}
