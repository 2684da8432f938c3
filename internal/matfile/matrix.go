// Package matfile reads matrices, with their labels, from the files that people
// have, and writes labelled factors.
package matfile

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/table"
)

// A Matrix is numbers with the names of their rows and columns.
type Matrix struct {
	// Data, as Read returns it, is a blas.Dense or *sparse.CSR of float64 or
	// float32, or the transpose of one. Empty cells of a table are NaN.
	Data       mat.Matrix
	Rows, Cols Axis
	// Missing is the number of empty cells.
	Missing int
	// Notes say how the file was understood, a phrase each.
	Notes []string

	tabular bool // its columns were chosen as it was read
}

// An Axis describes the rows or the columns of a matrix.
type Axis struct {
	// Name says what the labels are, such as "date". It may be empty.
	Name string
	// Labels has one entry for each row or column, or is nil. They may repeat.
	Labels []string
	// Fields holds the columns of a table that are not data, such as classes and
	// dates, in the file's order. The one that gave Labels is among them.
	Fields []Field
	// Numbered is set if the labels only count, and so tell nothing of their own.
	Numbered bool
}

// A Field is a named text for each row or column of a matrix.
type Field = table.Field

// Numbered returns an axis labelled prefix1 to prefixN.
func Numbered(prefix string, n int) Axis {
	labels := make([]string, n)
	for i := range labels {
		labels[i] = prefix + strconv.Itoa(i+1)
	}
	return Axis{Labels: labels, Numbered: true}
}

// Label returns the label of index i, or else its number counted from 1.
func (a Axis) Label(i int) string {
	if a.Labels == nil {
		return strconv.Itoa(i + 1)
	}
	return a.Labels[i]
}

// Select returns the axis of the given indices. Where there are no labels, their
// old numbers become labels.
func (a Axis) Select(indices []int) Axis {
	pick := func(from Axis) []string {
		picked := make([]string, len(indices))
		for p, i := range indices {
			picked[p] = from.Label(i)
		}
		return picked
	}
	b := Axis{Name: a.Name, Labels: pick(a)}
	for _, f := range a.Fields {
		b.Fields = append(b.Fields, Field{Name: f.Name, Values: pick(Axis{Labels: f.Values})})
	}
	return b
}

// place names index i for a message.
func (a Axis) place(i int) string {
	if number := strconv.Itoa(i + 1); a.Label(i) != number {
		return fmt.Sprintf("%s (%q)", number, a.Labels[i])
	}
	return strconv.Itoa(i + 1)
}

// Transpose swaps the rows and columns of m, without copying.
func (m *Matrix) Transpose() {
	m.Data, m.Rows, m.Cols = m.Data.T(), m.Cols, m.Rows
}

// Explain rewrites a solver's error about a cell, row or column of m to name it by its
// labels and its place counted from 1. It returns any other error as it is.
func (m *Matrix) Explain(err error) error {
	if line, ok := errors.AsType[*operand.LineError](err); ok {
		axis := m.Cols
		if line.IsRow {
			axis = m.Rows
		}
		return fmt.Errorf("%s %s %s", line.Side(), axis.place(line.Index), line.Problem)
	}
	cell, ok := errors.AsType[*operand.CellError](err)
	if !ok {
		return err
	}
	place := fmt.Sprintf("row %s, column %s", m.Rows.place(cell.Row), m.Cols.place(cell.Col))
	if m.Missing > 0 && math.IsNaN(cell.Value) {
		return fmt.Errorf("%s is empty (empty cells in all: %d): fill them in, or leave the file's column out with --exclude", place, m.Missing)
	}
	return fmt.Errorf("%s is %v, but entries must be %s", place, cell.Value, cell.Want)
}

// Bytes returns the memory that the numbers take in a solve, in which a sparse
// matrix is held along with its transpose.
func (m *Matrix) Bytes() float64 {
	rows, cols := m.Data.Dims()
	size := 8.0
	if operand.Is32(m.Data) {
		size = 4
	}
	stored, _ := operand.Untranspose(m.Data)
	if s, ok := stored.(interface{ NNZ() int }); ok {
		return 2*(size+4)*float64(s.NNZ()) + 8*(float64(rows)+float64(cols))
	}
	return size * float64(rows) * float64(cols)
}
