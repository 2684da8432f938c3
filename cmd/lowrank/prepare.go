package main

import (
	"strings"

	"github.com/spf13/cobra"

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
	countFlag(cmd, &f.opts.TopVariable, "top-variable", "then keep the `N` columns of largest variance")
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
