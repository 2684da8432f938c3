package main

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lowrank-go/lowrank/internal/fileio"
	"github.com/lowrank-go/lowrank/internal/matfile"
	"github.com/lowrank-go/lowrank/internal/report"
	"github.com/lowrank-go/lowrank/svd/pca"
)

// pcaReport is --report and --color-by.
type pcaReport struct {
	reportFlag
	colorBy string
	groups  matfile.Field
}

func (f *pcaReport) register(cmd *cobra.Command) {
	f.reportFlag.register(cmd)
	cmd.Flags().StringVar(&f.colorBy, "color-by", "", "colour the report's scores by this label `COLUMN`, or none (default: the first with few values)")
}

// chooseGroups finds the labels to colour by, before the work starts.
func (f *pcaReport) chooseGroups(rows matfile.Axis) error {
	if f.path == "" && f.colorBy != "" {
		return usagef("--color-by needs --report")
	}
	if f.path == "" {
		return nil
	}
	var names []string
	for _, field := range rows.Fields {
		if f.colorBy == "" && areClasses(field.Values) || f.colorBy != "" && strings.EqualFold(field.Name, f.colorBy) {
			f.groups = field
			return nil
		}
		names = append(names, field.Name)
	}
	if f.colorBy == "" || strings.EqualFold(f.colorBy, "none") {
		return nil
	}
	return fmt.Errorf("--color-by: %q is not among the label columns (%s); --label-columns makes labels of numbers",
		f.colorBy, cmp.Or(quoteSome(names), "there are none"))
}

// areClasses reports whether labels sort the rows into a few kinds.
func areClasses(labels []string) bool {
	most := min(100, 2*len(labels)/3)
	n := distinct(labels, most)
	return n > 1 && n <= most
}

// distinct counts the different labels, and stops once there are more than most.
func distinct(labels []string, most int) int {
	seen := map[string]bool{}
	for _, label := range labels {
		if seen[label] = true; len(seen) > most {
			break
		}
	}
	return len(seen)
}

func (f *pcaReport) pca(m *matfile.Matrix, model *pca.Model, opts pca.Options) []fileio.Output {
	if f.path == "" {
		return nil
	}
	rows, k := model.Scores.Dims()
	scores := report.Scores{
		Rows: report.Points{Coords: model.Scores}, Titles: componentTitles(model),
		Groups: f.groups.Values, GroupName: cmp.Or(f.groups.Name, "label"),
	}
	if most := min(1000, 2*rows/3); distinct(m.Rows.Labels, most) > most { // names, as opposed to classes
		scores.Rows.Label = m.Rows.Label
	}
	variables := report.Points{Coords: model.Rotation, Label: m.Cols.Label}

	r := report.Report{
		Settings: []report.Fact{
			matrixFact(m), fact("k", "%d", k), fact("Method", "%s", model.Method),
			fact("Columns", "%s, %s", did(model.Center != nil, "centred"), did(model.Scale != nil, "scaled")),
			fact("Scores", "%s", did(opts.Whiten, "whitened")),
		},
		Accuracy: []report.Fact{
			residualFact(model.Residuals, model.StdDev[0]*math.Sqrt(float64(rows-1))),
			fact("Kept", "%.2f%% of the variance", 100*model.Cumulative[k-1]),
		},
		Sections: []report.Section{report.Spectrum{
			Value: "Standard deviation", Index: "Component", Total: "the variance", Values: model.StdDev, Shares: model.Proportion,
		}.Section()},
	}
	if model.Kept != nil {
		r.Settings[0].Value += "; kept " + count(len(model.Kept), "column")
	}
	switch {
	case model.StdDev[0] == 0:
		r.Warning = "The data has no variance, so there are no components to draw."
	case k == 1:
		r.Sections = append(r.Sections, scores.Section(), report.Loadings(variables, scores.Titles))
	default:
		r.Sections = append(r.Sections, scores.Section(), report.Loadings(variables, scores.Titles), scores.Biplot(variables))
	}
	return f.files("Principal components", model.Converged, r)
}

func componentTitles(model *pca.Model) (titles []string) {
	for j, share := range model.Proportion {
		titles = append(titles, fmt.Sprintf("PC%d (%.1f%%)", j+1, 100*share))
	}
	return titles
}

func did(done bool, what string) string {
	if done {
		return what
	}
	return "not " + what
}
