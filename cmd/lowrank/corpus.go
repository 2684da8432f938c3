package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lowrank-go/lowrank/internal/fileio"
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
	f.bar = newProgress("Reading")
	opts.Progress = f.bar.read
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

// paths returns the corpus and any file of stop words, for outputFlags.check.
func (f *termFlags) paths(corpus string) []string { return []string{corpus, f.stopWords} }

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
