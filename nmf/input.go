package nmf

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/blas/sparse"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

const wantUsable = "finite and not negative"

func usable[T kernels.Float](v T) bool { return v >= 0 && float64(v) <= math.MaxFloat64 }

// An input is the user's matrix, checked, and without its missing cells. The
// solvers see it divided by scale, so that its non-zeros are near one.
type input struct {
	rows, cols int
	is32       bool
	single     operand.Matrix[float32] // the matrix, if is32
	double     operand.Matrix[float64] // the matrix otherwise

	// Either may be set, but not both.
	gaps     *sparse.CSR[float32] // the missing cells
	unstored bool                 // the known cells are the stored ones

	scale        float64 // a power of two
	sum, squares float64 // of the scaled entries
	nonzeros     float64
	cells        float64 // that are known
	quartile     float64 // of the non-zeros, once it has been needed

	byRows bool // whether updates visit the entries of each row

	ws      workspace // of the call, which holds any copies
	singles *views[float32]
	doubles *views[float64]
}

// matrixOf returns the field of in for a matrix of T.
func (in *input) matrixOf[T kernels.Float]() *operand.Matrix[T] {
	if m, ok := any(&in.single).(*operand.Matrix[T]); ok {
		return m
	}
	return any(&in.double).(*operand.Matrix[T])
}

func (in *input) complete() bool { return in.gaps == nil && !in.unstored }

// newInput checks a and measures it. The Kullback-Leibler loss needs it sparse.
func newInput(ws workspace, a mat.Matrix, missing Missing, loss Loss) (*input, error) {
	in := &input{is32: operand.Is32(a), ws: ws}
	var err error
	if in.is32 {
		in.single, err = load[float32](ws, in, a, missing, loss)
	} else {
		in.double, err = load[float64](ws, in, a, missing, loss)
	}
	in.byRows = loss == KullbackLeibler || !in.complete()
	return in, err
}

// release hands on the memory of the copies that ws does not hold.
func (in *input) release() {
	in.singles.release()
	in.doubles.release()
}

func load[T kernels.Float](ws workspace, in *input, a mat.Matrix, missing Missing, loss Loss) (operand.Matrix[T], error) {
	m, err := operand.Of[T](a)
	if err != nil {
		return m, err
	}
	in.rows, in.cols = m.Dims()
	if in.rows == 0 || in.cols == 0 {
		return m, operand.CheckRank(in.rows, in.cols, 1)
	}
	if m, err = omitMissing(ws, in, m, missing); err != nil {
		return m, err
	}
	if err := measure(ws, in, m); err != nil {
		return m, err
	}
	// Below this share of non-zeros, sparse products are the faster ones.
	const sparseEnough = 1. / 16
	if loss == KullbackLeibler || in.nonzeros < sparseEnough*float64(in.rows)*float64(in.cols) {
		return compressed(ws, m)
	}
	return m, nil
}

// measure checks the entries of m, and sets the scale and the sums of in.
func measure[T kernels.Float](ws workspace, in *input, m operand.Matrix[T]) error {
	t, prescale := survey(ws, m, 1), 1.
	if t.Least < 0 || !usable(t.Sum) {
		if err := m.Check(wantUsable, usable); err != nil {
			return err
		}
	}
	if t.Sum > 0 && !(t.Squares > 0x1p-100 && t.Squares < 0x1p800) {
		norm, err := m.Norm(ws.Pool)
		if err != nil {
			return err
		}
		prescale = powerOfTwo(norm)
		t = survey(ws, m, 1/prescale)
	}
	in.scale = powerOfTwo(prescale * math.Sqrt(t.Squares/max(1, t.Positive)))
	rest := prescale / in.scale
	in.sum, in.squares, in.nonzeros = t.Sum*rest, t.Squares*rest*rest, t.Positive
	return nil
}

// powerOfTwo returns one near x that has an inverse, or 1 if x is zero.
func powerOfTwo(x float64) float64 {
	_, exp := math.Frexp(x)
	return math.Ldexp(1, min(max(exp, -1000), 1000))
}

