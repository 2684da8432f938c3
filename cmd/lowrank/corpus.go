package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/internal/fileio"
	"github.com/lowrank-go/lowrank/internal/matfile"
	"github.com/lowrank-go/lowrank/text"
)

// corpusHelp ends the help of every command that reads a corpus.
const corpusHelp = `The corpus is a file with a document on each line, JSON Lines, a CSV or TSV
file with a header, a folder of text files, or - for standard input. Files may
be packed with gzip, bzip2 or zstd.`

// corpusFlags say how to read a corpus.
type corpusFlags struct {
	opts   text.FileOptions
	format string
	bar    *progress
	stage  text.Stage
	// ballast is never touched. It spares a small job the many collections of a
	// heap that starts at 4 MB, which are a tenth of its time.
	ballast []byte
}

func (f *corpusFlags) register(cmd *cobra.Command) {
	f.registerFields(cmd)
	cmd.Flags().StringVar(&f.opts.Encoding, "encoding", "", "`NAME` of the text's encoding, such as windows-1252 or gbk (default utf-8)")
}

// registerFields adds the flags that no reader of matrices has.
func (f *corpusFlags) registerFields(cmd *cobra.Command) {
	choiceFlag(cmd, &f.format, "corpus-format", "how the corpus is laid out",
		"auto", string(text.Lines), string(text.JSON), string(text.CSV), string(text.Tabs))
	cmd.Flags().StringSliceVar(&f.opts.Fields.Text, "text-field", nil, "`NAMES` of the JSON fields or CSV columns that hold the text (default text)")
	cmd.Flags().StringVar(&f.opts.Fields.ID, "id-field", "", "`NAME` of the one that holds the id (default id, or else the position)")
}

// open returns the corpus, and shows the progress of reading it. Call finish
// before printing anything else.
func (f *corpusFlags) open(path string) text.Corpus {
	opts := f.opts
	if f.format != "auto" {
		opts.Format = text.Format(f.format)
	}
	f.bar, f.ballast = newProgress("Reading"), make([]byte, 32<<20)
	opts.Progress = func(done, total int64) {
		const steps = 1000
		if total > 0 {
			f.bar.set(int(steps*done/total), steps)
		} else {
			f.bar.set(int(done>>10), 0)
		}
	}
	return text.Open(path, opts)
}

// progress carries the bar on from reading to factoring.
func (f *corpusFlags) progress(p text.Progress) {
	if p.Stage != text.Factoring {
		return
	}
	if f.stage != p.Stage {
		f.finish()
		f.stage, f.bar = p.Stage, newProgress("Factoring")
	}
	f.bar.set(p.Done, 0)
}

func (f *corpusFlags) finish() { f.bar.finish() }

// termFlags say which terms the words of a corpus become.
type termFlags struct {
	stopWords string
	stem      string
	limits    text.Limits
}

// The values of --stop-words that are not files.
const (
	englishStopWords = "english"
	noStopWords      = "none"
)

// register adds the flags, with f's values as their defaults.
func (f *termFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.stopWords, "stop-words", f.stopWords, "words to leave out: english, none, or a `FILE` of them")
	flags.StringVar(&f.stem, "stem", "", "reduce words to their stems in a `LANGUAGE`, such as english")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("stem", cobra.FixedCompletions(text.Languages(), cobra.ShellCompDirectiveNoFileComp)))
	countFlag(cmd, &f.limits.MinDF, "min-df", "keep terms that are in at least `N` documents")
	shareFlag(cmd, &f.limits.MaxDF, "max-df", "keep terms that are in at most this `SHARE` of the documents (default 1)")
	countFlag(cmd, &f.limits.MinCount, "min-count", "keep terms that occur at least `N` times")
	countFlag(cmd, &f.limits.MaxTerms, "max-words", "keep only the `N` commonest terms")
}

// files returns the corpus and any file of stop words, for outputFlags.check.
func (f *termFlags) files(corpus string) []string { return []string{corpus, f.stopWords} }

// analyzer reads the stop words.
func (f *termFlags) analyzer(corpus string) (a text.Analyzer, err error) {
	a.Stem = strings.ToLower(f.stem)
	if a.Stem != "" && !slices.Contains(text.Languages(), a.Stem) {
		return a, usagef("--stem is %q: choose from %s", f.stem, strings.Join(text.Languages(), ", "))
	}
	switch strings.ToLower(f.stopWords) {
	case englishStopWords:
		a.StopWords = text.EnglishStopWords()
	case noStopWords:
		a.StopWords = []string{}
	default:
		if f.stopWords == fileio.Stdin && corpus == fileio.Stdin {
			return a, usagef("the corpus and the stop words cannot both come from standard input")
		}
		if a.StopWords, err = text.ReadStopWords(f.stopWords); err != nil {
			return a, fmt.Errorf("--stop-words: %w", err)
		}
	}
	return a, nil
}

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
	if err := f.out.check(f.terms.files(corpus), f.report.files(f.save.path)...); err != nil {
		return text.Analyzer{}, err
	}
	return f.terms.analyzer(corpus)
}

// saveModel writes the model if --save was given, with the fields that apply is to read.
func (f *textFlags) saveModel(m textModel) error {
	vocabularyOf(m).Fields = f.corpus.opts.Fields
	return f.save.write(m.Save)
}

// together runs the steps at once, since each mostly keeps one processor busy or
// waits for the disk. It returns the first of their errors.
func together(steps ...func() error) error {
	errs := make([]error, len(steps))
	var running sync.WaitGroup
	for i, step := range steps {
		running.Go(func() { errs[i] = step() })
	}
	running.Wait()
	return cmp.Or(errs...)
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

// abridge joins the first n of the names on one line, and says how many more there are.
func abridge(names []string, n int) string {
	list := strings.Join(strings.Fields(strings.Join(names[:min(n, len(names))], ", ")), " ")
	if len(names) <= n {
		return list
	}
	return fmt.Sprintf("%s and %d more", list, len(names)-n)
}

// printValues prints the leading singular values with their shares of the squared
// norm, and the last.
func printValues(w io.Writer, values []float64, norm float64) {
	const shown = 10
	fmt.Fprintln(w, "dimension\tvalue\tshare\tcumulative")
	total := 0.0
	for i, s := range values {
		share := 0.0
		if norm > 0 {
			share = 100 * (s / norm) * (s / norm)
		}
		switch total += share; {
		case i < shown || i == len(values)-1:
			fmt.Fprintf(w, "%d\t%.6g\t%.2f%%\t%.2f%%\n", i+1, s, share, total)
		case i == shown:
			fmt.Fprintln(w, "...\t\t\t")
		}
	}
}
