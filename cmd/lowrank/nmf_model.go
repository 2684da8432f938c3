package main

import (
	"io"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/internal/matfile"
	"github.com/lowrank-go/lowrank/internal/modelfile"
	"github.com/lowrank-go/lowrank/internal/prep"
	"github.com/lowrank-go/lowrank/nmf"
)

const nmfKind = "nmf"

// An nmfModel is what "lowrank nmf --save" keeps.
type nmfModel struct {
	nmf.Model
	weights  []float64
	unstored bool // whether unstored cells are missing
	steps    prep.Steps
	names    []string // of the columns before they were prepared
}

type nmfSettings struct {
	Loss     nmf.Loss `json:"loss"`
	Unstored bool     `json:"unstored"`
}

func (m nmfModel) save(w io.Writer) error {
	f := modelfile.New(nmfKind)
	f.PutSettings("settings", nmfSettings{m.Loss, m.unstored})
	m.steps.Put(f, m.names)
	f.PutMatrix("h", m.H)
	f.PutFloats("weights", m.weights)
	if m.Penalty != nil {
		f.PutMatrix("penalty", m.Penalty)
	}
	return f.Write(w)
}

func getNMF(f *modelfile.File) (m nmfModel) {
	var set nmfSettings
	f.Settings("settings", &set)
	m.Loss, m.unstored = set.Loss, set.Unstored
	m.steps, m.names = prep.Get(f)
	m.H = f.Matrix("h", modelfile.Any, m.steps.Width())
	k, _ := m.H.Dims()
	m.weights = f.Floats("weights", k)
	if f.Has("penalty") {
		m.Penalty = f.Matrix("penalty", 3, k)
	}
	f.Check(f.Err() != nil || mat.Min(m.H) >= 0 && (m.Penalty == nil || mat.Min(m.Penalty) >= 0), "h or penalty has a negative entry")
	return m
}

func applyNMF(c *applyCommand, cmd *cobra.Command, r io.Reader) (factor, error) {
	model, err := modelfile.Read(r, nmfKind, getNMF)
	if err != nil {
		return factor{}, c.modelError(err)
	}
	m, err := c.readMatrix(cmd, model.steps.Columns, model.names)
	if err != nil {
		return factor{}, err
	}
	model.steps.Missing = m.Missing > 0
	x, err := prepared(model.steps, m)
	if err != nil {
		return factor{}, err
	}
	w, err := model.Project(cmd.Context(), x, nmf.ProjectOptions{Missing: missingCells(m, model.unstored)})
	return factor{data: w, rows: m.Rows, cols: matfile.Numbered("F", len(model.weights))}, m.Explain(model.steps.Locate(err))
}
