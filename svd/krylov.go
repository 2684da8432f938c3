package svd

import (
	"math"
	"slices"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/eig"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/orth"
	"github.com/lowrank-go/lowrank/kernels"
)

// A krylov is a block Lanczos relation for the Gram operator G,
//
//	G Q = Q T + N C,
//
// where Q is all but the last of blocks, N is the last, and C is zero outside
// the columns of Q's last few blocks.
//
// Each new block is orthogonalised against its neighbours only. Orthogonality to
// the older ones decays as Ritz vectors converge, and is restored before it passes
// the square root of eps, which keeps T accurate (Simon's partial
// reorthogonalisation). The decay is measured on a random sketch of all the
// blocks, not estimated by a recurrence.
type krylov[T kernels.Float] struct {
	*solver[T]
	capacity int // the most columns of Q
	blocks   []blas.Dense[T]
	slabs    [][]T // the memory of blocks and spare
	spare    []blas.Dense[T]

	kept     []float64    // the diagonal that T starts with after a restart
	bands    []orth.Small // the rest of T: each block's rows, ending at the diagonal
	coupling orth.Small   // C, from the column of block near on
	near     int          // the first block that C couples to N

	sketch   blas.Dense[T] // random combinations of the locked vectors and blocks[:sketched]
	sketched int
	maxLoss  float64
	clean    bool // N is orthogonal to all of Q, to working precision

	pair      operand.Buffer[T]
	projected operand.Buffer[float64] // T in full
}

func newKrylov[T kernels.Float](s *solver[T], capacity int) *krylov[T] {
	k := &krylov[T]{
		solver:   s,
		capacity: capacity,
		sketch:   blas.NewDense[T](s.n, max(min(s.block, blockWidth), 4), nil),
		maxLoss:  min(math.Sqrt(operand.Eps[T]())/8, s.opts.Tol*s.margin),
		clean:    true,
	}
	start := k.newBlock()
	s.work.Randomize(start)
	s.work.Orthonormalize(start, k.against(0, 0))
	k.blocks = append(k.blocks, start)
	return k
}

// columns returns the width of Q.
func (k *krylov[T]) columns() int { return (len(k.blocks) - 1) * k.block }

// newBlock returns room for a block. Memory is taken a few blocks at a time, so a
// run that converges early never pays for its whole capacity.
func (k *krylov[T]) newBlock() blas.Dense[T] {
	if len(k.spare) == 0 {
		count, size := min(k.capacity/k.block+1-len(k.blocks), max(4, len(k.blocks)/4)), mem.Padded[T](k.n*k.block)
		slab := mem.Take[T](count * size)
		k.slabs = append(k.slabs, slab)
		for i := range count {
			k.spare = append(k.spare, blas.NewDense(k.n, k.block, slab[i*size:][:k.n*k.block]))
		}
	}
	b := k.spare[0]
	k.spare = k.spare[1:]
	return b
}

func (k *krylov[T]) release() {
	for _, slab := range k.slabs {
		mem.Give(slab)
	}
	k.pair.Release()
	k.projected.Release()
}

// against returns the locked vectors and blocks[lo:hi].
func (k *krylov[T]) against(lo, hi int) []blas.Dense[T] {
	if k.locked.len() == 0 {
		return k.blocks[lo:hi]
	}
	return append([]blas.Dense[T]{k.locked.v}, k.blocks[lo:hi]...)
}

// extend moves N into Q, and makes a new N from G times it.
func (k *krylov[T]) extend() error {
	j, b := len(k.blocks)-1, k.block
	next := k.newBlock()
	if err := k.mulGram(next, k.blocks[j]); err != nil {
		return err
	}
	k.updateSketch()
	h, coupling, overlap := k.work.Recur(next, k.blocks[k.near:j], orth.Transposed(k.coupling), k.against(j, j+1), k.sketch)
	k.blocks = append(k.blocks, next)
	lost := slices.ContainsFunc(overlap.Data, func(v float64) bool { return math.Abs(v) > k.maxLoss })
	if lost {
		coupling = orth.Product(nil, k.reorthogonalize(), coupling)
	}
	k.clean = lost

	// The old C and the new diagonal block are the last rows of T.
	band := blas.NewDense[float64](b, k.coupling.Cols+b, nil)
	orth.Copy(band.ColRange(0, k.coupling.Cols), k.coupling)
	diagonal := band.ColRange(k.coupling.Cols, band.Cols)
	orth.Copy(diagonal, h.RowRange(h.Rows-b, h.Rows))
	symmetrize(diagonal)
	k.bands, k.coupling, k.near = append(k.bands, band), coupling, j
	return nil
}

