package mem

import (
	"math"

	"golang.org/x/sys/unix"
)

func physical() float64 {
	n, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return math.Inf(1)
	}
	return float64(n)
}
