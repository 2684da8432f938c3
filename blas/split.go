package blas

import (
	"github.com/lowrank-go/lowrank/internal/backend"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

// How a product is divided into tasks. The order of each sum depends on the shape
// alone, which keeps the bits the same on every pool.
const (
	taskWork  = 1 << 18 // the fewest multiply-adds that repay a task
	taskRows  = 768     // enough rows that packing B for them costs little
	pieceRows = 48      // the fewest rows of a task that packs nothing
	wantTasks = 16      // blocks shrink until there are this many, if they can
	maxSumLen = 1 << 20 // the largest C that is summed from partial copies
)

func (x *product[T]) run(p *Pool) {
	switch {
	case x.m == 0 || x.n == 0:
	case x.k == 0 || x.alpha == 0:
		x.merge(nil, 0)
	case p == nil || x.m*x.n*x.k < 2*taskWork:
		x.serial()
	case x.k >= 512 && x.m*x.n <= maxSumLen && (x.k >= 8*max(x.m, x.n) || x.streamsTerms()):
		x.splitTerms(p)
	default:
		x.splitBlocks(p)
	}
}

// streamsTerms reports whether the time goes to reading one large operand whose
// rows are the terms of the sum. Blocks of C would read it in narrow strips.
func (x *product[T]) streamsTerms() bool {
	const skinny = 72
	return bool(x.a.trans) && x.n <= skinny || !bool(x.b.trans) && x.m <= skinny/4
}

// splitTerms divides a long inner dimension among the workers.
func (x product[T]) splitTerms(p *Pool) {
	sum := x.c
	direct := x.beta == 0 && x.part == Full && x.ldc == x.n
	if !direct {
		sum = mem.Make[T](x.m * x.n)
	}
	// A part must cost much more than adding it up.
	grain := par.Grain(x.k, min(x.k/2, max(2*depth, min(32*min(x.m, x.n), x.k/8), taskWork/(x.m*x.n))))
	// Workers that get no part share the rows of C.
	pieces := 1
	if x.part == Full && x.n > 1 && !backend.Linked {
		pieces = max(1, min(p.Workers()/par.Parts[T](x.m*x.n, x.k, grain), x.m/pieceRows, x.m*x.n*grain/taskWork))
	}
	rows := mem.RoundUp(mem.CeilDiv(x.m, pieces), 24)
	par.SumPieces(p, sum[:x.m*x.n], x.k, grain, mem.CeilDiv(x.m, rows), func(acc []T, piece, lo, hi int) {
		y := x.terms(lo, hi)
		y.c, y.ldc, y.beta = acc, x.n, 1
		if rows >= x.m {
			y.serial()
		} else {
			y.tiled(piece*rows, min(x.m, (piece+1)*rows))
		}
	})
	if !direct {
		x.merge(sum, x.n)
	}
}

// splitBlocks gives each worker blocks of C. Each packs its own operands, so
// that there is no barrier.
func (x product[T]) splitBlocks(p *Pool) {
	mr, nr := kernels.TileShape[T]()
	down, across := mem.CeilDiv(x.m, taskRows), mem.CeilDiv(x.n, panelCols[T]())
	most := x.m * x.n * x.k / taskWork
	if !bool(x.a.trans || x.b.trans) && x.n <= 3*nr && !backend.Linked {
		down = max(down, min(128, x.m/pieceRows))
	}
	down = min(down, mem.CeilDiv(most, across))
	for down*across < min(wantTasks, most) {
		rows, cols := x.m/down, x.n/across
		if x.n > 2*nr && down*across >= 2 && rows*cols <= 192*192 && down*across%2 == 0 {
			break // smaller blocks would spend their time packing
		}
		if rows >= cols && rows >= 2*mr {
			down++
		} else if cols >= 2*nr {
			across++
		} else {
			break
		}
	}
	rows, cols := mem.RoundUp(mem.CeilDiv(x.m, down), mr), mem.RoundUp(mem.CeilDiv(x.n, across), nr)
	down, across = mem.CeilDiv(x.m, rows), mem.CeilDiv(x.n, cols)
	p.Range(down*across, 1, func(task, _, _ int) {
		i, j := task/across*rows, task%across*cols
		y := x.block(i, min(x.m, i+rows), j, min(x.n, j+cols))
		y.serial()
	})
}
