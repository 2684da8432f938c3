package table

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/lowrank-go/lowrank/internal/chunk"
	"github.com/lowrank-go/lowrank/internal/decimal"
	"github.com/lowrank-go/lowrank/internal/mem"
)

// Triplets are the entries of a long table, which has a line for each.
type Triplets struct {
	// Rows and Cols hold the ids, in order of first appearance.
	Rows, Cols Field
	I, J       []int32   // indices into those
	Values     []float64 // NaN for empty cells
	Missing    int       // the number of those
	Notes      []string
}

// ReadTriplets reads a long table. Names gives the columns of the row's id, the
// column's id and the value. Without the third, each line counts one. Size is as
// for Read.
func ReadTriplets(r io.Reader, size int64, names []string, opts Options) (*Triplets, error) {
	var chosen []int
	l, err := newLayout(r, opts, names, func(l *layout) (err error) {
		chosen, err = l.chooseTriplets(names)
		return err
	})
	if err != nil {
		return nil, err
	}
	// Labels arrive in the file's order.
	ids, places := [2]*index{newIndex(), newIndex()}, l.with(label)
	var codes [2][]int32
	var coded []int32
	t := new(Triplets)
	err = l.read(size, func(p *part, b chunk.Block, rows int) (err error) {
		for side, x := range ids {
			coded = coded[:0]
			for row, at := range p.starts {
				code, err := x.code(p.labels[2*row+side])
				if err != nil {
					return fmt.Errorf("%s: %w", l.place(b.LineAt(at), places[side]), err)
				}
				coded = append(coded, code)
			}
			if codes[side], err = mem.Append(codes[side], coded, rows); err != nil {
				return err
			}
		}
		t.Missing += p.missing
		t.Values, err = mem.Append(t.Values, p.values, rows)
		return err
	})
	if err != nil {
		return nil, err
	}
	if len(codes[0]) == 0 {
		return nil, errNoRows
	}
	if len(names) == 2 {
		t.Values = slices.Repeat([]float64{1}, len(codes[0]))
	}
	row := slices.Index(places, chosen[0])
	t.I, t.Rows = codes[row], Field{l.columns[chosen[0]].name, ids[row].names}
	t.J, t.Cols = codes[1-row], Field{l.columns[chosen[1]].name, ids[1-row].names}
	l.notef("rows labelled by %s and columns by %s", l.list(chosen[:1]), l.list(chosen[1:2]))
	t.Notes = l.notes
	return t, nil
}

// chooseTriplets gives roles to the named columns alone, and returns them.
func (l *layout) chooseTriplets(names []string) (chosen []int, err error) {
	for j := range l.columns {
		l.columns[j].role = unused
	}
	for i, name := range names {
		found, err := l.index().Find(name)
		if err != nil {
			return nil, err
		}
		if len(found) > 1 || slices.Contains(chosen, found[0]) {
			return nil, fmt.Errorf("--triplets needs different, single columns, and %q is not one", name)
		}
		chosen = append(chosen, found[0])
		l.columns[found[0]].role = []role{label, label, data}[i]
	}
	return chosen, nil
}

// An index numbers ids as they appear.
type index struct {
	names []string
	words map[string]int32
	small []int32 // one more than the code of each small whole number, which spares a hash
}

func newIndex() *index { return &index{words: map[string]int32{}} }

func (x *index) code(id []byte) (int32, error) {
	if len(id) == 0 {
		return 0, errors.New("the id is empty")
	}
	if len(x.names) == math.MaxInt32 {
		return 0, fmt.Errorf("there are more ids than the limit of %d", math.MaxInt32)
	}
	if n, end := decimal.Uint(id, 0); end == len(id) && end <= decimal.MaxDigits && n < 1<<22 && (id[0] != '0' || end == 1) {
		if int(n) >= len(x.small) {
			x.small = append(x.small, make([]int32, int(n)+1-len(x.small))...)
		}
		if x.small[n] == 0 {
			x.names = append(x.names, string(id))
			x.small[n] = int32(len(x.names))
		}
		return x.small[n] - 1, nil
	}
	code, ok := x.words[string(id)]
	if !ok {
		code = int32(len(x.names))
		x.names = append(x.names, string(id))
		x.words[x.names[code]] = code
	}
	return code, nil
}
