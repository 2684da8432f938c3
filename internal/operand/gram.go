package operand

import (
	"context"
	"math"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/backend"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

const (
	// maxSide is the largest block of a Gram matrix whose panels stay in the cache.
	maxSide = 1024
	// exactDepth is the terms in a panel: a tile's columns of it stay in the first-level cache.
	exactDepth = 96
	// roughDepth is the terms that are summed in float32. The error grows in proportion.
	roughDepth = 64
)

// GramCost is for n/2 multiply-adds on each entry, where a column takes two, at two
// thirds of the speed.
func (d denseOp[T, W]) GramCost(t blas.Transpose) float64 {
	if d.stored(t) {
		return float64(d.Dense.Rows) / 6
	}
	return float64(d.Dense.Cols) / 6
}

func (d denseOp[T, W]) Gram(ctx context.Context, p *par.Pool, t blas.Transpose, dst blas.Dense[W]) error {
	depth := exactDepth * max(1, 2*shortRow/dst.Rows)
	return gramSum[T, W, W]{d, d.stored(t), depth, 0}.run(ctx, p, dst)
}

// HasRoughGram needs our own vector kernels: nothing else sums float32 into float64.
func (d denseOp[T, W]) HasRoughGram() bool {
	return !Single[T]() && !backend.Linked && kernels.Active() != kernels.Portable
}

func (d denseOp[T, W]) RoughGram(ctx context.Context, p *par.Pool, t blas.Transpose, norm float64, dst blas.Dense[float64]) error {
	// The scale keeps the sums, and all terms that matter, in the range of float32.
	return gramSum[T, float32, float64]{denseOp[T, float32](d), d.stored(t), roughDepth, 0x1p40 / norm}.run(ctx, p, dst)
}

// A gramSum forms a Gram matrix of S as the sum of P'P over panels P of W. The terms
// of the sum are the stored rows, or with t the stored columns.
type gramSum[T, W, S kernels.Float] struct {
	denseOp[T, W]
	t     blas.Transpose
	depth int     // the terms in a panel
	scale float64 // of the entries before they are rounded to W; zero if they are not
}

func (g gramSum[T, W, S]) run(ctx context.Context, p *par.Pool, dst blas.Dense[S]) error {
	n := dst.Rows
	terms := g.Entries() / n
	if backend.Linked {
		g.depth *= 4 // it packs the panels again
	}
	// The partial sums take a small share of the matrix's memory, apart from a second one
	// that spares two workers from sharing panels. A large result has blocks enough without.
	least := max(min(terms/2, 32*n), n, 2*g.depth, (1<<20)/(n*n))
	grain := mem.RoundUp(par.Grain(terms, least), g.depth)
	if n > 2*maxSide {
		grain = terms
	}
	parts := par.Parts[S](n*n, terms, grain)

	// The lower triangle is cut into square blocks. No element's bits depend on their
	// size, so that can suit the workers.
	_, unit := kernels.TileShape[W]()
	cuts, workers := mem.CeilDiv(n, maxSide), p.Workers()
	if backend.Linked {
		workers = 2 // another library's bits may depend on it
	}
	for parts%workers != 0 && parts*cuts*(cuts+1)/2 < 2*workers && n/(cuts+1) >= 64 {
		cuts++
	}
	side := mem.RoundUp(mem.CeilDiv(n, cuts), unit)
	var blocks []block
	for i := 0; i < n; i += side {
		for j := 0; j <= i; j += side {
			blocks = append(blocks, block{span{i, min(n, i+side)}, span{j, min(n, j+side)}})
		}
	}
	par.SumPieces(p, dst.Data[:n*n], terms, grain, len(blocks), func(acc []S, piece, lo, hi int) {
		g.add(ctx, blas.NewDense(n, n, acc), blocks[piece], span{lo, hi})
	})
	par.Mirror(p, n, dst.Data, n, false)
	return ctx.Err()
}

// add adds those terms to one block of sum.
func (g gramSum[T, W, S]) add(ctx context.Context, sum blas.Dense[S], b block, all span) {
	var rooms [2]panelRoom[T, W]
	var turned [2]Buffer[W]
	defer func() { rooms[0].release(); rooms[1].release(); turned[0].Release(); turned[1].Release() }()
	c := sum.Slice(b.rows.lo, b.rows.hi, b.cols.lo, b.cols.hi)
	for lo := all.lo; lo < all.hi && ctx.Err() == nil; lo += g.depth {
		terms, factor := span{lo, min(all.hi, lo+g.depth)}, g.factor(lo)
		panel := func(which int, cols span) blas.Dense[W] {
			if !bool(g.t) && sum.Rows <= shortRow && g.scale == 0 {
				return g.panel(&rooms[which], block{terms, cols}) // too little work to repay a copy
			}
			a := g.copyPanel(&rooms[which], oriented(g.t, terms, cols), factor)
			if !g.t {
				return a
			}
			at := turned[which].padded(a.Cols, a.Rows)
			kernels.Transpose(a.Rows, a.Cols, a.Data, a.Stride, at.Data, at.Stride)
			return at
		}
		var h kernels.Ahead
		alpha, left := S(1/(factor*factor)), panel(0, b.rows)
		if b.rows != b.cols {
			addProduct(&h, blas.Trans, alpha, left, panel(1, b.cols), c)
			continue
		}
		if !g.t {
			h = g.ahead(block{terms, b.cols}, all.hi, left.Rows*c.Rows*(c.Rows+kernels.Lanes[W]())/2)
		}
		addTriangle(&h, alpha, left, c)
	}
}

// factor returns the scale of the panel that starts at that term. Values that recur, as
// in counts and pictures, would be rounded the same way each time. With a scale of each
// panel's own, from the golden ratio, their errors average out.
func (g gramSum[T, W, S]) factor(term int) float64 {
	if g.scale == 0 {
		return 1
	}
	_, fraction := math.Modf(float64(term/g.depth) * math.Phi)
	return g.scale * (1 + fraction)
}

// addTriangle adds alpha A'A to at least the lower triangle of C.
func addTriangle[W, S kernels.Float](h *kernels.Ahead, alpha S, a blas.Dense[W], c blas.Dense[S]) {
	if backend.Linked {
		if c, ok := any(c).(blas.Dense[W]); ok {
			blas.Syrk(nil, blas.Lower, blas.Trans, W(alpha), a, 1, c)
			return
		}
	}
	rows, cols := kernels.TileShape[W]()
	step := cols // of the stairs along the diagonal
	if kernels.Lanes[W]()%rows == 0 {
		step = kernels.Lanes[W]()
	}
	for j, n := 0, c.Rows; j < n; j += cols {
		for i := j; i < min(n, j+cols); i += step {
			right, bottom := min(n, i+step), min(n, i+step)
			if right == j+cols {
				bottom = n
			}
			kernels.AddTile(h, bottom-i, right-j, a.Rows, alpha, a.Data[i:], 1, a.Stride, a.Data[j:], a.Stride, c.Data[i*c.Stride+j:], c.Stride)
		}
	}
}
