package nmf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/orth"
	"github.com/lowrank-go/lowrank/kernels"
)

// Factorize returns non-negative W and H with k features such that W H is near
// a, whose entries must be finite and not negative.
//
// A run that reaches Options.MaxIter returns its best result and an error that
// wraps [ErrNotConverged]. With any other error the result is nil.
func Factorize(ctx context.Context, a mat.Matrix, k int, opts Options) (*Result, error) {
	ws := newWorkspace(opts.Workers)
	defer ws.close()
	var res *Result
	opts, in, err := prepare(ws, a, opts, k)
	if err == nil {
		defer in.release()
		res, err = fit(ctx, ws, in, k, opts)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("nmf: %w", err)
	case !res.Converged:
		return res, fmt.Errorf("nmf: %w after %d iterations", ErrNotConverged, res.Iterations)
	}
	return res, nil
}

// prepare checks the arguments of a call, and fills in the defaults.
func prepare(ws workspace, a mat.Matrix, opts Options, ks ...int) (Options, *input, error) {
	opts, err := opts.withDefaults()
	if err != nil {
		return opts, nil, err
	}
	in, err := newInput(ws, a, opts.Missing, opts.Loss)
	if err != nil {
		return opts, nil, err
	}
	for _, k := range ks {
		if err := operand.CheckRank(in.rows, in.cols, k); err != nil {
			return opts, nil, err
		}
	}
	if in.cells == 0 {
		return opts, nil, errors.New("every cell of the matrix is missing")
	}
	return opts, in, nil
}

// lightWork is the number of multiply-adds in an update below which its steps are
// over before another worker could help.
const lightWork = 1 << 19

// fit makes every run, and finishes the best.
func fit(ctx context.Context, ws workspace, in *input, k int, opts Options) (*Result, error) {
	if opts.Shrink == 0 && !in.complete() {
		return fitShrunk(ctx, ws, in, k, opts)
	}
	opts.Shrink = max(0, opts.Shrink)
	ws = ws.stage()
	defer ws.release()
	if !in.byRows && (in.nonzeros+float64(lineLen*(in.rows+in.cols)))*float64(max(k, lineLen)) < lightWork {
		ws.Pool = nil
	}
	j := &job{
		ctx: ctx, ws: ws, in: in, k: k, opts: &opts,
		penalties: newPenalties(in, &opts), rng: rand.New(rand.NewPCG(opts.Seed, 0x6e6d66)),
	}
	var best, r *run
	for number := range opts.Restarts + 1 {
		if r == nil {
			r = &run{w: ws.rawBlock[float64](in.rows, k), h: ws.rawBlock[float64](in.cols, k)}
		}
		*r = run{number: number, method: opts.Method, w: r.w, h: r.h}
		if err := j.descend(r, true); err != nil {
			return nil, err
		}
		if err := j.escape(r); err != nil {
			return nil, err
		}
		if best == nil || slices.Min(r.losses) < slices.Min(best.losses) {
			best, r = r, best
		}
	}
	return j.finish(best)
}

// A job is one call of Factorize.
type job struct {
	ctx       context.Context
	ws        workspace
	in        *input
	k         int
	opts      *Options
	penalties penalties
	rng       *rand.Rand
}

// A run is the descent from one start.
type run struct {
	number    int
	method    Method              // of its latest iterations
	w, h      blas.Dense[float64] // W and the transpose of H
	losses    []float64           // the lowest objective after each iteration
	bar       float64             // after an exchange, the objective from before it
	precise   bool                // whether it ended in float64
	converged bool
}

// smallWork is the number of multiply-adds in a product below which float32 saves
// less than changing precision costs.
const smallWork = 1 << 16

// descend starts a run, or goes on with it. It works in float32, at twice the speed
// and half the memory traffic, for as long as that precision can see progress.
func (j *job) descend(r *run, fresh bool) error {
	stop, err := imprecise, error(nil)
	if j.in.nonzeros*float64(j.k) >= smallWork {
		stop, err = j.descendIn[float32](r, fresh)
		// Beside huge entries, all that float32 has found in the others is rounding.
		fresh = fresh && err == nil && stop == imprecise && len(r.losses) < j.opts.MaxIter &&
			j.overshadowed(slices.Min(r.losses), exactSingle)
	}
	if r.precise = err == nil && stop == imprecise; r.precise {
		stop, err = j.descendIn[float64](r, fresh)
	}
	r.converged = stop == converged
	return cmp.Or(err, j.ctx.Err())
}

// descendIn starts a run, or goes on with it, in the precision T.
func (j *job) descendIn[T kernels.Float](r *run, fresh bool) (outcome, error) {
	ws, vs := j.ws.stage(), j.in.views[T]()
	defer ws.release()
	w, h := ws.newBlock[T](j.in.rows, j.k), ws.newBlock[T](j.in.cols, j.k)
	if !fresh {
		ws.copyBlock(w, r.w)
		ws.copyBlock(h, r.h)
	} else if err := j.start(vs, r.number, w, h); err != nil {
		return running, err
	}
	w, h, stop := newSolver(ws, j, r, vs, w, h).iterate()
	ws.copyBlock(r.w, w)
	ws.copyBlock(r.h, h)
	return stop, nil
}

