package nmf

import (
	"slices"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/kernels"
)

// gappyScratch serves rows with missing cells under the Frobenius loss. Each has
// a Gram matrix of its own, of the rows of the fixed factor at its known cells.
type gappyScratch[T kernels.Float] struct {
	plain   blas.Dense[T]
	system  system[T]
	picked  blas.Dense[T]
	steps   []int // 0, 1, 2, ...: the indptr that makes kernels.Gather copy rows
	columns []int32
}

func newGappyScratch[T kernels.Float](k, cols int) *gappyScratch[T] {
	return &gappyScratch[T]{
		plain: blas.NewDense[T](k, k, nil), system: newSystem[T](k), picked: newBlock[T](workspace{}, cols, k), steps: count[int](cols + 1),
	}
}

// improveGappy is Improve for a view with missing cells. b holds the products.
func (r *leastSquares[T]) improveGappy(u *update[T], first int, b, x blas.Dense[T], s *squaresScratch[T]) (loss float64) {
	if s.gappy == nil {
		s.gappy = newGappyScratch[T](x.Cols, s.b.Rows)
	}
	g, xg, floor := s.gappy, rowsOf(s.work, 0, 1), floorOf(u)
	g.system.setPenalty(u.penalty)
	for i := range x.Rows {
		g.setGram(u, first+i, r.plain)
		g.system.setGram(g.plain.Data)
		row := x.Row(i)
		switch u.effort {
		case multiply:
			mulVec(xg.Data, g.system.gram, row)
			g.system.multiply(floor, rowsOf(b, i, i+1), rowsOf(x, i, i+1), xg)
		case descend:
			mulVec(xg.Data, g.system.gram, row)
			g.system.descend(b.Row(i), row, xg.Data)
		case solve:
			solveExactly(&s.exact, g.system, b.Row(i), row)
		}
		if u.wantLoss {
			mulVec(xg.Data, g.plain, row)
			kernels.Axpy(-2, b.Row(i), xg.Data)
			loss += float64(kernels.Dot(row, xg.Data))
		}
	}
	return loss
}

// setGram sets g.plain for row i. full is the Gram matrix of a row with no gaps.
func (g *gappyScratch[T]) setGram(u *update[T], i int, full blas.Dense[T]) {
	gaps, ok := u.view.fewGaps(i)
	if ok {
		copy(g.plain.Data, full.Data)
		g.addGram(-1, gaps, u.fixed.ahead)
		for d := 0; d < len(full.Data); d += full.Rows + 1 {
			ok = ok && g.plain.Data[d] >= lostShare*full.Data[d]
		}
	}
	if !ok {
		clear(g.plain.Data)
		g.addGram(1, u.view.known(i, &g.columns), u.fixed.ahead)
	}
}

// addGram adds sign times the Gram matrix of some rows of y to g.plain.
func (g *gappyScratch[T]) addGram(sign T, rows []int32, y blas.Dense[T]) {
	for chunk := range slices.Chunk(rows, g.picked.Rows) {
		picked := rowsOf(g.picked, 0, len(chunk))
		kernels.Gather(g.steps[:len(chunk)+1], chunk, ones[T](), y.Cols, y.Data, y.Stride, picked.Data, picked.Stride)
		blas.Gemm(nil, blas.Trans, blas.NoTrans, sign, picked, picked, 1, g.plain)
	}
}

// mulVec sets the start of dst to g x, for a symmetric g.
func mulVec[T kernels.Float](dst []T, g blas.Dense[T], x []T) {
	clear(dst[:len(x)])
	kernels.Combine(len(x), 1, g.Data, g.Stride, x, 1, dst[:len(x)])
}
