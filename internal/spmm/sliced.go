package spmm

import (
	"slices"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

const (
	height = kernels.SliceRows
	// window is the number of rows that are sorted together. More would save little
	// padding, and would scatter the results beyond the cache.
	window = 1 << 14
)

// Sliced is a sparse matrix whose rows of like length are interleaved, a few to a
// slice, as in the SELL-C-σ format. Short rows, such as the rare words of a corpus,
// then cost no mispredicted branch each.
type Sliced[T kernels.Float] struct {
	indptr   []int
	targets  []int32 // the number of each row of each slice
	indices  []int32
	values   []T
	tasks    []int // the slices at which tasks begin and end
	borrowed bool  // indices belongs to another matrix
}

// Rounded returns s with its values in float32. It borrows the rest, so it must not
// be used once s is released.
func (s *Sliced[T]) Rounded() *Sliced[float32] {
	values := mem.Take[float32](len(s.values))
	for i, end := range s.tasks[1:] {
		lo, hi := s.indptr[s.tasks[i]], s.indptr[end]
		kernels.Convert(1, s.values[lo:hi], values[lo:])
	}
	return &Sliced[float32]{s.indptr, s.targets, s.indices, values, s.tasks, true}
}

// SlicedTranspose returns A'.
func (a *CSR[T]) SlicedTranspose(p *par.Pool) *Sliced[T] {
	s := new(Sliced[T])
	a.transpose(p, height, func(lengths []int) ([]int32, []T) {
		s.arrange(p, lengths, a.grain())
		s.pad(p, lengths)
		return s.indices, s.values
	})
	return s
}

// arrange assigns rows of the given lengths to slices, and slices to tasks of that much work.
func (s *Sliced[T]) arrange(p *par.Pool, lengths []int, grain int) {
	count := mem.CeilDiv(len(lengths), height)
	s.indptr, s.targets, s.tasks = make([]int, count+1), make([]int32, count*height), []int{0}
	p.Range(len(lengths), window, func(lo, hi, _ int) { sortByLength(s.targets[lo:hi], lengths[lo:hi], lo) })
	cost := 0
	for i := range count {
		entries := height * lengths[s.targets[i*height]]
		s.indptr[i+1] = s.indptr[i] + entries
		if cost += entries + rowCost; cost >= grain || i == count-1 {
			s.tasks, cost = append(s.tasks, i+1), 0
		}
	}
	s.indices, s.values = mem.Take[int32](s.indptr[count]), mem.Take[T](s.indptr[count])
}

// sortByLength sets order to the numbers of the rows, from first on, longest first.
func sortByLength(order []int32, lengths []int, first int) {
	longest := slices.Max(lengths)
	next := make([]int32, longest+2)
	for _, n := range lengths {
		next[longest-n+1]++
	}
	for i := range longest {
		next[i+1] += next[i]
	}
	for i, n := range lengths {
		order[next[longest-n]] = int32(first + i)
		next[longest-n]++
	}
}

// pad fills up each slice with zeros, and replaces the length of each row by the
// place of its first entry.
func (s *Sliced[T]) pad(p *par.Pool, lengths []int) {
	p.Range(len(s.targets), window, func(lo, hi, _ int) {
		for i := lo; i < hi; i++ {
			start, length := s.indptr[i/height]+i%height, 0
			if row := s.targets[i]; i < len(lengths) {
				length, lengths[row] = lengths[row], start
			} else {
				s.targets[i] = s.targets[i-1] // a spare row, which that one overwrites
			}
			for q := start + height*length; q < s.indptr[i/height+1]; q += height {
				s.indices[q], s.values[q] = 0, 0
			}
		}
	})
}

// Release hands the memory on to other solves. The matrix must not be used again.
func (s *Sliced[T]) Release() {
	if !s.borrowed {
		mem.Give(s.indices)
	}
	mem.Give(s.values)
}

// Mul sets dst to A X. X must be finite, as padding multiplies it by zero.
func (s *Sliced[T]) Mul(p *par.Pool, dst, x blas.Dense[T]) {
	gather(p, dst, x, len(s.values), len(s.tasks)-1, 1, func(task, _ int, dst, x blas.Dense[T]) {
		first, end := s.tasks[task], s.tasks[task+1]
		eachRun[T](s.indptr[first:end+1], func(lo, hi int) {
			s.mul(s.indptr[first+lo:first+hi+1], s.targets[(first+lo)*height:], dst, x)
		}, func(i int) { s.mulPairwise(first+i, dst, x) })
	})
}

func (s *Sliced[T]) mul(indptr []int, targets []int32, dst, x blas.Dense[T]) {
	kernels.GatherSlices(indptr, targets, s.indices, s.values, x.Cols, x.Data, x.Stride, dst.Data, dst.Stride)
}

func (s *Sliced[T]) mulPairwise(slice int, dst, x blas.Dense[T]) {
	sums := blas.NewDense(height, x.Cols, mem.Take[T](height*x.Cols))
	defer mem.Give(sums.Data)
	inOrder := [height]int32{0, 1, 2, 3}
	pairwise(s.indptr[slice], s.indptr[slice+1], sums.Data, func(indptr []int, y []T) {
		s.mul(indptr, inOrder[:], blas.NewDense(height, x.Cols, y), x)
	})
	for i, row := range slices.Backward(s.targets[slice*height:][:height]) {
		copy(dst.Row(int(row)), sums.Row(i))
	}
}
