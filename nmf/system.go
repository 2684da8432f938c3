package nmf

import (
	"math"
	"slices"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/kernels"
)

// A system is the quadratic x'gram x - 2 (b + shift)'x, for any b.
type system[T kernels.Float] struct {
	gram         blas.Dense[T]
	shift, ridge []T // gram includes the ridge
	inverse      []T // of gram's diagonal, or zero where that is
}

func newSystem[T kernels.Float](ws workspace, k int) system[T] {
	s := ws.zeros[T]((k + 3) * k)
	return system[T]{blas.NewDense(k, k, s[3*k:]), s[:k], s[k : 2*k], s[2*k : 3*k]}
}

// setPenalty sets the shift and the ridge.
func (s system[T]) setPenalty(p rowPenalty) {
	for j, ridge := range p.ridge {
		s.ridge[j], s.shift[j] = capped[T](ridge/2), capped[T](p.pull[j]/2)-capped[T](p.linear[j]/2)
	}
}

// setGram sets the Gram matrix to the given one plus the ridge.
func (s system[T]) setGram(gram []T) {
	copy(s.gram.Data, gram)
	for j, ridge := range s.ridge {
		s.gram.Data[j*s.gram.Stride+j] += ridge
	}
	s.setInverse()
}

func (s system[T]) setInverse() {
	for j := range s.inverse {
		s.inverse[j] = 0
		if diagonal := s.gram.Data[j*s.gram.Stride+j]; diagonal > leastCurvature[T]() {
			s.inverse[j] = 1 / diagonal
		}
	}
}

// leastCurvature returns a size whose inverse times any slope is still finite.
func leastCurvature[T kernels.Float]() T { return tiny[T]() * tiny[T]() }

// capped keeps the terms of a penalty well within the range of T.
func capped[T kernels.Float](x float64) T { return T(min(x, float64(1/tiny[T]()/tiny[T]()))) }

// multiply sets x to x b / xg, where xg holds x times the Gram matrix. All three
// are blocks, and it changes xg.
func (s system[T]) multiply(floor T, b, x, xg blas.Dense[T]) {
	if !slices.ContainsFunc(s.shift, func(shift T) bool { return shift != 0 }) {
		kernels.Rescale(floor, b.Data, xg.Data, x.Data)
		return
	}
	// A shift goes on the side of the fraction where it is positive.
	for i := range x.Rows {
		row, num, den := x.Row(i), b.Row(i), xg.Row(i)
		for j, shift := range s.shift {
			row[j], den[j] = row[j]*(num[j]+max(0, shift)), den[j]+max(0, -shift)
		}
		clear(x.Data[i*x.Stride+x.Cols : (i+1)*x.Stride]) // its floor over zero would be infinite
	}
	for lo := 0; lo < len(x.Data); lo += blockRows {
		kernels.Rescale(floor, ones[T](), xg.Data[lo:], x.Data[lo:min(len(x.Data), lo+blockRows)])
	}
}

// An update ends after maxSweeps, or after a sweep that gains stallShare of what the
// first did.
const maxSweeps, stallShare = 12, 0.003

func (s system[T]) sweep(b, x []T) (gain float64) {
	return kernels.Sweep(s.gram.Data, s.shift, s.inverse, b, x)
}

// sweepUntilStalled makes at most limit sweeps, each of which returns its gain.
func sweepUntilStalled(limit int, sweep func() float64) {
	enough := stallShare * sweep()
	for range limit - 1 {
		if sweep() <= enough {
			return
		}
	}
}

// solveTile sweeps a transposed tile until a sweep gains no more than this share
// of the fit. It gives up when an active-set method would be the cheaper way for the
// rows that it holds.
func (s system[T]) solveTile(rows int, b, x, room []T, share float64) (solved bool) {
	const plainSweeps = 16
	limit := min(400, 4*rows*rows)
	if rows <= 2 {
		limit = 4 // enough to tell that method which features to start with
	}
	gain := s.sweep(b, x)
	enough := share * math.Abs(float64(kernels.Dot(b, x)))
	for sweeps, streak := 1, T(0); gain > enough && sweeps < limit; sweeps++ {
		if sweeps >= plainSweeps { // slow, so add Nesterov's momentum
			kernels.Extrapolate(streak/(streak+3), 0, x, room, x)
			streak++
		}
		before := gain
		if gain = s.sweep(b, x); gain > before {
			streak = 0
		}
	}
	return gain <= enough
}

// solvedGain returns the gain of a sweep, relative to the size of the fit, at
// which a row counts as solved. Gains are squares of steps.
func solvedGain[T kernels.Float](tol float64) float64 {
	return math.Pow(max(2*operand.Eps[T](), 1e-14, min(tol, defaultTol)*1e-5), 2)
}
