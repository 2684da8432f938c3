package moments

import (
	"math"
	"slices"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/blas/sparse"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

const (
	taskEntries = 1 << 16 // the fewest entries that repay a task
	runLen      = 256     // terms added in the precision of the matrix, before float64 takes over
	stripCols   = 2048    // columns whose sums stay in cache together
)

// sweep reads m once, in the order in which it is stored, and reports each column
// to done, which may be called concurrently.
func sweep[T kernels.Float](p *par.Pool, m operand.Matrix[T], done func(j int, s sums)) {
	switch {
	case m.Sparse != nil && m.Transposed:
		sparseRows(p, m.Sparse, done)
	case m.Sparse != nil:
		sparseCols(p, m.Sparse, done)
	case m.Transposed:
		denseRows(p, m.Dense, done)
	case m.Dense.Cols <= 4*stripCols:
		denseCols(p, m.Dense, done)
	default:
		p.Range(m.Dense.Cols, stripCols, func(lo, hi, _ int) {
			denseCols(nil, m.Dense.ColRange(lo, hi), func(j int, s sums) { done(lo+j, s) })
		})
	}
}

// median of the first, middle and last entries is the shift: seldom an outlier.
func median[T kernels.Float](a, b, c T) T { return max(min(a, b), min(max(a, b), c)) }

func denseCols[T kernels.Float](p *par.Pool, d blas.Dense[T], done func(int, sums)) {
	n, shift := d.Cols, slices.Clone(d.Row(0))
	middle, last := d.Row(d.Rows/2), d.Row(d.Rows-1)
	for j, first := range shift {
		shift[j] = median(first, middle[j], last[j])
	}
	total := make([]float64, 3*n)
	par.Sum(p, total, d.Rows, max(runLen, taskEntries/n), func(acc []float64, lo, hi, _ int) {
		var room operand.Buffer[T]
		defer room.Release()
		run := room.Get(3, n)
		for i := lo; i < hi; i += runLen {
			clear(run.Data)
			kernels.Moments(min(runLen, hi-i), n, d.Data[i*d.Stride:], d.Stride, shift, run.Row(0), run.Row(1), run.Row(2))
			for j, v := range run.Data {
				acc[j] += float64(v)
			}
		}
	})
	for j, c := range shift {
		done(j, sums{float64(c), total[j], total[n+j], total[2*n+j]})
	}
}

func denseRows[T kernels.Float](p *par.Pool, d blas.Dense[T], done func(int, sums)) {
	ones := slices.Repeat([]T{1}, min(d.Cols, 4*runLen))
	p.Range(d.Rows, taskEntries/d.Cols, func(lo, hi, _ int) {
		scratch := mem.Take[T](len(ones))
		defer mem.Give(scratch)
		for i := lo; i < hi; i++ {
			row := d.Row(i)
			shift := median(row[0], row[d.Cols/2], row[d.Cols-1])
			s := sums{shift: float64(shift)}
			for j := 0; j < len(row); j += len(ones) {
				run := scratch[:min(len(ones), len(row)-j)]
				kernels.Center(shift, 1, 0, row[j:j+len(run)], run)
				s.sum += float64(kernels.Dot(run, ones))
				s.squares += float64(kernels.Dot(run, run))
			}
			// Only whether abs is zero matters, and the first entries usually tell.
			if s.squares != 0 || slices.ContainsFunc(row, func(v T) bool { return v != shift }) {
				s.abs = 1
			}
			done(i, s)
		}
	})
}

// withZeros adds the entries that a sparse column does not store.
func (s sums) withZeros(n float64) sums {
	if n == 0 {
		return s
	}
	return sums{s.shift, s.sum - n*s.shift, s.abs + n*math.Abs(s.shift), s.squares + n*s.shift*s.shift}
}

func sparseCols[T kernels.Float](p *par.Pool, a *sparse.CSR[T], done func(int, sums)) {
	rows, cols := a.Dims()
	shift := make([]float64, cols)
	first, values := a.Row(0)
	for q, j := range first {
		// Zero is the better shift for a column that is not nearly full.
		if middle, last := a.At(rows/2, int(j)), a.At(rows-1, int(j)); middle != 0 && last != 0 {
			shift[j] = median(float64(values[q]), middle, last)
		}
	}
	indptr, indices, values := a.Raw()
	total := make([]float64, 4*cols)
	par.Sum(p, total, indptr[rows], max(taskEntries, 32*cols), func(acc []float64, lo, hi, _ int) {
		values := values[lo:hi]
		for q, j := range indices[lo:hi] {
			d, s := float64(values[q])-shift[j], (*[4]float64)(acc[4*int(j):])
			s[0] += d
			s[1] += math.Abs(d)
			s[2] += d * d
			s[3]++
		}
	})
	for j, c := range shift {
		s := total[4*j:]
		done(j, sums{c, s[0], s[1], s[2]}.withZeros(float64(rows)-s[3]))
	}
}

func sparseRows[T kernels.Float](p *par.Pool, a *sparse.CSR[T], done func(int, sums)) {
	rows, cols := a.Dims()
	p.Range(rows, taskEntries/(a.NNZ()/rows+8), func(lo, hi, _ int) {
		for i := lo; i < hi; i++ {
			var s sums
			_, row := a.Row(i)
			if 2*len(row) > cols {
				s.shift = float64(median(row[0], row[len(row)/2], row[len(row)-1]))
			}
			for _, v := range row {
				d := float64(v) - s.shift
				s.sum += d
				s.abs += math.Abs(d)
				s.squares += d * d
			}
			done(i, s.withZeros(float64(cols-len(row))))
		}
	})
}
