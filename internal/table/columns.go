package table

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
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
)

// namesRows reports whether the numbers of column j only identify rows.
func (l *layout) namesRows(body []record, j int, leftmost bool) bool {
	switch name := l.columns[j].name; {
	case name == "":
		return l.header && leftmost
	case keyName.MatchString(name):
		return (leftmost || !strings.EqualFold(name, "year")) && distinctIntegers(body, j)
	default:
		return idName.MatchString(name) && !slices.ContainsFunc(body, func(r record) bool {
			return r.cell(j).class == number && !r.cell(j).integer() && !strings.EqualFold(name, "timestamp")
		})
	}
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
			found, err := l.find(name)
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

var positions = regexp.MustCompile(`^(\d{1,9})(?:-(\d{1,9}))?$`)

// find returns the columns with a name, or else with that name in another letter
// case, or else at a position counted from 1 or in a range such as 2-5.
func (l *layout) find(name string) (found []int, err error) {
	name = strings.TrimSpace(name)
	for _, equal := range []func(a, b string) bool{func(a, b string) bool { return a == b }, strings.EqualFold} {
		for j, c := range l.columns {
			if l.header && equal(c.name, name) {
				found = append(found, j)
			}
		}
		if found != nil {
			return found, nil
		}
	}
	if m := positions.FindStringSubmatch(name); m != nil {
		lo, _ := strconv.Atoi(m[1])
		hi, _ := strconv.Atoi(cmp.Or(m[2], m[1]))
		if lo < 1 || hi < lo || hi > len(l.columns) {
			return nil, fmt.Errorf("there is no column %s: positions run from 1 to %d", name, len(l.columns))
		}
		for j := lo; j <= hi; j++ {
			found = append(found, j-1)
		}
		return found, nil
	}
	if !l.header {
		return nil, fmt.Errorf("there is no column %q: the table has no header, so give a position from 1 to %d", name, len(l.columns))
	}
	all := make([]int, len(l.columns))
	for j := range all {
		all[j] = j
	}
	return nil, fmt.Errorf("there is no column %q: the columns are %s", name, l.list(all))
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
	const most = 8
	var names []string
	for _, j := range columns[:min(most, len(columns))] {
		if name := l.columns[j].name; name != "" {
			names = append(names, fmt.Sprintf("%.40q", name))
		} else {
			names = append(names, fmt.Sprintf("column %d", j+1))
		}
	}
	if len(columns) > most {
		names = append(names, fmt.Sprintf("and %d more", len(columns)-most))
	}
	return strings.Join(names, ", ")
}

// place names a cell.
func (l *layout) place(line, j int) string {
	if name := l.columns[j].name; name != "" {
		return fmt.Sprintf("line %d, column %d (%.40q)", line, j+1, name)
	}
	return fmt.Sprintf("line %d, column %d", line, j+1)
}
