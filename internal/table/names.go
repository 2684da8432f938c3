package table

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// Names finds the columns that a user means.
type Names struct {
	names         []string
	positions     int
	exact, folded map[string][]int
}

// NewNames indexes the names of columns, which are nil if they have none. Positions
// is the number of columns, or zero if they have no order that the user could know.
func NewNames(names []string, positions int) *Names {
	x := &Names{names, positions, map[string][]int{}, map[string][]int{}}
	for j, name := range names {
		lower := strings.ToLower(name)
		x.exact[name], x.folded[lower] = append(x.exact[name], j), append(x.folded[lower], j)
	}
	return x
}

var positions = lazyRegexp(`^(\d{1,9})(?:-(\d{1,9}))?$`)

// Find returns the columns with a name, or else with that name in another letter
// case, or else at a position counted from 1 or in a range such as 2-5.
func (x *Names) Find(name string) ([]int, error) {
	name = strings.TrimSpace(name)
	if found := x.exact[name]; found != nil {
		return found, nil
	}
	if found := x.folded[strings.ToLower(name)]; found != nil {
		return found, nil
	}
	m := positions().FindStringSubmatch(name)
	switch {
	case x.names == nil && m == nil:
		return nil, fmt.Errorf("there is no column %q: the columns have no names, so give a position from 1 to %d", name, x.positions)
	case m == nil || x.positions == 0:
		all := ListSome(len(x.names), mostNames, func(j int) string { return describe(x.names[j], j) })
		return nil, fmt.Errorf("there is no column %q: the columns are %s", name, all)
	}
	lo, _ := strconv.Atoi(m[1])
	hi, _ := strconv.Atoi(cmp.Or(m[2], m[1]))
	if lo < 1 || hi < lo || hi > x.positions {
		return nil, fmt.Errorf("there is no column %s: positions run from 1 to %d", name, x.positions)
	}
	found := make([]int, hi-lo+1)
	for i := range found {
		found[i] = lo - 1 + i
	}
	return found, nil
}

// describe returns the name of column j for a message, or else its position.
func describe(name string, j int) string {
	if name == "" {
		return fmt.Sprintf("column %d", j+1)
	}
	return fmt.Sprintf("%.40q", name)
}

// mostNames is how many columns a message lists.
const mostNames = 8

// ListSome joins the first of n items, up to most, and says how many more there are.
func ListSome(n, most int, item func(i int) string) string {
	var items []string
	for i := range min(most, n) {
		items = append(items, item(i))
	}
	if n > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items, ", "), n-most)
	}
	return strings.Join(items, ", ")
}
