package main

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/internal/fileio"
	"github.com/lowrank-go/lowrank/internal/report"
	"github.com/lowrank-go/lowrank/svd"
	"github.com/lowrank-go/lowrank/svd/pca"
	"github.com/lowrank-go/lowrank/text"
	"github.com/lowrank-go/lowrank/text/lsa"
	"github.com/lowrank-go/lowrank/text/themes"
	"github.com/lowrank-go/lowrank/text/wordvec"
)

// textReport is --report for a corpus.
type textReport struct {
	reportFlag
	openings []string // of each document, since a model keeps only the ids
}

// watch returns the corpus, and keeps the opening of each document that is read.
func (f *textReport) watch(corpus text.Corpus) text.Corpus {
	if f.path == "" {
		return corpus
	}
	return func(yield func(text.Document, error) bool) {
		corpus(func(d text.Document, err error) bool {
			f.openings = append(f.openings, opening(d.Text))
			return yield(d, err)
		})
	}
}

// opening returns a copy of the start of a text, on one line.
func opening(s string) string {
	const most = 120 // bytes
	if s = strings.TrimSpace(s); len(s) > most {
		end := most
		for end > 0 && !utf8.RuneStart(s[end]) {
			end--
		}
		s = s[:end] + "…"
	}
	return strings.Clone(oneLine(s))
}

// describe returns a function that gives a document's id and opening.
func (f *textReport) describe(ids []string) func(int) string {
	return func(i int) string { return ids[i] + ": " + f.openings[i] }
}

func corpusFacts(documents int, v *text.Vocabulary, w text.Weighting) []report.Fact {
	return []report.Fact{fact("Matrix", "%s, %s", count(documents, "document"), count(len(v.Terms()), "term")), fact("Weighting", "%s", w)}
}

func (f *textReport) lsa(c *lsaCommand, m *lsa.Model, clusters []lsa.Cluster) []fileio.Output {
	if f.path == "" {
		return nil
	}
	ids, vectors := m.Documents()
	terms := report.Points{Coords: m.Terms, Label: termAxis(m.Vectorizer.Vocabulary).Label}
	documents := report.Points{Coords: vectors, Label: f.describe(ids)}
	r := spectrumReport(&svd.Result{Values: m.Values, Residuals: m.Residuals, Norm: m.Norm})
	r.Settings = append(corpusFacts(len(ids), m.Vectorizer.Vocabulary, c.weighting), r.Settings...)
	r.Sections = append(r.Sections, report.HeatMap(documents))
	if len(clusters) > 0 {
		r.Sections = append(r.Sections, clusterTable(c, clusters, documents, terms))
	}
	if len(m.Values) > 1 {
		if len(ids) > 20 { // there is room for the ids alone
			documents.Label = documentAxis(ids).Label
		}
		r.Sections = append(r.Sections, report.TermMap(terms, documents))
	}
	return f.files("Latent semantic analysis", m.Converged, r)
}

func clusterTable(c *lsaCommand, clusters []lsa.Cluster, document, term report.Points) report.Section {
	const mostClusters, mostDocuments = 64, 5
	t := &report.Table{Title: "Clusters by sign"}
	for _, d := range c.dims {
		t.Header = append(t.Header, fmt.Sprint("Dim. ", d))
	}
	t.Header = append(t.Header, "Size", "Terms", "Documents")
	s := report.Section{Table: t}
	if len(clusters) > mostClusters {
		t.Title += fmt.Sprintf(": the %d largest of %d", mostClusters, len(clusters))
		bySize := func(a, b lsa.Cluster) int { return len(b.Documents) - len(a.Documents) }
		clusters = slices.SortedStableFunc(slices.Values(clusters), bySize)[:mostClusters]
	}
	for _, x := range clusters {
		var terms, documents []string
		for _, i := range x.Terms[:min(len(x.Terms), c.top)] {
			terms = append(terms, term.Label(i))
		}
		listed := x.Documents
		if len(listed) > mostDocuments {
			listed = document.Deepest(listed, c.dims, mostDocuments)
		}
		for _, i := range listed {
			line := document.Label(i)
			if slices.Contains(x.Borderline, i) {
				line = "* " + line
				s.Caption = "* Borderline: a coordinate is so near zero that the document could as well be in another cluster."
			}
			documents = append(documents, line)
		}
		if rest := len(x.Documents) - len(documents); rest > 0 {
			documents = append(documents, "and "+count(rest, "more document"))
		}
		signs := strings.Split(strings.ReplaceAll(x.Signs, "-", "−"), "")
		t.Rows = append(t.Rows, append(signs, fmt.Sprint(len(x.Documents)), strings.Join(terms, ", "), strings.Join(documents, "\n")+"\n"))
	}
	return s
}

func (f *textReport) themes(c *themesCommand, m *themes.Model) []fileio.Output {
	if f.path == "" {
		return nil
	}
	r := featureView{
		feature: "Theme", column: "term", row: "document", loss: c.opts.Loss, top: c.top,
		rows: documentAxis(m.IDs), cols: termAxis(m.Vectorizer.Vocabulary), rowLabel: f.describe(m.IDs),
	}.report(m.Factors)
	r.Settings = append(corpusFacts(len(m.IDs), m.Vectorizer.Vocabulary, c.opts.Weighting), r.Settings...)
	return f.files("Themes", m.Factors.Converged, r)
}

func (f *textReport) wordvec(m *wordvec.Model, opts wordvec.Options) ([]fileio.Output, error) {
	const most = 150
	if f.path == "" {
		return nil, nil
	}
	r := spectrumReport(&svd.Result{Values: m.Values, Residuals: m.Residuals, Norm: m.Norm})
	r.Settings = append([]report.Fact{
		fact("Text", "%s, %s", count(m.Words, "word"), count(m.Vectors.Rows, "term")),
		fact("PPMI matrix", "%s; %.2f%% of it is zero", count(m.NonZeros, "non-zero"), 100*(1-m.Density())),
		fact("Window", "%d", opts.Window),
	}, r.Settings...)

	if n, k := min(most, m.Vectors.Rows), len(m.Values); k > 1 {
		// Words are compared by cosine, so the map is of their directions.
		directions := mat.NewDense(n, k, nil)
		directions.Copy(m.Vectors)
		for i := range n {
			row := mat.NewVecDense(k, directions.RawRowView(i))
			if length := row.Norm(2); length > 0 {
				row.ScaleVec(1/length, row)
			}
		}
		plane, err := pca.Fit(f.cmd.Context(), directions, 2, pca.Options{})
		if failed(err) {
			return nil, err
		}
		words := report.Points{Coords: plane.Scores, Label: termAxis(m.Vocabulary).Label}
		r.Sections = append(r.Sections, report.WordMap(words, componentTitles(plane)))
	}
	return f.files("Word vectors", m.Converged, r), nil
}
