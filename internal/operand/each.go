package operand

import "gonum.org/v1/gonum/mat"

// Each calls f for each stored entry, zeros too, in the order of storage. The
// indices are those of the user's matrix.
func (m Matrix[T]) Each(f func(i, j int, x float64)) {
	if visit := f; m.Transposed {
		f = func(i, j int, x float64) { visit(j, i, x) }
	}
	if m.Sparse == nil {
		for i := range m.Dense.Rows {
			for j, x := range m.Dense.Row(i) {
				f(i, j, float64(x))
			}
		}
		return
	}
	rows, _ := m.Sparse.Dims()
	for i := range rows {
		indices, values := m.Sparse.Row(i)
		for p, j := range indices {
			f(i, int(j), float64(values[p]))
		}
	}
}

// EachStored is Each for a matrix of either precision, which must be one that Of
// accepts.
func EachStored(a mat.Matrix, f func(i, j int, x float64)) {
	if Is32(a) {
		m, _ := Of[float32](a)
		m.Each(f)
		return
	}
	m, _ := Of[float64](a)
	m.Each(f)
}

// EachNonZero calls f for the entries of a that are not zero. It takes any
// matrix, and is plain rather than fast.
func EachNonZero(a mat.Matrix, f func(i, j int, x float64)) {
	stored, transposed := Untranspose(a)
	if visit := f; transposed {
		f = func(i, j int, x float64) { visit(j, i, x) }
	}
	if s, ok := stored.(mat.NonZeroDoer); ok {
		s.DoNonZero(f)
		return
	}
	rows, cols := stored.Dims()
	for i := range rows {
		for j := range cols {
			if x := stored.At(i, j); x != 0 {
				f(i, j, x)
			}
		}
	}
}
