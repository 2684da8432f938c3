package main

import (
	"fmt"
	"io"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/lowrank-go/lowrank/blas"
)

// versionInfo is the JSON of the version command.
type versionInfo struct {
	Version  string `json:"version"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
	Backend  string `json:"backend"`
	Library  string `json:"library,omitempty"`
	Tier     string `json:"tier"`
	Threads  int    `json:"threads"`
}

func newVersionCommand() *cobra.Command {
	var out outputFlags
	cmd := &cobra.Command{
		Use:   "version",
		Short: "Print the version, the backend and the CPU tier in use",
		Long: `Print the version, the backend and the CPU tier in use.

The backend is assembly, purego or netlib (OpenBLAS). The tier is the fastest that
the CPU supports, unless the variable LOWRANK_CPU lowers it to avx2 or portable.`,
		Example: `  lowrank version
  LOWRANK_CPU=portable lowrank version --json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			b := blas.Backend()
			v := versionInfo{
				Version: moduleVersion(), Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH,
				Backend: b.Name, Library: b.Library, Tier: b.Tier.String(), Threads: runtime.GOMAXPROCS(0),
			}
			return out.print(cmd, v, v.summarize)
		},
	}
	out.register(cmd)
	return cmd
}

func (v versionInfo) summarize(w io.Writer) {
	fmt.Fprintf(w, "lowrank\t%s\nbuilt\t%s %s\nbackend\t%s\n", v.Version, v.Go, v.Platform, v.Backend)
	if v.Library != "" {
		fmt.Fprintf(w, "library\t%s\n", v.Library)
	}
	fmt.Fprintf(w, "tier\t%s\nthreads\t%d\n", v.Tier, v.Threads)
}

// moduleVersion returns the tag or commit that go build found in the checkout.
func moduleVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
