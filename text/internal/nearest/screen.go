package nearest

import (
	"iter"
	"math"
	"math/bits"

	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/kernels"
)

// A screen holds unit vectors rounded to bytes, in whole blocks. A search is bound
// by memory, and these are a quarter of the size. They bound each inner product
// from above, so a search that measures only the vectors that pass loses nothing.
type screen struct {
	dims, width int       // width is dims rounded up to a multiple of 4
	codes       []uint8   // each is zeroCode plus an element over its vector's scale
	scales      []float32 // by vector
}

const (
	blockRows = kernels.ScreenRows
	zeroCode  = 128

	// searchesToRepay is about how many searches save what a screen costs to make.
	searchesToRepay = 16
	// mostDims keeps the sums within 32 bits.
	mostDims = 1 << 16
)

// screenFor counts a search for n vectors, and returns the screen if that gains by one.
func (x *Index) screenFor(n int) *screen {
	if !kernels.ScreenIsFast() || x.dims > mostDims || n > len(x.names)/blockRows {
		return nil
	}
	if x.screen.Load() == nil && x.searches.Add(1) == searchesToRepay {
		s := &screen{dims: x.dims, width: mem.RoundUp(x.dims, 4)}
		s.extend(x.units)
		x.screen.Store(s)
	}
	return x.screen.Load()
}

// extend takes in the whole blocks of units that s lacks.
func (s *screen) extend(units []float32) {
	rows := len(units) / s.dims / blockRows * blockRows
	s.codes = lengthen(s.codes, rows*s.width)
	for i := len(s.scales); i < rows; i++ {
		unit := units[i*s.dims:][:s.dims]
		scale := largest(unit) / (zeroCode - 1)
		codes, gain := s.codes[i/blockRows*blockRows*s.width+i%blockRows*4:], 1/scale
		for j, u := range unit {
			codes[j&^3*blockRows+j&3] = uint8(u*gain + (zeroCode + 0.5))
		}
		s.scales = append(s.scales, scale)
	}
}

// largest returns the greatest magnitude in v, or a tiny number if that is more.
func largest(v []float32) float32 {
	most := math.Float32bits(1e-20)
	for _, u := range v {
		most = max(most, math.Float32bits(u)&^(1<<31))
	}
	return math.Float32frombits(most)
}

// candidates yields, in order, each vector whose inner product with q may be above
// the bar, which the caller may raise as it goes.
func (s *screen) candidates(q []float32, bar *float32) iter.Seq[int] {
	// With q = step r + e and a vector u = scale c + d, where r and c are whole,
	// q'u = step r'(scale c + d) + e'u, and no element of d exceeds scale/2.
	// So q'u <= step scale (r'c + sum|r|/2) + |e|.
	r, step := make([]int8, s.width), float64(largest(q))/kernels.ScreenLimit
	var sum, size, lost, squares float64
	for j, v := range q {
		whole := math.RoundToEven(float64(v) / step)
		e := float64(v) - step*whole
		r[j], sum, size, lost, squares = int8(whole), sum+whole, size+math.Abs(whole), lost+e*e, squares+float64(v)*float64(v)
	}
	// Both are widened by the rounding of float32.
	offset := int32(math.Ceil(0.501*size - zeroCode*sum))
	slack := math.Sqrt(lost) + float64(s.dims+8)*0x1p-22*math.Sqrt(squares)
	return func(yield func(int) bool) {
		for first := 0; first < len(s.scales); first += blockRows {
			scales := (*[blockRows]float32)(s.scales[first:])
			above := kernels.Screen(s.codes[first*s.width:], r, offset, scales, float32((float64(*bar)-slack)/step))
			for ; above != 0; above &= above - 1 {
				if !yield(first + bits.TrailingZeros64(above)) {
					return
				}
			}
		}
	}
}
