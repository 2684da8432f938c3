package table

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A role is what becomes of a column.
type role uint8

const (
	unused role = iota
	data
	label
	margin // an empty column to the left of the table
)

type column struct {
	name    string
	role    role
	guessed bool // a label only because the sample had words in it
	run     int  // columns of data from this one on, without a break
}

var (
	// idName matches names such as user_id and userId. pandas calls an index that it
	// has saved and read again "Unnamed: 0", and R "...1".
	idName = regexp.MustCompile(`(?i:^(unnamed: 0(\.\d+)?|\.\.\.1|timestamp)$|[ _.]id$)|[a-z]I[dD]$`)
	// keyName matches words that could also head a column of counts or measurements.
	keyName = regexp.MustCompile(`(?i)^(id|index|row|date|year|#)$`)
	// counterName matches words that are keys only above 1, 2, 3.
	counterName = regexp.MustCompile(`(?i)^(no|nr|obs|sample|subject|patient|case)\.?$`)
)

// namesRows reports whether the numbers of column j only identify rows.
func (l *layout) namesRows(body []record, j int, leftmost bool) bool {
	switch name := l.columns[j].name; {
	case j == 0 && isQuotedText(body):
		return true
	case name == "":
		// pandas leaves every level of an index unnamed.
		return l.header && (leftmost || l.columns[j-1].name == "" && l.columns[j-1].role == label)
	case leftmost && l.isPivot(j):
		return distinctIntegers(body, j)
	case leftmost && counterName.MatchString(name),
		name == "X" && j == 1 && l.columns[0].name == "": // R's row names, saved, read and saved again
		return countsRows(body, j)
	case keyName.MatchString(name):
		return (leftmost || !strings.EqualFold(name, "year")) && distinctIntegers(body, j)
	default:
		return idName.MatchString(name) && !slices.ContainsFunc(body, func(r record) bool {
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
	values := make([]float64, len(body))
	for i, r := range body {
		values[i] = r.cell(j).value()
	}
	return len(values) > 2 && (countsFrom(values, 0) || countsFrom(values, 1))
}

// guessRoles makes data of the columns of numbers, and labels of the others.
func (l *layout) guessRoles(s *sample, body []record) {
	leftmost := true
	for j, t := range s.tallies(body) {
		c := &l.columns[j]
		switch {
		case c.name == "" && leftmost && j+1 < s.width && !slices.ContainsFunc(body, func(r record) bool { return len(r.field(j)) > 0 }):
			c.role = margin
			continue
		case !t.numeric():
			c.role, c.guessed = label, true
		case l.namesRows(body, j, leftmost):
			c.role = label
		default:
			c.role = data
		}
		leftmost = false
	}
}

// applyChoices overrides the guesses with the columns that the user has named.
func (l *layout) applyChoices(opts Options) error {
	for _, name := range opts.Expected {
		for _, j := range l.index().exact[name] {
			l.columns[j] = column{name: name, role: data}
		}
	}
	if len(opts.Columns) > 0 {
		for j, c := range l.columns {
			if c.role == data {
				l.columns[j].role = unused
			}
		}
	}
	for _, choice := range []struct {
		names []string
		role  role
	}{{opts.Columns, data}, {opts.Exclude, unused}, {opts.Labels, label}} {
		for _, name := range choice.names {
			found, err := l.index().Find(name)
			if err != nil {
				return err
			}
			for _, j := range found {
				l.columns[j] = column{name: l.columns[j].name, role: choice.role}
			}
		}
	}
	return nil
}

// index returns the names of the columns, ready to be searched.
func (l *layout) index() *Names {
	if l.names == nil {
		var names []string
		if l.header {
			for _, c := range l.columns {
				names = append(names, c.name)
			}
		}
		l.names = NewNames(names, len(l.columns))
	}
	return l.names
}

// with returns the columns that have a role.
func (l *layout) with(r role) (found []int) {
	for j, c := range l.columns {
		if c.role == r {
			found = append(found, j)
		}
	}
	return found
}

// list names the first few of some columns.
func (l *layout) list(columns []int) string {
	return listSome(len(columns), func(i int) string { return describe(l.columns[columns[i]].name, columns[i]) })
}

// place names a cell.
func (l *layout) place(line, j int) string {
	if name := l.columns[j].name; name != "" {
		return fmt.Sprintf("line %d, column %d (%.40q)", line, j+1, name)
	}
	return fmt.Sprintf("line %d, column %d", line, j+1)
}
