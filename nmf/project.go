package nmf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/blas/sparse"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

// A Model is all that it takes to place new rows among fitted features. It is safe
// to use from many goroutines. One can be made from a bare H.
type Model struct {
	// H is k x n, with a feature in each row.
	H *mat.Dense
	// Loss is the loss that rows are fitted under.
	Loss Loss
	// Penalty, if not nil, is what the penalties of the fit came to for a row w of
	// W, in the units of A. It is 3 x k: with l, p and r its rows, the loss of w
	// gains (l - p) w + r w²/2, summed over the features.
	Penalty *mat.Dense
}

// ProjectOptions adjust a projection. The zero value gives the defaults.
type ProjectOptions struct {
	// Missing names the cells of the new rows to skip.
	Missing Missing
	// Workers is the number of goroutines, the caller's among them. The default is
	// GOMAXPROCS.
	Workers int
}

// Project returns the non-negative W for which W H fits a best. Each row is fitted
// on its own, so the rows that were factored come back as the W of the Result,
// provided that the features are linearly independent.
func (m *Model) Project(ctx context.Context, a mat.Matrix, opts ProjectOptions) (*mat.Dense, error) {
	ws := newWorkspace(opts.Workers)
	defer ws.close()
	w, err := m.project(ctx, ws, a, opts.Missing)
	if err != nil {
		return nil, fmt.Errorf("nmf: %w", err)
	}
	return w, nil
}

func (m *Model) project(ctx context.Context, ws workspace, a mat.Matrix, missing Missing) (*mat.Dense, error) {
	if m.H == nil || m.H.IsEmpty() || !named(m.Loss, lossNames) {
		return nil, errors.New("the model has no H, or an unknown loss")
	}
	k, n := m.H.Dims()
	in, err := newInput(ws, a, missing, m.Loss)
	if err != nil {
		return nil, err
	}
	if in.cols != n {
		return nil, fmt.Errorf("the matrix has %d columns, but the model has %d", in.cols, n)
	}
	features, err := m.moments(ws)
	if err != nil {
		return nil, fmt.Errorf("the model's H: %w", err)
	}
	f := &finalFit{
		ctx: ctx, ws: ws, in: in, loss: m.Loss, tol: defaultTol, onlyW: true,
		w: ws.newBlock[float64](in.rows, k), h: m.columnsFor(ws, in), features: features, penalty: newRowPenalty(k),
	}
	if m.Penalty != nil {
		if _, err := userFactor("the model's Penalty", m.Penalty, 3, k, false); err != nil {
			return nil, err
		}
		for r, unit := range f.penaltyUnits() {
			kernels.Scale(1/unit, m.Penalty.RawRowView(r), f.penalty.rows()[r])
		}
	}
	if err := f.solveRows[float64](); err != nil {
		return nil, err
	}
	return f.unscaledW(count[int](k)), nil
}

// moments checks H, and returns the moments of its transpose.
func (m *Model) moments(ws workspace) (moments, error) {
	src := blas.View(m.H)
	k, n := src.Dims()
	sums, run := ws.zeros[float64](momentsLen(k)+1), mem.Padded[float64](max(512, 4096/k))
	par.Sum(ws.Pool, sums, n, run*mem.CeilDiv(16*passGrain, run*k*k), func(acc []float64, lo, hi, _ int) {
		for ; lo < hi; lo += run {
			part := src.ColRange(lo, min(hi, lo+run))
			for j := range k {
				t := kernels.Survey(part.Row(j))
				acc[k*k+j], acc[len(acc)-1] = acc[k*k+j]+t.Sum, acc[len(acc)-1]+t.Least
			}
			// The lower triangle, by inner products: a product of matrices would first transpose H.
			for j := 0; j < k; j += 4 {
				rest := part.Data[j*part.Stride:]
				kernels.NarrowMul(new(kernels.Ahead), k-j, part.Cols, min(4, k-j), rest, part.Stride, rest, part.Stride, acc[j*k+j:], k)
			}
		}
	})
	features, sound := moments{n, k, sums[:momentsLen(k)]}, sums[len(sums)-1] == 0
	for j := range k {
		sound = sound && usable(features.squares(j))
	}
	kernels.Mirror(k, 0, k, sums, k, false)
	if !sound {
		err := operand.Matrix[float64]{Dense: src}.Check(wantUsable, usable)
		return features, cmp.Or(err, errors.New("its entries are too large to square"))
	}
	return features, nil
}

