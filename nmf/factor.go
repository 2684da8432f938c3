package nmf

import (
	"slices"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

// blockRows is the most rows that a worker updates at a time. They stay in cache
// from their product with A to their share of the Gram matrix.
const blockRows = 256

// lineLen is the number of elements that kernels.Collect moves at a time.
const lineLen = 8

// strideOf returns the stride of a block of k columns. Its rows are padded with zeros
// to whole lines, or are so short that several fill one.
func strideOf(k int) int {
	if lineLen%k == 0 {
		return k
	}
	return mem.RoundUp(k, lineLen)
}

// newBlock returns a zero matrix for rows of a factor.
func (ws workspace) newBlock[T kernels.Float](rows, k int) blas.Dense[T] {
	d := ws.rawBlock[T](rows, k)
	par.Clear(ws.Pool, d.Data)
	return d
}

// rawBlock returns a block whose Data has yet to be set, padding and all.
func (ws workspace) rawBlock[T kernels.Float](rows, k int) blas.Dense[T] {
	stride := strideOf(k)
	data := ws.arena.Borrow[T](rows*stride + lineLen) // kernels.Collect reads past the end of a short row
	return blas.Dense[T]{Rows: rows, Cols: k, Stride: stride, Data: data[:rows*stride]}
}

// rowsOf returns rows [lo, hi) of a block. Unlike RowRange it keeps the padding
// of the last, so that Data can be treated as one vector.
func rowsOf[T kernels.Float](d blas.Dense[T], lo, hi int) blas.Dense[T] {
	d.Rows, d.Data = hi-lo, d.Data[lo*d.Stride:hi*d.Stride]
	return d
}

// rowGrain returns the rows of a task that visits the entries of d one at a time.
func rowGrain[T kernels.Float](d blas.Dense[T]) int { return 1 + passGrain/4/d.Stride }

// copyBlock sets dst to src, which may be in another precision.
func (ws workspace) copyBlock[T, S kernels.Float](dst blas.Dense[T], src blas.Dense[S]) {
	ws.setScaled(dst.Data, 1, src.Data)
}

// setScaled sets dst to alpha src.
func (ws workspace) setScaled[T, S kernels.Float](dst []T, alpha float64, src []S) {
	if len(src) <= passGrain {
		kernels.Convert(alpha, src, dst) // which spares small jobs the closures
		return
	}
	ws.Range(len(src), passGrain, func(lo, hi, _ int) { kernels.Convert(alpha, src[lo:hi], dst[lo:hi]) })
}

// cloneBlock returns a copy of d in the precision T.
func (ws workspace) cloneBlock[T, S kernels.Float](d blas.Dense[S]) blas.Dense[T] {
	out := ws.rawBlock[T](d.Rows, d.Cols)
	ws.copyBlock(out, d)
	return out
}

// blockAs returns d in the precision T, which may be d itself.
func (ws workspace) blockAs[T, S kernels.Float](d blas.Dense[S]) blas.Dense[T] {
	if same, ok := any(d).(blas.Dense[T]); ok {
		return same
	}
	return ws.cloneBlock[T](d)
}

// moments are the sums over the rows of a factor that its partner's update needs:
// its k x k Gram matrix, and then its column sums.
type moments struct {
	rows, k int
	data    []float64
}

func momentsLen(k int) int { return k*k + k }

func newMoments(rows, k int) moments { return moments{rows, k, make([]float64, momentsLen(k))} }

func (m moments) sums() []float64       { return m.data[m.k*m.k:] }
func (m moments) gram() []float64       { return m.data[:m.k*m.k] }
func (m moments) sum(j int) float64     { return m.data[m.k*m.k+j] }
func (m moments) squares(j int) float64 { return m.data[j*m.k+j] }
func (m moments) mean(j int) float64    { return m.sum(j) / float64(m.rows) }

// product returns the inner product of two columns.
func (m moments) product(a, b int) float64 { return m.data[a*m.k+b] }

// meanSquare returns the mean of the squares of column j.
func (m moments) meanSquare(j int) float64 { return m.squares(j) / float64(m.rows) }

// leastSquares returns the least sum of squares among the first n columns.
func (m moments) leastSquares(n int) float64 {
	least := m.squares(0)
	for j := range n {
		least = min(least, m.squares(j))
	}
	return least
}

// scatter returns the sum of the squared deviations of column j from its mean.
func (m moments) scatter(j int) float64 { return max(0, m.squares(j)-m.mean(j)*m.sum(j)) }

var (
	ones32 = slices.Repeat([]float32{1}, blockRows)
	ones64 = slices.Repeat([]float64{1}, blockRows)
)

// ones returns blockRows ones, which must not be changed.
func ones[T kernels.Float]() []T {
	if s, ok := any(&ones32).(*[]T); ok {
		return *s
	}
	return *any(&ones64).(*[]T)
}

// mulTrans sets the contiguous dst to alpha X'Y + beta dst, for at most blockRows rows.
func mulTrans[T kernels.Float](alpha T, x, y blas.Dense[T], beta T, dst []T) {
	if _, cols := kernels.TileShape[T](); y.Cols > cols {
		blas.Gemm(nil, blas.Trans, blas.NoTrans, alpha, x, y, beta, blas.NewDense(x.Cols, y.Cols, dst))
		return
	}
	// Choosing a way would take as long as a product this small.
	kernels.Tile(x.Cols, y.Cols, x.Rows, alpha, x.Data, 1, x.Stride, y.Data, y.Stride, beta, dst, y.Cols)
}

// momentsRoom returns the scratch that addMoments needs for k columns.
func momentsRoom(k int) int { return momentsLen(max(k, lineLen)) }

// addMoments adds the moments of at most blockRows rows to acc, so that long sums
// are made in float64.
func addMoments[T kernels.Float](acc []float64, x blas.Dense[T], room []T) {
	k, fold := x.Cols, lineLen/x.Stride
	if fold < 2 || x.Rows < 8*fold {
		for i, v := range rawMoments(x, room) {
			acc[i] += float64(v)
		}
		return
	}
	// Short rows would leave the lanes empty, so each line of them is taken for one row.
	lines := x.Rows / fold
	wide := rawMoments(blas.Dense[T]{Rows: lines, Cols: lineLen, Stride: lineLen, Data: x.Data[:lines*lineLen]}, room)
	for at := 0; at < lineLen; at += k {
		for a := range k {
			for b := range k {
				acc[a*k+b] += float64(wide[(at+a)*lineLen+at+b])
			}
			acc[k*k+a] += float64(wide[lineLen*lineLen+at+a])
		}
	}
	if lines*fold < x.Rows {
		addMoments(acc, rowsOf(x, lines*fold, x.Rows), room)
	}
}

// rawMoments returns the moments of at most blockRows rows, which it puts in room.
func rawMoments[T kernels.Float](x blas.Dense[T], room []T) []T {
	k := x.Cols
	mulTrans(1, x, x, 0, room[:k*k])
	mulTrans(1, blas.Dense[T]{Rows: x.Rows, Cols: 1, Stride: 1, Data: ones[T]()}, x, 0, room[k*k:momentsLen(k)])
	return room[:momentsLen(k)]
}

// momentsOf returns the moments of all of x.
func momentsOf[T kernels.Float](ws workspace, x blas.Dense[T]) moments {
	m := newMoments(x.Rows, x.Cols)
	par.Sum(ws.Pool, m.data, x.Rows, mem.RoundUp(1+4*passGrain/(x.Cols*x.Stride), blockRows), func(acc []float64, lo, hi, _ int) {
		room := mem.Take[T](momentsRoom(x.Cols))
		defer mem.Give(room)
		for ; lo < hi; lo += blockRows {
			addMoments(acc, rowsOf(x, lo, min(hi, lo+blockRows)), room)
		}
	})
	return m
}

// A factor is W or the transpose of H: either way, a column for each feature.
type factor[T kernels.Float] struct {
	// ahead is what the other factor is fitted to. It is extrapolated from last,
	// the outcome of the latest update. Without extrapolation they are one.
	ahead, last blas.Dense[T]
	moments     // of ahead
}

func newFactor[T kernels.Float](ws workspace, x blas.Dense[T]) *factor[T] {
	return &factor[T]{ahead: x, last: x, moments: momentsOf(ws, x)}
}

func (f *factor[T]) extrapolates() bool { return &f.ahead.Data[0] != &f.last.Data[0] }
