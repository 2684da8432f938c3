package blas

import "github.com/lowrank-go/lowrank/internal/par"

// A Pool holds the workers of a series of products, and keeps them warm between
// one and the next. One goroutine uses it at a time, and calls its Close method
// when done. Products have the same bits on a pool of any size.
//
// A nil *Pool is allowed everywhere and runs a product on the caller alone, in
// an order of summation that may differ from a pool's.
type Pool = par.Pool

// NewPool returns a pool of that many workers, the caller among them. If workers
// is zero there is one for each processor.
func NewPool(workers int) *Pool { return par.New(workers) }
