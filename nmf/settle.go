package nmf

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/kernels"
)

// An objective looks exact below these shares of the size of its terms, in float32
// and in float64.
const exactSingle, exactDouble = 1e-4, 1e-7

// overshadowed reports whether a fit with this objective looks exact only because a
// few rows or columns dwarf the others. It then says nothing about most of the matrix.
func (j *job) overshadowed(objective, looksExact float64) bool {
	const dwarfed = 1e-4
	if objective >= looksExact*j.size() {
		return false
	}
	entry := j.in.smallEntry()
	if j.opts.Loss == Frobenius {
		entry *= entry
	}
	return entry*j.in.nonzeros < dwarfed*j.size()
}

// negligible reports whether feature j of the factors adds only rounding to the fit,
// even to that of the small entries.
func (in *input) negligible(j int, w, h moments) bool {
	const rounding = 1e-24
	size := w.squares(j) * h.squares(j)
	if size == 0 || in.squares == 0 {
		return true
	}
	return size <= rounding*in.squares && size <= rounding*in.nonzeros*in.smallEntry()*in.smallEntry()
}

// smallEntry estimates the lower quartile of the scaled non-zeros.
func (in *input) smallEntry() float64 {
	switch {
	case in.quartile > 0:
	case in.is32:
		in.quartile = lowerQuartile(storedValues(in.single))
	default:
		in.quartile = lowerQuartile(storedValues(in.double))
	}
	return in.quartile / in.scale
}

func lowerQuartile[T kernels.Float](d blas.Dense[T]) float64 {
	const draws = 1024
	rng := rand.New(rand.NewPCG(0, 0))
	var sample []T
	for range min(draws, 2*d.Rows*d.Cols) {
		if v := d.Row(rng.IntN(d.Rows))[rng.IntN(d.Cols)]; v > 0 {
			sample = append(sample, v)
		}
	}
	if len(sample) == 0 {
		return math.Inf(1)
	}
	slices.Sort(sample)
	return float64(sample[len(sample)/4])
}

// settle goes on without the loss for a guide, and so without extrapolation, until
// each feature keeps its own size. As the fit already meets the tolerance, it
// spends no more than a few hundred iterations on that.
func (s *solver[T]) settle() outcome {
	const limit = 200
	still := s.opts.Tol / 100
	// From the best fit, plain updates cannot raise the loss.
	s.ws.copyBlock(s.w.ahead, s.bestW())
	s.ws.copyBlock(s.h.ahead, s.best)
	s.w, s.h, s.best = newFactor(s.ws, s.w.ahead), newFactor(s.ws, s.h.ahead), s.h.ahead
	sizes := make([]float64, s.k)
	for range limit {
		if s.spent() {
			return exhausted
		}
		s.step()
		s.best = s.h.ahead
		moved := false
		for j, before := range sizes {
			sizes[j] = s.w.squares(j) * s.h.squares(j)
			moved = moved || math.Abs(sizes[j]-before) > still*before
		}
		if !moved {
			break
		}
		s.revive()
	}
	return converged
}
