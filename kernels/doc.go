// Package kernels holds the SIMD micro-kernels of lowrank, each beside a
// portable Go twin that defines what it computes.
//
// Kernels work on slices, start no goroutines and do not allocate. They panic
// if a slice is too short for the dimensions given. Assembly cannot be
// preempted, so callers keep each call to a few milliseconds at most.
//
// The fastest tier that the CPU supports is chosen at start-up. The environment
// variable LOWRANK_CPU (portable, avx2, avx512 or neon) lowers it, and the build
// tag purego leaves the assembly out.
//
// Programs can rely on [Float], on [Tier] with its functions, and on [Dot], [Axpy],
// [Scale], [Rot], [Gather] and [Scatter]. The other kernels are shaped for lowrank's
// solvers, and change with them: package blas has the products that they add up to.
package kernels

//go:generate go run -C _asm .
