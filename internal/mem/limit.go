package mem

import (
	"fmt"
	"math"
	"sync"
)

// limit is the most that the process can hold, in bytes.
var limit = sync.OnceValue(func() float64 {
	// The smaller bound stands in for a system that cannot say.
	return min(physical(), math.MaxInt, 1<<46)
})

// Check returns an error, with the estimate, if what needs more memory than the
// machine or its container has. Bytes is a float so that products of sizes cannot
// overflow.
func Check(what string, bytes float64) error {
	if bytes <= limit() {
		return nil
	}
	return fmt.Errorf("%s needs about %s of memory, but this machine has %s", what, formatBytes(bytes), formatBytes(limit()))
}

func formatBytes(n float64) string {
	units := []string{"MB", "GB", "TB", "PB", "EB"}
	for n /= 1e6; n >= 999.5 && len(units) > 1; n /= 1000 {
		units = units[1:]
	}
	return fmt.Sprintf("%.3g %s", n, units[0])
}
