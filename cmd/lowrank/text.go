package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/internal/fileio"
	"github.com/lowrank-go/lowrank/internal/matfile"
	"github.com/lowrank-go/lowrank/text"
)

// textFlags are the flags of the three commands that factor a corpus.
type textFlags struct {
	k      int
	corpus corpusFlags
	terms  termFlags
	solver solverFlags
	out    outputFlags
	save   saveFlag
	report textReport
	top    int
}

// register adds the flags, with f's values as their defaults. Things are what k
// counts, usualK is its default, and the rest is for the solver and the output.
func (f *textFlags) register(cmd *cobra.Command, things string, usualK int, tolerance string, outputs ...string) {
	cmd.Flags().IntVarP(&f.k, "rank", "k", 0, fmt.Sprintf("number `K` of %s (default %d, or as many as the corpus allows)", things, usualK))
	f.corpus.register(cmd)
	f.terms.register(cmd)
	f.solver.register(cmd, tolerance)
	f.out.register(cmd, outputs...)
	f.save.register(cmd)
	f.report.register(cmd)
}

// prepare checks the command line and the outputs, and returns the analyzer.
func (f *textFlags) prepare(cmd *cobra.Command, corpus string) (text.Analyzer, error) {
	if cmd.Flags().Changed("rank") && f.k < 1 {
		return text.Analyzer{}, fmt.Errorf("k is %d, but must be from 1 to the number of documents or of terms, whichever is less", f.k)
	}
	if err := f.out.check(f.terms.paths(corpus), f.report.paths(f.save.path)...); err != nil {
		return text.Analyzer{}, err
	}
	return f.terms.analyzer(corpus)
}

// modelFiles returns the model's file if --save was given. It keeps the fields that
// apply is to read.
func (f *textFlags) modelFiles(m textModel) []fileio.Output {
	vocabularyOf(m).Fields = f.corpus.opts.Fields
	return f.save.files(m.Save)
}

// options returns those of a matrix of documents by terms.
func (f *textFlags) options(a text.Analyzer, w text.Weighting) text.Options {
	return text.Options{Analyzer: a, Limits: f.terms.limits, Weighting: w, Progress: f.corpus.progress}
}

func weightingFlag(cmd *cobra.Command, w *text.Weighting) {
	enumFlag(cmd, w, "weighting", "weight of a term in a document", text.TFIDF.String(), text.LogEntropy.String(), text.Count.String())
}

// sayRead tells what was read from a corpus.
func sayRead(cmd *cobra.Command, path, what string, v *text.Vocabulary) {
	cmd.PrintErrf("Read %s from %s; kept %s.\n", what, fileio.DisplayName(path), count(len(v.Terms()), "term"))
}

// documentCount describes the rows of a matrix of documents.
func documentCount(vectors *mat.Dense) string {
	rows, _ := vectors.Dims()
	zero := 0
	for i := range rows {
		if !slices.ContainsFunc(vectors.RawRowView(i), func(x float64) bool { return x != 0 }) {
			zero++
		}
	}
	if zero == 0 {
		return count(rows, "document")
	}
	return fmt.Sprintf("%s (%d with a zero vector)", count(rows, "document"), zero)
}

func termAxis(v *text.Vocabulary) matfile.Axis { return matfile.Axis{Name: "term", Labels: v.Terms()} }

func documentAxis(ids []string) matfile.Axis { return matfile.Axis{Name: "document", Labels: ids} }
