package nmf

import (
	"slices"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/kernels"
)

// gappySweeps is the most sweeps in an update of rows with missing cells.
const gappySweeps = 8

// gappyScratch serves rows with missing cells under the Frobenius loss. Each has
// a Gram matrix of its own, of the rows of the fixed factor at its known cells.
type gappyScratch[T kernels.Float] struct {
	grams   blas.Dense[T] // a block with one in each row
	tile    tile[T]       // of grams
	system  system[T]
	picked  blas.Dense[T]
	steps   []int // 0, 1, 2, ...: the indptr that makes kernels.Gather copy rows
	columns []int32
}

func newGappyScratch[T kernels.Float](ws workspace, k int) *gappyScratch[T] {
	grams := ws.newBlock[T](kernels.EachWidth, k*k)
	return &gappyScratch[T]{
		grams: grams, tile: newTile[T](ws, grams.Rows, grams.Stride), system: newSystem[T](ws, k),
		picked: ws.newBlock[T](blockRows, k), steps: count[int](blockRows + 1),
	}
}

// gram returns the Gram matrix in row i of g.grams.
func (g *gappyScratch[T]) gram(i int) blas.Dense[T] {
	k := g.picked.Cols
	return blas.Dense[T]{Rows: k, Cols: k, Stride: k, Data: g.grams.Row(i)}
}

// improveGappy is Improve for as many rows with missing cells as kernels.SweepEach
// takes, or fewer. b holds the products.
func (r *leastSquares[T]) improveGappy(u *update[T], first int, b, x blas.Dense[T], s *squaresScratch[T]) (loss float64) {
	g, xg := s.gappy, rowsOf(s.work, 0, x.Rows)
	for i := range x.Rows {
		g.setGram(g.gram(i), u, first+i, r.plain)
	}
	switch u.effort {
	case multiply:
		for i := range x.Rows {
			row, fit := x.Row(i), xg.Row(i)
			mulVec(fit, g.gram(i), row)
			for j, ridge := range r.system.ridge {
				fit[j] += ridge * row[j]
			}
		}
		r.system.multiply(floorOf(u), b, x, xg)
	case descend:
		g.tile.load(rowsOf(g.grams, 0, x.Rows))
		s.b.load(b)
		s.x.load(x)
		sweepUntilStalled(gappySweeps, func() float64 {
			return kernels.SweepEach(leastCurvature[T](), g.tile.data, r.system.shift, r.system.ridge, s.b.data, s.x.data)
		})
		s.x.store(x)
	case solve:
		g.system.setPenalty(u.penalty)
		for i := range x.Rows {
			g.system.setGram(g.grams.Row(i))
			s.exact.solveExactly(g.system, b.Row(i), x.Row(i))
		}
	}
	for i := 0; u.wantLoss && i < x.Rows; i++ {
		mulVec(xg.Row(i), g.gram(i), x.Row(i))
		kernels.Axpy(-2, b.Row(i), xg.Row(i))
		loss += float64(kernels.Dot(x.Row(i), xg.Row(i)))
	}
	return loss
}

// setGram sets dst for row i. full is the Gram matrix of a row with no gaps.
func (g *gappyScratch[T]) setGram(dst blas.Dense[T], u *update[T], i int, full blas.Dense[T]) {
	gaps, ok := u.view.fewGaps(i)
	if ok {
		copy(dst.Data, full.Data)
		g.addGram(dst, -1, gaps, u.fixed.ahead)
		for d := 0; d < len(full.Data); d += full.Rows + 1 {
			ok = ok && dst.Data[d] >= lostShare*full.Data[d]
		}
	}
	if !ok {
		clear(dst.Data)
		g.addGram(dst, 1, u.view.known(i, &g.columns), u.fixed.ahead)
	}
}

// addGram adds sign times the Gram matrix of some rows of y to dst.
func (g *gappyScratch[T]) addGram(dst blas.Dense[T], sign T, rows []int32, y blas.Dense[T]) {
	for chunk := range slices.Chunk(rows, blockRows) {
		picked := rowsOf(g.picked, 0, len(chunk))
		kernels.Gather(g.steps[:len(chunk)+1], chunk, ones[T](), y.Stride, y.Data, y.Stride, picked.Data, picked.Stride)
		mulTrans(sign, picked, picked, 1, dst.Data)
	}
}

// mulVec sets dst to g x, for a symmetric g.
func mulVec[T kernels.Float](dst []T, g blas.Dense[T], x []T) {
	clear(dst)
	kernels.Combine(len(x), 1, g.Data, g.Stride, x, 1, dst)
}
