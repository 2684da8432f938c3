package table

import (
	"fmt"
	"slices"
)

// A role is what becomes of a column.
type role uint8

const (
	unused role = iota
	data
	label
	margin // an empty column with no name
)

type column struct {
	name    string
	role    role
	guessed bool // a label only because the sample had words in it
	run     int  // columns of data from this one on, without a break
}

// guessRoles makes data of the columns of numbers, and labels of the others.
func (l *layout) guessRoles(s *sample, body []record) {
	leftmost := true
	for j, t := range s.tallies(body) {
		c := &l.columns[j]
		switch {
		case c.name == "" && (leftmost || l.header) && j+1 < s.width && !slices.ContainsFunc(body, func(r record) bool { return len(r.field(j)) > 0 }):
			c.role = margin
			continue
		case !t.numeric() && !isDressed(body, j, t, leftmost):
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
	return ListSome(len(columns), mostNames, func(i int) string { return describe(l.columns[columns[i]].name, columns[i]) })
}

// place names a cell.
func (l *layout) place(line, j int) string {
	if name := l.columns[j].name; name != "" {
		return fmt.Sprintf("line %d, column %d (%.40q)", line, j+1, name)
	}
	return fmt.Sprintf("line %d, column %d", line, j+1)
}
