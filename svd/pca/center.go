package pca

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/moments"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/orth"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

// taskEntries is the fewest entries that repay a task.
const taskEntries = 1 << 16

// nullLevel is the size, in units of eps times the largest singular value, below
// which a value is rounding error. The solver promises 100.
const nullLevel = 256

// centered is the centred and scaled data, apart from its precision.
type centered interface {
	mat.Matrix
	// eps is the precision of the data.
	eps() float64
	// gramShares returns the Gram matrix of the shorter side over its trace, whose
	// eigenvalues are the shares of variance, or nil if it is costly to form.
	gramShares(ctx context.Context, workers int) (mat.Matrix, error)
	// noise returns for each axis the standard deviation that rounding alone gives it.
	noise(m *Model) []float64
	// release hands back the scratch, after the last use.
	release()
}

// A source is centered as an operand.Source.
type source[T kernels.Float] struct {
	mat.Matrix // the data as it is stored
	columns
	op   operand.Op[T]
	norm float64
	room operand.Buffer[float64] // for a centred copy
}

// columns is the map from data to what is factored: x becomes (x - center) gain.
type columns struct{ center, gain []float64 }

// columns returns the map of a model with n variables.
func (m *Model) columns(n int) columns {
	c := columns{m.Center, mem.Take[float64](n)}
	kernels.Center(0, 0, 1, mem.Zeros(n), c.gain) // fills it with ones, a vector at a time
	if c.center == nil {
		c.center = mem.Zeros(n)
	}
	for j, scale := range m.Scale {
		c.gain[j] = 1 / scale
	}
	return c
}

func (c columns) centers() bool {
	return slices.ContainsFunc(c.center, func(v float64) bool { return v != 0 })
}

func (c columns) scales() bool {
	return slices.ContainsFunc(c.gain, func(v float64) bool { return v != 1 })
}

// center measures the columns of x, records them in m, and returns x centred.
func center[T kernels.Float](p *par.Pool, x mat.Matrix, m *Model, opts Options) (*source[T], error) {
	stored, err := operand.Of[T](x)
	if err != nil {
		return nil, err
	}
	rows, cols := stored.Dims()
	if err := operand.CheckRank(rows, cols, 1); err != nil {
		return nil, err
	}
	stats, err := moments.Of(p, stored, false)
	if err != nil {
		return nil, err
	}
	if !opts.NoCenter {
		m.Center = stats.Mean
	}
	if opts.Scale {
		m.Scale = make([]float64, cols)
	}
	spreads := make([]float64, cols) // of the columns that are factored
	for j := range cols {
		if stats.Spread[j] == 0 {
			m.Constant = append(m.Constant, j)
		}
		spreads[j] = stats.Scale(j, rows, !opts.NoCenter)
		if opts.Scale {
			m.Scale[j] = cmp.Or(spreads[j], 1)
			spreads[j] /= m.Scale[j]
			if gain := float64(T(1 / m.Scale[j])); gain == 0 || math.IsInf(gain, 0) {
				return nil, &operand.LineError{Index: j, Problem: fmt.Sprintf("has a spread of %g, which is too extreme to divide by", m.Scale[j])}
			}
		}
	}
	s := &source[T]{Matrix: x, columns: m.columns(cols)}
	s.norm = math.Sqrt(float64(max(1, rows-1))) * gonum.Implementation{}.Dnrm2(cols, spreads, 1)
	if math.IsInf(s.norm, 0) {
		return nil, errors.New("the total variance is too large for a float64; scale the entries down")
	}
	if x, ok := any(stored).(operand.Matrix[float64]); ok && x.Sparse == nil && rows*cols < taskEntries && (s.centers() || s.scales()) {
		s.op = any(s.copyOf(&s.room, x).Op()).(operand.Op[T])
		return s, nil
	}
	if s.op, err = newOp(p, stored, s.columns, slices.Max(spreads)); err != nil {
		return nil, err
	}
	s.op = newLazyOp(s.op, stored, s.columns, spreads)
	return s, nil
}

// newOp returns the operator of the mapped data. Spread is a standard deviation
// that the data reaches, against which rounding errors count.
func newOp[T kernels.Float](p *par.Pool, stored operand.Matrix[T], c columns, spread float64) (operand.Op[T], error) {
	if stored.Sparse != nil {
		return newSparseOp(p, stored, c, spread)
	}
	if !c.centers() && !c.scales() {
		return stored.Op(), nil
	}
	return stored.Centered(c.center, c.gain), nil
}

func (s *source[T]) Open(*par.Pool) (operand.Op[T], float64, error) { return s.op, s.norm, nil }

func (s *source[T]) At(i, j int) float64 { return (s.Matrix.At(i, j) - s.center[j]) * s.gain[j] }

func (s *source[T]) T() mat.Matrix { return mat.Transpose{Matrix: s} }

func (s *source[T]) release() {
	s.room.Release()
	mem.Give(s.gain)
}

func (s *source[T]) eps() float64 { return operand.Eps[T]() }

func (s *source[T]) gramShares(ctx context.Context, workers int) (mat.Matrix, error) {
	const maxOrder = 2048
	rows, cols := s.Dims()
	n := min(rows, cols)
	op, ok := s.op.(operand.Grammer[T])
	if squared := s.norm * s.norm; !ok || n > maxOrder || op.GramCost(rows < cols) > float64(n) || squared < 1e-20 || squared > 1e30 {
		return nil, nil // beyond those norms a float32 would not hold the squares
	}
	p := par.New(workers)
	defer p.Close()
	known := withGram[T]{s.op, blas.NewDense[T](n, n, nil)}
	if err := op.Gram(ctx, p, rows < cols, known.gram); err != nil {
		return nil, err
	}
	s.op = known
	shares := blas.NewDense[float64](known.gram.Rows, known.gram.Cols, nil)
	orth.Convert(p, shares, known.gram)
	kernels.Scale(1/(s.norm*s.norm), shares.Data, shares.Data)
	return shares, nil
}

// withGram is an operator whose Gram matrix, of the shorter side as the solver
// takes it, has been formed already.
type withGram[T kernels.Float] struct {
	operand.Op[T]
	gram blas.Dense[T]
}

func (w withGram[T]) Gram(_ context.Context, _ *par.Pool, _ blas.Transpose, dst blas.Dense[T]) error {
	orth.Copy(dst, w.gram)
	return nil
}

func (withGram[T]) GramCost(blas.Transpose) float64 { return 0 }

// noise counts the solver's error, and that of the data itself: entries near a
// large mean were rounded in proportion to it before they were stored.
func (s *source[T]) noise(m *Model) []float64 {
	rounding := make([]float64, len(s.center))
	for j, mean := range s.center {
		rounding[j] = s.eps() * mean * s.gain[j]
	}
	for _, j := range m.Constant {
		rounding[j] = 0
	}
	noise := slices.Repeat([]float64{nullLevel * s.eps() * m.StdDev[0]}, len(m.StdDev))
	for j, r := range rounding {
		for i, weight := range m.Rotation.RawRowView(j) {
			noise[i] = math.Hypot(noise[i], r*weight)
		}
	}
	return noise
}
