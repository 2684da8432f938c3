package pca

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/orth"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

// Project returns the scores of new rows, which have the columns of the data that
// was fitted. They are prepared, centred, scaled and whitened as that was.
func (m *Model) Project(x mat.Matrix) (*mat.Dense, error) {
	p := par.New(m.workers)
	defer p.Close()
	x, err := m.steps.Apply(p, x)
	if err != nil {
		return nil, fmt.Errorf("pca: %w", err)
	}
	var scores *mat.Dense
	if operand.Is32(x) {
		scores, err = project[float32](p, m, x)
	}
	if scores == nil && (err == nil || errors.Is(err, errOverflow)) {
		scores, err = project[float64](p, m, x)
	}
	if err != nil {
		return nil, fmt.Errorf("pca: %w", m.steps.Locate(err))
	}
	return scores, nil
}

var errOverflow = errors.New("the scores are too large for a float64")

func project[T kernels.Float](p *par.Pool, m *Model, x mat.Matrix) (*mat.Dense, error) {
	stored, err := operand.Of[T](x)
	if err != nil {
		return nil, err
	}
	rows, cols := stored.Dims()
	c := m.columns(cols)
	defer mem.Give(c.gain) // collecting it would take much of the time of one row
	product := blas.NewDense[T](rows, len(m.StdDev), nil)
	if err := mulMapped(p, product, stored, c, m); err != nil {
		return nil, err
	}
	// An entry that is not finite spoils its row of the product, which is far smaller.
	if _, err := (operand.Matrix[T]{Dense: product}).Norm(p); err != nil {
		return nil, cmp.Or(stored.Check("finite", func(v T) bool { return math.Abs(float64(v)) <= math.MaxFloat64 }), errOverflow)
	}
	scores := mat.NewDense(rows, product.Cols, orth.As[float64](p, product).Data)
	if m.whitening != nil {
		gain := make([]float64, product.Cols)
		for i, divisor := range m.whitening {
			if divisor > 0 {
				gain[i] = 1 / divisor
			}
		}
		orth.ScaleColumns(p, blas.View(scores), gain)
	}
	return scores, nil
}

// mulMapped sets dst to the data, with the map c, times the rotation of m.
func mulMapped[T kernels.Float](p *par.Pool, dst blas.Dense[T], stored operand.Matrix[T], c columns, m *Model) error {
	rotation := blas.View(m.Rotation)
	if x, ok := any(stored).(operand.Matrix[float64]); ok && x.Sparse == nil {
		scores := any(dst).(blas.Dense[float64])
		switch {
		case dst.Rows == 1 && !x.Transposed:
			// Making an operator would take as long as the product of one row.
			var room operand.Buffer[float64]
			defer room.Release()
			blas.Gemm(p, blas.NoTrans, blas.NoTrans, 1, c.copyOf(&room, x).Dense, rotation, 0, scores)
			return nil
		case dst.Rows >= 32 && rotation.Rows >= 2*dst.Cols && m.canCenterAfter():
			// The scores are far fewer than the entries.
			return m.mulThenCenter(p, scores, x, c)
		}
	}
	op, err := newOp(p, stored, c, m.StdDev[0])
	if err != nil {
		return err
	}
	return op.Mul(p, blas.NoTrans, dst, orth.As[T](p, rotation))
}

// canCenterAfter reports whether the centre is so near the origin, beside the spread
// along the last axis, that taking it from the scores loses at most three digits of that.
func (m *Model) canCenterAfter() bool {
	most := 1024 * m.StdDev[len(m.StdDev)-1]
	return m.Center != nil && m.Scale == nil && kernels.Dot(m.Center, m.Center) < most*most
}

// mulThenCenter is mulMapped without a pass over x to centre it. The gains are all one.
// With few components, mulCentered would spend too long on its column of ones.
func (m *Model) mulThenCenter(p *par.Pool, dst blas.Dense[float64], x operand.Matrix[float64], c columns) error {
	rotation, k := blas.View(m.Rotation), dst.Cols
	if err := x.Op().Mul(p, blas.NoTrans, dst, rotation); err != nil {
		return err
	}
	shift := orth.Product(nil, blas.NewDense(1, rotation.Rows, c.center), rotation).Data
	p.Range(dst.Rows, taskEntries/k, func(lo, hi, _ int) {
		rows := dst.Data[lo*k:]
		kernels.CenterCols(hi-lo, k, rows, k, shift, c.gain, mem.Zeros(k), rows, k)
	})
	return nil
}

// Unproject is the way back from [Model.Project]: it returns the point in the
// space of the p variables that each row of scores stands for. It undoes
// whitening, scaling and centring, but not the preparation of counts.
func (m *Model) Unproject(scores mat.Matrix) (*mat.Dense, error) {
	p := par.New(m.workers)
	defer p.Close()
	stored, err := operand.Of[float64](scores)
	if err == nil {
		_, err = stored.Norm(p)
	}
	if err != nil {
		return nil, fmt.Errorf("pca: scores: %w", err)
	}
	vars, k := m.Rotation.Dims()
	rows, cols := stored.Dims()
	if rows == 0 || cols != k {
		return nil, fmt.Errorf("pca: the scores are %d x %d, but need at least one row and a column for each of %d components", rows, cols, k)
	}
	axes := mat.DenseCopyOf(m.Rotation.T())
	for i := range k {
		row := axes.RawRowView(i)
		if m.whitening != nil {
			kernels.Scale(m.whitening[i], row, row)
		}
		for j, scale := range m.Scale {
			row[j] *= scale
		}
	}
	x := blas.NewDense[float64](rows, vars, nil)
	if err := stored.Op().Mul(p, blas.NoTrans, x, blas.View(axes)); err != nil {
		return nil, fmt.Errorf("pca: %w", err)
	}
	p.Range(rows, taskEntries/vars, func(lo, hi, _ int) {
		for i := lo; i < hi; i++ {
			kernels.Axpy(1, m.Center, x.Row(i))
		}
	})
	return mat.NewDense(rows, vars, x.Data), nil
}
