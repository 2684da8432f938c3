package decimal

import (
	"math"
	"strconv"
)

// Append appends x in the fewest digits that read back exactly.
func Append(text []byte, x float64) []byte {
	if x == math.Trunc(x) && math.Abs(x) < 1e15 {
		return strconv.AppendInt(text, int64(x), 10)
	}
	return strconv.AppendFloat(text, x, 'g', -1, 64)
}
