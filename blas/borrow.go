package blas

import (
	"sync"

	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/kernels"
)

// A loan is scratch of arbitrary contents, for one call of a BLAS routine.
type loan[T kernels.Float] struct {
	data []T
	room *[]byte
}

var loans = sync.Pool{New: func() any { return new([]byte) }}

func borrow[T kernels.Float](n int) loan[T] {
	room := loans.Get().(*[]byte)
	if size := n * sizeOf[T](); len(*room) < size {
		*room = mem.Make[byte](size + size/4)
	}
	return loan[T]{as[T](*room)[:n], room}
}

func (l loan[T]) release() { loans.Put(l.room) }
