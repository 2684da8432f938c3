package table

import (
	"bytes"
	"math"
	"slices"
)

// signs are the ways in which a topRow differs from the rows below it.
type signs struct {
	n    int  // of its numbers
	long bool // there are too many rows for a typed example

	rises, falls    bool
	even            bool    // in equal steps
	orderedRows     float64 // the share of rows that run the same way
	trend           float64 // and of their steps
	evenRows        float64
	whole, distinct bool
	pandas, counts  bool // it counts from 0; from 0 or 1
	years           bool
	thousands       bool // most numbers below are of the size of years
	rounder         bool
	outlying        bool // far from the numbers of all columns
	distant         bool // far from those of its own columns, at least
	labelled        bool
}

func (t topRow) signs() signs {
	s := signs{
		n: len(t.values), long: len(t.body) >= typedRows,
		rises: rising(t.values), falls: falling(t.values), even: evenlySpaced(t.values),
		whole: !slices.ContainsFunc(t.values, fractional), distinct: rising(slices.Sorted(slices.Values(t.values))),
		pandas: countsFrom(t.values, 0), labelled: t.cell(0).class == word,
	}
	s.counts = s.pandas || countsFrom(t.values, 1)
	if s.ordered() {
		s.orderedRows = t.shareOfRows(func(r record) bool { return s.rises && rising(numbersOf(r)) || s.falls && falling(numbersOf(r)) })
		s.evenRows = t.shareOfRows(func(r record) bool { return evenlySpaced(numbersOf(r)) })
		s.trend = trend(t.body, s.rises)
	}
	if s.ordered() && s.n >= 2 && isYear(t.values[0]) && isYear(t.values[s.n-1]) {
		s.years = s.onlyEvenRow() || !slices.ContainsFunc(numbersOf(t.body[0]), isYear)
	}
	s.thousands = s.years && t.shareOfRows(func(r record) bool {
		return !slices.ContainsFunc(numbersOf(r), func(x float64) bool { return x < 1000 || x > 4000 })
	}) > 0.5
	// Fractions in no order name nothing, whatever their size. An axis may step back,
	// where the ranges of two detectors overlap.
	if up := trend([]record{t.record}, true); s.distinct && (s.whole || up > 0.8 || up < 0.2) {
		columns, all := t.ranges()
		s.rounder, s.outlying = t.rounder(), t.farFrom(func(int) span { return all })
		// A few rows say too little of the range of each column.
		s.distant = (s.outlying || s.long && t.farFrom(func(j int) span { return columns[j] })) && !t.leads(columns)
	}
	return s
}

// ordered reports whether the numbers rise or fall throughout.
func (s signs) ordered() bool { return s.rises || s.falls }

// many reports whether the numbers are too many to be ordered or whole by chance.
func (s signs) many() bool { return s.n >= 10 }

// ample reports whether the table is large enough, one way or the other, to judge by.
func (s signs) ample() bool { return s.long || s.many() }

// axis reports whether the numbers are an axis, such as years or wavelengths. That
// takes two signs: an order that chance would not give, and another scale or
// spelling than that of the rows.
func (s signs) axis() bool { return s.axisOfYears() || s.axisOfMeasures() || s.axisOfPositions() }

func (s signs) axisOfYears() bool {
	besideLabel := s.labelled && !s.thousands
	return s.years && (besideLabel || s.even || s.outlying)
}

func (s signs) axisOfMeasures() bool {
	onlyOrderedRow := s.ordered() && s.many() && s.orderedRows == 0
	otherScale := s.outlying && (s.ample() || s.rounder && !s.counts)
	otherSpelling := s.rounder && s.ample() && s.n >= 5 && s.orderedRows == 0
	return (s.even || onlyOrderedRow) && (otherScale || otherSpelling)
}

func (s signs) axisOfPositions() bool {
	numbered := s.pandas || s.labelled
	return s.counts && s.rounder && numbered && (s.n > 2 || s.long)
}

// standsOut reports whether there is one such sign, which a row seldom has.
func (s signs) standsOut() bool {
	return s.years || s.oddCount() || s.oddSpelling() || s.oddSteps() || s.oddOrder() || s.oddSize()
}

