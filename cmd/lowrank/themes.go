package main

import (
	"cmp"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/lowrank-go/lowrank/internal/matfile"
	"github.com/lowrank-go/lowrank/nmf"
	"github.com/lowrank-go/lowrank/text"
	"github.com/lowrank-go/lowrank/text/themes"
)

type themesCommand struct {
	textFlags
	opts themes.Options
}

func newThemesCommand() *cobra.Command {
	var c themesCommand
	cmd := &cobra.Command{
		Use:   "themes CORPUS",
		Short: "The themes of a corpus, by NMF",
		Long: `Find K themes in a corpus by the non-negative factorization W H of its weighted
matrix, and print each theme's top words and documents. --json also gives each
document's top themes.

` + corpusHelp,
		Example: `  lowrank themes articles.jsonl.gz -k 10
  lowrank themes reviews.csv --text-field title,review --stem english --out themes`,
		Args: operands("CORPUS"),
		RunE: c.run,
	}
	c.terms, c.top = termFlags{stopWords: englishStopWords, limits: text.Limits{MinDF: text.DefaultMinDF}}, 10
	c.register(cmd, "themes", themes.DefaultK, "relative change of the loss at which to stop (default 1e-4)", "w", "h")
	weightingFlag(cmd, &c.opts.Weighting)
	enumFlag(cmd, &c.opts.Loss, "loss", "what to minimise", nmf.Frobenius.String(), nmf.KullbackLeibler.String())
	countFlag(cmd, &c.opts.MaxIter, "max-iter", "stop after `N` iterations (default 2000)")
	restartsFlag(cmd, &c.opts.Restarts)
	countFlag(cmd, &c.top, "top", "list `N` words and documents for each theme")
	return cmd
}

func (c *themesCommand) run(cmd *cobra.Command, args []string) error {
	analyzer, err := c.prepare(cmd, args[0])
	if err != nil {
		return err
	}
	opts := c.opts
	opts.Options, opts.Tol, opts.Seed = c.options(analyzer, opts.Weighting), c.solver.tol, c.solver.seed
	m, fitErr := themes.Fit(cmd.Context(), c.report.watch(c.corpus.open(args[0])), c.k, opts)
	if c.corpus.finish(); failed(fitErr) {
		return fitErr
	}
	sayRead(cmd, args[0], documentCount(m.Factors.W), m.Vectorizer.Vocabulary)
	axis := themeAxis(m)
	factors := c.out.files(factor{"w", m.Factors.W, documentAxis(m.IDs), axis}, factor{"h", m.Factors.H, axis, termAxis(m.Vectorizer.Vocabulary)})
	if err := writeAll(factors, c.modelFiles(m), c.report.themes(c, m)); err != nil {
		return err
	}
	result := c.result(m)
	return cmp.Or(c.out.print(cmd, result, result.summarize), fitErr)
}

func themeAxis(m *themes.Model) matfile.Axis {
	return matfile.Numbered(themePrefix, len(m.Factors.Weights))
}

// In JSON, themes are numbered from 1 as they are printed.
type (
	themesResult struct {
		Themes        []themeResult    `json:"themes"`
		Documents     []documentThemes `json:"documents"`
		RelativeError float64          `json:"relative_error"`
		Converged     bool             `json:"converged"`
	}
	themeResult struct {
		themeWeight
		// Size is the number of documents that have more of this theme than of any other.
		Size      int          `json:"size"`
		Terms     []text.Match `json:"terms"`
		Documents []text.Match `json:"documents"`
	}
	documentThemes struct {
		ID     string        `json:"id"`
		Themes []themeWeight `json:"themes"`
	}
	themeWeight struct {
		Theme  int     `json:"theme"`
		Weight float64 `json:"weight"`
	}
)

func (c *themesCommand) result(m *themes.Model) themesResult {
	const themesPerDocument = 3
	r := themesResult{RelativeError: m.Factors.RelativeError, Converged: m.Factors.Converged}
	for i, weight := range m.Factors.Weights {
		r.Themes = append(r.Themes, themeResult{themeWeight{i + 1, weight}, 0, m.TopTerms(i, c.top), m.TopDocuments(i, c.top)})
	}
	for i, id := range m.IDs {
		doc := documentThemes{id, []themeWeight{}}
		for rank, theme := range m.TopThemes(i, themesPerDocument) {
			doc.Themes = append(doc.Themes, themeWeight{theme.Index + 1, theme.Value})
			if rank == 0 {
				r.Themes[theme.Index].Size++
			}
		}
		r.Documents = append(r.Documents, doc)
	}
	return r
}

func (r themesResult) summarize(w io.Writer) {
	for _, theme := range r.Themes {
		if theme.Weight == 0 {
			fmt.Fprintf(w, "Theme %d is empty: the corpus has no use for so many.\n\n", theme.Theme)
			continue
		}
		fmt.Fprintf(w, "Theme %d: weight %.4g, the main theme of %s\n", theme.Theme, theme.Weight, count(theme.Size, "document"))
		fmt.Fprintf(w, "  words\t%s\n  documents\t%s\n\n", joinMatches(theme.Terms), joinMatches(theme.Documents))
	}
	fmt.Fprintf(w, "Relative error %.4g.\n", r.RelativeError)
}

func joinMatches(matches []text.Match) string {
	names := make([]string, len(matches))
	for i, m := range matches {
		names[i] = m.Name
	}
	return abridge(names, len(names))
}