// survey returns the totals of alpha m, except that Least tells only its sign.
func survey[T kernels.Float](ws workspace, m operand.Matrix[T], alpha float64) kernels.Totals[float64] {
	var acc [4]float64
	d := storedValues(m)
	par.Sum(ws.Pool, acc[:], d.Rows*d.Cols, passGrain, func(acc []float64, lo, hi, _ int) {
		var room [runLen]float64
		eachRun(d, lo, hi, func(_ int, run []T) {
			wide, ok := any(run).([]float64)
			if !ok || alpha != 1 {
				wide = room[:len(run)]
				kernels.Convert(alpha, run, wide)
			}
			t := kernels.Survey(wide)
			acc[0], acc[1], acc[2], acc[3] = acc[0]+t.Sum, acc[1]+t.Squares, acc[2]+t.Positive, acc[3]+t.Least
		})
	})
	return kernels.Totals[float64]{Sum: acc[0], Squares: acc[1], Positive: acc[2], Least: acc[3]}
}

// runLen is the most elements that a pass over a matrix takes at a time.
const runLen = 2048

// storedValues returns the stored entries of m as a matrix of some shape.
func storedValues[T kernels.Float](m operand.Matrix[T]) blas.Dense[T] {
	d := m.Dense
	if m.Sparse != nil {
		_, _, values := m.Sparse.Raw()
		return blas.Dense[T]{Rows: 1, Cols: len(values), Stride: len(values), Data: values}
	}
	if d.Stride == d.Cols {
		d.Rows, d.Cols = 1, d.Rows*d.Cols
	}
	return d
}

// eachRun calls f on short runs that cover elements [lo, hi) of d, counted in
// row-major order. f also gets the number of a run's first element.
func eachRun[T kernels.Float](d blas.Dense[T], lo, hi int, f func(first int, run []T)) {
	for lo < hi {
		i, j := lo/d.Cols, lo%d.Cols
		n := min(runLen, d.Cols-j, hi-lo)
		f(lo, d.Data[i*d.Stride+j:][:n])
		lo += n
	}
}

// converted returns a copy of alpha m in another precision.
func converted[T, S kernels.Float](ws workspace, m operand.Matrix[S], alpha float64) operand.Matrix[T] {
	src := storedValues(m)
	values := ws.arena.Borrow[T](src.Rows * src.Cols)
	ws.Range(len(values), passGrain, func(lo, hi, _ int) {
		eachRun(src, lo, hi, func(first int, run []S) { kernels.Convert(alpha, run, values[first:]) })
	})
	if m.Sparse != nil {
		return operand.Matrix[T]{Sparse: sparse.WithValues(m.Sparse, values), Transposed: m.Transposed}
	}
	return operand.Matrix[T]{Dense: blas.NewDense(m.Dense.Rows, m.Dense.Cols, values), Transposed: m.Transposed}
}

// compressed returns m as a sparse matrix.
func compressed[T kernels.Float](ws workspace, m operand.Matrix[T]) (operand.Matrix[T], error) {
	if m.Sparse != nil {
		return m, nil
	}
	d := m.Dense
	indptr, grain := make([]int, d.Rows+1), 1+passGrain/4/d.Cols
	ws.Range(d.Rows, grain, func(lo, hi, _ int) {
		for i := lo; i < hi; i++ {
			count := 0
			for _, v := range d.Row(i) {
				if v != 0 {
					count++
				}
			}
			indptr[i+1] = count
		}
	})
	for i := range d.Rows {
		indptr[i+1] += indptr[i]
	}
	indices, values := ws.arena.Borrow[int32](indptr[d.Rows]), ws.arena.Borrow[T](indptr[d.Rows])
	ws.Range(d.Rows, grain, func(lo, hi, _ int) {
		for i := lo; i < hi; i++ {
			// Every entry is written, and a zero overwritten: that needs no branch.
			row := d.Row(i)
			for j, at := 0, indptr[i]; at < indptr[i+1]; j++ {
				indices[at], values[at] = int32(j), row[j]
				if row[j] != 0 {
					at++
				}
			}
		}
	})
	s, err := sparse.NewCSR(d.Rows, d.Cols, indptr, indices, values)
	return operand.Matrix[T]{Sparse: s, Transposed: m.Transposed}, err
}
