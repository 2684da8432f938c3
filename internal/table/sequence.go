package table

import (
	"bytes"
	"math"
	"slices"
)

func countsFrom(values []float64, first float64) bool {
	for i, x := range values {
		if x != first+float64(i) {
			return false
		}
	}
	return true
}

func rising(values []float64) bool {
	for i := 1; i < len(values); i++ {
		if values[i] <= values[i-1] {
			return false
		}
	}
	return true
}

func falling(values []float64) bool {
	values = slices.Clone(values)
	slices.Reverse(values)
	return rising(values)
}

// evenlySpaced reports whether three or more values go up or down in steps that are
// equal but for rounding.
func evenlySpaced(values []float64) bool {
	n := len(values)
	if n < 3 {
		return false
	}
	step := (values[n-1] - values[0]) / float64(n-1)
	// Among many steps, chance is no danger, and the rounding may be coarse.
	slack := math.Abs(step) * min(0.3, 0.001*float64(n*n))
	for i := 1; i < n; i++ {
		if !(math.Abs(values[i]-values[i-1]-step) < slack) {
			return false
		}
	}
	return true
}

func digitsOnly(field []byte) bool { return len(bytes.Trim(field, "0123456789")) == 0 }
func fractional(x float64) bool    { return x != math.Trunc(x) }
func isYear(x float64) bool        { return x >= 1800 && x <= 2100 && !fractional(x) }
