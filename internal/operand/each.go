package operand

import "gonum.org/v1/gonum/mat"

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
