package table

import (
	"bytes"
	"math"
	"slices"
	"strings"
)

var (
	// idName matches names such as user_id and userId. pandas calls an index that it
	// has saved and read again "Unnamed: 0", and R "...1".
	idName = lazyRegexp(`(?i:^(unnamed: 0(\.\d+)?|\.\.\.1|timestamp)$|[ _.]id$)|[a-z]I[dD]$`)
	// keyName matches words that could also head a column of counts or measurements.
	keyName = lazyRegexp(`(?i)^(id|index|row|date|year|#)$`)
	// dateName matches words that head dates, which may be written as numbers.
	dateName = lazyRegexp(`(?i)^(date|year|month|day|period)$`)
	// counterName matches words that are keys only above 1, 2, 3.
	counterName = lazyRegexp(`(?i)^(no|nr|obs|case)\.?$`)
	// thingName matches what is known by a number, rather than measured by one.
	thingName = lazyRegexp(`(?i)^(sample|subject|patient|participant|respondent|gene|user|customer|item)([ _.]?(no|nr|number))?\.?$`)
	// pairName matches the first two names of a long table.
	pairName = lazyRegexp(`(?i)^(user|customer|row|source|from),(item|movie|film|product|col|column|target|to)$`)
	// stepName and spectralName match what measurements are taken along, with any unit.
	// A capital T is as often a temperature.
	stepName     = lazyRegexp(`(?i)^((?-i:t)|time|month|week|day|step|frame|epoch|period)( ?[(\[].*|_(s|ms|min|h))?$`)
	spectralName = lazyRegexp(`(?i)^(wave ?(length|number)s?|raman[ _]shift|m/z)([ _(\[].*)?$`)
)

// namesRows reports whether the numbers of column j only identify rows.
func (l *layout) namesRows(body []record, j int, leftmost bool) bool {
	switch name := l.columns[j].name; {
	case j == 0 && (isQuotedText(body) || isCode(body)):
		return true
	case name == "":
		// pandas leaves every level of an index unnamed.
		return l.header && (leftmost || l.columns[j-1].name == "" && l.columns[j-1].role == label)
	case j < 2 && len(l.columns) > 2 && len(l.columns) < 5 && pairName().MatchString(l.columns[0].name+","+l.columns[1].name):
		return !slices.ContainsFunc(valuesOf(body, j), fractional)
	case leftmost && l.isPivot(j):
		return distinctIntegers(body, j)
	case leftmost && counterName().MatchString(name),
		name == "X" && j == 1 && l.columns[0].name == "": // R's row names, saved, read and saved again
		return countsRows(body, j)
	case leftmost && thingName().MatchString(name):
		return len(body) > 2 && distinctIntegers(body, j)
	case leftmost && stepName().MatchString(name) && evenlySpaced(valuesOf(body, j)):
		return true
	case leftmost && spectralName().MatchString(name):
		return rising(valuesOf(body, j)) || falling(valuesOf(body, j))
	case dateName().MatchString(name) && areDates(valuesOf(body, j)):
		// After the data begins, a year is as likely a variable, such as that of a car.
		return !strings.EqualFold(name, "year") || !slices.ContainsFunc(l.columns[:j], func(c column) bool { return c.role == data })
	case keyName().MatchString(name):
		return (leftmost || !strings.EqualFold(name, "year")) && distinctIntegers(body, j)
	default:
		return idName().MatchString(name) && !slices.ContainsFunc(body, func(r record) bool {
			return r.cell(j).class == number && !r.cell(j).integer() && !strings.EqualFold(name, "timestamp")
		})
	}
}

// isQuotedText reports whether the numbers of the first column are all whole, and in
// quotes that those of the last lack.
func isQuotedText(body []record) bool {
	return !slices.ContainsFunc(body, func(r record) bool {
		return r.cell(0).class == number && (!r.quotesFirst || !r.cell(0).integer()) || r.quotesLast
	}) && slices.ContainsFunc(body, func(r record) bool { return r.quotesFirst })
}

// isCode reports whether the first column alone has leading zeros, as postal codes do.
func isCode(body []record) bool {
	padded := func(field []byte) bool { return len(field) > 1 && field[0] == '0' && digitsOnly(field) }
	return slices.ContainsFunc(body, func(r record) bool { return padded(r.fields[0]) }) &&
		!slices.ContainsFunc(body, func(r record) bool {
			return !digitsOnly(r.fields[0]) || slices.ContainsFunc(r.fields[1:], padded)
		})
}

// areDates reports whether values are all like 2024, 202403 or 20240309.
func areDates(values []float64) bool {
	return len(values) > 0 && !slices.ContainsFunc(values, func(x float64) bool {
		return fractional(x) || !isYear(x) && !isYear(math.Floor(x/100)) && !isYear(math.Floor(x/1e4))
	})
}

const numeral = `-?\d[\d.,]*(?:e[-+]?\d+)?`

var (
	// codedNumber matches a number as programs write it: in the punctuation of an
	// array, or with Fortran's exponent.
	codedNumber = lazyRegexp(`^(?:[\[{]+ ?` + numeral + `|` + numeral + `(?: ?[\]};]+|[dD][-+]\d+))$`)
	// quantity matches a number and its unit. Without a space or a fraction, as in 10x,
	// it is more often a name.
	quantity = lazyRegexp(`^(?:` + numeral + ` |-?\d+[.,]\d+)([\pL°][\pL/²³]{0,4})$`)
	// calendar matches what follows the number in a date or a time, and is no unit.
	calendar = lazyRegexp(`^(?:(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\pL*|[AP]M|[ap]m)$`)
)

// isDressed reports whether the words of column j are numbers after all, and too
// varied to be classes such as doses. Taking them for labels would lose a variable.
// Quantities at the left, such as 24 h, do name rows.
func isDressed(body []record, j int, t tally, leftmost bool) bool {
	var unit []byte
	for _, r := range body {
		if r.cell(j).class != word || codedNumber().Match(r.fields[j]) {
			continue
		}
		match := quantity().FindSubmatch(r.fields[j])
		if leftmost || match == nil || calendar().Match(match[1]) || unit != nil && !bytes.Equal(unit, match[1]) {
			return false
		}
		unit = match[1]
	}
	return len(t.spellings) > min(maxMarks, t.words-1)
}

// isPivot reports whether column j is named by a word and all after it by numbers.
func (l *layout) isPivot(j int) bool {
	isWord := func(c column) bool { return readCell([]byte(c.name)).class != number }
	return j+1 < len(l.columns) && isWord(l.columns[j]) && !slices.ContainsFunc(l.columns[j+1:], isWord)
}

// distinctIntegers reports whether column j could be an index.
func distinctIntegers(body []record, j int) bool {
	seen := map[string]bool{}
	for _, r := range body {
		if id := string(r.field(j)); r.cell(j).integer() && !seen[id] {
			seen[id] = true
		} else if !isComment(r.fields[0]) {
			return false
		}
	}
	return true
}

// countsRows reports whether column j counts up from 0 or 1.
func countsRows(body []record, j int) bool {
	values := valuesOf(body, j)
	return len(values) > 2 && (countsFrom(values, 0) || countsFrom(values, 1))
}

// valuesOf returns the numbers of column j.
func valuesOf(body []record, j int) (values []float64) {
	for _, r := range body {
		if c := r.cell(j); c.class == number {
			values = append(values, c.value())
		}
	}
	return values
}
