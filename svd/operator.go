package svd

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/orth"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

// userOp adapts an operator of the user's, and checks what it returns.
type userOp struct{ blas.Operator }

// Entries guesses at the cost of a product, which only spaces out the checks for
// convergence. It guesses high, to spare the user's products.
func (u userOp) Entries() int {
	rows, cols := u.Dims()
	return 256 * (rows + cols)
}

func (u userOp) Mul(_ *par.Pool, t blas.Transpose, dst, x blas.Dense[float64]) error {
	mul, name := u.MulTo, "A x"
	if t {
		mul, name = u.MulTransTo, "A'x"
	}
	for i := range dst.Rows {
		clear(dst.Row(i)) // an operator that skips its empty rows is an easy mistake
	}
	if err := mul(asMat(dst), asMat(x)); err != nil {
		return fmt.Errorf("the operator's product %s: %w", name, err)
	}
	if _, err := (operand.Matrix[float64]{Dense: dst}).Norm(nil); err != nil {
		return fmt.Errorf("the operator's product %s: %w", name, err)
	}
	return nil
}

// size returns the order of magnitude of the operator's norm, from one product.
func (u userOp) size(seed uint64) (float64, error) {
	rows, cols := u.Dims()
	x, y := blas.NewDense[float64](cols, 1, nil), blas.NewDense[float64](rows, 1, nil)
	orth.NewWorkspace[float64](nil, seed).Randomize(x)
	if err := u.Mul(nil, blas.NoTrans, y, x); err != nil {
		return 0, err
	}
	return operand.Matrix[float64]{Dense: y}.Norm(nil)
}

// asMat returns a gonum matrix that shares the elements of d.
func asMat(d blas.Dense[float64]) *mat.Dense {
	var m mat.Dense
	m.SetRawMatrix(blas64.General{Rows: d.Rows, Cols: d.Cols, Stride: d.Stride, Data: d.Data})
	return &m
}

// scaledOp is 2^exp times an operator whose own size would overflow or underflow
// when raised to the fourth power, as orthogonalising A'A x does. Half of the
// factor is applied before each product and half after, so that even subnormal
// entries keep their digits.
type scaledOp[T kernels.Float] struct {
	operand.Op[T]
	exp int
	x   operand.Buffer[T]
}

// normalized returns op times 2^exp, where exp is zero unless size is extreme.
func normalized[T kernels.Float](op operand.Op[T], size float64) (scaled operand.Op[T], exp int) {
	if size == 0 || inRange[T](size) {
		return op, 0
	}
	_, exp = math.Frexp(size)
	return &scaledOp[T]{Op: op, exp: -exp}, -exp
}

// inRange reports whether an operator of this size can be used as it is.
func inRange[T kernels.Float](size float64) bool {
	if operand.Single[T]() {
		return size >= 0x1p-4 && size <= 0x1p24
	}
	return size >= 0x1p-100 && size <= 0x1p100
}

// refine asks op for its most accurate products, if it has a choice.
func refine[T kernels.Float](p *par.Pool, op operand.Op[T]) {
	if r, ok := op.(operand.Refiner); ok {
		r.Refine(p)
	}
}

func (s *scaledOp[T]) Refine(p *par.Pool) { refine(p, s.Op) }

func (s *scaledOp[T]) Mul(p *par.Pool, t blas.Transpose, dst, x blas.Dense[T]) error {
	scale := func(dst, src blas.Dense[T], exp int) {
		factor := T(math.Ldexp(1, exp))
		p.Range(src.Rows, 1024, func(lo, hi, _ int) {
			for i := lo; i < hi; i++ {
				kernels.Scale(factor, src.Row(i), dst.Row(i))
			}
		})
	}
	scaled := s.x.Get(x.Rows, x.Cols)
	scale(scaled, x, s.exp/2)
	if err := s.Op.Mul(p, t, dst, scaled); err != nil {
		return err
	}
	scale(dst, dst, s.exp-s.exp/2)
	return nil
}
