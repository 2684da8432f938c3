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

const vectorsFile = "vectors.txt"

type wordvecCommand struct {
	textFlags
	opts wordvec.Options
}

func newWordvecCommand() *cobra.Command {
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
	o := &c.opts
	o.Window, o.Thin, o.Smoothing, o.Shift, o.Power = text.DefaultWindow, text.DefaultThin, wordvec.DefaultSmoothing, 1, wordvec.DefaultPower
	rangeFlag(cmd, &o.Window, "window", "count words up to `N` apart", 1, text.MaxWindow)
	cmd.Flags().BoolVar(&o.Flat, "flat", false, "count far pairs as much as near ones")
	shareFlag(cmd, &o.Thin, "thin", "thin out words above this `SHARE` of the text; 1 keeps all")
	shareFlag(cmd, &o.Smoothing, "smoothing", "raise the counts of contexts to this `POWER`")
	numberFlag(cmd, &o.Shift, "shift", "subtract the logarithm of `N` from the mutual information",
		"a number, 1 or more", func(x float64) bool { return x >= 1 })
	numberFlag(cmd, &o.Power, "power", "weight each dimension by its singular value to the power `P`, from 0 to 1",
		"a number from 0 to 1", func(x float64) bool { return x >= 0 && x <= 1 })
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
	figures, err := c.report.wordvec(m, opts)
	if err != nil {
		return err
	}
	if err := writeAll(c.files(cmd, m), c.modelFiles(m), figures); err != nil {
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

func (c *wordvecCommand) files(cmd *cobra.Command, m *wordvec.Model) (files []fileio.Output) {
	if c.out.dir == "" {
		return nil
	}
	if cmd.Flags().Changed("format") {
		files = c.out.files(factor{"vectors", m.Vectors, termAxis(m.Vocabulary), matfile.Numbered(dimPrefix, len(m.Values))})
	}
	return append(files, fileio.Output{Path: c.out.path(vectorsFile), Write: m.WriteText})
}
