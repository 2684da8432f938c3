package prep

import (
	"math"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/blas/sparse"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

// work is a matrix on its way through the steps, stored by rows.
type work[T kernels.Float] struct {
	operand.Matrix[T]
	pool    *par.Pool
	missing bool
	owned   bool // its entries are a copy, and may be overwritten
}

func newWork[T kernels.Float](p *par.Pool, m operand.Matrix[T], missing bool) *work[T] {
	w := &work[T]{Matrix: m, pool: p, missing: missing, owned: m.Transposed}
	switch rows, cols := m.Dims(); {
	case !m.Transposed:
	case m.Sparse != nil:
		w.Matrix = operand.Matrix[T]{Sparse: m.Sparse.Transposed(p)}
	default:
		const block = 64
		from, to := m.Dense, blas.NewDense[T](rows, cols, nil)
		p.Range(rows, block, func(lo, hi, _ int) {
			kernels.Transpose(cols, hi-lo, from.Data[lo:], from.Stride, to.Data[lo*cols:], cols)
		})
		w.Matrix = operand.Matrix[T]{Dense: to}
	}
	return w
}

func row[T kernels.Float](m operand.Matrix[T], i int) []T {
	if m.Sparse != nil {
		_, values := m.Sparse.Row(i)
		return values
	}
	return m.Dense.Row(i)
}

// eachRange divides the rows among the workers.
func (w *work[T]) eachRange(f func(lo, hi, worker int)) {
	rows, width := w.Dims()
	if w.Sparse != nil {
		width = w.Sparse.NNZ() / rows
	}
	w.pool.Range(rows, 1<<15/(width+8), f)
}

// require returns an error for the first entry that is not finite, at least low,
// or missing where that is allowed.
func (w *work[T]) require(low T, want string) error {
	ok := func(v T) bool {
		return v >= low && float64(v) <= math.MaxFloat64 || w.missing && math.IsNaN(float64(v))
	}
	var failed atomic.Bool
	w.eachRange(func(lo, hi, _ int) {
		for i := lo; i < hi; i++ {
			for _, v := range row(w.Matrix, i) {
				if !ok(v) {
					failed.Store(true)
					return
				}
			}
		}
	})
	if failed.Load() {
		return w.Check(want, ok)
	}
	return nil
}

// rowTotals returns the total of each row, or nil if they are not wanted.
func (w *work[T]) rowTotals(wanted bool) ([]float64, error) {
	if !wanted {
		return nil, nil
	}
	if err := w.require(0, "finite and not negative for rows to be normalised"); err != nil {
		return nil, err
	}
	rows, cols := w.Dims()
	totals := make([]float64, rows)
	w.eachRange(func(lo, hi, _ int) {
		for i := lo; i < hi; i++ {
			sum, seen := 0.0, cols
			for _, v := range row(w.Matrix, i) {
				if !math.IsNaN(float64(v)) {
					sum += float64(v)
				} else {
					seen--
				}
			}
			// Missing cells count as the row's average, or gaps would inflate the rest.
			totals[i] = sum * (float64(cols) / float64(max(seen, 1)))
		}
	})
	if i := slices.Index(totals, math.Inf(1)); i >= 0 {
		return nil, &operand.LineError{IsRow: true, Index: i, Problem: "has a total that is too large; scale the entries down"}
	}
	return totals, nil
}

// target returns where a step that keeps the shape writes its entries, and makes
// that the matrix.
func (w *work[T]) target() (from, to operand.Matrix[T]) {
	from = w.Matrix
	switch rows, cols := w.Dims(); {
	case w.owned:
	case w.Sparse != nil:
		w.Sparse = sparse.WithValues(w.Sparse, mem.Make[T](w.Sparse.NNZ()))
	default:
		w.Dense = blas.NewDense[T](rows, cols, nil)
	}
	w.owned = true
	return from, w.Matrix
}

// mapEntries scales each row from its total to rowTotal, if there are totals, and
// then takes logarithms.
func (w *work[T]) mapEntries(totals []float64, rowTotal float64, log1p bool) error {
	if totals == nil && !log1p {
		return nil
	}
	if totals == nil {
		if err := w.require(T(-1+operand.Eps[T]()/2), "finite and above -1 for log(1 + x)"); err != nil {
			return err
		}
	}
	from, to := w.target()
	logs := make([]logTable[T], w.pool.Workers())
	w.eachRange(func(lo, hi, worker int) {
		for i := lo; i < hi; i++ {
			factor := 1.0
			if totals != nil && totals[i] > 0 {
				factor = rowTotal / totals[i]
			}
			if x, y := row(from, i), row(to, i); log1p {
				logs[worker].apply(T(factor), x, y)
			} else {
				kernels.Scale(T(factor), x, y)
			}
		}
	})
	return nil
}

// A logTable remembers recent values of log(1 + x), under a hash of x. Counts take
// few values, even when scaled, and a look-up is ten times as fast as a logarithm.
// The zero table is right as it is, since log(1 + 0) is 0.
type logTable[T kernels.Float] [1 << logBits]struct{ x, log T }

const logBits = 11

// apply sets y to log(1 + factor x).
func (t *logTable[T]) apply(factor T, x, y []T) {
	const golden = 0x9e3779b97f4a7c15 // 2^64 over the golden ratio
	y = y[:len(x)]
	for j, v := range x {
		v *= factor
		known := &t[math.Float64bits(float64(v))*golden>>(64-logBits)]
		if known.x != v {
			known.x, known.log = v, T(math.Log1p(float64(v)))
		}
		y[j] = known.log
	}
}

// mapColumns keeps and divides columns, where the lists are not nil, and returns
// the finished matrix.
func (w *work[T]) mapColumns(keep []int, divisors []float64) (mat.Matrix, error) {
	if keep != nil {
		var err error
		if w.Matrix, err = selectColumns(w, keep); err != nil {
			return nil, err
		}
		w.owned = true
	}
	if divisors != nil {
		from, to := w.target()
		w.eachRange(func(lo, hi, _ int) {
			for i := lo; i < hi; i++ {
				divide(from, i, divisors, row(to, i))
			}
		})
	}
	return asMatrix(w.Matrix), nil
}

func asMatrix[T kernels.Float](m operand.Matrix[T]) (a mat.Matrix) {
	if a = m.Dense; m.Sparse != nil {
		a = m.Sparse
	}
	if m.Transposed {
		return a.T()
	}
	return a
}

func divide[T kernels.Float](m operand.Matrix[T], i int, divisors []float64, out []T) {
	if m.Sparse == nil {
		for j, v := range m.Dense.Row(i) {
			out[j] = T(float64(v) / divisors[j])
		}
		return
	}
	indices, values := m.Sparse.Row(i)
	for q, j := range indices {
		out[q] = T(float64(values[q]) / divisors[j])
	}
}
