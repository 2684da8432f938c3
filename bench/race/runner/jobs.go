package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/matfile"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/kernels"
	"github.com/lowrank-go/lowrank/nmf"
	"github.com/lowrank-go/lowrank/svd"
	"github.com/lowrank-go/lowrank/svd/pca"
)

type request struct {
	task, path, out string
	k, setting      int
}

// A job is what is timed. It returns a function that writes its answer.
type job func() (write func() error, err error)

type server struct {
	command string
	path    string // of the matrix
	matrix  mat.Matrix
}

func (s *server) prepare(r request) (job, error) {
	switch r.task {
	case "lsa", "themes", "wordvec":
		return r.textJob(s.command), nil
	case "read-mtx", "read-csv":
		return r.read, nil
	}
	if r.path != s.path {
		a, err := load(r.path)
		if err != nil {
			return nil, err
		}
		s.path, s.matrix = r.path, a
		debug.FreeOSMemory() // the first run does not inherit the pages that loading touched
	}
	a := s.matrix
	switch r.task {
	case "svd":
		return r.svdJob(a, svd.Auto), nil
	case "fast":
		return r.svdJob(a, svd.Randomized), nil
	case "pca":
		return r.pcaJob(a), nil
	case "nmf", "nmf-default":
		return r.nmfJob(a, nmf.Frobenius), nil
	case "kl", "kl-default":
		return r.nmfJob(a, nmf.KullbackLeibler), nil
	case "gemm", "gemm-t":
		if operand.Is32(a) {
			return productJob[float32](r, a)
		}
		return productJob[float64](r, a)
	}
	return nil, fmt.Errorf("unknown task %q", r.task)
}

func (r request) write(left, right mat.Matrix) error {
	return errors.Join(writeDense(r.out, "left", left), writeDense(r.out, "right", right))
}

func (r request) svdJob(a mat.Matrix, method svd.Method) job {
	return func() (func() error, error) {
		res, err := svd.Truncated(context.Background(), a, r.k, svd.Options{Method: method})
		return func() error {
			scaleColumns(res.U, res.Values)
			return r.write(res.U, res.V)
		}, err
	}
}

func (r request) pcaJob(x mat.Matrix) job {
	return func() (func() error, error) {
		model, err := pca.Fit(context.Background(), x, r.k, pca.Options{})
		return func() error { return r.write(model.Scores, model.Rotation) }, err
	}
}

// nmfJob runs just as many iterations as the setting says, or at zero the default.
func (r request) nmfJob(a mat.Matrix, loss nmf.Loss) job {
	opts := nmf.Options{Loss: loss}
	if r.setting > 0 {
		opts.MaxIter, opts.Tol = r.setting, math.SmallestNonzeroFloat64
	}
	return func() (func() error, error) {
		fit, err := nmf.Factorize(context.Background(), a, r.k, opts)
		if r.setting > 0 && errors.Is(err, nmf.ErrNotConverged) {
			err = nil
		}
		return func() error { return r.write(fit.W, fit.H.T()) }, err
	}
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
		return func() error { return r.write(c, b) }, nil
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

// textJob runs the command at its defaults. Starting it and writing the factors
// are part of the time.
func (r request) textJob(command string) job {
	flags := map[string][]string{
		"lsa":     {"--format", "npy", "--json"},
		"themes":  {"--format", "npy"},
		"wordvec": {"--max-words", strconv.Itoa(r.setting)},
	}[r.task]
	args := append([]string{r.task, r.path, "-k", strconv.Itoa(r.k), "--out", r.out}, flags...)
	return func() (func() error, error) {
		output, err := exec.Command(command, args...).Output()
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			err = fmt.Errorf("%w: %s", err, exit.Stderr)
		}
		return func() error { return r.writeDocuments(output) }, err
	}
}

// writeDocuments answers with the vectors of the documents. Those of an LSA are
// scaled by the values, as the peer's are.
func (r request) writeDocuments(output []byte) error {
	file, ok := map[string]string{"lsa": "documents.npy", "themes": "w.npy"}[r.task]
	if !ok {
		return nil // the checker reads vectors.txt
	}
	m, err := matfile.Read(filepath.Join(r.out, file), matfile.Options{})
	if err != nil {
		return err
	}
	documents := mat.DenseCopyOf(m.Data)
	if r.task == "lsa" {
		var printed struct{ Values []float64 }
		if err := json.Unmarshal(output, &printed); err != nil {
			return err
		}
		scaleColumns(documents, printed.Values)
	}
	return writeDense(r.out, "left", documents)
}

func scaleColumns(m *mat.Dense, by []float64) {
	m.Apply(func(_, j int, x float64) float64 { return x * by[j] }, m)
}
