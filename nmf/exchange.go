package nmf

import (
	"math"
	"slices"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/kernels"
)

// Descent cannot carry a feature to a part of A that it does not overlap. So where A
// falls into blocks, a run may converge with two features on one block and none of its
// own on another. An exchange merges two features, and moves the one that this frees
// to what the fit has left out.

// patience is the number of iterations in which an exchange must gain.
const patience = 4

// escape makes exchanges in a run that has converged, for as long as they gain.
func (j *job) escape(r *run) error {
	for left := j.k - 1; left > 0 && r.converged && j.mayBeTrapped(r); left-- {
		try := j.tryExchange[float32]
		if r.precise {
			try = j.tryExchange[float64]
		}
		if gained, err := try(r); !gained {
			return err
		}
	}
	return nil
}

// mayBeTrapped reports whether a fit that is not exact has features that hardly overlap,
// or one that it hardly needs. Other fits are spared the search for an exchange.
func (j *job) mayBeTrapped(r *run) bool {
	// Two features overlap if the cosine of their parts of the fit is above apart. One is
	// spare if merging it costs less than spare/k of the mean part.
	const apart, spare = 0.004, 0.3
	if j.size() == 0 || slices.Min(r.losses) <= exactDouble*j.size() {
		return false
	}
	// So few features may all share one block, unless they began as singular vectors of all of A.
	if j.k <= 3 && (!j.in.complete() || j.opts.Start == Random) {
		return true
	}
	w, h := momentsOf(j.ws, r.w), momentsOf(j.ws, r.h)
	size := func(c int) float64 { return w.squares(c) * h.squares(c) }
	neighbours, overlaps, total := make([]int, j.k), 0, 0.
	for a := range j.k {
		for b := range j.k {
			if a != b && w.product(a, b)*h.product(a, b) > apart*math.Sqrt(size(a)*size(b)) {
				neighbours[a]++
			}
		}
		overlaps, total = overlaps+neighbours[a], total+size(a)
	}
	inBlocks := slices.Contains(neighbours, 0) || 2*overlaps <= j.k*(j.k-1)
	return inBlocks || cheapestMerger(w, h).cost < spare*total/float64(j.k*j.k)
}

// tryExchange descends from a copy of r after the best exchange, if that may gain more
// than it costs, and keeps the outcome if its loss is lower. It reports a clear gain.
func (j *job) tryExchange[T kernels.Float](r *run) (gained bool, err error) {
	const (
		width = 8 // of the search
		doubt = 2 // both sides of the bargain are rough
	)
	ws := j.ws.stage()
	defer ws.release()
	rest := newResidual[T](ws, j, r)
	m := cheapestMerger(momentsOf(ws, rest.factors[sideW]), momentsOf(ws, rest.factors[sideH]))
	seed := [2]blas.Dense[T]{ws.newBlock[T](j.in.rows, 1), ws.newBlock[T](j.in.cols, 1)}
	squares, err := j.roughSVD(rest.mul, width, seed[sideW], seed[sideH])
	if err != nil || !(doubt*squares[0] > m.cost) {
		return false, err
	}
	keepDominant(ws, seed[sideW], seed[sideH], squares)
	j.fillZeros(seed[:]...) // from the floor, they would not grow in time

	next := *r
	next.w, next.h, next.bar = ws.cloneBlock[float64](r.w), ws.cloneBlock[float64](r.h), slices.Min(r.losses)
	for side, x := range []blas.Dense[float64]{next.w, next.h} {
		if weights := rest.weights[side]; weights != nil {
			scaleRows(ws, seed[side], seed[side], inverses(weights))
		}
		for i := range x.Rows {
			row := x.Row(i)
			row[m.kept] = m.shares[side][0]*row[m.kept] + m.shares[side][1]*row[m.freed]
			row[m.freed] = float64(seed[side].Row(i)[0])
		}
	}
	if err := j.descend(&next, false); err != nil {
		return false, err
	}
	r.losses = next.losses // the iterations count, whatever came of them
	lowest := slices.Min(r.losses)
	if lowest < next.bar {
		ws.copyBlock(r.w, next.w)
		ws.copyBlock(r.h, next.h)
		r.precise, r.converged = next.precise, next.converged
	}
	return lowest < (1-window*j.opts.Tol)*next.bar, nil
}

// A merger replaces two features by the one that is nearest to their sum.
type merger struct {
	kept, freed int
	shares      [2][2]float64 // on each side, of the kept and the freed feature
	cost        float64       // the squared distance from the sum
}

// cheapestMerger returns the best merger for factors with these moments.
func cheapestMerger(w, h moments) merger {
	best := merger{cost: math.Inf(1)}
	for a := range w.k {
		for b := range w.k {
			wa, wb, wab := w.squares(a), w.squares(b), w.product(a, b)
			ha, hb, hab := h.squares(a), h.squares(b), h.product(a, b)
			if a == b || wa*ha < wb*hb || wa*ha == 0 {
				continue
			}
			// The cost is the lesser eigenvalue of the product of the two Gram matrices.
			trace, det := wa*ha+wb*hb+2*wab*hab, (wa*wb-wab*wab)*(ha*hb-hab*hab)
			if cost := 2 * det / (trace + math.Sqrt(max(0, trace*trace-4*det))); cost < best.cost {
				// H is fitted to the W of the heavier feature, and then W to that.
				ratio := wab / wa
				onA, onB := ha+ratio*hab, hab+ratio*hb
				size := onA + ratio*onB
				best = merger{a, b, [2][2]float64{sideW: {onA / size, onB / size}, sideH: {1, ratio}}, cost}
			}
		}
	}
	return best
}
