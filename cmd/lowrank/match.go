package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/lowrank-go/lowrank/internal/matfile"
)

// matchColumns gives m the columns of a model that was fitted to that many, which
// had these names or none. A column that m lacks is an error, unless absentIsZero.
// It returns sentences on whatever it assumed or left out.
func matchColumns(m *matfile.Matrix, want int, names []string, absentIsZero bool) (notes []string, err error) {
	rows, cols := m.Data.Dims()
	have := m.Cols.Labels
	if names == nil || have == nil {
		switch {
		case cols != want && rows == want:
			return nil, fmt.Errorf("there are %s, but the model has %d: add --transpose if the rows are the variables", count(cols, "column"), want)
		case cols != want:
			return nil, fmt.Errorf("there are %s, but the model has %d, and without names on both sides they are matched by position", count(cols, "column"), want)
		case absentIsZero:
			return nil, errors.New("the model has no column names to match the ids of a long table with")
		case names != nil || have != nil:
			notes = append(notes, "Matched the columns by position, as only one side has names.")
		}
		return notes, nil
	}
	if slices.Equal(have, names) {
		return nil, nil
	}

	from, absent, extra, err := placesOf(names, have)
	if absent != nil && !absentIsZero { // ids that differ in case may well be distinct
		from, absent, extra, err = placesOf(names, respelled(have, extra, absent))
	}
	switch {
	case err != nil:
		return nil, err
	case len(absent) == want && slices.Contains(m.Rows.Labels, names[0]):
		return nil, fmt.Errorf("the model's column %q is a row here: add --transpose", names[0])
	case len(absent) == want || absent != nil && !absentIsZero:
		err := fmt.Errorf("the model needs %s that the file lacks: %s", count(len(absent), "column"), quoteSome(absent))
		if extra != nil {
			err = fmt.Errorf("%w (the file has instead: %s)", err, quoteSome(extra))
		}
		return nil, err
	case extra != nil:
		notes = append(notes, fmt.Sprintf("Left out %s that the model does not have: %s.", count(len(extra), "column"), quoteSome(extra)))
	}
	return notes, m.TakeColumns(from, matfile.Axis{Name: m.Cols.Name, Labels: names})
}

// placesOf returns the place in have of each wanted name, or -1, and the names
// that only one side has. A repeated name is paired in order, which is safe only
// if it is as frequent on both sides and no column has moved.
func placesOf(want, have []string) (from []int, absent, extra []string, err error) {
	places := make(map[string][]int, len(have))
	for j, name := range have {
		places[name] = append(places[name], j)
	}
	taken := make(map[string]int, len(want))
	last, moved := -1, false
	for _, name := range want {
		j := -1
		if n := taken[name]; n < len(places[name]) {
			j = places[name][n]
			last, moved = j, moved || j < last
		} else {
			absent = append(absent, name)
		}
		taken[name]++
		from = append(from, j)
	}
	for _, name := range have {
		switch n := len(places[name]); {
		case taken[name] == 0:
			extra = append(extra, name)
		case taken[name] != n || n > 1 && moved:
			return nil, nil, nil, fmt.Errorf("cannot match by name: %q names %s here and %d in the model", name, count(n, "column"), taken[name])
		}
	}
	return from, absent, extra, nil
}

// respelled returns names with each extra one replaced by the absent one that differs
// from it only in letter case or Unicode form, if there is just one such pair.
func respelled(names, extra, absent []string) []string {
	fold := cases.Fold()
	group := func(list []string) map[string][]string {
		groups := map[string][]string{}
		for _, name := range list {
			key := fold.String(norm.NFD.String(name))
			groups[key] = append(groups[key], name)
		}
		return groups
	}
	wanted, spelling := group(absent), map[string]string{}
	for key, found := range group(extra) {
		if len(found) == 1 && len(wanted[key]) == 1 {
			spelling[found[0]] = wanted[key][0]
		}
	}
	names = slices.Clone(names)
	for j, name := range names {
		names[j] = cmp.Or(spelling[name], name)
	}
	return names
}
