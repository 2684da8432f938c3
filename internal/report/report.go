// Package report draws the result of a factorization as one HTML page that needs
// no scripts, fonts or network, and as SVG files.
//
// The size of a figure depends on its area and not on the number of rows: where
// marks would pile up, it draws one of them, and where it leaves something out,
// it says so under its title.
package report

import (
	_ "embed"
	"io"
	"strings"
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

// A Table is rows of text under a header. A cell with line breaks is a list, and
// each of its items is cut to one line.
type Table struct {
	Title  string
	Header []string
	Rows   [][]string
	// Folded hides the rows until the reader asks for them.
	Folded bool
}

//go:embed page.css
var css string

const head = `<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
`

// WriteHTML writes the page, with its figures inside it. It does without
// html/template, which keeps the linker from dropping unused methods and so makes
// the command half as large again.
func (r *Report) WriteHTML(w io.Writer) error {
	var c canvas
	c.printf("%s<style>\n%s</style>\n", head, css)
	c.elements("title", r.Title)
	c.elements("h1", r.Title)
	if r.Warning != "" {
		c.elements("aside", r.Warning)
	}
	c.printf("<header>\n")
	c.facts("Settings", r.Settings)
	c.facts("Accuracy reached", r.Accuracy)
	c.printf("</header>\n")
	for _, s := range r.Sections {
		c.printf("<section>\n%s", s.SVG)
		if s.Table != nil {
			c.table(s.Table)
		}
		if s.Caption != "" {
			c.elements("p", s.Caption)
		}
		c.printf("</section>\n")
	}
	_, err := io.WriteString(w, c.String())
	return err
}

// elements writes an element for each text.
func (c *canvas) elements(tag string, texts ...string) {
	for _, text := range texts {
		c.printf("<%s>", tag)
		c.escape(clean(text))
		c.printf("</%s>\n", tag)
	}
}

func (c *canvas) facts(title string, facts []Fact) {
	c.printf("<div>")
	c.elements("h2", title)
	c.printf("<dl>\n")
	for _, f := range facts {
		c.elements("dt", f.Name)
		c.elements("dd", f.Value)
	}
	c.printf("</dl></div>\n")
}

func (c *canvas) table(t *Table) {
	if t.Folded {
		c.printf("<details>")
		defer c.printf("</details>\n")
		c.elements("summary", t.Title)
	} else {
		c.elements("h2", t.Title)
	}
	c.printf("<table>\n<tr>")
	c.elements("th", t.Header...)
	for _, row := range t.Rows {
		c.printf("<tr>")
		for _, cell := range row {
			if !strings.Contains(cell, "\n") {
				c.elements("td", cell)
				continue
			}
			c.printf("<td>")
			c.elements("div", strings.Split(strings.TrimSuffix(cell, "\n"), "\n")...)
		}
	}
	c.printf("</table>\n")
}
