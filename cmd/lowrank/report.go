package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/floats"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/fileio"
	"github.com/lowrank-go/lowrank/internal/matfile"
	"github.com/lowrank-go/lowrank/internal/report"
	"github.com/lowrank-go/lowrank/svd"
)

// reportFigures names the figures that each command may draw, so that their paths
// can be checked before the work starts.
var reportFigures = map[string][]string{
	"svd":     {"spectrum"},
	"pca":     {"spectrum", "scores", "loadings", "biplot"},
	"nmf":     {"loss", "features", "timeline"},
	"lsa":     {"spectrum", "heatmap", "map"},
	"themes":  {"loss", "features", "timeline"},
	"wordvec": {"spectrum", "words"},
}

// reportFlag is --report. Pass its paths to outputFlags.check. It has a method for
// each command, which returns no files unless the flag was given.
type reportFlag struct {
	cmd  *cobra.Command
	path string
}

func (f *reportFlag) register(cmd *cobra.Command) {
	f.cmd = cmd
	cmd.Flags().Func("report", "draw the result in `FILE.html`, and each figure in an SVG file beside it", func(path string) error {
		if ext := strings.ToLower(filepath.Ext(path)); ext != ".html" && ext != ".htm" {
			return errors.New("must end in .html")
		}
		f.path = path
		return nil
	})
	cobra.CheckErr(cmd.MarkFlagFilename("report", "html"))
}

func (f *reportFlag) figurePath(name string) string {
	return strings.TrimSuffix(f.path, filepath.Ext(f.path)) + "-" + name + ".svg"
}

// paths returns the others, and every file that the report may write.
func (f *reportFlag) paths(others ...string) []string {
	if f.path == "" {
		return others
	}
	for _, name := range reportFigures[f.cmd.Name()] {
		others = append(others, f.figurePath(name))
	}
	return append(others, f.path)
}

// files adds what all reports say to r, and returns its files. Method names what
// was done to the input.
func (f *reportFlag) files(method string, converged bool, r report.Report) []fileio.Output {
	r.Title = method + " of " + filepath.Base(fileio.DisplayName(f.cmd.Flags().Arg(0)))
	backend := blas.Backend()
	r.Settings = slices.Concat([]report.Fact{fact("Command", "%s", commandLine())}, r.Settings, []report.Fact{
		fact("Seed", "%s", f.cmd.Flag("seed").Value),
		fact("Version", "%s (%s, %s)", moduleVersion(), backend.Name, backend.Tier),
	})
	state := "yes"
	if !converged {
		state, r.Warning = "no", "The solver stopped before it converged. This is its best result so far."
	}
	r.Accuracy = slices.Insert(r.Accuracy, 0, fact("Converged", "%s", state))

	outputs := []fileio.Output{{Path: f.path, Write: r.WriteHTML}}
	for _, s := range r.Sections {
		if s.SVG != "" {
			outputs = append(outputs, fileio.Output{Path: f.figurePath(s.Name), Write: func(w io.Writer) error {
				_, err := io.WriteString(w, s.SVG)
				return err
			}})
		}
	}
	return outputs
}

func fact(name, format string, args ...any) report.Fact {
	return report.Fact{Name: name, Value: fmt.Sprintf(format, args...)}
}

func commandLine() string {
	words := []string{"lowrank"}
	for _, arg := range os.Args[1:] {
		if arg == "" || strings.ContainsFunc(arg, unicode.IsSpace) {
			arg = strconv.Quote(arg)
		}
		words = append(words, arg)
	}
	return strings.Join(words, " ")
}

func matrixFact(m *matfile.Matrix) report.Fact {
	rows, cols := m.Data.Dims()
	return fact("Matrix", "%s, %s", count(rows, "row"), count(cols, "column"))
}

// residualFact gives the largest residual, also relative to the first singular value.
func residualFact(residuals []float64, first float64) report.Fact {
	worst := slices.Max(residuals)
	return fact("Largest residual", "%.1e, or %.1e of the first singular value", worst, worst/cmp.Or(first, 1))
}

// spectrumReport returns the facts and the figure of any truncated SVD. It needs
// only the values, the residuals and the norm.
func spectrumReport(res *svd.Result) report.Report {
	spectrum := report.Spectrum{
		Value: "Singular value", Index: "Dimension", Total: "the squared Frobenius norm",
		Values: res.Values, Shares: res.Shares(), Residuals: res.Residuals,
	}
	return report.Report{
		Settings: []report.Fact{fact("k", "%d", len(res.Values))},
		Accuracy: []report.Fact{
			residualFact(res.Residuals, res.Values[0]),
			fact("Kept", "%.2f%% of %s", 100*floats.Sum(spectrum.Shares), spectrum.Total),
		},
		Sections: []report.Section{spectrum.Section()},
	}
}

func (f *reportFlag) svd(m *matfile.Matrix, res *svd.Result) []fileio.Output {
	if f.path == "" {
		return nil
	}
	r := spectrumReport(res)
	r.Settings = append([]report.Fact{matrixFact(m), fact("Method", "%s", res.Method)}, r.Settings...)
	return f.files("Truncated SVD", res.Converged, r)
}
