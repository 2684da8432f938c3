package nmf

import (
	"context"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

// An effort says how hard an update works on each row.
type effort uint8

const (
	measureOnly effort = iota // leave the row as it is
	multiply                  // one multiplicative step
	descend                   // a few sweeps of coordinate descent
	solve                     // to the optimum
)

// An update is half an iteration: it fits the rows of own to those of a view,
// with the other factor fixed. The rows are independent problems.
type update[T kernels.Float] struct {
	view       *view[T]
	own, fixed *factor[T]
	into       blas.Dense[T] // the next own.ahead, which may be the present one
	penalty    rowPenalty
	effort     effort
	tol        float64 // of the run, for the effort solve
	beta       float64 // the weight of extrapolation
	wantLoss   bool
	bare       bool // whether no moments are needed
	wantLast   bool // whether the moments of own.last are needed
}

// A rule carries out updates under one loss.
type rule[T kernels.Float] interface {
	// Prepare does what all the rows of u share.
	Prepare(ws workspace, u *update[T])
	// Improve updates x, which holds at most blockRows rows from row first on. If
	// the loss is wanted it returns their share, less what depends on A alone.
	Improve(u *update[T], first int, x blas.Dense[T], worker int) float64
	// Offset returns the part of the loss that depends on A alone.
	Offset(in *input) float64
	// Keep returns the least share of its value that extrapolation leaves an entry.
	Keep() T
}

// An updater runs updates, and keeps their scratch.
type updater[T kernels.Float] struct {
	ws      workspace
	rule    rule[T]
	scratch perWorker[updateScratch[T]]
	sums    []float64 // the loss, the moments of ahead, and those of last
}

type updateScratch[T kernels.Float] struct {
	next    blas.Dense[T]
	moments []T
}

// newUpdater returns an updater of factors with at most that many rows.
func newUpdater[T kernels.Float](ws workspace, in *input, rows, k int, loss Loss) *updater[T] {
	rows = min(rows, blockRows)
	d := &updater[T]{ws: ws, sums: ws.arena.Borrow[float64](1 + 2*momentsLen(k))}
	d.scratch = newPerWorker(ws, func(ws workspace) *updateScratch[T] {
		return &updateScratch[T]{ws.rawBlock[T](rows, k), ws.arena.Borrow[T](momentsRoom(k))}
	})
	if loss == KullbackLeibler {
		d.rule = newPoisson[T](ws, k)
	} else {
		d.rule = newLeastSquares[T](ws, in, rows, k)
	}
	return d
}

// run carries out u. It returns the loss of own.last against fixed.ahead without
// the rule's offset, and the moments of own.last, if those are wanted. The
// moments are valid until the next call.
func (d *updater[T]) run(ctx context.Context, u *update[T]) (loss float64, last moments) {
	d.rule.Prepare(d.ws, u)
	own, n := u.own, len(u.own.data)
	extrapolate, sums := own.extrapolates(), d.sums[:1+n]
	if u.wantLast && extrapolate {
		sums = d.sums
	}
	v := u.view
	par.Sum(d.ws.Pool, sums, v.cost(v.rows), grain(u), func(acc []float64, lo, hi, worker int) {
		s := d.scratch.get(worker)
		for first, end := v.rowAt(lo), v.rowAt(hi); first < end && ctx.Err() == nil; first += blockRows {
			stop := min(end, first+blockRows)
			next, ahead := rowsOf(s.next, 0, stop-first), rowsOf(u.into, first, stop)
			copy(next.Data, rowsOf(own.ahead, first, stop).Data)
			acc[0] += d.rule.Improve(u, first, next, worker)
			if extrapolate {
				kernels.Extrapolate(T(u.beta), d.rule.Keep(), next.Data, rowsOf(own.last, first, stop).Data, ahead.Data)
			} else {
				copy(ahead.Data, next.Data)
			}
			if u.bare {
				continue
			}
			addMoments(acc[1:1+n], ahead, s.moments)
			if len(acc) > 1+n {
				addMoments(acc[1+n:], next, s.moments)
			}
		}
	})
	own.ahead = u.into
	if !extrapolate {
		own.last = u.into
	}
	copy(own.data, sums[1:])
	return sums[0], moments{own.rows, own.k, sums[len(sums)-n:]}
}

// grain returns the cost of a task: some microseconds of work. Rows that share a Gram
// matrix are updated side by side, so their tasks are whole tiles.
func grain[T kernels.Float](u *update[T]) int {
	const tileRows = 64 // of the widest
	if v := u.view; v.even() {
		// Smaller blocks would spend their time on the moments, so only few rows get them.
		return rowCost * min(blockRows, mem.RoundUp(max(v.rows/8, 1<<15/(u.own.k*u.own.k)+1), tileRows))
	}
	return max(1<<10, 1<<16/u.own.k)
}
