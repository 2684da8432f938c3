package main

import (
	"fmt"
	"strings"

	"github.com/lowrank-go/lowrank/internal/fileio"
	"github.com/lowrank-go/lowrank/internal/matfile"
	"github.com/lowrank-go/lowrank/internal/report"
	"github.com/lowrank-go/lowrank/nmf"
)

// featureView is what the report of a non-negative factorization needs besides the fit.
type featureView struct {
	feature, column, row string // what to call one of each
	rows, cols           matfile.Axis
	rowLabel             func(int) string
	loss                 nmf.Loss
	top                  int
}

// report returns the facts and the figures that nmf and themes share.
func (v featureView) report(fit *nmf.Result) report.Report {
	const mostBars, mostInTitle = 25, 5
	bars := func(entries []nmf.Entry, label func(int) string) (bars []report.Bar) {
		for _, e := range entries {
			bars = append(bars, report.Bar{Label: label(e.Index), Value: e.Value})
		}
		return bars
	}
	var features []report.Feature
	var titles []string
	for j, weight := range fit.Weights {
		name := fmt.Sprint(v.feature, " ", j+1)
		if weight == 0 {
			features = append(features, report.Feature{Title: name + " is empty: the fit has no use for it"})
			continue
		}
		n := min(v.top, mostBars)
		f := report.Feature{
			Title:   fmt.Sprintf("%s, of weight %.4g", name, weight),
			Columns: bars(fit.TopColumns(j, n), v.cols.Label), Rows: bars(fit.TopRows(j, n), v.rowLabel),
		}
		// A column far lighter than the first says little about the feature.
		var leading []string
		for _, b := range f.Columns[:min(len(f.Columns), mostInTitle)] {
			if b.Value >= f.Columns[0].Value/4 {
				leading = append(leading, b.Label)
			}
		}
		features, titles = append(features, f), append(titles, name+": "+strings.Join(leading, ", "))
	}

	lossName := "Squared error"
	if v.loss == nmf.KullbackLeibler {
		lossName = "Kullback-Leibler divergence"
	}
	r := report.Report{
		Settings: []report.Fact{fact("k", "%d", len(fit.Weights)), fact("Loss", "%s", v.loss)},
		Accuracy: []report.Fact{
			fact("Iterations", "%d", fit.Iterations),
			fact("Final loss", "%.6g, with any penalties", fit.Objective),
			fact("Relative error", "%.4g, as |A − WH| / |A|", fit.RelativeError),
		},
		Sections: []report.Section{
			report.Loss(lossName, fit.Losses),
			report.Features(features, strings.ToLower(v.feature)+"s", v.column+"s", v.row+"s"),
		},
	}
	// Empty features come last, so titles names the leading columns of W.
	if dates := v.rows.Times(); dates != nil && titles != nil {
		r.Sections = append(r.Sections, report.Timeline(dates, fit.W, titles))
	}
	return r
}

func (f *reportFlag) nmf(run *nmfRun, opts nmf.Options) []fileio.Output {
	if f.path == "" {
		return nil
	}
	r := featureView{
		feature: "Feature", column: "column", row: "row", loss: opts.Loss, top: run.top,
		rows: run.m.Rows, cols: run.m.Cols, rowLabel: run.m.Rows.Label,
	}.report(run.Result)
	r.Settings = append([]report.Fact{matrixFact(run.m), fact("Method", "%s", opts.Method)}, r.Settings...)
	if run.trials != nil {
		t := &report.Table{Title: "The choice of k", Header: []string{"k", "Error on fitted cells", "Error on held-out cells"}}
		for _, trial := range run.trials {
			t.Rows = append(t.Rows, []string{fmt.Sprint(trial.K), fmt.Sprintf("%.4g", trial.Fitted), fmt.Sprintf("%.4g", trial.HeldOut)})
		}
		r.Sections = append(r.Sections, report.Section{Table: t})
	}
	return f.files("Non-negative factorization", run.Converged, r)
}
