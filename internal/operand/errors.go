package operand

import "fmt"

// A CellError is an entry that a solver cannot use. Row and Col count from zero
// in the matrix as the user passed it.
type CellError struct {
	Row, Col int
	Value    float64
	Want     string // what every entry must be, such as "finite"
}

func (e *CellError) Error() string {
	return fmt.Sprintf("row %d, column %d (counting from 0) is %v, but entries must be %s", e.Row, e.Col, e.Value, e.Want)
}

// A LineError is a whole row or column that a solver cannot use. Index counts as in
// a CellError.
type LineError struct {
	IsRow   bool
	Index   int
	Problem string // the rest of a sentence about it
}

// Side returns "row" or "column".
func (e *LineError) Side() string {
	if e.IsRow {
		return "row"
	}
	return "column"
}

func (e *LineError) Error() string {
	return fmt.Sprintf("%s %d (counting from 0) %s", e.Side(), e.Index, e.Problem)
}
