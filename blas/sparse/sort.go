package sparse

import (
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

// canonicalize sorts each row and sums its duplicates, in place. The sort is
// stable, so that sums are taken in the order given.
func (a *CSR[T]) canonicalize() {
	if a.isCanonical() {
		return
	}
	p := par.New(0)
	defer p.Close()
	sorters := make([]rowSorter[T], p.Workers())
	var repeats atomic.Bool
	a.parts().Range(p, func(first, end, worker int) {
		for i := first; i < end; i++ {
			if indices, values := a.Row(i); !increasing(indices) {
				if sorters[worker].sort(indices, values, a.cols); !increasing(indices) {
					repeats.Store(true)
				}
			}
		}
	})
	if repeats.Load() {
		a.sumRepeats()
	}
}

func (a *CSR[T]) isCanonical() bool {
	for i := range a.rows {
		if indices, _ := a.Row(i); !increasing(indices) {
			return false
		}
	}
	return true
}

// sumRepeats merges neighbours that have the same column.
func (a *CSR[T]) sumRepeats() {
	from, to := 0, 0
	for i := range a.rows {
		for start := to; from < a.indptr[i+1]; from++ {
			if to > start && a.indices[to-1] == a.indices[from] {
				a.values[to-1] += a.values[from]
				continue
			}
			a.indices[to], a.values[to] = a.indices[from], a.values[from]
			to++
		}
		a.indptr[i+1] = to
	}
	a.indices, a.values = a.indices[:to], a.values[:to]
}

// A rowSorter is the scratch for sorting rows by column.
type rowSorter[T kernels.Float] struct {
	indices []int32
	values  []T
}

// sort is a radix sort, a byte at a time from the lowest.
func (s *rowSorter[T]) sort(indices []int32, values []T, cols int) {
	const shortRow = 32 // too few entries to repay a table of counts
	n := len(indices)
	if n <= shortRow {
		insertionSort(indices, values)
		return
	}
	s.indices, s.values = slices.Grow(s.indices[:0], n)[:n], slices.Grow(s.values[:0], n)[:n]
	from, to := rowSorter[T]{indices, values}, *s
	for shift := 0; shift < bits.Len(uint(cols-1)); shift += 8 {
		var next [256]int
		for _, j := range from.indices {
			next[uint8(j>>(shift&31))]++
		}
		at := 0
		for digit, count := range &next {
			next[digit], at = at, at+count
		}
		for q, j := range from.indices {
			at := &next[uint8(j>>(shift&31))]
			to.indices[*at], to.values[*at] = j, from.values[q]
			*at++
		}
		from, to = to, from
	}
	if &from.indices[0] != &indices[0] {
		copy(indices, from.indices)
		copy(values, from.values)
	}
}

func insertionSort[T kernels.Float](indices []int32, values []T) {
	for q, j := range indices {
		v := values[q]
		for ; q > 0 && indices[q-1] > j; q-- {
			indices[q], values[q] = indices[q-1], values[q-1]
		}
		indices[q], values[q] = j, v
	}
}
