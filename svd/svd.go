// Package svd computes the k largest singular values of a matrix, and their
// vectors.
//
// [Truncated] takes a dense or sparse matrix of float64 or float32, and
// [TruncatedOp] one that is known only by its products. Every result carries
// measured residuals. Repeated values, tiny values beside huge ones, and ranks
// below k all come out right at the default options.
//
// Calls are safe from many goroutines, and never change their input.
package svd

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

// Truncated returns the k leading singular triplets of a.
//
// A *mat.Dense, a blas.Dense32, a *sparse.CSR and their transposes are used in
// place. Any other matrix is copied, in time and memory proportional to its
// non-zeros if it is a mat.NonZeroDoer.
//
// A run that stops short returns its best result together with an error that
// wraps [ErrNotConverged]. With any other error the result is nil.
func Truncated(ctx context.Context, a mat.Matrix, k int, opts Options) (*Result, error) {
	p := par.New(opts.Workers)
	defer p.Close()
	if operand.Is32(a) {
		return prefixed(truncated[float32](ctx, p, a, k, opts))
	}
	return prefixed(truncated[float64](ctx, p, a, k, opts))
}

func truncated[T kernels.Float](ctx context.Context, p *par.Pool, a mat.Matrix, k int, opts Options) (*Result, error) {
	if source, ok := a.(operand.Source[T]); ok {
		if err := checkCall(ctx, source, k, opts); err != nil {
			return nil, err
		}
		op, norm, err := source.Open(p)
		if err != nil {
			return nil, err
		}
		return solve(ctx, p, op, norm, k, opts)
	}

	m, err := operand.Of[T](a)
	if err != nil {
		return nil, err
	}
	if err := checkCall(ctx, m, k, opts); err != nil {
		return nil, err
	}
	norm, err := m.Norm(p)
	if err != nil {
		return nil, err
	}
	m, rows, cols, err := withoutEmpties(m, k)
	if err != nil {
		return nil, err
	}
	res, err := solve(ctx, p, m.Op(), norm, k, opts)
	if res != nil {
		res.U, res.V = rows.expand(res.U), cols.expand(res.V)
	}
	return res, err
}

// TruncatedOp is [Truncated] for a matrix known only by its products. The
// result's Norm is NaN.
func TruncatedOp(ctx context.Context, op blas.Operator, k int, opts Options) (*Result, error) {
	p := par.New(opts.Workers)
	defer p.Close()
	return prefixed(truncatedOp(ctx, p, op, k, opts))
}

func truncatedOp(ctx context.Context, p *par.Pool, op blas.Operator, k int, opts Options) (*Result, error) {
	if op == nil {
		return nil, errors.New("the operator is nil")
	}
	if err := checkCall(ctx, op, k, opts); err != nil {
		return nil, err
	}
	size, err := userOp{op}.size(opts.Seed)
	if err != nil {
		return nil, err
	}
	res, err := solve(ctx, p, operand.Op[float64](userOp{op}), size, k, opts)
	if res != nil {
		res.Norm = math.NaN()
	}
	return res, err
}

func checkCall(ctx context.Context, a interface{ Dims() (int, int) }, k int, opts Options) error {
	rows, cols := a.Dims()
	if err := operand.CheckRank(rows, cols, k); err != nil {
		return err
	}
	if err := opts.check(min(rows, cols), k); err != nil {
		return err
	}
	return ctx.Err()
}

func prefixed[R any](res R, err error) (R, error) {
	if err != nil {
		err = fmt.Errorf("svd: %w", err)
	}
	return res, err
}
