package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
)

// TermMap draws terms and documents in dimensions 2 and 3, or in 1 and 2 if
// there are only those.
func TermMap(terms, documents Points) Section {
	_, k := terms.Coords.Dims()
	x := min(k, 3) - 2
	t := layer{points: terms.project(x, x+1), marks: []mark{{red, true, 8}}}
	d := layer{points: documents.project(x, x+1), marks: []mark{{blue, false, 9}}}
	t.labelOutermost(terms.Label, red, 45)
	d.labelOutermost(documents.Label, blue, 12)
	legend := []key{{t.marks[0], "terms"}, {d.marks[0], "documents"}}

	// The columns of both have length one, so the more numerous kind can shrink to
	// a dot. Magnifying it keeps the directions, which are what cosines compare.
	for i, pair := range [][2]layer{{t, d}, {d, t}} {
		if ratio := pair[1].radius() / pair[0].radius(); ratio > 3 && finite(ratio) {
			factor := roundUp(ratio / 2.5)
			pair[0].magnify(factor)
			legend[i].text += ", magnified " + number(factor, 1) + " times"
		}
	}
	return scatter{
		name: "map", title: "Terms and documents",
		note:    fmt.Sprintf("%s terms and %s documents, in unscaled coordinates.", count(len(t.points)), count(len(d.points))),
		caption: "Terms and documents that lie in the same direction from the origin belong together. Where there is no room for every label, the outermost points have one.",
		xTitle:  fmt.Sprint("Dimension ", x+1), yTitle: fmt.Sprint("Dimension ", x+2),
		layers: []layer{d, t}, legend: legend,
	}.section()
}

// WordMap draws words in their first two principal components, which titles
// names. The earlier rows get their labels first.
func WordMap(words Points, titles []string) Section {
	l := layer{points: words.project(0, 1), marks: []mark{{color: blue, size: 5}}, label: words.Label, labelColor: ink}
	l.labelled, l.mostLabels = indices(len(l.points)), len(l.points)
	return scatter{
		name: "words", title: "The commonest words",
		note:    fmt.Sprintf("%d words, in the first two principal components of their unit vectors.", len(l.points)),
		caption: "Words that keep the same company lie close together. Two axes keep only part of the distances, so words that are close here can still differ.",
		xTitle:  titles[0], yTitle: titles[1], layers: []layer{l},
	}.section()
}

// Scores are the rows of a table in its principal components.
type Scores struct {
	// Rows has no Label if the rows have no names.
	Rows Points
	// Titles names the components.
	Titles []string
	// Groups, if not nil, holds a label for each row to colour it by, and GroupName
	// says what they are.
	Groups    []string
	GroupName string
}

// palette starts with six colours of Okabe and Ito, which colour-blind readers
// can tell apart.
var palette = []string{
	"#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00",
	"#6a3d9a", "#a6d854", "#703a0a", "#f0e442", "#e7298a", "#333",
}

// plot returns the scores in the first two components, or against the row number
// if there is one component.
func (s Scores) plot(h heading) scatter {
	p := scatter{heading: h}
	l := layer{marks: []mark{{color: blue, size: 7}}}
	if len(s.Titles) > 1 {
		l.points, p.xTitle, p.yTitle = s.Rows.project(0, 1), s.Titles[0], s.Titles[1]
	} else {
		l.points, p.xTitle, p.yTitle, p.unlike = s.Rows.project(0, 0), "Row", s.Titles[0], true
		for i := range l.points {
			l.points[i].x = float64(i + 1)
		}
	}
	p.note = count(len(l.points)) + " rows."
	if s.Groups != nil {
		l.group, l.marks, p.legend = colorGroups(s.Groups)
		p.note = fmt.Sprintf("%s rows, coloured by %s.", count(len(l.points)), shorten(s.GroupName, fontSize, labelRoom))
	}
	if s.Rows.Label != nil {
		l.labelOutermost(s.Rows.Label, "#444", 20)
	}
	p.layers = []layer{l}
	return p
}

