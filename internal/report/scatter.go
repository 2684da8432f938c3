package report

import (
	"cmp"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// Points are the labelled rows of a matrix.
type Points struct {
	Coords mat.Matrix
	Label  func(row int) string
}

// project returns columns x and y of the points.
func (p Points) project(x, y int) []point {
	n, _ := p.Coords.Dims()
	points := make([]point, n)
	for i := range points {
		points[i] = point{p.Coords.At(i, x), p.Coords.At(i, y)}
	}
	return points
}

// Deepest returns the n of some rows that lie furthest from changing sign in any
// of the dimensions, which are counted from 1.
func (p Points) Deepest(rows, dims []int, n int) []int {
	best := greatest(len(rows), n, func(i int) float64 {
		depth := math.Inf(1)
		for _, d := range dims {
			depth = min(depth, math.Abs(p.Coords.At(rows[i], d-1)))
		}
		return depth
	})
	for at, i := range best {
		best[at] = rows[i]
	}
	return best
}

// A layer is points of one kind in a scatter plot.
type layer struct {
	points []point
	marks  []mark // one for each group
	group  []int  // of each point; nil puts all in the first
	arrows bool   // lines from the origin in place of marks

	label      func(i int) string
	labelColor string
	labelled   []int // the points that want a label, most deserving first
	mostLabels int
}

func (l layer) groupOf(i int) int {
	if l.group == nil {
		return 0
	}
	return l.group[i]
}

// labelOutermost asks for labels on all of a few points, or else on at most some
// of those furthest from the origin.
func (l *layer) labelOutermost(label func(int) string, color string, some int) {
	const tries = 1000
	l.label, l.labelColor, l.mostLabels = label, color, some
	if len(l.points) <= fewLabels {
		l.mostLabels = fewLabels
	}
	// Rounding keeps the last bits from deciding the order of points that coincide.
	radius := l.radius()
	l.labelled = greatest(len(l.points), tries, func(i int) float64 {
		return math.Round(math.Hypot(l.points[i].x, l.points[i].y) / radius * 1e6)
	})
}

// radius returns the greatest distance of a point from the origin.
func (l layer) radius() float64 {
	var r interval
	for _, p := range l.points {
		r = r.include(math.Hypot(p.x, p.y))
	}
	return r.hi
}

func (l layer) magnify(factor float64) {
	for i, p := range l.points {
		l.points[i] = point{factor * p.x, factor * p.y}
	}
}

// greatest returns the at most n indices below all with the greatest keys, in order.
func greatest(all, n int, key func(int) float64) []int {
	var best []int
	for i := range all {
		k := key(i)
		if len(best) == n && !(k > key(best[n-1])) {
			continue
		}
		at, _ := slices.BinarySearchFunc(best, k, func(j int, k float64) int { return cmp.Or(cmp.Compare(k, key(j)), -1) })
		best = slices.Insert(best, at, i)
		best = best[:min(len(best), n)]
	}
	return best
}

// A key is one entry of a legend.
type key struct {
	mark
	text string
}

// A scatter is a plot of points.
type scatter struct {
	heading
	xTitle, yTitle string
	layers         []layer // drawn and labelled in this order
	legend         []key
	// unlike gives each axis a scale of its own. Otherwise they share one,
	// so that distances and angles are true.
	unlike bool
	fade   float64 // how much paler to draw a crowd, from 0 to 1
}

// crowd is the number of points from which a layer is drawn as a density.
const crowd = 1500

func (s scatter) section() Section {
	var c canvas
	f := s.frame(c.legend(s.legend, 1-s.fade))
	c.frame(f)
	var crowdNote string
	for _, l := range s.layers {
		switch {
		case l.arrows:
			c.arrows(f, l)
		case len(l.points) >= crowd:
			c.faded(1-s.fade, func() { c.density(f, l) })
			if crowdNote = " Darker spots hold more points."; l.group != nil {
				crowdNote = " One mark may stand for many."
			}
		default:
			c.points(f, l, indices(len(l.points)))
		}
	}
	if !c.labels(f, s.layers) {
		s.note += " Not all are labelled."
	}
	s.note += crowdNote
	return c.section(s.heading, f.bottom+marginBottom)
}

// extent returns the ranges that hold every point and the origin.
func (s scatter) extent() (x, y interval) {
	for _, l := range s.layers {
		for _, p := range l.points {
			x, y = x.include(p.x), y.include(p.y)
		}
	}
	return x, y
}

// frame returns a frame around the extent, from top down.
func (s scatter) frame(top float64) frame {
	const lowest, highest, tickSpacing = 300, 600, 50
	x, y := s.extent()
	b := box{marginLeft, top, figureWidth - 16, top + lowest}
	if s.unlike {
		b.bottom += 120
		return frame{b, linearAxis(s.xTitle, x.padded(0.04), 10), linearAxis(s.yTitle, y.padded(0.08), 6)}
	}
	// The margins are for labels.
	perPixel := interval{0, max(x.length()/(b.width()-140), y.length()/(highest-60))}.proper().hi
	b.bottom = top + max(lowest, y.length()/perPixel+60)
	centred := func(title string, r interval, pixels float64) axis {
		mid, half := r.lo/2+r.hi/2, pixels/2*perPixel
		return linearAxis(title, interval{mid - half, mid + half}, pixels/tickSpacing)
	}
	return frame{b, centred(s.xTitle, x, b.width()), centred(s.yTitle, y, b.height())}
}

// legend draws keys in rows from the top of the figure, and returns where they end.
func (c *canvas) legend(keys []key, opacity float64) (bottom float64) {
	if len(keys) == 0 {
		return figureTop
	}
	p := point{marginLeft, figureTop + 4}
	for _, k := range keys {
		w := roomFor(k.text, 260)
		if p.x+14+w > figureWidth-16 {
			p = point{marginLeft, p.y + 20}
		}
		k.size = 9
		c.marks([]point{{p.x + 5, p.y}}, k.mark, opacity)
		c.text(point{p.x + 14, p.y}, k.text, style{room: w})
		p.x += w + 34
	}
	return p.y + 16
}

// points draws some points of a layer, each with a mark of its own.
func (c *canvas) points(f frame, l layer, which []int) {
	groups := make([][]point, len(l.marks))
	for _, i := range which {
		if p := f.at(l.points[i]); p.finite() {
			groups[l.groupOf(i)] = append(groups[l.groupOf(i)], p)
		}
	}
	for g, m := range l.marks {
		if len(l.points) > 300 {
			m.size -= 3
		}
		c.marks(groups[g], m, 0.85)
	}
}

// density draws one point for each occupied cell of a fine grid, darker the more
// the cell holds. So every outlier shows, and the size is bounded. The point is
// drawn by lot, which keeps the groups in proportion where they mix.
func (c *canvas) density(f frame, l layer) {
	const pitch, shades = 4, 4
	type cell struct{ count, chosen int }
	across := int(f.width()/pitch) + 1
	cells := make([]cell, across*(int(f.height()/pitch)+1))
	lots := rand.New(rand.NewPCG(1, 0)) // the same picture each time
	fullest := 1
	for i, p := range l.points {
		if p = f.at(p); !f.holds(around(p, 0, 0)) {
			continue
		}
		in := &cells[int((p.y-f.top)/pitch)*across+int((p.x-f.left)/pitch)]
		if in.count++; lots.IntN(in.count) == 0 {
			in.chosen = i
		}
		fullest = max(fullest, in.count)
	}

	var byShade [shades][]int
	for _, in := range cells {
		if in.count > 0 {
			shade := (bits.Len(uint(in.count)) - 1) * shades / max(shades, bits.Len(uint(fullest)))
			if l.group != nil {
				shade = shades - 1 // a paler colour could be taken for another group's
			}
			byShade[shade] = append(byShade[shade], in.chosen)
		}
	}
	for shade, which := range byShade {
		c.faded(0.45+0.55*float64(shade)/(shades-1), func() { c.points(f, l, which) })
	}
}

func (c *canvas) arrows(f frame, l layer) {
	origin := f.at(point{})
	for _, p := range l.points {
		tip := f.at(p)
		if !tip.finite() {
			continue
		}
		barb := func(turn float64) point {
			sin, cos := math.Sincos(math.Atan2(origin.y-tip.y, origin.x-tip.x) + turn)
			return point{tip.x + 8*cos, tip.y + 8*sin}
		}
		c.polyline([]point{origin, tip, barb(0.4), tip, barb(-0.4)}, l.labelColor, 1.3)
	}
}
