package report

import (
	"encoding/xml"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/internal/report/browsertest"
)

// intact labels must be shown as they are.
var intact = []string{
	"<script>f()</script>", "=1+1", `"><img src=x>`, "]]>&amp;", "</text></svg>", "{{.Title}} %s",
	"股票市场", "한국어", "Привет", "مرحبا بالعالم", "שלום", "हिन्दी", "ภาษาไทย", "Tiếng Việt", "👩‍👩‍👧", "WWWWWWWW",
}

var awkward = append(slices.Clip(intact), "", "a\x00b\x1b\nc", "\xff\xfe", "\u202eright to left", "\uffff", strings.Repeat("長い名前 ", 2000))

// everything returns a report with every kind of section, on n rows of k columns.
func everything(n, k int, value func() float64) *Report {
	label := func(i int) string {
		if i < len(awkward) {
			return awkward[i]
		}
		return fmt.Sprint("row ", i)
	}
	coords := mat.NewDense(n, k, nil)
	coords.Apply(func(int, int, float64) float64 { return value() }, coords)
	points := Points{coords, label}
	titles, values, groups, dates := make([]string, k), make([]float64, k), make([]string, n), make([]time.Time, n)
	var bars []Bar
	for j := range k {
		titles[j], values[j] = label(j), math.Abs(value())
	}
	for i := range n {
		groups[i], dates[i] = label(i%40), time.Unix(int64(n-i)*3600, 0)
		if i < len(awkward) {
			bars = append(bars, Bar{label(i), math.Abs(value())})
		}
	}
	scores := Scores{Rows: points, Titles: titles, Groups: groups, GroupName: label(0)}
	r := &Report{Title: label(0), Settings: []Fact{{"Input", label(2)}}, Sections: []Section{
		Spectrum{"Value", "Dimension", "the total", values, slices.Repeat([]float64{0.9 / float64(k)}, k), values}.Section(),
		Loss("Loss", values),
		HeatMap(points),
		{Table: &Table{Title: "Labels", Header: []string{"Label"}, Rows: [][]string{intact}}},
		scores.Section(),
		Loadings(points, titles),
		Features([]Feature{{label(0), bars, bars}, {"Dead", nil, nil}}, "features", "columns", "rows"),
		Timeline(dates, coords, titles),
	}}
	if k > 1 {
		words := Points{coords.Slice(0, min(n, 200), 0, 2), label}
		r.Sections = append(r.Sections, TermMap(words, points), scores.Biplot(points), WordMap(words, titles))
	}
	return r
}

func gaussian(scale float64) func() float64 {
	rng := rand.New(rand.NewPCG(1, 2))
	return func() float64 { return scale * rng.NormFloat64() }
}

