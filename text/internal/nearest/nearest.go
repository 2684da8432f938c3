// Package nearest ranks vectors by their cosine with a query.
package nearest

import (
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/kernels"
	"github.com/lowrank-go/lowrank/text"
)

// An Index holds named vectors at unit length in float32, and once it is much used,
// in a screen as well. It is safe to search from many
// goroutines while nothing is appended.
type Index struct {
	dims  int
	scale []float64
	noise float64
	names []string
	units []float32
	zero  []bool

	searches atomic.Int64
	screen   atomic.Pointer[screen]
}

// New returns an empty index. Vectors and queries are multiplied by scale, element
// by element, unless it is nil. One that is then no longer than noise has no
// direction: it is never found, and finds nothing.
func New(dims int, scale []float64, noise float64) *Index {
	if scale == nil {
		scale = slices.Repeat([]float64{1}, dims)
	}
	return &Index{dims: dims, scale: scale, noise: noise}
}

// Append adds the rows of vectors under the names, and returns x.
func (x *Index) Append[T kernels.Float](names []string, vectors blas.Dense[T]) *Index {
	first := len(x.names)
	x.names = append(x.names, names...)
	x.units = lengthen(x.units, len(x.names)*x.dims)
	for i := range names {
		x.zero = append(x.zero, !x.toUnit(x.Unit(first+i), vectors.Row(i)))
	}
	if s := x.screen.Load(); s != nil {
		s.extend(x.units)
	}
	return x
}

// lengthen returns s at length n. The first array gets huge pages, which spare a
// search most of its misses of the TLB.
func lengthen[T mem.Number](s []T, n int) []T {
	if len(s) == 0 {
		return mem.Make[T](n)
	}
	return slices.Grow(s, n-len(s))[:n]
}

// toUnit sets dst to the direction of v, or to zero if it has none.
func (x *Index) toUnit[T kernels.Float](dst []float32, v []T) bool {
	for j, s := range x.scale {
		dst[j] = float32(s * float64(v[j]))
	}
	length := math.Sqrt(float64(kernels.Dot(dst, dst)))
	if !(length > x.noise && length <= math.MaxFloat32) {
		clear(dst)
		return false
	}
	kernels.Scale(float32(1/length), dst, dst)
	return true
}

// Unit returns the direction of vector i, which the caller must not change.
func (x *Index) Unit(i int) []float32 { return x.units[i*x.dims:][:x.dims] }

// HasDirection returns an error if vector i has none.
func (x *Index) HasDirection(i int) error {
	if x.zero[i] {
		return x.noWeight(x.names[i])
	}
	return nil
}

func (x *Index) noWeight(what string) error {
	return fmt.Errorf("%.80q has no weight in the %d dimensions of the model, so nothing is near it", what, x.dims)
}

// NeighborsOf is Neighbors for the one document with that name.
func (x *Index) NeighborsOf(name string, n int) ([]text.Match, error) {
	i := slices.Index(x.names, name)
	switch {
	case i < 0:
		return nil, fmt.Errorf("no document has the id %q", name)
	case slices.Contains(x.names[i+1:], name):
		return nil, fmt.Errorf("more than one document has the id %q", name)
	}
	return x.Neighbors(i, n)
}

// Search returns the n vectors nearest to v, best first. What names v in an error.
func (x *Index) Search(what string, v []float64, n int) ([]text.Match, error) {
	unit := make([]float32, x.dims)
	x.toUnit(unit, v)
	return x.Along(what, unit, n)
}

// Neighbors returns the n other vectors nearest to vector i.
func (x *Index) Neighbors(i, n int) ([]text.Match, error) {
	return x.Along(x.names[i], x.Unit(i), n, i)
}

// Along returns the n vectors nearest to a sum of results of Unit, except those
// that skip lists.
func (x *Index) Along(what string, direction []float32, n int, skip ...int) ([]text.Match, error) {
	length := math.Sqrt(float64(kernels.Dot(direction, direction)))
	if length < 1e-5 { // unit vectors that cancel leave rounding error
		return nil, x.noWeight(what)
	}
	best := x.top(direction, max(0, min(n, len(x.names))), skip)
	for i := range best {
		best[i].Score = max(-1, min(1, best[i].Score/length))
	}
	return best, nil
}

// top returns the n vectors of greatest inner product, and equal ones in order.
func (x *Index) top(direction []float32, n int, skip []int) []text.Match {
	if n == 0 {
		return []text.Match{}
	}
	r := ranking{slices.Repeat([]candidate{none}, n), none.score()}
	var block [256]float32
	measure := func(first, count int) {
		scores := block[:count]
		clear(scores)
		kernels.RowDots(count, 1, x.units[first*x.dims:], x.dims, scores, 1, direction)
		for j, score := range scores {
			if i := first + j; score > r.bar && !x.zero[i] && !slices.Contains(skip, i) {
				r.add(i, score)
			}
		}
	}
	first := 0
	if s := x.screenFor(n); s != nil {
		for i := range s.candidates(direction, &r.bar) {
			measure(i, 1)
		}
		first = len(s.scales)
	}
	for ; first < len(x.names); first += len(block) {
		measure(first, min(len(block), len(x.names)-first))
	}
	slices.Sort(r.best)
	found, _ := slices.BinarySearch(r.best, none)
	best := make([]text.Match, found)
	for j, c := range r.best[:found] {
		best[j] = text.Match{Index: c.index(), Name: x.names[c.index()], Score: float64(c.score())}
	}
	return best
}

// A ranking keeps as many of the best candidates as it has room for, in a heap with
// the worst on top.
type ranking struct {
	best []candidate
	bar  float32 // the score of the worst
}

// none fills a ranking at first. Its score is minus infinity.
const none = candidate(0xff800000) << 32

// add puts a candidate in place of the worst.
func (r *ranking) add(index int, score float32) {
	c, heap, at := candidate(descending(math.Float32bits(score)))<<32|candidate(index), r.best, 0
	for child := 1; child < len(heap); at, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1] > heap[child] {
			child++
		}
		if heap[child] < c {
			break
		}
		heap[at] = heap[child]
	}
	heap[at] = c
	r.bar = heap[0].score()
}

// A candidate is a score and an index in an integer, so that the best sort first.
type candidate uint64

func (c candidate) index() int     { return int(uint32(c)) }
func (c candidate) score() float32 { return math.Float32frombits(descending(uint32(c >> 32))) }

// descending maps the bits of a float32 to a number that falls as it rises, and back.
func descending(bits uint32) uint32 { return bits ^ uint32(int32(^bits)>>31)>>1 }
