package operand

import (
	"errors"
	"math"

	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

// Check returns a *CellError for the first stored entry that is not ok. It is the
// slow path, for when a fast scan has shown that something is wrong.
func (m Matrix[T]) Check(want string, ok func(T) bool) error {
	bad := func(i, j int, v T) error {
		if m.Transposed {
			i, j = j, i
		}
		return &CellError{Row: i, Col: j, Value: float64(v), Want: want}
	}
	if m.Sparse != nil {
		rows, _ := m.Sparse.Dims()
		for i := range rows {
			indices, values := m.Sparse.Row(i)
			for p, v := range values {
				if !ok(v) {
					return bad(i, int(indices[p]), v)
				}
			}
		}
		return nil
	}
	for i := range m.Dense.Rows {
		for j, v := range m.Dense.Row(i) {
			if !ok(v) {
				return bad(i, j, v)
			}
		}
	}
	return nil
}

// Norm returns the Frobenius norm, at any scale of the entries. It returns a
// *CellError if one of them is NaN or infinite.
func (m Matrix[T]) Norm(p *par.Pool) (float64, error) {
	sum := m.sum(p, func(run []T) float64 { return float64(kernels.Dot(run, run)) })
	tiny := 0x1p-900
	if Single[T]() {
		tiny = 0x1p-60
	}
	if sum >= tiny && sum <= math.MaxFloat64 {
		return math.Sqrt(sum), nil
	}

	// The squares overflowed, underflowed or met a NaN.
	largest := 0.0
	err := m.Check("finite", func(v T) bool {
		largest = max(largest, math.Abs(float64(v)))
		return largest <= math.MaxFloat64
	})
	if err != nil || largest == 0 {
		return 0, err
	}
	norm := largest * math.Sqrt(m.sum(p, func(run []T) (s float64) {
		for _, v := range run {
			s += (float64(v) / largest) * (float64(v) / largest)
		}
		return s
	}))
	if math.IsInf(norm, 0) {
		return 0, errors.New("the norm of the matrix is too large for a float64; scale the entries down")
	}
	return norm, nil
}

// sum adds up f over short runs of entries, which cover all that are stored.
func (m Matrix[T]) sum(p *par.Pool, f func(run []T) float64) float64 {
	const runLen, grain = 1024, 1 << 16
	d := m.Dense
	if m.Sparse != nil {
		_, _, d.Data = m.Sparse.Raw()
		d.Rows, d.Cols = 1, len(d.Data)
	} else if d.Stride == d.Cols {
		d.Rows, d.Cols = 1, d.Rows*d.Cols
	}
	var total [1]float64
	par.Sum(p, total[:], d.Rows*d.Cols, grain, func(acc []float64, lo, hi, _ int) {
		for lo < hi {
			i, j := lo/d.Cols, lo%d.Cols
			n := min(runLen, d.Cols-j, hi-lo)
			acc[0] += f(d.Data[i*d.Stride+j:][:n])
			lo += n
		}
	})
	return total[0]
}

// Eps returns the distance from 1 to the next larger T.
func Eps[T kernels.Float]() float64 {
	if Single[T]() {
		return 0x1p-23
	}
	return 0x1p-52
}

// Single reports whether T is float32.
func Single[T kernels.Float]() bool {
	_, ok := any(T(0)).(float32)
	return ok
}
