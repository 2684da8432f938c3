package main

import (
	"cmp"
	"encoding/csv"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/lowrank-go/lowrank/internal/matfile"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/nmf"
)

func isSparse(a mat.Matrix) bool {
	stored, _ := operand.Untranspose(a)
	_, ok := stored.(mat.NonZeroDoer)
	return ok
}

// missingCells returns the cells of m to skip. In a table with empty cells those
// are the unstored ones, and its zeros are known.
func missingCells(m *matfile.Matrix, unstored bool) nmf.Missing {
	empty := m.Missing > 0
	return nmf.Missing{NaN: empty, Unstored: unstored && (isSparse(m.Data) || !empty)}
}

// eachKnown calls f for the cells of m that hold a rating.
func eachKnown(m *matfile.Matrix, f func(i, j int, x float64)) {
	zerosCount := isSparse(m.Data) || m.Missing > 0
	operand.EachStored(m.Data, func(i, j int, x float64) {
		if !math.IsNaN(x) && (x != 0 || zerosCount) {
			f(i, j, x)
		}
	})
}

// restored undoes the scaling and the logarithm of a prepared value in column j.
// Normalised rows stay so, as a row with gaps has no known total to return to.
func (r *nmfRun) restored(j int, x float64) float64 {
	switch scale := r.steps.Scale; {
	case scale == nil:
	case j == nmf.Unknown:
		x *= stat.Mean(scale, nil)
	default:
		x *= scale[j]
	}
	if r.steps.Log1p {
		return math.Expm1(x)
	}
	return x
}

// An imputed is a table with the fit in its empty cells.
type imputed struct{ *nmfRun }

func (m imputed) Dims() (rows, cols int) { return m.m.Data.Dims() }

func (m imputed) At(i, j int) float64 {
	switch x := m.m.Data.At(i, j); {
	case math.IsNaN(x):
		return m.restored(j, m.Predict(i, j))
	case m.steps.RowTotal != 0:
		return m.restored(j, x)
	case m.steps.Keep != nil:
		j = m.steps.Keep[j]
	}
	return m.raw.At(i, j) // to the last digit
}

func (m imputed) T() mat.Matrix { return mat.Transpose{Matrix: m} }

func (r *nmfRun) writeImputed(w io.Writer) error {
	return matfile.WriteCSV(w, &matfile.Matrix{Data: imputed{r}, Rows: r.m.Rows, Cols: r.m.Cols})
}

// predictions are the cells of --predict or --test.
type predictions struct {
	*matfile.Matrix
	rows, cols []int // the place of each in the fit, or nmf.Unknown
	scored     bool  // whether to compare with the values in the file
}

// readPairs reads the file of --predict or --test, and matches its labels with those of m.
func (c *nmfCommand) readPairs(cmd *cobra.Command, m *matfile.Matrix) (*predictions, error) {
	input := c.input
	if len(input.opts.Triplets) == 3 && c.test == "" {
		input.opts.Triplets = input.opts.Triplets[:2]
	}
	file, err := input.read(cmd, cmp.Or(c.predict, c.test))
	if err != nil {
		return nil, err
	}
	p := &predictions{Matrix: file, scored: c.test != ""}
	rows, cols := file.Data.Dims()
	fitRows, fitCols := m.Data.Dims()
	p.rows, p.cols = placesIn(m.Rows, fitRows, file.Rows, rows), placesIn(m.Cols, fitCols, file.Cols, cols)
	if p.rows == nil || p.cols == nil {
		return nil, errors.New("the cells to predict have no rows or no columns in common with the matrix")
	}
	return p, nil
}

// placesIn returns the place in the first axis of each label of the second, or nil
// if they have none in common.
func placesIn(fit matfile.Axis, fitLen int, other matfile.Axis, otherLen int) []int {
	index := make(map[string]int, fitLen)
	for i := fitLen - 1; i >= 0; i-- {
		index[fit.Label(i)] = i
	}
	places, shared := make([]int, otherLen), false
	for i := range places {
		at, ok := index[other.Label(i)]
		if places[i], shared = at, shared || ok; !ok {
			places[i] = nmf.Unknown
		}
	}
	if !shared {
		return nil
	}
	return places
}

// eachPrediction calls f for the cells of r.predicted, with the value that the file
// has there and the prediction.
func (r *nmfRun) eachPrediction(f func(i, j int, given, predicted float64)) {
	p := r.predicted
	visit := func(i, j int, x float64) { f(i, j, x, r.restored(p.cols[j], r.Predict(p.rows[i], p.cols[j]))) }
	if isSparse(p.Data) {
		operand.EachStored(p.Data, visit) // a pair with an empty value is still asked for
	} else {
		eachKnown(p.Matrix, visit)
	}
}

// predictionError returns the number of predictions, and their root mean square
// error if there are values to compare with.
func (r *nmfRun) predictionError() (cells int, rms *float64) {
	length, scored := 0., 0.
	r.eachPrediction(func(_, _ int, given, predicted float64) {
		if cells++; r.predicted.scored && !math.IsNaN(given) {
			length, scored = math.Hypot(length, given-predicted), scored+1
		}
	})
	if scored > 0 {
		rms = new(length / math.Sqrt(scored))
	}
	return cells, rms
}

func (r *nmfRun) writePredictions(w io.Writer) error {
	return writeCells(w, r.predicted.Matrix, func(add func(i, j int, x float64)) {
		r.eachPrediction(func(i, j int, _, predicted float64) { add(i, j, predicted) })
	})
}

// recommendations returns the best unseen columns of the first n rows.
func (r *nmfRun) recommendations(n int) [][]nmf.Entry {
	seen, best := make([][]int32, n), make([][]nmf.Entry, n)
	eachKnown(r.m, func(i, j int, _ float64) {
		if i < n {
			seen[i] = append(seen[i], int32(j))
		}
	})
	p := par.New(0)
	defer p.Close()
	p.Run(n, func(i, _ int) {
		wanted := r.recommend
		if r.steps.Scale != nil {
			wanted = len(r.steps.Scale) // restoring the scale changes the order
		}
		entries := r.TopUnseen(i, wanted, seen[i])
		for e, entry := range entries {
			entries[e].Value = r.restored(entry.Index, entry.Value)
		}
		slices.SortStableFunc(entries, func(a, b nmf.Entry) int { return cmp.Compare(b.Value, a.Value) })
		best[i] = slices.Clone(entries[:min(r.recommend, len(entries))])
	})
	return best
}

func (r *nmfRun) writeRecommendations(w io.Writer) error {
	rows, _ := r.W.Dims()
	return writeCells(w, r.m, func(add func(i, j int, x float64)) {
		for i, entries := range r.recommendations(rows) {
			for _, e := range entries {
				add(i, e.Index, e.Value)
			}
		}
	})
}

// writeCells writes a long table of predictions, under the labels of m.
func writeCells(w io.Writer, m *matfile.Matrix, each func(add func(i, j int, x float64))) error {
	out := csv.NewWriter(w)
	line := func(row, col, value string) {
		_ = out.Write([]string{matfile.SpreadsheetSafe(row), matfile.SpreadsheetSafe(col), value}) // Error reports it
	}
	line(cmp.Or(m.Rows.Name, "row"), cmp.Or(m.Cols.Name, "column"), "prediction")
	each(func(i, j int, x float64) { line(m.Rows.Label(i), m.Cols.Label(j), strconv.FormatFloat(x, 'g', -1, 64)) })
	out.Flush()
	return out.Error()
}
