package main

import (
	"os"
	"reflect"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/internal/modelfile"
	"github.com/lowrank-go/lowrank/internal/prep"
	"github.com/lowrank-go/lowrank/svd"
)

// The file must never be written again: it stands for the models that users keep.
// The figures are numpy's, for the same preparation of usarrests.csv.
func TestSVDVersion1OpensWhole(t *testing.T) {
	f, err := os.Open("../../testdata/models/svd-v1.npz")
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	m, err := modelfile.Read(f, svdKind, getSVD)
	if err != nil {
		t.Fatal(err)
	}
	v := mat.NewDense(3, 2, []float64{0.365876403043, 0.845895386291, 0.753727997384, -0.513923423504, 0.545919924215, 0.142631378827})
	numbers := append([]float64{m.Norm}, append(m.Values, m.Residuals...)...)
	if !mat.EqualApprox(m.V, v, 1e-11) || !floats.EqualApprox(numbers, []float64{39.800048112072, 39.661818651008, 2.938144332175, 0, 0}, 1e-11) ||
		m.Method != svd.Direct || m.Iterations != 1 || !m.Converged {
		t.Errorf("got %+v, with V %v", m.Result, m.V)
	}
	steps := prep.Steps{Columns: 4, RowTotal: 257.45, Log1p: true, Keep: []int{0, 2, 3}}
	if !reflect.DeepEqual(m.steps, steps) || !reflect.DeepEqual(m.names, []string{"Murder", "Assault", "UrbanPop", "Rape"}) {
		t.Errorf("got %+v, %q", m.steps, m.names)
	}
}
