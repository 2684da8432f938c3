package pca

import (
	"fmt"
	"io"
	"slices"

	"github.com/lowrank-go/lowrank/internal/modelfile"
	"github.com/lowrank-go/lowrank/internal/prep"
	"github.com/lowrank-go/lowrank/svd"
)

const kind = "pca"

type settings struct {
	Method     svd.Method `json:"method"`
	Iterations int        `json:"iterations"`
	Converged  bool       `json:"converged"`
}

// Save writes all of the model but its Scores, as an .npz file that [Load], numpy
// and "lowrank apply" read. Equal models give equal bytes.
func (m *Model) Save(w io.Writer) error {
	if m.Names != nil && len(m.Names) != m.steps.Columns {
		return fmt.Errorf("pca: there are %d names for %d columns", len(m.Names), m.steps.Columns)
	}
	f := modelfile.New(kind)
	f.PutSettings("settings", settings{m.Method, m.Iterations, m.Converged})
	m.steps.Put(f, m.Names)
	f.PutMatrix("rotation", m.Rotation)
	f.PutFloats("sdev", m.StdDev)
	f.PutFloats("proportion", m.Proportion)
	f.PutFloats("residuals", m.Residuals)
	optional := func(name string, v []float64) {
		if v != nil {
			f.PutFloats(name, v)
		}
	}
	optional("center", m.Center)
	optional("scale", m.Scale)
	optional("whitening", m.whitening)
	f.PutInts("constant", m.Constant)
	if err := f.Write(w); err != nil {
		return fmt.Errorf("pca: %w", err)
	}
	return nil
}

// Load reads a model that [Model.Save] or "lowrank pca --save" wrote, in this
// release or an earlier one.
func Load(r io.Reader) (*Model, error) {
	m, err := modelfile.Read(r, kind, get)
	if err != nil {
		return nil, fmt.Errorf("pca: %w", err)
	}
	return m, nil
}

func get(f *modelfile.File) *Model {
	var set settings
	f.Settings("settings", &set)
	m := &Model{Method: set.Method, Iterations: set.Iterations, Converged: set.Converged}
	m.steps, m.Names = prep.Get(f)
	m.Kept = m.steps.Keep
	m.Rotation = f.Matrix("rotation", m.steps.Width(), modelfile.Any)
	vars, k := m.Rotation.Dims()
	m.StdDev, m.Proportion, m.Residuals = f.Floats("sdev", k), f.Floats("proportion", k), f.Floats("residuals", k)
	m.Cumulative = cumulative(m.Proportion)
	optional := func(name string, n int) []float64 {
		if !f.Has(name) {
			return nil
		}
		return f.Floats(name, n)
	}
	m.Center, m.Scale, m.whitening = optional("center", vars), optional("scale", vars), optional("whitening", k)
	m.Constant = append(m.Constant, f.Ints("constant", modelfile.Any)...)
	f.Check(!slices.ContainsFunc(m.Scale, func(s float64) bool { return s <= 0 }), "scale is not positive")
	f.Check(!slices.ContainsFunc(m.Constant, func(j int) bool { return j < 0 || j >= vars }), "constant is out of range")
	return m
}
