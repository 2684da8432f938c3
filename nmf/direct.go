package nmf

import (
	"math"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/operand"
)

// isDirect reports whether the optimum has a sound formula: with one feature, or two
// that are not nearly the same.
func (s system[T]) isDirect() bool {
	switch len(s.inverse) {
	case 1:
		return s.inverse[0] > 0
	case 2:
		return s.inverse[0] > 0 && s.inverse[1] > 0 && s.apart() > math.Sqrt(operand.Eps[T]())
	}
	return false
}

// apart returns the squared sine of the angle between two features.
func (s system[T]) apart() float64 {
	return 1 - float64(s.gram.Data[1]*s.inverse[0])*float64(s.gram.Data[1]*s.inverse[1])
}

// solveDirectly sets the block x to the optimum for each row of b, and returns the sum of
// x'plain x - 2 b'x.
func (s system[T]) solveDirectly(plain []T, b, x blas.Dense[T]) (loss float64) {
	in, out := b.Data, x.Data[:len(b.Data)]
	shift0, inverse0, g00 := float64(s.shift[0]), float64(s.inverse[0]), float64(plain[0])
	if x.Cols == 1 {
		for i, b0 := range in {
			x0 := positive((float64(b0) + shift0) * inverse0)
			out[i], loss = T(x0), loss+x0*(g00*x0-2*float64(b0))
		}
		return loss
	}
	shift1, inverse1, g01, g11 := float64(s.shift[1]), float64(s.inverse[1]), float64(plain[1]), float64(plain[3])
	on0, on1, stretch := g01*inverse0, g01*inverse1, 1/s.apart()
	for i := 1; i < len(in); i += 2 {
		b0, b1 := float64(in[i-1]), float64(in[i])
		alone0, alone1 := (b0+shift0)*inverse0, (b1+shift1)*inverse1
		// From the first entry of the free optimum, clipped, one sweep ends at the true one.
		x1 := positive(alone1 - on1*positive((alone0-on0*alone1)*stretch))
		x0 := positive(alone0 - on0*x1)
		out[i-1], out[i] = T(x0), T(x1)
		loss += x0*(g00*x0+2*(g01*x1-b0)) + x1*(g11*x1-2*b1)
	}
	return loss
}

// positive is max(0, v) for a number, which takes fewer instructions.
func positive(v float64) float64 {
	bits := math.Float64bits(v)
	return math.Float64frombits(bits &^ uint64(int64(bits)>>63))
}