// size returns the size of the terms of the loss.
func (j *job) size() float64 {
	if j.opts.Loss == KullbackLeibler {
		return j.in.sum
	}
	return j.in.squares
}

// inUnits converts a loss on the scaled input to one on the user's matrix.
func (j *job) inUnits(loss float64) float64 {
	if j.opts.Loss == KullbackLeibler {
		return loss * j.in.scale
	}
	return loss * j.in.scale * j.in.scale
}

// record notes the end of an iteration.
func (j *job) record(r *run, lowest float64) {
	if r.bar > 0 {
		lowest = min(lowest, r.bar)
	}
	// Earlier values that are lower were so by the rounding of float32.
	for i := len(r.losses) - 1; i >= 0 && r.losses[i] < lowest; i-- {
		r.losses[i] = lowest
	}
	r.losses = append(r.losses, lowest)
	if j.opts.Progress != nil && j.ctx.Err() == nil {
		j.opts.Progress(Progress{Run: r.number, Iterations: len(r.losses), Loss: j.inUnits(lowest)})
	}
}

// finish normalises H, solves W for it, and orders the features.
func (j *job) finish(r *run) (*Result, error) {
	j.normalise(r)
	h := momentsOf(j.ws, r.h)
	f := &finalFit{
		ctx: j.ctx, ws: j.ws, in: j.in, loss: j.opts.Loss, tol: j.opts.Tol,
		w: r.w, h: r.h, features: h, penalty: newRowPenalty(j.k),
	}
	if j.penalties.any() {
		j.penalties.bound(f.penalty, sideW, momentsOf(j.ws, r.w), h)
	}
	var err error
	if r.precise || !j.in.is32 && j.opts.Loss == Frobenius {
		err = f.solveRows[float64]()
	} else {
		err = f.solveRows[float32]()
	}
	if err != nil {
		return nil, err
	}

	res := &Result{
		Loss:       j.opts.Loss,
		Objective:  j.inUnits(f.value + j.penalties.value(f.moments, h)),
		Shrink:     j.opts.Shrink,
		Losses:     make([]float64, len(r.losses)),
		Iterations: len(r.losses),
		Converged:  r.converged,
	}
	for i, loss := range r.losses {
		res.Losses[i] = j.inUnits(loss)
	}
	if j.in.squares > 0 {
		res.RelativeError = math.Sqrt(f.squaredError / j.in.squares)
	}
	res.setFactors(f)
	return res, nil
}

// normalise gives each feature of H unit length, or none if it is dead.
func (j *job) normalise(r *run) {
	// With missing cells, a row may have nothing else to lean on.
	if floored(r.method, j.opts.Loss) && j.in.complete() {
		j.dropFloors(r)
	}
	w, h := momentsOf(j.ws, r.w), momentsOf(j.ws, r.h)
	toW, toH := make([]float64, j.k), make([]float64, j.k)
	for c := range j.k {
		// Under the divergence, even a negligible feature may be all that fits an entry.
		needed := j.opts.Loss == KullbackLeibler && h.squares(c) > 0
		if needed || !j.in.negligible(c, w, h) {
			toW[c] = math.Sqrt(h.squares(c))
			toH[c] = 1 / toW[c]
		}
	}
	orth.ScaleColumns(j.ws.Pool, r.w, toW)
	orth.ScaleColumns(j.ws.Pool, r.h, toH)
}

// dropFloors zeroes the entries of H that only a floor kept positive. A column of
// A that has any non-zero keeps its largest.
func (j *job) dropFloors(r *run) {
	w, eps, floor := momentsOf(j.ws, r.w), operand.Eps[float32](), float64(tiny[float32]())
	var empty func(column int) bool
	if r.precise {
		eps, floor, empty = operand.Eps[float64](), tiny[float64](), j.emptyColumns[float64]()
	} else {
		empty = j.emptyColumns[float32]()
	}
	sums := w.sums()
	share := 2 * floorShare * eps / max(floor, kernels.Survey(sums).Sum)
	j.ws.Range(r.h.Rows, rowGrain(r.h), func(lo, hi, _ int) {
		for i := lo; i < hi; i++ {
			row := r.h.Row(i)
			least, top := max(2*floor, share*dot(row, sums)), slices.Max(row)
			if top <= least && !empty(i) {
				continue
			}
			for c, v := range row {
				if v <= least {
					row[c] = 0
				}
			}
		}
	})
}

func (j *job) emptyColumns[T kernels.Float]() func(column int) bool {
	totals := j.in.views[T]().view(sideH).totals(j.ws)
	return func(column int) bool { return totals[column] == 0 }
}
