package main

import (
	"cmp"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/lowrank-go/lowrank/internal/fileio"
	"github.com/lowrank-go/lowrank/internal/matfile"
	"github.com/lowrank-go/lowrank/text"
	"github.com/lowrank-go/lowrank/text/wordvec"
)

func init() { register(newWordvec) }

const vectorsFile = "vectors.txt"

type wordvecCommand struct {
	textFlags
	opts wordvec.Options
}

func newWordvec() *cobra.Command {
	var c wordvecCommand
	cmd := &cobra.Command{
		Use:   "wordvec TEXT",
		Short: "Word vectors from counts of nearby words",
		Long: `Count the pairs of nearby words in each document of a corpus, weight them by
positive pointwise mutual information (PPMI), and factor that matrix. --out
writes the vectors in the text format of word2vec, which gensim reads, and as a
matrix too if --format is given.

` + corpusHelp,
		Example: `  lowrank wordvec wiki.txt.gz -k 300 --out wiki --save wiki.npz
  lowrank similar wiki.npz violin
  lowrank similar wiki.npz king woman --minus man`,
		Args: operands("TEXT"),
		RunE: c.run,
	}
	c.terms = termFlags{stopWords: noStopWords, limits: text.Limits{MinCount: text.DefaultMinCount, MaxTerms: text.DefaultMaxTerms}}
	tolerance := fmt.Sprintf("relative error of the singular values (default %v)", wordvec.DefaultTol)
	c.register(cmd, "dimensions", wordvec.DefaultK, tolerance, vectorsFile, "vectors")
	c.opts.Window = text.DefaultWindow
	countFlag(cmd, &c.opts.Window, "window", "count words up to `N` apart")
	flags := cmd.Flags()
	flags.BoolVar(&c.opts.Flat, "flat", false, "count far pairs as much as near ones")
	shareFlag(cmd, &c.opts.Thin, "thin", fmt.Sprintf("thin out words above this `SHARE` of the text; 1 keeps all (default %v)", text.DefaultThin))
	shareFlag(cmd, &c.opts.Smoothing, "smoothing", fmt.Sprintf("raise the counts of contexts to this `POWER` (default %v)", wordvec.DefaultSmoothing))
	flags.Float64Var(&c.opts.Shift, "shift", 1, "subtract the logarithm of `N` from the mutual information")
	flags.Float64Var(&c.opts.Power, "power", wordvec.DefaultPower, "weight each dimension by its singular value to the power `P`, from 0 to 1")
	return cmd
}

type wordvecResult struct {
	Values    []float64 `json:"values"`
	Converged bool      `json:"converged"`
	Words     int       `json:"words"`
	Terms     int       `json:"terms"`
	NonZeros  int       `json:"nonzeros"`
	Density   float64   `json:"density"`
	Share     float64   `json:"share"`
}

func (c *wordvecCommand) run(cmd *cobra.Command, args []string) (err error) {
	opts := c.opts
	switch {
	case opts.Window > text.MaxWindow:
		return usagef("--window is %d, but must be from 1 to %d", opts.Window, text.MaxWindow)
	case !(opts.Shift >= 1):
		return usagef("--shift is %v, but must be at least 1", opts.Shift)
	case !(opts.Power >= 0 && opts.Power <= 1):
		return usagef("--power is %v, but must be from 0 to 1", opts.Power)
	}
	if opts.Analyzer, err = c.prepare(cmd, args[0]); err != nil {
		return err
	}
	opts.Power = cmp.Or(opts.Power, -1) // the library's way to ask for zero
	opts.Limits, opts.Tol, opts.Seed, opts.Progress = c.terms.limits, c.solver.tol, c.solver.seed, c.corpus.progress
	m, fitErr := wordvec.Fit(cmd.Context(), c.corpus.open(args[0]), c.k, opts)
	if c.corpus.finish(); failed(fitErr) {
		return fitErr
	}
	sayRead(cmd, args[0], count(m.Words, "word"), m.Vocabulary)
	if err := c.write(cmd, m); err != nil {
		return err
	}
	if err := c.report.wordvec(m, opts); err != nil {
		return err
	}
	terms := m.Vectors.Rows
	result := wordvecResult{m.Values, m.Converged, m.Words, terms, m.NonZeros, m.Density(), m.Share()}
	return cmp.Or(c.out.print(cmd, result, func(w io.Writer) {
		fmt.Fprintf(w, "The %d x %d PPMI matrix has %s: %.2f%% of it is zero.\n", terms, terms, count(m.NonZeros, "non-zero"), 100*(1-m.Density()))
		fmt.Fprintf(w, "With k = %d, the vectors keep %.2f%% of its squared norm.\n\n", len(m.Values), 100*m.Share())
		printValues(w, m.Values, m.Norm)
	}), fitErr)
}

func (c *wordvecCommand) write(cmd *cobra.Command, m *wordvec.Model) error {
	if c.out.dir != "" {
		if err := fileio.WriteFile(c.out.path(vectorsFile), m.WriteText); err != nil {
			return err
		}
	}
	if cmd.Flags().Changed("format") {
		if err := c.out.write(factor{"vectors", m.Vectors, termAxis(m.Vocabulary), matfile.Numbered(dimPrefix, len(m.Values))}); err != nil {
			return err
		}
	}
	return c.saveModel(m)
}
