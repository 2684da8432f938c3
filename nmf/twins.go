package nmf

import (
	"math"
	"slices"

	"github.com/lowrank-go/lowrank/blas"
)

// Twins are features with the same shape in W or in H, so that one could do the work
// of both. Descent never parts them. They are common where A falls into blocks, since
// singular vectors mix blocks of equal size, and some block then goes without.

// escape merges the twins of a run that has converged, and descends again with the
// features that this frees, for as long as it gains.
func (j *job) escape(r *run) error {
	// Penalties may favour twins.
	for left := j.k - 1; left > 0 && r.converged && !j.penalties.any(); left-- {
		loss := slices.Min(r.losses)
		pairs := j.twins(r, loss/j.size())
		if len(pairs) == 0 {
			break
		}
		if gained, err := j.tryMerged(r, pairs, loss); !gained {
			return err
		}
	}
	return nil
}

// A twin is a feature that is ratio times another on one side.
type twin struct {
	side, feature, other int
	ratio                float64
}

// twins returns pairs, with no feature in two, whose merging would cost little beside
// the relative loss.
func (j *job) twins(r *run, loss float64) (pairs []twin) {
	const apart, little = 1e-3, 1e-2
	if !(loss > exactDouble) {
		return nil
	}
	m, taken := [2]moments{momentsOf(j.ws, r.w), momentsOf(j.ws, r.h)}, make([]bool, j.k)
	for b := range j.k {
		size := m[sideW].squares(b) * m[sideH].squares(b)
		for a := range b {
			for side, x := range m {
				product := x.gram()[a*j.k+b]
				sine2 := 1 - product/x.squares(a)*product/x.squares(b)
				if !taken[a] && !taken[b] && sine2 < apart && sine2*size < little*loss*j.in.squares {
					pairs, taken[a], taken[b] = append(pairs, twin{side, b, a, product / x.squares(a)}), true, true
				}
			}
		}
	}
	return pairs
}

// tryMerged descends from a copy of r with its twins merged, and keeps the outcome if
// that is clearly below loss.
func (j *job) tryMerged(r *run, pairs []twin, loss float64) (gained bool, err error) {
	ws := j.ws.stage()
	defer ws.release()
	next := *r
	next.w, next.h, next.losses = cloneBlock[float64](ws, r.w), cloneBlock[float64](ws, r.h), slices.Clone(r.losses)
	for side, x := range []blas.Dense[float64]{next.w, next.h} {
		for i := range x.Rows {
			for _, p := range pairs {
				if p.side != side {
					x.Row(i)[p.other] += p.ratio * x.Row(i)[p.feature]
				}
				x.Row(i)[p.feature] = 0
			}
		}
	}
	for _, p := range pairs {
		next.freed = append(next.freed, p.feature)
	}
	err = j.descend(&next, false)
	if err != nil || !next.converged || slices.Min(next.losses) > (1-math.Sqrt(j.opts.Tol))*loss {
		return false, err
	}
	copyBlock(ws, r.w, next.w)
	copyBlock(ws, r.h, next.h)
	r.losses, r.precise = next.losses, next.precise
	return true, nil
}
