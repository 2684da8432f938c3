package eig

import (
	"math"

	"github.com/lowrank-go/lowrank/kernels"
)

const (
	// lastStep is a relative step so short that its square, which bounds the error
	// of the model that gave it, is below rounding.
	lastStep = 0x1p-28
	// patience is the number of model steps after which only bisection is used.
	patience = 64
)

// A secular equation is 1 + sum of weights[i]/(poles[i] - x) = 0, for poles that
// strictly ascend and positive weights. Root j lies between pole j and the next.
// It is held as origin[j] + shift[j], where the origin is the nearer of the two,
// so that its distance from every pole is known to full relative accuracy.
type secular struct {
	poles, weights []float64
	origin, shift  []float64
}

// A search is the state of the iteration for one root.
type search struct {
	root   int
	other  float64 // the second pole of the model, as an offset from the origin
	lo, hi float64 // bounds on the shift
	steps  int
}

// solve finds roots [lo, hi). They are sought a batch at a time, one to a SIMD
// lane, and a lane takes the next root as soon as it is free.
func (s *secular) solve(lo, hi int) {
	var (
		lanes         [kernels.SecularBatch]search
		origin, shift [kernels.SecularBatch]float64
		sums          kernels.SecularSums
	)
	for busy := 0; busy > 0 || lo < hi; {
		for ; busy < len(lanes) && lo < hi; busy, lo = busy+1, lo+1 {
			lanes[busy] = s.start(lo)
		}
		for l := range busy {
			origin[l], shift[l] = s.origin[lanes[l].root], s.shift[lanes[l].root]
		}
		kernels.Secular(s.poles, s.weights, origin[:busy], shift[:busy], &sums)
		for l := busy - 1; l >= 0; l-- {
			if s.step(&lanes[l], sums.Left[l], sums.LeftSlope[l], sums.Right[l], sums.RightSlope[l]) {
				busy--
				lanes[l] = lanes[busy]
			}
		}
	}
}

// start puts root j in the middle of its interval.
func (s *secular) start(j int) search {
	x := search{root: j}
	if j+1 < len(s.poles) {
		x.other = s.poles[j+1] - s.poles[j]
		x.hi = x.other
	} else {
		for _, w := range s.weights {
			x.hi += 2 * w
		}
		x.other = -x.hi
		if j > 0 {
			x.other = s.poles[j-1] - s.poles[j]
		}
	}
	s.origin[j], s.shift[j] = s.poles[j], x.hi/2
	return x
}

// step improves a root, given the sums at its present place, and reports whether
// it is final. The model is a constant and two poles, matched in value and slope:
// the "middle way" of LAPACK's dlaed4.
func (s *secular) step(x *search, left, leftSlope, right, rightSlope float64) bool {
	j, f := x.root, 1+left+right
	t, outer := s.shift[j], j == len(s.poles)-1
	if math.Abs(f) <= eps*(1-left+right) {
		return true
	}
	if f > 0 {
		x.hi = t
	} else {
		x.lo = t
	}
	x.steps++

	var near, far float64 // the weights of the model's poles
	rest := x.other - t
	switch {
	case outer:
		near = s.weights[j]
		far = max(0, leftSlope-near/(t*t)) * rest * rest
	case x.steps == 1 && f > 0:
		near, far = s.weights[j], s.weights[j+1]
	case x.steps == 1:
		near, far = s.weights[j+1], s.weights[j]
		s.origin[j] = s.poles[j+1]
		x.other, x.lo, x.hi, t, rest = -x.other, -t, 0, -t, -t
	case t > 0:
		near, far = leftSlope*t*t, rightSlope*rest*rest
	default:
		near, far = rightSlope*t*t, leftSlope*rest*rest
	}
	next := modelRoot(f+near/t-far/rest, near, far, x.other, outer)

	done := x.steps > 1 && math.Abs(next-t) <= lastStep*math.Abs(t)
	if inside := x.lo < next && next < x.hi; !done && (!inside || x.steps > patience) {
		next = x.lo + (x.hi-x.lo)/2
		done = x.hi-x.lo <= 2*eps*math.Abs(next)
	}
	s.shift[j] = next
	return done
}

// modelRoot solves c - near/t + far/(other - t) = 0 without cancellation, for the
// root between 0 and other or else the outer one.
func modelRoot(c, near, far, other float64, outer bool) float64 {
	h := c*other + far
	a, root := h+near, math.Sqrt((h-near)*(h-near)+4*near*far)
	if outer {
		root = -root
	}
	if (a > 0) != outer {
		return 2 * near * other / (a + root)
	}
	return (a - root) / (2 * c)
}
