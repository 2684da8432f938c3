package main

import (
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lowrank-go/lowrank/internal/fileio"
	"github.com/lowrank-go/lowrank/internal/matfile"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/internal/prep"
)

// prepFlags are the flags that prepare counts. A command may also set opts.Scale
// and opts.Missing.
type prepFlags struct{ opts prep.Options }

func (f *prepFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.opts.NormalizeRows, "normalize-rows", false, "first scale each row to the median row total")
	flags.BoolVar(&f.opts.Log1p, "log1p", false, "then replace x by log(1 + x)")
	flags.Func("top-variable", "then keep the `N` columns of largest variance", func(text string) (err error) {
		if f.opts.TopVariable, err = strconv.Atoi(text); err != nil || f.opts.TopVariable < 1 {
			return errors.New("must be a number of columns, 1 or more")
		}
		return nil
	})
}

// fit prepares m in place, and returns the steps for a saved model. That also
// needs the names of all the columns, so take m.Cols.Labels first.
func (f *prepFlags) fit(cmd *cobra.Command, m *matfile.Matrix) (prep.Steps, error) {
	if err := f.checkSize(m); err != nil {
		return prep.Steps{}, err
	}
	p := par.New(0)
	defer p.Close()
	steps, data, err := prep.Fit(p, m.Data, f.opts)
	if err != nil {
		return steps, m.Explain(err)
	}
	m.Data = data
	f.narrow(cmd, m, steps.Keep)
	return steps, nil
}

// checkSize refuses a matrix whose prepared copy cannot fit in memory.
func (f *prepFlags) checkSize(m *matfile.Matrix) error {
	if f.opts == (prep.Options{Missing: f.opts.Missing}) {
		return nil
	}
	return mem.Check("preparing the matrix", 2*m.Bytes())
}

// narrow keeps the labels of the kept columns, and says what was done.
func (f *prepFlags) narrow(cmd *cobra.Command, m *matfile.Matrix, kept []int) {
	var done []string
	if f.opts.NormalizeRows {
		done = append(done, "normalised the rows")
	}
	if f.opts.Log1p {
		done = append(done, "took log(1 + x)")
	}
	if kept != nil {
		m.Cols = m.Cols.Select(kept)
		done = append(done, "kept "+count(len(kept), "column")+" of largest variance")
	}
	if f.opts.Scale {
		done = append(done, "scaled the columns")
	}
	if done != nil {
		cmd.PrintErrln("Prepared: " + strings.Join(done, ", ") + ".")
	}
}

// saveFlag is --save. Pass its path to outputFlags.check.
type saveFlag struct{ path string }

func (f *saveFlag) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.path, "save", "", "keep the model in `FILE`, an .npz, for lowrank apply")
	cobra.CheckErr(cmd.MarkFlagFilename("save", "npz"))
}

// write saves the model if --save was given: all of it, or nothing.
func (f *saveFlag) write(save func(io.Writer) error) error {
	if f.path == "" {
		return nil
	}
	return fileio.WriteFile(f.path, save)
}