// Section draws the scores.
func (s Scores) Section() Section {
	p := s.plot(heading{name: "scores", title: "Scores"})
	// On one scale, a far weaker second component would be a flat line. If it is
	// mere rounding, it should be.
	if x, y := p.extent(); !p.unlike && y.length() < x.length()/5 && y.length() > x.length()/1e6 {
		p.unlike = true
		p.note += " The axes have different scales."
	}
	return p.section()
}

// Biplot draws the scores with an arrow for each of the variables that weigh most
// in the first two columns of the rotation.
func (s Scores) Biplot(variables Points) Section {
	p := s.plot(heading{
		name: "biplot", title: "Biplot",
		caption: "An arrow points the way in which its variable grows: rows that lie far along it tend to have high values of that variable.",
	})
	all := variables.project(0, 1)
	chosen := longestEachWay(all)
	arrows := layer{arrows: true, labelColor: red, labelled: indices(len(chosen)), mostLabels: len(chosen)}
	arrows.label = func(i int) string { return variables.Label(chosen[i]) }
	if s.Groups != nil {
		arrows.labelColor = ink // red could be taken for a group
	}
	for _, i := range chosen {
		arrows.points = append(arrows.points, all[i])
	}

	factor := 1.0
	if ratio := p.layers[0].radius() / arrows.radius(); ratio > 0 && finite(ratio) {
		factor = roundUp(ratio / 2.5)
	}
	arrows.magnify(factor)
	p.layers = append(p.layers, arrows)
	if len(p.layers[0].points) >= crowd {
		p.fade = 0.5 // or the arrows would be lost
	}
	p.note += fmt.Sprintf(" Arrows are loadings times %s", number(factor, 1))
	if len(chosen) < len(all) {
		p.note += fmt.Sprintf(": of %s, the longest each way", count(len(all)))
	}
	p.note += "."
	return p.section()
}

// colorGroups gives the commonest labels a mark each, and the rest one in grey.
// It returns each row's index into marks.
func colorGroups(labels []string) (group []int, marks []mark, legend []key) {
	counts := map[string]int{}
	for _, label := range labels {
		counts[label]++
	}
	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b))
	})
	shown := names[:min(len(names), len(palette))]
	slices.Sort(shown)

	// The grey comes first, to be drawn below the rest.
	marks = []mark{{color: "#bbb", size: 7}}
	index, others := map[string]int{}, len(labels)
	for i, name := range shown {
		m := mark{color: palette[i], size: 7}
		index[name], others = len(marks), others-counts[name]
		marks = append(marks, m)
		legend = append(legend, key{m, fmt.Sprintf("%s (%s)", cmp.Or(shorten(name, fontSize, 190), "blank"), count(counts[name]))})
	}
	if others > 0 {
		legend = append(legend, key{marks[0], fmt.Sprintf("%s others (%s)", count(len(names)-len(shown)), count(others))})
	}
	group = make([]int, len(labels))
	for i, label := range labels {
		group[i] = index[label]
	}
	return group, marks, legend
}

// longestEachWay returns the indices of all of a few vectors, longest first. Of
// many, whose longest often point one way, it keeps the longest in each sector.
func longestEachWay(vectors []point) []int {
	const sectors = 16
	length := func(i int) float64 { return math.Hypot(vectors[i].x, vectors[i].y) }
	order := indices(len(vectors))
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(length(j), length(i)) })
	if len(order) <= sectors {
		return order
	}
	least, taken := length(order[0])/4, map[int]bool{}
	return slices.DeleteFunc(order, func(i int) bool {
		sector := int(math.Round(sectors*(1+math.Atan2(vectors[i].y, vectors[i].x)/(2*math.Pi)))) % sectors
		drop := taken[sector] || length(i) < least
		taken[sector] = true
		return drop
	})
}
