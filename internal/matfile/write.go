package matfile

import (
	"io"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/internal/chunk"
	"github.com/lowrank-go/lowrank/internal/decimal"
	"github.com/lowrank-go/lowrank/internal/npy"
)

// WriteCSV writes m with a header, and its row labels in the first column. Numbers
// are in the shortest form that reads back exactly.
func WriteCSV(w io.Writer, m *Matrix) error {
	rows, cols := m.Data.Dims()
	line := appendText(nil, m.Rows.Name)
	for j := range cols {
		line = appendText(append(line, ','), m.Cols.Label(j))
	}
	if _, err := w.Write(append(line, '\n')); err != nil {
		return err
	}
	const cellsPerTask = 1 << 13
	return chunk.Write(w, rows, cellsPerTask/(cols+1), func(text []byte, lo, hi int) []byte {
		for i := lo; i < hi; i++ {
			if label := m.Rows.Label(i); m.Rows.Name != "" && isNumber(label) {
				// Under a name, only quotes keep it from being read back as data.
				text = append(append(append(text, '"'), label...), '"')
			} else {
				text = appendText(text, label)
			}
			for j := range cols {
				text = decimal.Append(append(text, ','), m.Data.At(i, j))
			}
			text = append(text, '\n')
		}
		return text
	})
}

// SpreadsheetSafe returns text with an apostrophe before it if a spreadsheet
// would otherwise run it as a formula.
func SpreadsheetSafe(text string) string {
	trimmed := strings.TrimLeft(text, " \t\r\n")
	if trimmed == "" || strings.IndexByte("=+-@", trimmed[0]) < 0 || isNumber(text) {
		return text
	}
	return "'" + text
}

func isNumber(text string) bool {
	_, end := decimal.Float([]byte(text), 0, '.')
	return end > 0 && end == len(text)
}

// appendText appends a CSV field. It quotes semicolons and tabs too, which some
// spreadsheets split on.
func appendText(line []byte, text string) []byte {
	text = SpreadsheetSafe(text)
	if strings.ContainsAny(text, ",;\t\"\r\n") {
		text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return append(line, text...)
}

// WriteNPY writes a as an array of float64, with one dimension if it is a
// *mat.VecDense.
func WriteNPY(w io.Writer, a mat.Matrix) error {
	rows, cols := a.Dims()
	dense, ok := a.(*mat.Dense)
	if !ok || dense.RawMatrix().Stride != cols {
		dense = mat.DenseCopyOf(a)
	}
	data := dense.RawMatrix().Data[:rows*cols]
	if _, ok := a.(*mat.VecDense); ok {
		return npy.Write(w, data, rows)
	}
	return npy.Write(w, data, rows, cols)
}

// WriteLabels writes a label a line, as a label file has them. Tabs and line
// breaks within one become spaces.
func WriteLabels(w io.Writer, labels []string) error {
	flatten := strings.NewReplacer("\t", " ", "\r", " ", "\n", " ")
	for _, label := range labels {
		if _, err := io.WriteString(w, SpreadsheetSafe(flatten.Replace(label))+"\n"); err != nil {
			return err
		}
	}
	return nil
}
