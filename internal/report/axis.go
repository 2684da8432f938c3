package report

import (
	"math"
	"strconv"
	"time"
)

// An interval is a range of values.
type interval struct{ lo, hi float64 }

// nothing is the interval that include starts from.
var nothing = interval{math.Inf(1), math.Inf(-1)}

// include widens the interval to hold those of the values that are finite.
func (r interval) include(values ...float64) interval {
	for _, v := range values {
		if finite(v) {
			r = interval{min(r.lo, v), max(r.hi, v)}
		}
	}
	return r
}

func (r interval) length() float64 { return r.hi - r.lo }

// proper returns the interval, or one with a length if it has none to speak of.
func (r interval) proper() interval {
	const tiny = 0x1p-1010 // leaves room to divide it into ticks
	switch size := max(math.Abs(r.lo), math.Abs(r.hi)); {
	case r.lo > r.hi || size < tiny:
		return interval{0, 1}
	case r.length() <= 1e-9*size:
		return interval{r.lo - size/2, r.hi + size/2}
	}
	return r
}

// padded adds a share of the length at each end.
func (r interval) padded(share float64) interval {
	r = r.proper()
	return interval{r.lo - share*r.length(), r.hi + share*r.length()}
}

// fraction returns how far along the interval v lies.
func (r interval) fraction(v float64) float64 { return (v - r.lo) / r.length() }

type tick struct {
	value float64
	label string
}

type axis struct {
	interval
	title string
	ticks []tick
}

// roundUp returns the least of 1, 2 or 5 times a power of ten that is at least v.
func roundUp(v float64) float64 {
	power := math.Pow10(int(math.Floor(math.Log10(v))))
	for _, m := range []float64{1, 2, 5} {
		if m*power >= v {
			return m * power
		}
	}
	return 10 * power
}

// steppedAxis has a tick at each multiple of step.
func steppedAxis(title string, r interval, step float64, format func(float64) string) axis {
	a := axis{interval: r, title: title}
	for i := math.Ceil(r.lo / step); i*step <= r.hi && finite(i*step); i++ {
		a.ticks = append(a.ticks, tick{i * step, format(i * step)})
	}
	return a
}

// linearAxis has at most steps+1 ticks, at round values.
func linearAxis(title string, r interval, steps float64) axis {
	r = r.proper()
	return steppedAxis(title, r, roundUp(r.length()/steps), func(v float64) string { return number(v, 12) })
}

// countAxis runs from 1 to n.
func countAxis(title string, n int) axis {
	r := interval{0.5, float64(n) + 0.5}.padded(0.01)
	return steppedAxis(title, r, roundUp(max(1, float64(n)/10)), func(v float64) string { return count(int(v)) })
}

// logAxis is for values that are logarithms to base ten.
func logAxis(title string, r interval) axis {
	r = interval{math.Floor(r.lo), math.Ceil(r.hi)}
	return steppedAxis(title+" (log scale)", r.padded(0.03), math.Ceil(r.length()/8), func(v float64) string {
		return "1e" + strconv.Itoa(int(v))
	})
}

// dateAxis is for values that are Unix seconds. Its ticks fall on the starts of
// years, months, days or hours.
func dateAxis(r interval) axis {
	const day, most = 24 * 60 * 60, 8
	if r.length() == 0 {
		r = interval{r.lo - day, r.hi + day}
	}
	first := time.Unix(int64(r.lo), 0).UTC()
	year, month, date := first.Date()
	days := r.length() / day

	var at func(i int) time.Time
	var layout string
	switch {
	case days > 3*365:
		step := int(roundUp(max(1, days/365/most)))
		layout, at = "2006", func(i int) time.Time { return time.Date((year/step+i)*step, 1, 1, 0, 0, 0, 0, time.UTC) }
	case days > 90:
		step := int(math.Ceil(days / 30 / most))
		layout, at = "Jan 2006", func(i int) time.Time { return time.Date(year, month+time.Month(i*step), 1, 0, 0, 0, 0, time.UTC) }
	case days >= 2:
		step := int(math.Ceil(days / most))
		layout, at = time.DateOnly, func(i int) time.Time { return time.Date(year, month, date+i*step, 0, 0, 0, 0, time.UTC) }
	default:
		step := int(roundUp(max(1, r.length()/60/most)))
		if step > 30 {
			step = 60 * int(math.Ceil(days*24/most))
		}
		layout, at = "Jan 2 15:04", func(i int) time.Time { return time.Date(year, month, date, 0, i*step, 0, 0, time.UTC) }
	}
	a := axis{interval: r}
	for i := 0; float64(at(i).Unix()) <= r.hi; i++ {
		if t := at(i); !t.Before(first) {
			a.ticks = append(a.ticks, tick{float64(t.Unix()), t.Format(layout)})
		}
	}
	return a
}

// A frame is a box with two axes.
type frame struct {
	box
	x, y axis
}

// Room that a frame needs outside its box for the ticks and titles.
const (
	marginLeft   = 84
	marginBottom = 46
)

// at returns where the values p lie on the canvas.
func (f frame) at(p point) point {
	return point{f.left + f.x.fraction(p.x)*f.width(), f.bottom - f.y.fraction(p.y)*f.height()}
}

func (c *canvas) frame(f frame) {
	gridColor := func(t tick) string {
		if t.label == "0" {
			return grey
		}
		return faint
	}
	var free float64 // labels that would touch the one before are left out
	for _, t := range f.x.ticks {
		x, half := f.at(point{x: t.value}).x, textWidth(t.label, fontSize)/2
		c.line(point{x, f.top}, point{x, f.bottom}, gridColor(t))
		if x-half >= free && x+half <= figureWidth {
			c.text(point{x, f.bottom + 14}, t.label, style{anchor: middle, color: muted})
			free = x + half + 8
		}
	}
	for _, t := range f.y.ticks {
		y := f.at(point{y: t.value}).y
		c.line(point{f.left, y}, point{f.right, y}, gridColor(t))
		c.text(point{f.left - 6, y}, t.label, style{anchor: end, color: muted, room: marginLeft - 26})
	}
	c.printf(`<path d="M%.1f %.1fH%.1fV%.1fH%.1[1]fz" fill="none" stroke="#ccc"/>`+"\n", f.left, f.top, f.right, f.bottom)
	c.text(point{f.center().x, f.bottom + 34}, f.x.title, style{anchor: middle, room: f.width()})
	c.text(point{f.left - marginLeft + 12, f.center().y}, f.y.title, style{anchor: middle, upright: true, room: f.height()})
}
