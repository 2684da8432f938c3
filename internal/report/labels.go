package report

import (
	"cmp"
	"math"
	"slices"
)

const (
	labelHeight = 17 // the tallest fonts' line at fontSize
	labelRoom   = 170
	fewLabels   = 100 // up to this many, a plot tries to show them all
)

// A labeller finds free places for labels, first come, first served.
type labeller struct {
	area  box
	taken []box // labels, and what no label may cover
	marks []box // what a label may not cover but a line may cross
}

// A placement is where a label stands, and the line that joins it to its point.
type placement struct {
	box
	leader []point // nil if the label adjoins the point
}

// directions holds the ways in which a label may lie from its point, best first.
var directions = []point{{1, 0}, {-1, 0}, {0, -1}, {0, 1}, {1, -1}, {1, 1}, {-1, -1}, {-1, 1}}

// place returns the nearest free place for a label of p, no further than reach.
func (l *labeller) place(p point, width, reach float64) (placement, bool) {
	const near, step = 6, 12
	for distance := float64(near); distance <= near+reach; distance += step {
		for _, d := range directions {
			along := distance / math.Hypot(d.x, d.y)
			touch := point{p.x + d.x*max(along, near), p.y + d.y*max(along, near)}
			b := around(point{touch.x + d.x*width/2, touch.y + d.y*labelHeight/2}, width/2, labelHeight/2)
			// Without a space between them, two labels would read as one.
			spaced := box{b.left - 3, b.top, b.right + 3, b.bottom}
			// And one that ends at another point could be taken for its label.
			beyond := box{b.left + 10*min(0, d.x), b.top, b.right + 10*max(0, d.x), b.bottom}
			if !l.area.holds(b) || hits(spaced, l.taken) || hits(beyond, l.marks) {
				continue
			}
			found := placement{box: b}
			if distance > near {
				track := trail(p, touch)
				if slices.ContainsFunc(track, func(b box) bool { return hits(b, l.taken) }) {
					continue
				}
				found.leader, l.marks = []point{p, touch}, append(l.marks, track...)
			}
			l.taken = append(l.taken, b)
			return found, true
		}
	}
	return placement{}, false
}

func hits(b box, others []box) bool { return slices.ContainsFunc(others, b.overlaps) }

// trail returns small boxes along a line.
func trail(from, to point) []box {
	const spacing = 5
	n := math.Ceil(math.Hypot(to.x-from.x, to.y-from.y) / spacing)
	var boxes []box
	for i := 1.0; i < n; i++ {
		boxes = append(boxes, around(point{from.x + (to.x-from.x)*i/n, from.y + (to.y-from.y)*i/n}, 1, 1))
	}
	return boxes
}

// labels draws as many of the wanted labels as find a free place, the top layer's
// first. It reports whether every point that has a label shows it.
func (c *canvas) labels(f frame, layers []layer) (complete bool) {
	const few = 400 // points in all; among more, labels must cover some
	var points []point
	free := labeller{area: f.box}
	for _, l := range layers {
		for _, p := range l.points {
			if p = f.at(p); !p.finite() {
				continue
			}
			if points = append(points, p); l.arrows {
				free.marks = append(free.marks, trail(f.at(point{}), p)...)
			}
		}
	}
	// Long lines are worth following only where there are few.
	reach, origin := 12.0, around(f.at(point{}), 30, 30)
	if len(points) <= few {
		reach = 24
		if len(points) <= fewLabels {
			reach = 60
		}
		for _, p := range points {
			free.marks = append(free.marks, around(p, 4, 4))
		}
	} else {
		for _, l := range layers { // the outermost, at least, stay in sight
			for _, i := range l.labelled[:min(len(l.labelled), max(30, l.mostLabels))] {
				free.marks = append(free.marks, around(f.at(l.points[i]), 3, 3))
			}
		}
	}

	complete = true
	var texts canvas // above all lines and marks
	for _, l := range slices.Backward(layers) {
		order, reach := l.labelled, reach
		if l.arrows {
			reach = 60
		}
		if len(points) <= few && len(order) <= min(l.mostLabels, fewLabels) {
			order = hardestFirst(f, l, points)
		}
		var named []int
		for _, i := range order {
			if len(named) == l.mostLabels {
				break
			}
			p, text := f.at(l.points[i]), l.label(i)
			// In a crowd, labels near the origin would hide its thickest part.
			if spot := around(p, 2, 2); !p.finite() || hits(spot, free.taken) || len(l.points) >= crowd && spot.overlaps(origin) {
				continue
			}
			w := roomFor(text, labelRoom)
			at, ok := free.place(p, w, reach)
			if !ok {
				continue
			}
			named, free.marks = append(named, i), append(free.marks, around(p, 4, 4))
			if at.leader != nil {
				c.line(at.leader[0], at.leader[1], grey)
			}
			texts.text(at.center(), text, style{anchor: middle, color: l.labelColor, room: w, halo: true})
		}
		if len(l.points) >= crowd {
			c.points(f, l, named) // the density may have drawn a neighbour instead
		}
		complete = complete && (l.label == nil || len(named) == len(l.points))
	}
	c.printf("%s", texts.String())
	return complete
}

// hardestFirst orders the labels of a layer by the number of points near each.
func hardestFirst(f frame, l layer, points []point) []int {
	neighbours := make([]int, len(l.points))
	for _, i := range l.labelled {
		near := around(f.at(l.points[i]), 60, 25)
		for _, p := range points {
			if near.holds(around(p, 0, 0)) {
				neighbours[i]++
			}
		}
	}
	return slices.SortedStableFunc(slices.Values(l.labelled), func(i, j int) int { return cmp.Compare(neighbours[j], neighbours[i]) })
}
