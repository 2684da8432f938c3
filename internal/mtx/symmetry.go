package mtx

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lowrank-go/lowrank/internal/mem"
)

// unfold turns the columns of a lower triangle into the whole array.
func (m *Matrix) unfold(mirror float64) error {
	n, lower := m.Rows, m.Values
	if err := mem.Check("the symmetric matrix", 12*float64(n)*float64(n)); err != nil {
		return err
	}
	m.Values = mem.Make[float64](n * n)
	skip := 0
	if mirror < 0 {
		skip = 1
	}
	for j := range n {
		for i := j + skip; i < n; i++ {
			m.Values[j*n+i], m.Values[i*n+j] = lower[0], mirror*lower[0]
			lower = lower[1:]
		}
	}
	return nil
}

// reflect adds the image of each entry off the diagonal.
func (m *Matrix) reflect(mirror float64) error {
	n := len(m.Values)
	if err := cmp.Or(mem.CheckSparse(int64(m.Rows), int64(m.Cols), 2*int64(n)), m.checkOneTriangle()); err != nil {
		return err
	}
	m.I, m.J, m.Values = slices.Grow(m.I, n), slices.Grow(m.J, n), slices.Grow(m.Values, n)
	for p := range n {
		if i, j := m.I[p], m.J[p]; i != j {
			m.I, m.J, m.Values = append(m.I, j), append(m.J, i), append(m.Values, mirror*m.Values[p])
		}
	}
	return nil
}

// checkOneTriangle refuses a file that gives both (i, j) and (j, i), whose values
// would otherwise be doubled.
func (m *Matrix) checkOneTriangle() error {
	var upper, lower bool
	for p, i := range m.I {
		upper, lower = upper || i < m.J[p], lower || i > m.J[p]
	}
	if !upper || !lower {
		return nil
	}
	seen := map[[2]int32]bool{}
	for p, i := range m.I {
		j := m.J[p]
		if i != j && seen[[2]int32{j, i}] {
			return fmt.Errorf("the banner declares symmetry, but both (%d, %d) and (%d, %d) are given: keep one triangle, or declare it general", j+1, i+1, i+1, j+1)
		}
		seen[[2]int32{i, j}] = true
	}
	return nil
}
