package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lowrank-go/lowrank/internal/fileio"
	"github.com/lowrank-go/lowrank/internal/matfile"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/table"
)

// matrixHelp ends the help of every command that reads a matrix.
const matrixHelp = `MATRIX is a Matrix Market, .npy, scipy .npz, CSV or TSV file, a 10x Genomics
folder, or - for standard input. Files may be packed with gzip, bzip2 or zstd.`

// inputFlags are the flags of every command that reads a matrix.
type inputFlags struct{ opts matfile.Options }

func (f *inputFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.opts.Transpose, "transpose", false, "swap rows and columns after reading")
	flags.StringVar(&f.opts.RowLabels, "row-labels", "", "read a label for each row from `FILE`")
	flags.StringVar(&f.opts.ColLabels, "col-labels", "", "read a label for each column from `FILE`")
	flags.StringSliceVar(&f.opts.Triplets, "triplets", nil, "read a long table, with a line for each entry, from the columns `ROW,COL[,VALUE]`")
	t := &f.opts.Table
	flags.StringSliceVar(&t.Columns, "columns", nil, "use only these `COLUMNS`: names, positions, or ranges such as 2-5")
	flags.StringSliceVar(&t.Exclude, "exclude", nil, "leave out these `COLUMNS`")
	flags.StringSliceVar(&t.Labels, "label-columns", nil, "take these `COLUMNS` of a table as labels, even if they hold numbers")
	addChoice(cmd, "header", "whether a table has a header", []string{"auto", "yes", "no"}, func(choice string) error {
		t.Header = map[string]table.Header{"auto": table.DetectHeader, "yes": table.WithHeader, "no": table.NoHeader}[choice]
		return nil
	})
	naturalFlag(cmd, &t.Skip, "skip", "pass over the first `N` lines of a table")
	flags.Func("separator", "the `CHARACTER` between a table's fields, or tab or space (default: detected)", func(text string) error {
		text = cmp.Or(map[string]string{"tab": "\t", `\t`: "\t", "space": " ", "comma": ",", "semicolon": ";", "::": ":"}[strings.ToLower(text)], text)
		if len(text) != 1 || strings.ContainsAny(text, "\"\r\n0123456789.+-eE") {
			return errors.New("must be tab, space, or one character that is not part of a number")
		}
		t.Separator = text[0]
		return nil
	})
	flags.Func("decimal", "a table's decimal `MARK`: point or comma (default: detected)", func(text string) error {
		if t.Decimal = map[string]byte{"point": '.', ".": '.', "comma": ',', ",": ','}[strings.ToLower(text)]; t.Decimal == 0 {
			return errors.New("choose from point, comma")
		}
		return nil
	})
	flags.Func("encoding", "`NAME` of the encoding of text, such as windows-1252 or gbk (default utf-8)", func(name string) error {
		f.opts.Encoding = name
		_, err := fileio.Text(nil, name)
		return err
	})
	flags.StringVar(&f.opts.Array, "array", "", "read the array `NAME` of an .npz file that has several")
	// Ids come in no order that a file of labels could follow.
	for _, name := range []string{"label-columns", "row-labels", "col-labels"} {
		cmd.MarkFlagsMutuallyExclusive("triplets", name)
	}
}

// paths returns the files that read opens, for outputFlags.check.
func (f *inputFlags) paths(path string) []string { return matfile.Inputs(path, f.opts) }

// read reads a matrix and says what it found. Pass a solver's error to the
// matrix's Explain method, which names cells as the user knows them.
func (f *inputFlags) read(cmd *cobra.Command, path string) (*matfile.Matrix, error) {
	if n := len(f.opts.Triplets); n == 1 || n > 3 {
		return nil, usagef("--triplets takes two or three columns, as in --triplets user,film,rating")
	}
	bar := newProgress("Reading")
	opts := f.opts
	opts.Progress = bar.read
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

// The peak memory of each solver, in float64 arrays the size of both factors.
const (
	svdCopies = 3
	nmfCopies = 7
)

// fitRank lowers a k that the user did not give to fit m, and checks the size of
// an SVD.
func fitRank(cmd *cobra.Command, m *matfile.Matrix, k *int) error {
	if rows, cols := m.Data.Dims(); !cmd.Flags().Changed("rank") {
		*k = min(*k, rows, cols)
	}
	return checkSize(m, *k, svdCopies)
}

// checkSize refuses a k that m does not allow, and a job that cannot fit in memory.
func checkSize(m *matfile.Matrix, k int, copies float64) error {
	rows, cols := m.Data.Dims()
	if err := operand.CheckRank(rows, cols, k); err != nil {
		return err
	}
	job := fmt.Sprintf("k = %d on a %d x %d matrix", k, rows, cols)
	return mem.Check(job, m.Bytes()+copies*8*(float64(rows)+float64(cols))*float64(k))
}
