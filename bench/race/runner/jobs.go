package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"runtime/debug"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/matfile"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/kernels"
	"github.com/lowrank-go/lowrank/nmf"
	"github.com/lowrank-go/lowrank/svd"
	"github.com/lowrank-go/lowrank/svd/pca"
)

// A job is what is timed. It returns a function that writes its answer.
type job func() (write func() error, err error)

type server struct {
	command string
	path    string // of the input
	input   any
}

// cached returns what read makes of a path, which is kept until another is asked for.
func cached[T any](s *server, path string, read func(string) (T, error)) (T, error) {
	if path != s.path {
		input, err := read(path)
		if err != nil {
			return input, err
		}
		s.path, s.input = path, input
		debug.FreeOSMemory() // the first run does not inherit the pages that loading touched
	}
	return s.input.(T), nil
}

func (s *server) prepare(r request) (job, error) {
	switch r.task {
	case "read-mtx", "read-csv":
		return r.read, nil
	case "project-pca", "project-nmf":
		return s.projectionJob(r)
	case "project-lsa", "search", "save", "load":
		return s.spaceJob(r)
	case "similar":
		return s.similarJob(r)
	}
	if filepath.Base(r.path) != "matrix" {
		return r.commandJob(s.command), nil
	}
	a, err := cached(s, r.path, load)
	switch {
	case err != nil:
		return nil, err
	case r.task != "gemm" && r.task != "gemm-t":
		return r.solveJob(a)
	case operand.Is32(a):
		return productJob[float32](r, a)
	}
	return productJob[float64](r, a)
}

// sides gives the left and the right of an answer.
type sides func() (left, right mat.Matrix)

// solve factors a. An NMF runs just as many iterations as a setting above zero says.
func (r request) solve(a mat.Matrix, workers int) (sides, error) {
	ctx := context.Background()
	switch r.task {
	case "svd", "fast":
		opts := svd.Options{Workers: workers}
		if r.task == "fast" {
			opts.Method = svd.Randomized
		}
		res, err := svd.Truncated(ctx, a, r.k, opts)
		return func() (_, _ mat.Matrix) { return scaled(res.U, res.Values), res.V }, err
	case "pca":
		model, err := pca.Fit(ctx, a, r.k, pca.Options{Workers: workers})
		return func() (_, _ mat.Matrix) { return model.Scores, model.Rotation }, err
	}
	opts := nmf.Options{Workers: workers}
	switch r.task {
	case "nmf", "nmf-default":
	case "kl", "kl-default":
		opts.Loss = nmf.KullbackLeibler
	case "masked":
		opts.Missing.Unstored, opts.Shrink = true, -1 // the peer does not shrink
	default:
		return nil, fmt.Errorf("unknown task %q", r.task)
	}
	if r.setting > 0 {
		opts.MaxIter, opts.Tol = int(r.setting), math.SmallestNonzeroFloat64
	}
	fit, err := nmf.Factorize(ctx, a, r.k, opts)
	if r.setting > 0 && errors.Is(err, nmf.ErrNotConverged) {
		err = nil
	}
	return func() (_, _ mat.Matrix) { return fit.W, fit.H.T() }, err
}

// solveJob factors one matrix on all threads, or many on a thread each.
func (r request) solveJob(a mat.Matrix) (job, error) {
	parts, workers := []mat.Matrix{a}, 0
	if r.many > 0 {
		rows, _ := a.Dims()
		var err error
		if parts, err = batches(a, rows/r.many); err != nil {
			return nil, err
		}
		workers = 1
	}
	return func() (func() error, error) {
		answers, errs := make([]sides, len(parts)), make([]error, len(parts))
		pool := blas.NewPool(0)
		defer pool.Close()
		pool.Range(len(parts), 16, func(lo, hi, _ int) {
			for i := lo; i < hi; i++ {
				answers[i], errs[i] = r.solve(parts[i], workers)
			}
		})
		return func() error { return r.write(answers...) }, errors.Join(errs...)
	}, nil
}

func (r request) write(answers ...sides) error {
	left, right := make([]mat.Matrix, len(answers)), make([]mat.Matrix, len(answers))
	for i, answer := range answers {
		left[i], right[i] = answer()
	}
	return errors.Join(writeDense(r.out, "left", left...), writeDense(r.out, "right", right...))
}

// productJob multiplies a, or its transpose, by its own top left corner.
func productJob[T kernels.Float](r request, a mat.Matrix) (job, error) {
	m, err := operand.Of[T](a)
	if err != nil {
		return nil, err
	}
	t, rows, inner := blas.NoTrans, m.Dense.Rows, m.Dense.Cols
	if r.task == "gemm-t" {
		t, rows, inner = blas.Trans, inner, rows
	}
	if m.Transposed || inner > m.Dense.Rows || r.k > m.Dense.Cols {
		return nil, errors.New("the matrix must be dense and tall, with at least k columns")
	}
	b, c := blas.NewDense[T](inner, r.k, nil), blas.NewDense[T](rows, r.k, nil)
	kernels.Pack(inner, r.k, m.Dense.Data, m.Dense.Stride, b.Data, b.Stride)
	clear(c.Data) // maps its pages
	return func() (func() error, error) {
		pool := blas.NewPool(0)
		defer pool.Close()
		blas.Gemm(pool, t, blas.NoTrans, 1, m.Dense, b, 0, c)
		return func() error { return writeDense(r.out, "left", c) }, nil
	}, nil
}

// read answers with the sums of the rows and of the columns.
func (r request) read() (func() error, error) {
	m, err := matfile.Read(r.path, matfile.Options{})
	return func() error {
		rows, cols := m.Data.Dims()
		left, right := make([]float64, rows), make([]float64, cols)
		operand.EachNonZero(m.Data, func(i, j int, x float64) { left[i], right[j] = left[i]+x, right[j]+x })
		return errors.Join(writeArray(r.out, "left", left), writeArray(r.out, "right", right))
	}, err
}

// scaled returns a copy of m with each column multiplied by a number.
func scaled(m mat.Matrix, by []float64) mat.Matrix {
	var product mat.Dense
	product.Apply(func(_, j int, x float64) float64 { return x * by[j] }, m)
	return &product
}
