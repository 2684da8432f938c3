package mem

import (
	"math"
	"os"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// physical returns the size of memory and swap, or the limit of the process's
// control group if that is lower.
func physical() float64 {
	total := math.Inf(1)
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) == nil {
		total = (float64(info.Totalram) + float64(info.Totalswap)) * float64(info.Unit)
	}
	files := []string{"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}
	groups, _ := os.ReadFile("/proc/self/cgroup")
	for line := range strings.Lines(string(groups)) {
		if group, ok := strings.CutPrefix(strings.TrimSpace(line), "0::/"); ok {
			for ; group != "." && group != "/"; group = path.Dir(group) {
				files = append(files, path.Join("/sys/fs/cgroup", group, "memory.max"))
			}
		}
	}
	for _, file := range files {
		text, _ := os.ReadFile(file)
		if n, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64); err == nil {
			total = min(total, n)
		}
	}
	return total
}
