package nmf

import (
	"math"
	"math/rand/v2"
	"slices"
)

// overshadowed reports whether the fit looks exact only because a few rows or
// columns dwarf the others. The loss then says nothing about most of the matrix.
func (s *solver[T]) overshadowed() bool {
	const looksExact, dwarfed = 1e-7, 1e-4
	if s.lowest >= looksExact*s.size() {
		return false
	}
	entry := s.smallEntry()
	if s.opts.Loss == Frobenius {
		entry *= entry
	}
	return entry*s.in.nonzeros < dwarfed*s.size()
}

// smallEntry estimates the lower quartile of the non-zeros.
func (s *solver[T]) smallEntry() float64 {
	const draws = 1024
	d, rng := storedValues(s.views.stored), rand.New(rand.NewPCG(s.opts.Seed, 0))
	var sample []T
	for range draws {
		if v := d.Row(rng.IntN(d.Rows))[rng.IntN(d.Cols)]; v > 0 {
			sample = append(sample, v)
		}
	}
	if len(sample) == 0 {
		return math.Inf(1)
	}
	slices.Sort(sample)
	return float64(s.views.alpha * sample[len(sample)/4])
}

// settle goes on without the loss for a guide, and so without extrapolation, until
// each feature keeps its own size. As the fit already meets the tolerance, it
// spends no more than a tenth of the default limit on that.
func (s *solver[T]) settle() outcome {
	still := s.opts.Tol / 100
	s.beta, s.maxBeta = 0, 0
	sizes := make([]float64, s.k)
	for range s.opts.Method.defaultMaxIter() / 10 {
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
