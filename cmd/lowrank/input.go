package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lowrank-go/lowrank/internal/fileio"
	"github.com/lowrank-go/lowrank/internal/matfile"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/operand"
)

// matrixHelp ends the help of every command that reads a matrix.
const matrixHelp = `MATRIX is a Matrix Market, .npy, scipy .npz, CSV or TSV file, a 10x Genomics
folder, or - for standard input. Files may be packed with gzip, bzip2 or zstd.`

// inputFlags are the flags of every command that reads a matrix.
type inputFlags struct{ opts matfile.Options }

func (f *inputFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.opts.Transpose, "transpose", false, "swap rows and columns after reading")
}

// files returns the files that read opens, for outputFlags.check.
func (f *inputFlags) files(path string) []string { return matfile.Inputs(path, f.opts) }

// read reads a matrix and says what it found. Pass a solver's error to the
// matrix's Explain method, which names cells as the user knows them.
func (f *inputFlags) read(cmd *cobra.Command, path string) (*matfile.Matrix, error) {
	bar := newProgress("Reading")
	opts := f.opts
	opts.Progress = func(done, total int64) { bar.set(int(done>>10), int(total>>10)) }
	m, err := matfile.Read(path, opts)
	bar.finish()
	if err != nil {
		return nil, err
	}
	rows, cols := m.Data.Dims()
	read := fmt.Sprintf("Read %s and %s from %s", count(rows, "row"), count(cols, "column"), fileio.DisplayName(path))
	cmd.PrintErrln(strings.Join(append([]string{read}, m.Notes...), "; ") + ".")
	return m, nil
}

// checkSize refuses a k that m does not allow, and a job that cannot fit in
// memory. Copies is how many float64 arrays the size of both factors the solver
// holds at its peak.
func checkSize(m *matfile.Matrix, k int, copies float64) error {
	rows, cols := m.Data.Dims()
	if err := operand.CheckRank(rows, cols, k); err != nil {
		return err
	}
	job := fmt.Sprintf("k = %d on a %d x %d matrix", k, rows, cols)
	return mem.Check(job, m.Bytes()+copies*8*(float64(rows)+float64(cols))*float64(k))
}