func html(t *testing.T, r *Report) string {
	t.Helper()
	var page strings.Builder
	if err := r.WriteHTML(&page); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func save(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.ArtifactDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestInBrowser(t *testing.T) {
	browser := browsertest.Start(t)
	small := everything(30, 3, gaussian(1))
	for name, r := range map[string]*Report{"small": small, "large": everything(100_000, 4, gaussian(1e-7)), "tiny": everything(1, 1, gaussian(1e300))} {
		page := browser.Open(t, save(t, name+".html", html(t, r)))
		if len(page.Faults) > 0 || page.Figures != len(r.Sections)-1 {
			t.Errorf("%s: %d figures in %d sections, with faults %q", name, page.Figures, len(r.Sections), page.Faults)
		}
	}
	for _, s := range small.Sections {
		if !slices.Contains([]string{"heatmap", "features", "map"}, s.Name) {
			continue
		}
		page := browser.Open(t, save(t, s.Name+".svg", s.SVG))
		if len(page.Faults) > 0 {
			t.Errorf("%s: %q", s.Name, page.Faults)
		}
		for _, label := range intact {
			if !slices.Contains(page.Text, label) {
				t.Errorf("%s does not show %q", s.Name, label)
			}
		}
	}

	// The checks can fail.
	bad := `<img src="missing.png"><svg><text y="20">one</text><text y="20">two</text><text>high</text></svg>`
	faults := strings.Join(browser.Open(t, save(t, "bad.html", bad)).Faults, "\n")
	for _, want := range []string{"element img", "missing.png", "overlaps", "leaves"} {
		if !strings.Contains(faults, want) {
			t.Errorf("faults of a bad page lack %q:\n%s", want, faults)
		}
	}
}

func TestAnyValuesGiveValidFigures(t *testing.T) {
	constant := func(v float64) func() float64 { return func() float64 { return v } }
	for name, value := range map[string]func() float64{
		"zero": constant(0), "equal": constant(0.1), "NaN": constant(math.NaN()), "infinite": constant(math.Inf(1)),
		"subnormal": gaussian(1e-320), "small": gaussian(1e-300), "large": gaussian(1e300),
	} {
		for _, shape := range [][2]int{{1, 1}, {2, 2}, {25, 3}} {
			for _, s := range everything(shape[0], shape[1], value).Sections {
				var figure struct {
					Elements []struct {
						Attrs []xml.Attr `xml:",any,attr"`
					} `xml:",any"`
				}
				if s.SVG == "" {
					continue
				}
				if err := xml.Unmarshal([]byte(s.SVG), &figure); err != nil {
					t.Fatalf("%s %v %s: %v", name, shape, s.Name, err)
				}
				if attrs := fmt.Sprint(figure); strings.Contains(attrs, "NaN") || strings.Contains(attrs, "Inf") || strings.Contains(attrs, "width} -") {
					t.Errorf("%s %v %s has a length that is not one", name, shape, s.Name)
				}
			}
		}
	}
}

func TestSizeIsBounded(t *testing.T) {
	// Uniform points fill the plots, which is the worst case.
	if size := len(html(t, everything(100_000, 3, rand.New(rand.NewPCG(1, 2)).Float64))); size > 1<<20 {
		t.Errorf("a page of every figure on 100,000 rows has %d bytes", size)
	}
}

var unitFrame = frame{box{0, 0, 100, 100}, axis{interval: interval{0, 1}}, axis{interval: interval{0, 1}}}

func TestThinningKeepsOutliers(t *testing.T) {
	points := make([]point, 50_000)
	for i := range points {
		points[i] = point{float64(i) / 50_000, 0.1}
	}
	points[12_500].y = 0.9
	var cloud, line canvas
	cloud.density(unitFrame, layer{points: points, marks: []mark{{size: 7}}})
	line.curve(unitFrame, points, 1)
	if s := cloud.String(); !strings.Contains(s, "M25 10h") || len(s) > 1000 {
		t.Errorf("density: %s", s)
	}
	if s := line.String(); !strings.Contains(s, "25.0,10.0") || len(s) > 3000 {
		t.Errorf("curve: %s", s)
	}
}

func TestMapsKeepAngles(t *testing.T) {
	for _, corner := range []point{{100, 1}, {1, 100}, {-3, 3}} {
		f := scatter{layers: []layer{{points: []point{corner}}}}.frame(0)
		origin, unit := f.at(point{}), f.at(point{1, 1})
		if math.Abs((unit.x-origin.x)/(origin.y-unit.y)-1) > 1e-9 || !f.holds(around(f.at(corner), 9, 9)) {
			t.Errorf("%v: the origin is at %v, (1, 1) at %v, in %v", corner, origin, unit, f.box)
		}
	}
}

func TestHeat(t *testing.T) {
	for v, want := range map[float64]string{-7: blue, -1: blue, 0: "#ffffff", 0.5: "#d98c95", 1: red} {
		if got := heat(v); got != want {
			t.Errorf("heat(%v) = %s, want %s", v, got, want)
		}
	}
}

func TestTicks(t *testing.T) {
	span := func(d time.Duration) axis {
		from := time.Date(2015, 1, 12, 9, 30, 0, 0, time.UTC)
		return dateAxis(interval{float64(from.Unix()), float64(from.Add(d).Unix())})
	}
	const day = 24 * time.Hour
	for want, a := range map[string]axis{
		"-0.2|-0.1|0|0.1|0.2|0.3":                linearAxis("", interval{-0.25, 0.31}, 6),
		"0|1e300|2e300":                          linearAxis("", interval{0, 2.5e300}, 3),
		"1|2|3":                                  countAxis("", 3),
		"1e-3|1e-2|1e-1|1e0|1e1":                 logAxis("", interval{-2.5, 0.5}),
		"2016|2017|2018|2019|2020":               span(5 * 366 * day),
		"Feb 2015|Mar 2015|Apr 2015":             span(100 * day),
		"2015-01-13|2015-01-14":                  span(2 * day),
		"Jan 12 09:30|Jan 12 09:31|Jan 12 09:32": span(2 * time.Minute),
		"Jan 12 10:00|Jan 12 11:00|Jan 12 12:00|Jan 12 13:00|Jan 12 14:00": span(5 * time.Hour),
	} {
		var labels []string
		for _, tick := range a.ticks {
			labels = append(labels, tick.label)
		}
		if got := strings.Join(labels, "|"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestShorten(t *testing.T) {
	for s, want := range map[string]string{
		"股票市场":            "股票市场",
		"股票市场指数":          "股票市…",
		"a\t\x00 b\u202e": "a b",
		"👩‍👩‍👧👩‍👩‍👧👩‍👩‍👧👩‍👩‍👧": "👩‍👩‍👧👩‍👩‍👧…",
	} {
		if got := shorten(s, 10, 40); got != want {
			t.Errorf("shorten(%q) = %q, want %q", s, got, want)
		}
	}
}

func TestGreatest(t *testing.T) {
	keys := []float64{3, 9, 1, 9, 4, 3}
	if got := greatest(len(keys), 4, func(i int) float64 { return keys[i] }); !slices.Equal(got, []int{1, 3, 4, 0}) {
		t.Errorf("got %v", got)
	}
}

func TestDeepest(t *testing.T) {
	p := Points{Coords: mat.NewDense(4, 3, []float64{0, 9, 9, 0, 8, -1, 9, 2, -3, 0, 4, -4})}
	if got := p.Deepest([]int{1, 2, 3}, []int{2, 3}, 2); !slices.Equal(got, []int{3, 2}) {
		t.Errorf("got %v", got)
	}
}
