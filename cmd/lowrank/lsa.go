package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lowrank-go/lowrank/internal/fileio"
	"github.com/lowrank-go/lowrank/internal/matfile"
	"github.com/lowrank-go/lowrank/text"
	"github.com/lowrank-go/lowrank/text/lsa"
)

type lsaCommand struct {
	textFlags
	weighting text.Weighting
	dims      []int
	scaled    bool
}

func newLSACommand() *cobra.Command {
	var c lsaCommand
	cmd := &cobra.Command{
		Use:   "lsa CORPUS",
		Short: "Latent semantic analysis: terms and documents in one space",
		Long: `Place the terms and the documents of a corpus in one space of K dimensions, by
the SVD of their weighted matrix, and cluster them by their signs.

` + corpusHelp,
		Example: `  lowrank lsa articles.jsonl.gz -k 100 --save articles.npz
  lowrank search articles.npz "interest rates"
  lowrank lsa titles.txt -k 3 --weighting count --stop-words stop.txt --out space`,
		Args: operands("CORPUS"),
		RunE: c.run,
	}
	c.terms, c.top = termFlags{stopWords: englishStopWords, limits: text.Limits{MinDF: text.DefaultMinDF}}, 10
	c.register(cmd, "dimensions", lsa.DefaultK, "residual of each dimension, relative to its value (default 1e-8)", "terms", "documents")
	weightingFlag(cmd, &c.weighting)
	cmd.Flags().BoolVar(&c.scaled, "scaled", false, "multiply the vectors of --out by the singular values")
	cmd.Flags().IntSliceVar(&c.dims, "cluster-dims", nil, "cluster by the signs of these `DIMENSIONS` (default 2,3)")
	countFlag(cmd, &c.top, "top", "label each cluster with up to `N` terms")
	return cmd
}

func (c *lsaCommand) run(cmd *cobra.Command, args []string) error {
	analyzer, err := c.prepare(cmd, args[0])
	if err != nil {
		return err
	}
	// Clusters checks these too, but only after the work is done.
	for i, d := range c.dims {
		if k := cmp.Or(c.k, lsa.DefaultK); d < 1 || d > k || slices.Contains(c.dims[:i], d) {
			return usagef("--cluster-dims must be different dimensions from 1 to %d", k)
		}
	}
	opts := lsa.Options{Options: c.options(analyzer, c.weighting), Tol: c.solver.tol, Seed: c.solver.seed}
	m, fitErr := lsa.Fit(cmd.Context(), c.report.watch(c.corpus.open(args[0])), c.k, opts)
	if c.corpus.finish(); failed(fitErr) {
		return fitErr
	}
	_, documents := m.Documents()
	sayRead(cmd, args[0], documentCount(documents), m.Vectorizer.Vocabulary)
	if c.dims == nil {
		c.dims = m.DefaultDims()
	}
	clusters, err := m.Clusters(c.dims...)
	if err != nil {
		return err
	}
	if err := writeAll(c.files(m), c.modelFiles(m), c.report.lsa(c, m, clusters)); err != nil {
		return err
	}
	result := c.result(m, clusters)
	return cmp.Or(c.out.print(cmd, result, func(w io.Writer) {
		printValues(w, m.Values, m.Norm)
		result.printClusters(w)
	}), fitErr)
}

func (c *lsaCommand) files(m *lsa.Model) []fileio.Output {
	ids, documents := m.Documents()
	terms, dims := m.Terms, matfile.Numbered(dimPrefix, len(m.Values))
	if c.scaled {
		terms, documents = m.Scaled(terms), m.Scaled(documents)
	}
	return c.out.files(factor{"terms", terms, termAxis(m.Vectorizer.Vocabulary), dims}, factor{"documents", documents, documentAxis(ids), dims})
}

type lsaResult struct {
	Values      []float64      `json:"values"`
	Residuals   []float64      `json:"residuals"`
	Converged   bool           `json:"converged"`
	Share       float64        `json:"share"`
	Documents   int            `json:"documents"`
	Terms       int            `json:"terms"`
	ClusterDims []int          `json:"cluster_dims"`
	Clusters    []namedCluster `json:"clusters"`
}

// A namedCluster has every document of an lsa.Cluster, and its leading terms.
type namedCluster struct {
	Signs      string   `json:"signs"`
	Documents  []string `json:"documents"`
	Borderline []string `json:"borderline"`
	Terms      []string `json:"terms"`
}

func (c *lsaCommand) result(m *lsa.Model, clusters []lsa.Cluster) lsaResult {
	ids, _ := m.Documents()
	docs, terms := documentAxis(ids), termAxis(m.Vectorizer.Vocabulary)
	r := lsaResult{m.Values, m.Residuals, m.Converged, m.Share(), len(ids), len(terms.Labels), c.dims, []namedCluster{}}
	for _, x := range clusters {
		label := terms.Select(x.Terms[:min(c.top, len(x.Terms))]).Labels
		r.Clusters = append(r.Clusters, namedCluster{x.Signs, docs.Select(x.Documents).Labels, docs.Select(x.Borderline).Labels, label})
	}
	return r
}

func (r lsaResult) printClusters(w io.Writer) {
	const shown = 5
	if len(r.Clusters) == 0 {
		return
	}
	fmt.Fprintln(w)
	for _, d := range r.ClusterDims {
		fmt.Fprintf(w, "dim%d\t", d)
	}
	fmt.Fprintln(w, "documents\tterms")
	marked := false
	for _, c := range r.Clusters {
		docs := slices.Clone(c.Documents)
		for i, id := range docs[:min(shown, len(docs))] {
			if slices.Contains(c.Borderline, id) {
				docs[i], marked = id+"*", true
			}
		}
		fmt.Fprintf(w, "%s\t%s\t%s\n", strings.Join(strings.Split(c.Signs, ""), "\t"), abridge(docs, shown), strings.Join(c.Terms, ", "))
	}
	if marked {
		fmt.Fprintln(w, "* borderline: a coordinate is nearly zero")
	}
}
