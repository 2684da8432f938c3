package nmf

import "math"

// penalties are those of Options, in the units of the scaled input.
type penalties struct {
	l1     [2]float64 // on W and on H
	l2     float64
	shrink float64
}

func newPenalties(in *input, o *Options) penalties {
	if in.squares == 0 {
		return penalties{}
	}
	r := math.Sqrt(in.squares / in.cells)
	unit := 1.
	if o.Loss == KullbackLeibler {
		unit = 1 / r
	}
	// A heavier penalty would change nothing, but could overflow.
	weight := func(x float64) float64 { return unit * min(x, 1e9) }
	return penalties{l1: [2]float64{r * weight(o.L1W), r * weight(o.L1H)}, l2: weight(o.L2), shrink: weight(o.Shrink)}
}

func (p penalties) any() bool { return p != penalties{} }

// A rowPenalty is what the penalties add to the loss of each row x of one factor:
// (linear - pull) x + ridge x²/2, summed over the features.
type rowPenalty struct{ linear, pull, ridge []float64 }

func newRowPenalty(k int) rowPenalty {
	s := make([]float64, 3*k)
	return rowPenalty{s[:k], s[k : 2*k], s[2*k:]}
}

// value returns what the penalties add to the loss.
func (p penalties) value(w, h moments) (sum float64) {
	for j := range w.k {
		sum += p.l1[sideW]*w.sum(j)*math.Sqrt(h.squares(j)) + p.l1[sideH]*h.sum(j)*math.Sqrt(w.squares(j))
		sum += p.l2 * w.squares(j) * h.squares(j)
		sum += p.shrink * (w.scatter(j)*h.meanSquare(j) + h.scatter(j)*w.meanSquare(j))
	}
	return sum
}

// bound sets dst to a penalty on the rows of own that lies above the true one and
// touches it at the present factors, so that lowering it lowers the objective.
func (p penalties) bound(dst rowPenalty, side int, own, fixed moments) {
	const tiny = 1e-100 // stands for the length of a column of zeros
	for j := range own.k {
		dst.linear[j] = p.l1[side] * math.Sqrt(fixed.squares(j))
		dst.pull[j] = 2 * p.shrink * fixed.meanSquare(j) * own.mean(j)
		// |x| <= (|x|²/|x0| + |x0|)/2
		dst.ridge[j] = p.l1[1-side]*fixed.sum(j)/max(tiny, math.Sqrt(own.squares(j))) +
			2*p.l2*fixed.squares(j) +
			2*p.shrink*(fixed.meanSquare(j)+fixed.scatter(j)/float64(own.rows))
	}
}

// rows returns the parts of p in the order of Model.Penalty.
func (p rowPenalty) rows() [3][]float64 { return [3][]float64{p.linear, p.pull, p.ridge} }
