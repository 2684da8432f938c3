package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/blas/sparse"
	"github.com/lowrank-go/lowrank/nmf"
	"github.com/lowrank-go/lowrank/svd/pca"
	"github.com/lowrank-go/lowrank/text"
	"github.com/lowrank-go/lowrank/text/lsa"
	"github.com/lowrank-go/lowrank/text/wordvec"
)

// This file holds the jobs on a fitted model.

const top = 10

// batches cuts a into runs of rows. A size of zero leaves it whole.
func batches(a mat.Matrix, size int) (parts []mat.Matrix, err error) {
	if size == 0 {
		return []mat.Matrix{a}, nil
	}
	rows, cols := a.Dims()
	for lo := 0; lo < rows && err == nil; lo += size {
		var part mat.Matrix
		switch hi := min(lo+size, rows); a := a.(type) {
		case *mat.Dense:
			part = a.Slice(lo, hi, 0, cols)
		case *sparse.CSR[float64]:
			indptr, indices, values := a.Raw()
			first, end, starts := indptr[lo], indptr[hi], slices.Clone(indptr[lo:hi+1])
			for i := range starts {
				starts[i] -= first
			}
			part, err = sparse.NewCSR(hi-lo, cols, starts, indices[first:end], values[first:end])
		default:
			err = errors.New("only a float64 matrix that is not transposed can be cut into rows")
		}
		parts = append(parts, part)
	}
	return parts, err
}

// inTurn returns the job of one call for each input. rows makes rows of the answer
// from what a call returned.
func inTurn[In, Out any](r request, inputs []In, call func(In) (Out, error), rows func(Out) mat.Matrix) job {
	results := make([]Out, len(inputs))
	return func() (write func() error, err error) {
		for i := 0; i < len(inputs) && err == nil; i++ {
			results[i], err = call(inputs[i])
		}
		return func() error {
			parts := make([]mat.Matrix, len(results))
			for i, result := range results {
				parts[i] = rows(result)
			}
			return writeDense(r.out, "left", parts...)
		}, err
	}
}

// fromFile turns a Load into a function of a path.
func fromFile[M any](load func(io.Reader) (*M, error)) func(string) (*M, error) {
	return func(path string) (*M, error) {
		f, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer f.Close()
		return load(f)
	}
}

func (r request) model() string { return filepath.Join(r.path, "model.npz") }

func (r request) lines(name string) ([]string, error) {
	all, err := os.ReadFile(filepath.Join(r.path, name))
	return strings.Split(strings.TrimSuffix(string(all), "\n"), "\n"), err
}

func (s *server) projectionJob(r request) (job, error) {
	x, err := cached(s, filepath.Join(r.path, "matrix"), load)
	if err != nil {
		return nil, err
	}
	parts, errParts := batches(x, r.batch)
	project, err := r.projector()
	return inTurn(r, parts, project, func(rows *mat.Dense) mat.Matrix { return rows }), cmp.Or(errParts, err)
}

func (r request) projector() (func(mat.Matrix) (*mat.Dense, error), error) {
	if r.task == "project-pca" {
		model, err := fromFile(pca.Load)(r.model())
		return model.Project, err
	}
	h, err := load(filepath.Join(r.path, "features"))
	if err != nil {
		return nil, err
	}
	model := nmf.Model{H: mat.DenseCopyOf(h)}
	if r.l1 > 0 || r.l2 > 0 {
		model.Penalty = mat.NewDense(3, r.k, nil)
		model.Penalty.SetRow(0, slices.Repeat([]float64{r.l1}, r.k))
		model.Penalty.SetRow(2, slices.Repeat([]float64{2 * r.l2}, r.k))
	}
	return func(x mat.Matrix) (*mat.Dense, error) {
		return model.Project(context.Background(), x, nmf.ProjectOptions{})
	}, nil
}

// positions returns those of the matches, with a row for each query.
func positions(found ...[]text.Match) mat.Matrix {
	rows := mat.NewDense(len(found), top, nil)
	for i, matches := range found {
		for j, match := range matches {
			rows.Set(i, j, float64(match.Index))
		}
	}
	return rows
}

func (s *server) similarJob(r request) (job, error) {
	model, err := cached(s, r.model(), fromFile(wordvec.Load))
	words, errWords := r.lines("queries")
	similar := func(word string) ([]text.Match, error) { return model.SimilarTerms(word, top) }
	return inTurn(r, words, similar, func(found []text.Match) mat.Matrix { return positions(found) }), cmp.Or(err, errWords)
}

// spaceJob returns a job on an LSA.
func (s *server) spaceJob(r request) (job, error) {
	model, err := cached(s, r.model(), fromFile(lsa.Load))
	queries, errQueries := r.lines("queries")
	if err := cmp.Or(err, errQueries); err != nil {
		return nil, err
	}
	switch r.task {
	case "search":
		return r.searchJob(model, queries), nil
	case "save", "load":
		return r.storageJob(model, queries)
	}
	texts, err := r.lines("texts")
	project := func(batch []string) (*mat.Dense, error) {
		_, vectors, err := model.Project(context.Background(), text.Strings(batch...))
		return vectors, err
	}
	return inTurn(r, r.cut(texts), project, func(vectors *mat.Dense) mat.Matrix { return model.Scaled(vectors) }), err
}

// searchJob spreads the queries of each batch over the threads.
func (r request) searchJob(model *lsa.Model, queries []string) job {
	search := func(batch []string) ([][]text.Match, error) {
		found, errs := make([][]text.Match, len(batch)), make([]error, len(batch))
		pool := blas.NewPool(0)
		defer pool.Close()
		pool.Run(len(batch), func(i, _ int) { found[i], errs[i] = model.Search(batch[i], top) })
		return found, errors.Join(errs...)
	}
	return inTurn(r, r.cut(queries), search, func(found [][]text.Match) mat.Matrix { return positions(found...) })
}

func (r request) cut(texts []string) [][]string {
	return slices.Collect(slices.Chunk(texts, cmp.Or(r.batch, len(texts))))
}

// storageJob saves or loads a model. The answer is a search of what was loaded.
func (r request) storageJob(model *lsa.Model, queries []string) (job, error) {
	path := filepath.Join(r.out, "saved")
	restore := func() (func() error, error) {
		loaded, err := fromFile(lsa.Load)(path)
		return func() error { return answer(r.searchJob(loaded, queries)) }, err
	}
	save := func() (func() error, error) {
		f, err := os.Create(path)
		if err != nil {
			return nil, err
		}
		return func() error { return answer(restore) }, errors.Join(model.Save(f), f.Close())
	}
	if err := os.RemoveAll(path); err != nil || r.task == "save" {
		return save, err
	}
	_, err := save()
	return restore, err
}

// answer runs a job and writes its answer.
func answer(run job) error {
	write, err := run()
	if err != nil {
		return err
	}
	return write()
}
