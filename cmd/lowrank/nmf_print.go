package main

import (
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/lowrank-go/lowrank/internal/matfile"
	"github.com/lowrank-go/lowrank/nmf"
)

// featuresPerRow is how many of its top features are listed for a row.
const featuresPerRow = 3

type nmfJSON struct {
	Rows          int              `json:"rows"`
	Columns       int              `json:"columns"`
	K             int              `json:"k"`
	Loss          nmf.Loss         `json:"loss"`
	RelativeError float64          `json:"relative_error"`
	Converged     bool             `json:"converged"`
	Iterations    int              `json:"iterations"`
	Losses        []float64        `json:"losses,omitempty"`
	Dead          int              `json:"dead"`
	Shrink        float64          `json:"shrink,omitempty"`
	Trials        []nmfTrialJSON   `json:"trials,omitempty"`
	Predictions   []predictionJSON `json:"predictions,omitempty"`
	RMSE          *float64         `json:"prediction_rmse,omitempty"`
	Features      []featureJSON    `json:"features"`
	ByRow         []nmfRowJSON     `json:"by_row"`
}

type nmfTrialJSON struct {
	K         int     `json:"k"`
	Fitted    float64 `json:"fitted"`
	HeldOut   float64 `json:"held_out"`
	Converged bool    `json:"converged"`
}

type predictionJSON struct {
	Row    string  `json:"row"`
	Column string  `json:"column"`
	Value  float64 `json:"value"`
}

type featureJSON struct {
	Label   string      `json:"label"`
	Weight  float64     `json:"weight"`
	Columns []entryJSON `json:"columns"`
	Rows    []entryJSON `json:"rows"`
}

type nmfRowJSON struct {
	Label    string      `json:"label"`
	Features []entryJSON `json:"features"`
	Unseen   []entryJSON `json:"unseen,omitempty"`
}

type entryJSON struct {
	Label string  `json:"label"`
	Value float64 `json:"value"`
}

func labelled(axis matfile.Axis, entries []nmf.Entry) []entryJSON {
	out := make([]entryJSON, len(entries))
	for i, e := range entries {
		out[i] = entryJSON{axis.Label(e.Index), e.Value}
	}
	return out
}

func (r *nmfRun) json() nmfJSON {
	rows, cols := r.m.Data.Dims()
	o := nmfJSON{
		Rows: rows, Columns: cols, K: len(r.Weights), Loss: r.Loss, RelativeError: r.RelativeError,
		Converged: r.Converged, Iterations: r.Iterations, Dead: r.Dead, Shrink: r.Shrink,
		Features: r.describeFeatures(), ByRow: r.describeRows(rows),
	}
	if !math.IsInf(r.Losses[0], 0) { // the squares of entries above 1e154 have no float64
		o.Losses = r.Losses
	}
	for _, t := range r.trials {
		o.Trials = append(o.Trials, nmfTrialJSON(t))
	}
	if p := r.predicted; p != nil {
		_, o.RMSE = r.predictionError()
		r.eachPrediction(func(i, j int, _, predicted float64) {
			o.Predictions = append(o.Predictions, predictionJSON{p.Rows.Label(i), p.Cols.Label(j), predicted})
		})
	}
	return o
}

func (r *nmfRun) describeFeatures() []featureJSON {
	features := make([]featureJSON, len(r.Weights))
	for f, weight := range r.Weights {
		features[f] = featureJSON{
			r.features.Label(f), weight, labelled(r.m.Cols, r.TopColumns(f, r.top)), labelled(r.m.Rows, r.TopRows(f, r.top)),
		}
	}
	return features
}

// describeRows describes the first n rows.
func (r *nmfRun) describeRows(n int) []nmfRowJSON {
	rows := make([]nmfRowJSON, n)
	for i := range rows {
		rows[i] = nmfRowJSON{Label: r.m.Rows.Label(i), Features: labelled(r.features, r.TopFeatures(i, featuresPerRow))}
	}
	if r.recommend > 0 {
		for i, entries := range r.recommendations(n) {
			rows[i].Unseen = labelled(r.m.Cols, entries)
		}
	}
	return rows
}

func (r *nmfRun) summarize(w io.Writer) {
	if r.trials != nil {
		fmt.Fprintln(w, "k\terror of fitted cells\tof held-out cells")
		for _, t := range r.trials {
			fmt.Fprintf(w, "%d\t%.4f\t%.4f\n", t.K, t.Fitted, t.HeldOut)
		}
		fmt.Fprintf(w, "Chose k = %d, the smallest that does about as well as the best.\n\n", len(r.Weights))
	}
	for _, f := range r.describeFeatures()[:len(r.Weights)-r.Dead] {
		fmt.Fprintf(w, "%s, weight %.4g\n  columns:\t%s\n  rows:\t%s\n", f.Label, f.Weight, listEntries(f.Columns), listEntries(f.Rows))
	}

	rows, _ := r.W.Dims()
	fmt.Fprintf(w, "\nTop features of %d of %s:\n", min(rows, r.top), count(rows, "row"))
	for _, row := range r.describeRows(min(rows, r.top)) {
		fmt.Fprintf(w, "  %s\t%s\n", oneLine(row.Label), listEntries(row.Features))
		if r.recommend > 0 {
			fmt.Fprintf(w, "  \tbest unseen: %s\n", listEntries(row.Unseen[:min(r.top, len(row.Unseen))]))
		}
	}

	fmt.Fprintf(w, "\n%s after %s (loss %s). Relative error %.4g.\n", convergence(r.Converged), count(r.Iterations, "iteration"), r.Loss, r.RelativeError)
	if r.Shrink > 0 {
		fmt.Fprintf(w, "Rows and columns were drawn toward their average with --shrink %.3g.\n", r.Shrink)
	}
	if r.predicted != nil {
		cells, rms := r.predictionError()
		fmt.Fprintf(w, "Predicted %s, which --out or --json lists.", count(cells, "cell"))
		if rms != nil {
			fmt.Fprintf(w, " Root mean square error %.4g.", *rms)
		}
		fmt.Fprintln(w)
	}
}

func listEntries(entries []entryJSON) string {
	parts := make([]string, len(entries))
	for i, e := range entries {
		parts[i] = fmt.Sprintf("%s (%.3g)", oneLine(e.Label), e.Value)
	}
	return strings.Join(parts, ", ")
}
