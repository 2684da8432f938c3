package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// HeatMap draws documents by dimension: blue for negative, white near zero and
// red for positive. Of many documents it draws some at even steps, since
// averaging neighbours would cancel their signs.
func HeatMap(documents Points) Section {
	const mostRows, mostColumns, rowHeight = 50, 25, 19
	n, k := documents.Coords.Dims()
	rows, columns := make([]int, min(n, mostRows)), min(k, mostColumns)
	var labelWidth float64
	var sizes []float64
	for r := range rows {
		rows[r] = r * (n - 1) / max(1, len(rows)-1)
		labelWidth = max(labelWidth, roomFor(documents.Label(rows[r]), max(330, 780-70*float64(columns))))
		for j := range columns {
			sizes = append(sizes, math.Abs(documents.Coords.At(rows[r], j)))
		}
	}
	// Among many cells, a few outliers would leave all the others white.
	slices.Sort(sizes)
	largest := interval{}.include(sizes...).proper().hi
	limit := min(largest, cmp.Or(sizes[len(sizes)-1-len(sizes)/100], largest))

	var c canvas
	left, top := labelWidth+16, float64(figureTop+36)
	cellWidth := min(70, (figureWidth-8-left)/float64(columns))
	c.text(point{left + cellWidth*float64(columns)/2, top - 28}, "Dimension", style{anchor: middle})
	for j := range columns {
		c.text(point{left + (float64(j)+0.5)*cellWidth, top - 10}, strconv.Itoa(j+1), style{anchor: middle, color: muted})
	}
	for _, i := range rows {
		c.line(point{8, top - 0.5}, point{left - 1, top - 0.5}, faint)
		c.text(point{8, top + rowHeight/2.0}, documents.Label(i), style{room: labelWidth})
		for j := range columns {
			v, x := documents.Coords.At(i, j), left+float64(j)*cellWidth
			cell := box{x, top, x + cellWidth - 1, top + rowHeight - 1}
			c.rect(cell, heat(v/limit))
			if cellWidth >= 52 {
				st := style{anchor: middle, size: 11, room: cellWidth}
				if math.Abs(v) > 0.65*limit {
					st.color = "#fff"
				}
				c.text(cell.center(), number(v, 2), st)
			}
		}
		top += rowHeight
	}
	c.heatKey(point{min(left, figureWidth-280), top + 12}, limit, limit < largest)

	note := "Each document's unscaled coordinates."
	if n > len(rows) {
		note += fmt.Sprintf(" %d of %s documents, at even steps through the corpus.", len(rows), count(n))
	}
	return c.section(heading{name: "heatmap", title: "Documents by dimension", note: note + firstOf(columns, k, "dimensions")}, top+50)
}

// heatKey draws the scale of colours from p. If clipped, some values lie beyond it.
func (c *canvas) heatKey(p point, limit float64, clipped bool) {
	const steps, pitch = 21, 10
	for i := range steps {
		x := p.x + float64(i)*pitch
		c.rect(box{x, p.y, x + pitch + 0.5, p.y + 12}, heat(2*float64(i)/(steps-1)-1))
	}
	low, high := number(-limit, 2), number(limit, 2)
	if clipped {
		low, high = "≤ "+low, "≥ "+high
	}
	for i, label := range []string{low, "0", high} {
		anchor := float64(i) / 2
		c.text(point{p.x + anchor*steps*pitch, p.y + 24}, label, style{anchor: anchor, color: muted})
	}
}

// heat returns the colour of v, from blue at -1 through white to red at 1.
func heat(v float64) string {
	if math.IsNaN(v) {
		return grey
	}
	full, _ := strconv.ParseUint(signColor(v)[1:], 16, 24)
	channel := func(shift int) int {
		return int(math.Round(255 - min(1, math.Abs(v))*float64(255-full>>shift&255)))
	}
	return fmt.Sprintf("#%02x%02x%02x", channel(16), channel(8), channel(0))
}
