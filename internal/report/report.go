// Package report draws the result of a factorization as one HTML page that needs
// no scripts, fonts or network, and as SVG files.
//
// The size of a figure depends on its area and not on the number of rows: where
// marks would pile up, it draws one of them, and where it leaves something out,
// it says so under its title.
package report

import (
	_ "embed"
	"html/template"
	"io"
)

// A Report is one page.
type Report struct {
	Title    string
	Settings []Fact
	Accuracy []Fact
	// Warning, if not empty, stands above everything else.
	Warning  string
	Sections []Section
}

// A Fact is a named value, ready to print.
type Fact struct{ Name, Value string }

// A Section is a figure or a table.
type Section struct {
	// Name tells the figures of a report apart, and is fit for a file name.
	Name string
	// SVG is the figure as a complete document. It is empty for a table.
	SVG string
	// Caption says how to read the section.
	Caption string
	Table   *Table
}

// A Table is rows of text under a header.
type Table struct {
	Title  string
	Header []string
	Rows   [][]string
	// Folded hides the rows until the reader asks for them.
	Folded bool
}

//go:embed page.html
var page string

// WriteHTML writes the page, with its figures inside it.
func (r *Report) WriteHTML(w io.Writer) error {
	t, err := template.New("page").Funcs(template.FuncMap{
		"markup": func(svg string) template.HTML { return template.HTML(svg) }, // canvas escapes all text
		"clean":  clean,
	}).Parse(page)
	if err != nil {
		return err
	}
	return t.Execute(w, r)
}
