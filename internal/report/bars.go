package report

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"
)

const barPitch = 18

// A Bar is a labelled value.
type Bar struct {
	Label string
	Value float64
}

// A barChart is bars that share a scale.
type barChart struct {
	bars       []Bar
	scale      interval
	labelWidth float64
	color      func(value float64) string
}

// bars draws a chart from the top of area, and returns where it ends.
func (c *canvas) bars(area box, chart barChart) (bottom float64) {
	const valueWidth = 58
	left, right := area.left+chart.labelWidth+6, area.right-valueWidth
	at := func(v float64) float64 { return left + chart.scale.proper().fraction(v)*(right-left) }
	bottom = area.top
	for _, b := range chart.bars {
		y := bottom + barPitch/2
		c.text(point{left - 6, y}, b.Label, style{anchor: end, room: chart.labelWidth})
		extent := interval{}.include(b.Value)
		c.rect(box{at(extent.lo), y - 6, at(extent.hi), y + 6}, chart.color(b.Value))
		c.text(point{at(extent.hi) + 4, y}, number(b.Value, 3), style{color: muted, size: 11, room: valueWidth - 4})
		bottom += barPitch
	}
	c.line(point{at(0), area.top}, point{at(0), bottom}, grey)
	return bottom
}

// A Feature is one part of a non-negative factorization.
type Feature struct {
	Title string
	// Columns and Rows are the heaviest of each, in order.
	Columns, Rows []Bar
}

// Features draws each feature's heaviest columns beside its heaviest rows. The
// nouns are plurals: "features", "columns" and "rows", say.
func Features(features []Feature, things, columns, rows string) Section {
	const most, split = 100, 340
	shown := features[:min(len(features), most)]
	var columnWidth, rowWidth float64
	for _, f := range shown {
		columnWidth, rowWidth = max(columnWidth, widest(f.Columns, 150)), max(rowWidth, widest(f.Rows, 370))
	}
	chart := func(bars []Bar, labelWidth float64, color string) barChart {
		var scale interval
		for _, b := range bars {
			scale = scale.include(b.Value)
		}
		return barChart{bars, scale, labelWidth, func(float64) string { return color }}
	}

	var c canvas
	top := float64(figureTop)
	for _, f := range shown {
		c.text(point{8, top + 8}, f.Title, style{bold: true, size: 13, room: figureWidth - 16})
		top += 22
		top = 16 + max(
			c.bars(box{left: 8, top: top, right: split}, chart(f.Columns, columnWidth, red)),
			c.bars(box{left: split + 8, top: top, right: figureWidth - 8}, chart(f.Rows, rowWidth, blue)))
	}
	return c.section(heading{
		name: "features", title: "The " + things,
		note: fmt.Sprintf("For each, the heaviest %s (left, from H) and %s (right, from W). Each chart has its own scale.", columns, rows) +
			firstOf(most, len(features), things),
	}, top)
}

// Loadings draws the largest entries in the leading columns of a rotation. titles
// names the columns.
func Loadings(variables Points, titles []string) Section {
	const mostCharts, mostBars, across = 6, 12, 2
	n, k := variables.Coords.Dims()
	charts := make([]barChart, min(k, mostCharts))
	var labelWidth float64
	var scale interval
	for j := range charts {
		column := mat.Col(nil, j, variables.Coords)
		for _, i := range greatest(n, mostBars, func(i int) float64 { return math.Abs(column[i]) }) {
			charts[j].bars = append(charts[j].bars, Bar{variables.Label(i), column[i]})
			scale = scale.include(column[i], -column[i])
		}
		labelWidth = max(labelWidth, widest(charts[j].bars, 170))
	}

	var c canvas
	var top, bottom float64 = 0, figureTop
	for j, chart := range charts {
		if j%across == 0 {
			top = bottom
		}
		left := 8 + float64(j%across)*figureWidth/across
		chart.scale, chart.labelWidth, chart.color = scale, labelWidth, signColor
		c.text(point{left, top + 8}, titles[j], style{bold: true, size: 13})
		bottom = 16 + c.bars(box{left: left, top: top + 22, right: left + figureWidth/across - 16}, chart)
	}
	note := "Each variable's weight in a component: the columns of the rotation."
	if n > mostBars {
		note += fmt.Sprintf(" The %d largest of %s in each.", mostBars, count(n))
	}
	return c.section(heading{name: "loadings", title: "Loadings", note: note + firstOf(mostCharts, k, "components")}, bottom)
}

func signColor(v float64) string {
	if v < 0 {
		return blue
	}
	return red
}

// widest returns the width that the labels need, up to room.
func widest(bars []Bar, room float64) float64 {
	var w float64
	for _, b := range bars {
		w = max(w, roomFor(b.Label, room))
	}
	return w
}