// updateSketch brings the newest blocks into the sketch. Its inner products with a
// vector are then about the largest of that vector's components in them all.
func (k *krylov[T]) updateSketch() {
	fresh, beta := k.blocks[k.sketched:], T(1)
	if k.sketched == 0 {
		fresh, beta = k.against(0, len(k.blocks)), 0
	}
	for _, block := range fresh {
		weights := blas.NewDense[T](block.Cols, k.sketch.Cols, nil)
		k.work.Randomize(weights)
		blas.Gemm(k.pool, blas.NoTrans, blas.NoTrans, 1, block, weights, beta, k.sketch)
		beta = 1
	}
	k.sketched = len(k.blocks)
}

// reorthogonalize makes N orthogonal to all of Q, and returns R with old N = new
// N times R, apart from what was removed. The block before N would pass its own
// loss on to the next, so unless it is clean it goes along, in the same pass.
func (k *krylov[T]) reorthogonalize() orth.Small {
	last, b := len(k.blocks)-1, k.block
	if k.clean {
		_, r := k.work.Orthonormalize(k.blocks[last], k.against(0, last))
		return r
	}
	pair := k.pair.Get(k.n, 2*b)
	halves := func(f func(half, block blas.Dense[T])) {
		k.pool.Range(k.n, 2048, func(lo, hi, _ int) {
			for i, block := range k.blocks[last-1:] {
				f(pair.Slice(lo, hi, i*b, (i+1)*b), block.RowRange(lo, hi))
			}
		})
	}
	halves(orth.Copy)
	_, r := k.work.Orthonormalize(pair, k.against(0, last-1))
	halves(func(half, block blas.Dense[T]) { orth.Copy(block, half) })
	return r.Slice(b, 2*b, b, 2*b)
}

// ritz holds leading eigenpairs of T. Column i of couplings is C times vector i,
// and its length is the residual of the Ritz pair.
type ritz struct {
	values             []float64
	vectors, couplings orth.Small
	reach              float64 // a cautious guess at the norm of G N
}

// shrink returns the factor by which one more power step would shrink residual i.
func (r ritz) shrink(i int) float64 {
	if r.values[i] <= r.reach {
		return 1
	}
	return r.reach / r.values[i]
}

func (k *krylov[T]) ritz(count int) (r ritz, err error) {
	size := k.columns()
	t := k.projected.Get(size, size)
	clear(t.Data)
	for i, v := range k.kept {
		t.Row(i)[i] = v
	}
	hi := len(k.kept)
	for _, band := range k.bands {
		hi += band.Rows
		lo, from := hi-band.Rows, hi-band.Cols
		orth.Copy(t.Slice(lo, hi, from, hi), band)
		kernels.Transpose(band.Rows, band.Cols, band.Data, band.Stride, t.Data[from*size+lo:], size)
	}
	if r.values, r.vectors, err = eig.Top(k.ctx, k.pool, t, count); err != nil {
		return r, err
	}
	r.couplings = orth.Product(nil, k.coupling, r.vectors.RowRange(size-k.coupling.Cols, size))
	r.reach, err = k.reach()
	return r, err
}

// reach guesses the norm of G N from that of G times the block before, which the
// last rows of T and C hold. From one block to the next it mostly falls.
func (k *krylov[T]) reach() (float64, error) {
	square := blas.NewDense[float64](k.block, k.block, nil)
	blas.Syrk(nil, blas.Full, blas.NoTrans, 1, k.bands[len(k.bands)-1], 0, square)
	blas.Syrk(nil, blas.Full, blas.Trans, 1, k.coupling, 1, square)
	top, _, err := eig.Top(k.ctx, nil, square, 1)
	if err != nil {
		return 0, err
	}
	return math.Sqrt(top[0]), nil
}

// restart shrinks Q to the given Ritz vectors, a whole number of blocks of them.
// This is the thick restart of Wu and Simon.
func (k *krylov[T]) restart(r ritz) {
	kept, last := len(r.values)/k.block, len(k.blocks)-1
	k.work.Combine(k.blocks[:kept], k.blocks[:last], r.vectors)
	k.spare = append(k.spare, k.blocks[kept:last]...)
	k.blocks = append(k.blocks[:kept], k.blocks[last])

	k.kept, k.bands, k.coupling = r.values, nil, r.couplings
	k.near, k.sketched = 0, 0
}
