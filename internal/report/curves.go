package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"gonum.org/v1/gonum/mat"
)

// A Spectrum is the leading values of a decomposition.
type Spectrum struct {
	// Value, Index and Total name things as the method does: "Singular value",
	// "Dimension" and "the squared Frobenius norm", say.
	Value, Index, Total string
	Values              []float64
	// Shares holds each value's share of the total.
	Shares []float64
	// Residuals may be nil.
	Residuals []float64
}

// Section draws the values beside their cumulative share, and lists them.
func (s Spectrum) Section() Section {
	const bottom, half = figureTop + 250, figureWidth / 2
	k := len(s.Values)
	table := &Table{Title: "The values", Header: []string{s.Index, s.Value, "Share", "Cumulative"}, Folded: true}
	if s.Residuals != nil {
		table.Header = append(table.Header, "Residual")
	}
	var total float64
	cumulative := make([]float64, k)
	for i, v := range s.Values {
		total += s.Shares[i]
		cumulative[i] = 100 * total
		row := []string{strconv.Itoa(i + 1), number(v, 8), number(100*s.Shares[i], 3) + "%", percent(total)}
		if s.Residuals != nil {
			row = append(row, number(s.Residuals[i], 2))
		}
		table.Rows = append(table.Rows, row)
	}

	var c canvas
	x := countAxis(s.Index, k)
	y, values := magnitudeAxis(s.Value, s.Values, 0)
	c.sequence(frame{box{marginLeft, figureTop, half - 16, bottom}, x, y}, values)
	y = steppedAxis("Cumulative share", interval{0, 104}, 20, func(v float64) string { return number(v, 3) + "%" })
	c.sequence(frame{box{half + marginLeft, figureTop, figureWidth - 16, bottom}, x, y}, cumulative)

	section := c.section(heading{
		name: "spectrum", title: "Spectrum",
		note: fmt.Sprintf("With k = %s, %s of %s is kept.", count(k), percent(total), s.Total),
	}, bottom+marginBottom)
	section.Table = table
	return section
}

// Loss draws the loss after each iteration. name says which loss it is.
func Loss(name string, history []float64) Section {
	const bottom = figureTop + 250
	var c canvas
	// A loss often falls by a small part of itself, which an axis from zero would hide.
	y, values := magnitudeAxis(name, history, 0.99*nothing.include(history...).hi)
	c.sequence(frame{box{marginLeft, figureTop, figureWidth - 16, bottom}, countAxis("Iteration", len(history)), y}, values)
	h := heading{name: "loss", title: "Loss"}
	if n := len(history); n > 0 {
		h.note = fmt.Sprintf("From %s after iteration 1 to %s after iteration %s.", number(history[0], 6), number(history[n-1], 6), count(n))
	}
	return c.section(h, bottom+marginBottom)
}

// magnitudeAxis returns an axis for values that are not negative, and their
// positions on it. It is logarithmic if a linear one would flatten most of them,
// and otherwise reaches down to floor at least.
func magnitudeAxis(title string, values []float64, floor float64) (axis, []float64) {
	r := nothing.include(values...)
	if r.lo > 0 && r.hi > 1000*r.lo {
		logs := make([]float64, len(values))
		for i, v := range values {
			logs[i] = math.Log10(v)
		}
		return logAxis(title, nothing.include(logs...)), logs
	}
	r = r.include(floor).padded(0.04)
	return linearAxis(title, interval{max(0, r.lo), r.hi}, 6), values
}

// sequence draws a frame with values against 1, 2, 3 and so on.
func (c *canvas) sequence(f frame, values []float64) {
	points := make([]point, len(values))
	for i, v := range values {
		points[i] = point{float64(i + 1), v}
	}
	c.curve(f, points, 1.5)
}

// curve draws a frame with a line through points, which ascend in x. Of those in
// one column of pixels it keeps the lowest and the highest, so no spike is lost.
func (c *canvas) curve(f frame, points []point, thickness float64) {
	c.frame(f)
	var path, column []point
	flush := func() {
		byY := func(a, b point) int { return cmp.Compare(a.y, b.y) }
		if len(column) > 2 {
			column = append(column[:0], slices.MinFunc(column, byY), slices.MaxFunc(column, byY))
			slices.SortFunc(column, func(a, b point) int { return cmp.Compare(a.x, b.x) })
		}
		path, column = append(path, column...), column[:0]
	}
	for _, p := range points {
		if p = f.at(p); !p.finite() {
			continue
		}
		if len(column) > 0 && int(p.x) != int(column[0].x) {
			flush()
		}
		column = append(column, p)
	}
	flush()
	c.polyline(path, blue, thickness)
	if len(points) <= 50 {
		c.marks(path, mark{color: blue, size: 6}, 1)
	}
}

// Timeline draws each column of w against the dates of its rows, which may come
// in any order. titles names the columns.
func Timeline(dates []time.Time, w mat.Matrix, titles []string) Section {
	const most, height, gap = 30, 84, 54
	order := indices(len(dates))
	slices.SortStableFunc(order, func(i, j int) int { return dates[i].Compare(dates[j]) })
	first, last := dates[order[0]], dates[order[len(order)-1]]
	x := dateAxis(interval{float64(first.Unix()), float64(last.Unix())})

	var c canvas
	top := float64(figureTop)
	points := make([]point, len(order))
	for j, title := range titles[:min(len(titles), most)] {
		r := interval{}
		for at, i := range order {
			points[at] = point{float64(dates[i].Unix()), w.At(i, j)}
			r = r.include(1.05 * points[at].y)
		}
		c.text(point{marginLeft, top + 6}, title, style{bold: true, room: figureWidth - marginLeft - 16})
		c.curve(frame{box{marginLeft, top + 18, figureWidth - 16, top + 18 + height}, x, linearAxis("Weight", r, 4)}, points, 1)
		top += height + gap
	}
	return c.section(heading{
		name: "timeline", title: "Weight over time",
		note: fmt.Sprintf("%s rows from %s to %s. Each plot has its own scale.", count(len(dates)), first.Format(time.DateOnly), last.Format(time.DateOnly)) +
			firstOf(most, len(titles), "features"),
	}, top)
}

// firstOf returns a sentence, after a space, if not all things are shown.
func firstOf(shown, all int, things string) string {
	if shown >= all {
		return ""
	}
	return fmt.Sprintf(" The first %d of %s %s.", shown, count(all), things)
}

// indices returns 0 to n-1.
func indices(n int) []int {
	s := make([]int, n)
	for i := range s {
		s[i] = i
	}
	return s
}