// oddCount reports whether the numbers count, where no typed example would.
func (s signs) oddCount() bool { return s.pandas || s.counts && s.long && s.n > 2 }

// oddSpelling reports whether the numbers alone are whole. In a small table they must
// also be regular.
func (s signs) oddSpelling() bool {
	regular := s.counts && s.n > 2 || s.onlyEvenRow() && s.n > 3
	return s.rounder && (s.ample() || regular)
}

// oddSteps reports whether the numbers alone take equal steps, and enough of them.
func (s signs) oddSteps() bool { return s.onlyEvenRow() && (s.n >= 5 || s.n == 4 && s.long) }

func (s signs) onlyEvenRow() bool { return s.even && s.evenRows == 0 }

// oddOrder reports whether the numbers run one way, further than the rows make likely.
func (s signs) oddOrder() bool {
	// Where rows tend one way, some run that way throughout by chance.
	unlikely := s.trend < 0.6 || math.Pow(s.trend, float64(s.n)) < 1e-3
	if !s.ordered() || s.orderedRows >= 0.5 || !unlikely {
		return false
	}
	switch {
	case s.n > 5:
		return s.ample()
	case s.n == 5:
		return s.long && s.rises
	}
	return s.n > 2 && s.long && s.rises && s.labelled && s.whole
}

// oddSize reports whether the numbers are far from their columns. In a small table they
// must also rise from a label.
func (s signs) oddSize() bool {
	return s.distant && (s.ample() || s.labelled && s.rises && s.n > 2)
}

// rounder reports whether all of t's numbers are written as digits alone, while
// hardly any below them are.
func (t topRow) rounder() bool {
	plain := 0.0
	for j, c := range t.cells {
		if c.class != number {
			continue
		}
		if !digitsOnly(t.fields[j]) {
			return false
		}
		plain += t.shareOfRows(func(r record) bool {
			return r.cell(j).class == number && digitsOnly(bytes.TrimPrefix(r.field(j), []byte("-")))
		})
	}
	// A few columns cannot afford the chance that a real row is whole.
	n := float64(len(t.values))
	return plain < 0.1*n || n > 2 && plain < 0.5*n
}

// trend returns the share of the steps along the rows that go up, or else down.
func trend(rows []record, up bool) float64 {
	along, all := 0, 0
	for _, r := range rows {
		values := numbersOf(r)
		for j := 1; j < len(values); j++ {
			if all++; values[j] != values[j-1] && values[j] > values[j-1] == up {
				along++
			}
		}
	}
	return float64(along) / float64(max(all, 1))
}

// ranges returns the range of the numbers below each of t's, and that of them all.
func (t topRow) ranges() (columns []span, all span) {
	columns = make([]span, len(t.cells))
	for _, r := range t.body {
		for j := range columns {
			if c := r.cell(j); c.class == number && t.cells[j].class == number {
				columns[j].add(c.value())
				all.add(c.value())
			}
		}
	}
	return columns, all
}

// farFrom reports whether most of t's numbers are further from a range than that
// range is wide.
func (t topRow) farFrom(column func(j int) span) bool {
	far := 0
	for j, c := range t.cells {
		if s := column(j); s.count > 1 && (c.value() < s.lo-(s.hi-s.lo) || c.value() > s.hi+(s.hi-s.lo)) {
			far++
		}
	}
	return 2*far > len(t.values)
}

// leads reports whether t is the first of rows that are sorted by size, as counts often
// are: in most columns the next row is the largest of the rest, and not far behind.
func (t topRow) leads(columns []span) bool {
	n := 0
	for j, c := range t.cells {
		if next := t.body[0].cell(j).value(); next == columns[j].hi && next < c.value() && c.value() < 10*next {
			n++
		}
	}
	return 2*n > len(t.values)
}

// A span is the range of some numbers.
type span struct {
	lo, hi float64
	count  int
}

func (s *span) add(x float64) {
	if s.count++; s.count == 1 {
		s.lo, s.hi = x, x
	}
	s.lo, s.hi = min(s.lo, x), max(s.hi, x)
}
