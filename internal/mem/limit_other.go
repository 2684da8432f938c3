//go:build !linux && !darwin && !windows

package mem

import "math"

func physical() float64 { return math.Inf(1) }
