// Package blas multiplies dense matrices of float64 or float32, blocked for the
// cache and in parallel, without cgo.
//
// As in gonum, operands whose dimensions do not agree cause a panic, and a result
// must not overlap an operand.
//
// [Implementation] gives the same speed to any gonum program, and [Backend] says
// what does the arithmetic.
package blas
