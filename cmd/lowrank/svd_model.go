package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/lowrank-go/lowrank/internal/matfile"
	"github.com/lowrank-go/lowrank/internal/modelfile"
	"github.com/lowrank-go/lowrank/internal/prep"
	"github.com/lowrank-go/lowrank/svd"
)

const svdKind = "svd"

// An svdModel is what "lowrank svd --save" keeps: all of a result but U.
type svdModel struct {
	*svd.Result
	steps prep.Steps
	names []string // of the columns before they were prepared
}

type svdSettings struct {
	Method     svd.Method `json:"method"`
	Iterations int        `json:"iterations"`
	Converged  bool       `json:"converged"`
	Norm       float64    `json:"norm"`
}

func (m svdModel) save(w io.Writer) error {
	f := modelfile.New(svdKind)
	f.PutSettings("settings", svdSettings{m.Method, m.Iterations, m.Converged, m.Norm})
	m.steps.Put(f, m.names)
	f.PutMatrix("v", m.V)
	f.PutFloats("values", m.Values)
	f.PutFloats("residuals", m.Residuals)
	return f.Write(w)
}

func getSVD(f *modelfile.File) (m svdModel) {
	var set svdSettings
	f.Settings("settings", &set)
	m.Result = &svd.Result{Method: set.Method, Iterations: set.Iterations, Converged: set.Converged, Norm: set.Norm}
	m.steps, m.names = prep.Get(f)
	m.V = f.Matrix("v", m.steps.Width(), modelfile.Any)
	_, k := m.V.Dims()
	m.Values, m.Residuals = f.Floats("values", k), f.Floats("residuals", k)
	return m
}

func applySVD(c *applyCommand, cmd *cobra.Command, r io.Reader) (factor, error) {
	model, err := modelfile.Read(r, svdKind, getSVD)
	if err != nil {
		return factor{}, c.modelError(err)
	}
	m, err := c.readMatrix(cmd, model.steps.Columns, model.names)
	if err != nil {
		return factor{}, err
	}
	x, err := prepared(model.steps, m)
	if err != nil {
		return factor{}, err
	}
	scores, err := model.Project(x)
	return factor{data: scores, rows: m.Rows, cols: matfile.Numbered("SV", len(model.Values))}, m.Explain(model.steps.Locate(err))
}
