package nmf

import (
	"math"
	"slices"

	"github.com/lowrank-go/lowrank/kernels"
)

// activeSet is the scratch of solveExactly.
type activeSet struct {
	free           []int // the features that are not held at zero
	x, slope, step []float64
	cholesky       []float64
}

// solveExactly moves x to the optimum of a system by the method of Lawson and
// Hanson. Unlike coordinate descent, it is not slowed by features that are alike.
func (a *activeSet) solveExactly[T kernels.Float](s system[T], b, x []T) {
	k := len(x)
	if len(a.x) != k {
		*a = activeSet{x: make([]float64, k), slope: make([]float64, k), step: make([]float64, k)}
	}
	a.free = a.free[:0]
	for j, v := range x {
		a.x[j] = 0
		if v > 0 && s.inverse[j] > 0 {
			a.x[j], a.free = float64(v), append(a.free, j)
		}
	}
	a.setSlopes(s, b)
	for range 4 * k {
		a.newtonStep(s)
		blocked := a.advance()
		entering := a.setSlopes(s, b)
		if blocked {
			continue
		}
		if entering < 0 {
			break
		}
		a.free = append(a.free, entering)
	}
	for j, v := range a.x {
		x[j] = T(v)
	}
}

// setSlopes sets a.slope to the downhill gradient. It returns the feature at zero
// that has most to gain by leaving it, or -1 if none has more than rounding.
func (a *activeSet) setSlopes[T kernels.Float](s system[T], b []T) (entering int) {
	entering, most := -1, 0.
	for j := range b {
		fit, row := 0., s.gram.Row(j)
		for _, l := range a.free {
			fit += float64(row[l]) * a.x[l]
		}
		slope := float64(b[j]) + float64(s.shift[j]) - fit
		a.slope[j] = slope
		if gain := slope * slope * float64(s.inverse[j]); a.x[j] == 0 && slope > 1e-12*fit && gain > most {
			entering, most = j, gain
		}
	}
	return entering
}

// newtonStep sets a.step to the move to the optimum over the free features. One
// that the others already span gets no move, as if it were not free.
func (a *activeSet) newtonStep[T kernels.Float](s system[T]) {
	n := len(a.free)
	a.cholesky = slices.Grow(a.cholesky[:0], n*n)[:n*n]
	for p, j := range a.free {
		// The factor has the inverses of its diagonal there.
		row, gram := a.cholesky[p*n:][:p+1], s.gram.Row(j)
		for q, l := range a.free[:p] {
			above := a.cholesky[q*n:][:q+1]
			row[q] = (float64(gram[l]) - dot(row[:q], above)) * above[q]
		}
		row[p] = 0
		if pivot := float64(gram[j]) - dot(row[:p], row); pivot > 1e-14*float64(gram[j]) {
			row[p] = 1 / math.Sqrt(pivot)
		}
		a.step[p] = (a.slope[j] - dot(row[:p], a.step)) * row[p]
	}
	for p := n - 1; p >= 0; p-- {
		row := a.cholesky[p*n:][:p+1]
		a.step[p] *= row[p]
		for q, c := range row[:p] {
			a.step[q] -= c * a.step[p]
		}
	}
}

// dot is for vectors too short to repay a kernel.
func dot(x, y []float64) (sum float64) {
	for i, v := range x {
		sum += v * y[i]
	}
	return sum
}

// advance follows a.step until a feature reaches zero, and reports whether one did.
func (a *activeSet) advance() (blocked bool) {
	length, blocking := 1., -1
	for p, j := range a.free {
		if a.x[j]+length*a.step[p] < 0 {
			length, blocking = -a.x[j]/a.step[p], j
		}
	}
	for p, j := range a.free {
		a.x[j] = max(0, a.x[j]+length*a.step[p])
	}
	if blocking >= 0 {
		a.x[blocking] = 0
	}
	a.free = slices.DeleteFunc(a.free, func(j int) bool { return a.x[j] == 0 })
	return blocking >= 0
}