// columnsFor returns the transpose of H, or for a few rows something smaller that it
// changes in to suit. Each entry of sparse ones gets a column of its own in place of the n.
func (m *Model) columnsFor(ws workspace, in *input) blas.Dense[float64] {
	src := blas.View(m.H)
	if !in.byRows && in.rows <= 4 && in.single.Sparse == nil && in.double.Sparse == nil {
		return reduce(ws, in.views[float64](), src)
	}
	var columns []int32
	if in.gaps == nil {
		columns = slices.Concat(renumber(&in.single), renumber(&in.double)) // one of the two is empty
	}
	if len(columns) > 0 {
		in.cols = len(columns)
		h := ws.newBlock[float64](len(columns), src.Rows)
		for i, c := range columns {
			kernels.Transpose(src.Rows, 1, src.Data[c:], src.Stride, h.Row(i), h.Stride)
		}
		return h
	}
	h := ws.newBlock[float64](src.Cols, src.Rows)
	ws.Range(h.Rows, 4*rowGrain(h), func(lo, hi, _ int) {
		kernels.Transpose(src.Rows, hi-lo, src.Data[lo:], src.Stride, h.Data[lo*h.Stride:], h.Stride)
	})
	return h
}

// reduce replaces a few dense rows by their products with the features h, which with the
// moments of h are all that least squares needs. It returns the identity, to stand for h.
func reduce(ws workspace, vs *views[float64], h blas.Dense[float64]) blas.Dense[float64] {
	products, identity := ws.newBlock[float64](vs.rows, h.Rows), ws.newBlock[float64](h.Rows, h.Rows)
	blas.Gemm(ws.Pool, blas.Transpose(vs.stored.Transposed), blas.Trans, 1, vs.stored.Dense, h, 0, products)
	vs.stored = operand.Matrix[float64]{Dense: products}
	vs.op, vs.cols = vs.stored.Op(), h.Rows
	for j := range h.Rows {
		identity.Row(j)[j] = 1
	}
	return identity
}

// renumber moves entry i of m to column i, and returns the columns that they had.
// It does nothing unless m is sparse rows with far fewer entries than columns.
func renumber[T kernels.Float](m *operand.Matrix[T]) (columns []int32) {
	rows, cols := m.Dims()
	if m.Sparse == nil || m.Transposed || m.Sparse.NNZ() == 0 || 8*m.Sparse.NNZ() > cols {
		return nil
	}
	indptr, columns, values := m.Sparse.Raw()
	m.Sparse, _ = sparse.NewCSR(rows, len(values), indptr, count[int32](len(values)), values) // as valid as m was
	return columns
}

// count returns 0 to n-1.
func count[I int | int32](n int) []I {
	s := make([]I, n)
	for i := range s {
		s[i] = I(i)
	}
	return s
}

// A finalFit solves W for a given H, which ends a factorization and is all of a
// projection.
type finalFit struct {
	ctx      context.Context
	ws       workspace
	in       *input
	loss     Loss
	tol      float64
	penalty  rowPenalty
	onlyW    bool // whether the losses can be left out
	w, h     blas.Dense[float64]
	features moments // of h

	moments             moments // of the new w
	value, squaredError float64 // the loss, and the Frobenius loss
}

// solveRows carries out f in the precision T, starting from f.w.
func (f *finalFit) solveRows[T kernels.Float]() error {
	vs := f.in.views[T]()
	w := f.ws.blockAs[T](f.w)
	v := vs.view(sideW)
	own := &factor[T]{ahead: w, last: w, moments: moments{w.Rows, w.Cols, f.ws.zeros[float64](momentsLen(w.Cols))}}
	u := &update[T]{
		view: v, into: w, own: own, fixed: &factor[T]{ahead: f.ws.blockAs[T](f.h), moments: f.features},
		penalty: f.penalty, effort: solve, tol: f.tol, wantLoss: !f.onlyW, bare: f.onlyW,
	}
	lossUnder := func(loss Loss) float64 {
		d := newUpdater[T](f.ws, f.in, w.Rows, w.Cols, loss)
		value, _ := d.run(f.ctx, u)
		return max(0, value+d.rule.Offset(f.in))
	}
	f.value = lossUnder(f.loss)
	f.squaredError = f.value
	if f.loss != Frobenius && !f.onlyW {
		u.effort = measureOnly
		f.squaredError = lossUnder(Frobenius)
	}
	f.w, f.moments = f.ws.blockAs[float64](w), u.own.moments
	return f.ctx.Err()
}

// penaltyUnits returns what takes the rows of f.penalty to the units of A.
func (f *finalFit) penaltyUnits() [3]float64 {
	if f.loss == KullbackLeibler {
		return [3]float64{1, 1, 1 / f.in.scale}
	}
	return [3]float64{f.in.scale, f.in.scale, 1}
}

// unscaledW returns the given columns of W, in the units of A.
func (f *finalFit) unscaledW(order []int) *mat.Dense {
	out := blas.NewDense[float64](f.w.Rows, len(order), nil)
	f.ws.Range(out.Rows, rowGrain(f.w), func(lo, hi, _ int) {
		src, dst, scale := rowsOf(f.w, lo, hi), rowsOf(out, lo, hi), f.in.scale
		for i := range src.Rows {
			for c, j := range order {
				dst.Data[i*dst.Stride+c] = scale * src.Data[i*src.Stride+j]
			}
		}
	})
	return mat.NewDense(out.Rows, out.Cols, out.Data)
}
