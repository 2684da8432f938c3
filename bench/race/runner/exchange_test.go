package main

import (
	"os"
	"path/filepath"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/bench/workload"
	"github.com/lowrank-go/lowrank/internal/operand"
)

func TestExchange(t *testing.T) {
	for _, a := range []mat.Matrix{workload.Text(7, 30), workload.Decay(7, 30)} {
		folder := filepath.Join(t.TempDir(), "matrix")
		if err := save(folder, a); err != nil {
			t.Fatal(err)
		}
		if got, err := load(folder); err != nil || !mat.Equal(got, a) {
			t.Errorf("a %T did not load as it was saved: %v", a, err)
		}
		if err := os.WriteFile(filepath.Join(folder, "shape"), []byte("7 30 32 1\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := load(folder); err != nil || !operand.Is32(got) || !mat.EqualApprox(got, a.T(), 1e-7) {
			t.Errorf("a %T did not load as its transpose in float32: %v", a, err)
		}
	}
}
