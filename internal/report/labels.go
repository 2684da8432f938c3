package report

import (
	"math"
	"slices"
)

const (
	labelHeight = 17 // the tallest fonts' line at fontSize
	labelRoom   = 150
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
			if !l.area.holds(b) || hits(spaced, l.taken) || hits(b, l.marks) {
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
