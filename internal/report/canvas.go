package report

import (
	"encoding/xml"
	"fmt"
	"math"
	"strings"
)

// Lengths are in pixels, with y growing downwards.
const (
	figureWidth = 880
	figureTop   = 56 // where the drawing starts, below the title and the note
	fontSize    = 12
)

const (
	ink   = "#222"
	muted = "#666"
	faint = "#e6e6e6"
	grey  = "#999"
	blue  = "#2166ac"
	red   = "#b2182b"
)

type point struct{ x, y float64 }

func (p point) finite() bool { return finite(p.x) && finite(p.y) }

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

type box struct{ left, top, right, bottom float64 }

func around(p point, dx, dy float64) box { return box{p.x - dx, p.y - dy, p.x + dx, p.y + dy} }

func (b box) width() float64  { return b.right - b.left }
func (b box) height() float64 { return b.bottom - b.top }
func (b box) center() point   { return point{(b.left + b.right) / 2, (b.top + b.bottom) / 2} }

func (b box) overlaps(o box) bool {
	return b.left < o.right && o.left < b.right && b.top < o.bottom && o.top < b.bottom
}

func (b box) holds(o box) bool {
	return b.left <= o.left && o.right <= b.right && b.top <= o.top && o.bottom <= b.bottom
}

// A canvas collects the elements of a figure or a page. Text reaches it only
// through escape. Figures use no ids or style sheets, so they can share a page.
type canvas struct{ strings.Builder }

func (c *canvas) printf(format string, args ...any) { fmt.Fprintf(c, format, args...) }

func (c *canvas) escape(s string) {
	_ = xml.EscapeText(c, []byte(s)) // a Builder cannot fail
}

func (c *canvas) line(from, to point, color string) {
	c.printf(`<path d="M%.1f %.1fL%.1f %.1f" stroke="%s"/>`+"\n", from.x, from.y, to.x, to.y, color)
}

func (c *canvas) rect(b box, color string) {
	c.printf(`<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" fill="%s"/>`+"\n", b.left, b.top, b.width(), b.height(), color)
}

func (c *canvas) polyline(points []point, color string, thickness float64) {
	c.printf(`<polyline fill="none" stroke="%s" stroke-width="%g" stroke-linejoin="round" points="`, color, thickness)
	for _, p := range points {
		c.printf("%.1f,%.1f ", p.x, p.y)
	}
	c.printf("\"/>\n")
}

// faded gives what draw draws an opacity.
func (c *canvas) faded(opacity float64, draw func()) {
	c.printf(`<g opacity="%.2f">`, opacity)
	draw()
	c.printf("</g>\n")
}

// A mark is the look of a point.
type mark struct {
	color  string
	square bool
	size   float64
}

// marks draws points as the caps of empty strokes, a third of the bytes of as
// many elements.
func (c *canvas) marks(points []point, m mark, opacity float64) {
	if len(points) == 0 {
		return
	}
	shape := "round"
	if m.square {
		shape = "square"
	}
	c.printf(`<path stroke="%s" stroke-width="%g" stroke-linecap="%s" opacity="%.2g" d="`, m.color, m.size, shape, opacity)
	for _, p := range points {
		c.printf("M%.0f %.0fh.01", p.x, p.y)
	}
	c.printf("\"/>\n")
}

// The parts of a text that can stand at its position.
const (
	start  = 0
	middle = 0.5
	end    = 1
)

// A style is the look of a text. The zero value is plain, and starts at its position.
type style struct {
	anchor  float64
	color   string
	size    float64
	room    float64 // the most width that it may take
	bold    bool
	halo    bool // outlined in white, to stand out from marks below
	upright bool // reading upwards
}

// text draws s, centred vertically on p. What it cuts off shows on hovering.
// textLength makes it as wide as the layout assumed, whatever font draws it.
func (c *canvas) text(p point, s string, st style) {
	if st.size == 0 {
		st.size = fontSize
	}
	if st.room == 0 {
		st.room = figureWidth
	}
	em := st.size
	if st.bold {
		em *= 1.07
	}
	shown := shorten(s, em, st.room)
	if shown == "" {
		return
	}
	w := textWidth(shown, em)
	c.printf(`<text x="%.1f" y="%.1f" textLength="%.1f" lengthAdjust="spacingAndGlyphs"`, p.x-st.anchor*w, p.y+0.35*st.size, w)
	if st.color != "" {
		c.printf(` fill="%s"`, st.color)
	}
	if st.size != fontSize {
		c.printf(` font-size="%g"`, st.size)
	}
	if st.bold {
		c.printf(` font-weight="bold"`)
	}
	if st.halo {
		c.printf(` stroke="#fff" stroke-width="3" stroke-linejoin="round" paint-order="stroke"`)
	}
	if st.upright {
		c.printf(` transform="rotate(-90 %.1f %.1f)"`, p.x, p.y)
	}
	c.printf(">")
	c.escape(shown)
	if whole := shorten(s, em, figureWidth); whole != shown {
		c.printf("<title>")
		c.escape(whole)
		c.printf("</title>")
	}
	c.printf("</text>\n")
}

// A heading is the words around a figure.
type heading struct {
	name, title string
	note        string // what the figure shows and leaves out; travels with the SVG file
	caption     string
}

// section finishes the figure, whose drawing ends at bottom.
func (c *canvas) section(h heading, bottom float64) Section {
	var doc canvas
	doc.printf(`<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%.0[2]f" viewBox="0 0 %[1]d %.0[2]f" `+
		`font-family="Arial,Helvetica,'Liberation Sans',sans-serif" font-size="%[3]d" fill="%[4]s" aria-label="`,
		figureWidth, math.Ceil(bottom), fontSize, ink)
	doc.escape(h.title)
	doc.printf("\">\n")
	doc.rect(box{0, 0, figureWidth, math.Ceil(bottom)}, "#fff")
	doc.text(point{8, 15}, h.title, style{size: 16, bold: true})
	doc.text(point{8, 35}, h.note, style{color: muted, room: figureWidth - 16})
	return Section{Name: h.name, SVG: doc.String() + c.String() + "</svg>\n", Caption: h.caption}
}
