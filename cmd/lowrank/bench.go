package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/bench"
	"github.com/lowrank-go/lowrank/bench/roofline"
	"github.com/lowrank-go/lowrank/bench/workload"
	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/matfile"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/kernels"
)

type benchCommand struct {
	k, count, megabytes int
	task                string
	each                time.Duration
	input               inputFlags
}

func newBenchCommand() *cobra.Command {
	c := benchCommand{count: 1, megabytes: 256}
	cmd := &cobra.Command{
		Use:   "bench [MATRIX]",
		Short: "Time a factorization on each CPU tier and number of threads",
		Long: `Time a factorization on each CPU tier and on 1, 2, 4... threads, with the accuracy
reached and without the time to read the matrix. With no MATRIX, time a generated
matrix of 18,000 documents by 40,000 terms.

Then measure the machine's peak rate of multiply-adds and its memory bandwidth, and
each main kernel's share of whichever bounds it. The output is for benchstat.

` + matrixHelp,
		Example: `  lowrank bench
  lowrank bench counts.mtx -k 20 --task nmf --probe 0
  lowrank bench matrix.npy -k 50 --count 6 | benchstat -col /tier -`,
		Args: cobra.MaximumNArgs(1),
		RunE: c.run,
	}
	var names []string
	for _, task := range bench.Tasks() {
		names = append(names, task.Name)
	}
	rankFlag(cmd, &c.k, "components")
	choiceFlag(cmd, &c.task, "task", "solver", names...)
	countFlag(cmd, &c.count, "count", "make each measurement `N` times")
	cmd.Flags().DurationVar(&c.each, "time", 200*time.Millisecond, "spend at least this `DURATION` on a measurement")
	naturalFlag(cmd, &c.megabytes, "probe", "measure the machine on `N` megabytes, several times its cache, or with 0 not at all")
	c.input.register(cmd)
	return cmd
}

func (c *benchCommand) run(cmd *cobra.Command, args []string) error {
	if err := mem.Check("--probe", 2*float64(c.megabytes)*(1<<20)); err != nil {
		return err
	}
	name, m, err := c.matrix(cmd, args)
	if err != nil {
		return err
	}
	if err := fitRank(cmd, m, &c.k); err != nil {
		return err
	}
	w := cmd.OutOrStdout()
	fmt.Fprintf(w, "goos: %s\ngoarch: %s\nbackend: %s\n", runtime.GOOS, runtime.GOARCH, blas.Backend().Name)
	if info, err := os.ReadFile("/proc/cpuinfo"); err == nil {
		if model := regexp.MustCompile(`model name\s*: (.+)`).FindSubmatch(info); model != nil {
			fmt.Fprintf(w, "cpu: %s\n", model[1])
		}
	}
	for _, unit := range []string{"GFLOP/s", "GB/s", "%peak", "%bandwidth"} {
		fmt.Fprintf(w, "Unit %s better=higher\n", unit)
	}

	var threads []int
	for n := 1; n < runtime.GOMAXPROCS(0); n *= 2 {
		threads = append(threads, n)
	}
	threads = append(threads, runtime.GOMAXPROCS(0))
	err = eachTier(func() error {
		for _, n := range threads {
			for range c.count {
				if err := c.timeSolve(cmd.Context(), w, name, m.Data, n); failed(err) {
					return m.Explain(err)
				}
			}
		}
		return nil
	})
	if err == nil && c.megabytes > 0 {
		c.measureMachine(w, slices.Compact([]int{1, runtime.GOMAXPROCS(0)}))
	}
	return err
}

// matrix returns the matrix to time, and a name for it that benchstat can parse.
func (c *benchCommand) matrix(cmd *cobra.Command, args []string) (string, *matfile.Matrix, error) {
	if len(args) == 0 {
		return "text", &matfile.Matrix{Data: workload.Text(18000, 40000)}, nil
	}
	m, err := c.input.read(cmd, args[0])
	return regexp.MustCompile(`[^\pL\pN.]+`).ReplaceAllString(filepath.Base(args[0]), "_"), m, err
}

func (c *benchCommand) timeSolve(ctx context.Context, w io.Writer, name string, a mat.Matrix, threads int) error {
	tasks := bench.Tasks()
	task := tasks[slices.IndexFunc(tasks, func(t bench.Task) bool { return t.Name == c.task })]
	for runs, start := 1, time.Now(); ; runs++ {
		accuracy, err := task.Solve(ctx, a, c.k, threads)
		if failed(err) {
			return err
		}
		if took := time.Since(start); took >= c.each {
			_, err = fmt.Fprintf(w, "BenchmarkSolve/task=%s/matrix=%s/k=%d/tier=%v/threads=%d\t%d\t%d ns/op\t%.4g %s\n",
				c.task, name, c.k, kernels.Active(), threads, runs, took.Nanoseconds()/int64(runs), accuracy, task.Unit)
			return err
		}
	}
}

func (c *benchCommand) measureMachine(w io.Writer, threads []int) {
	probe := roofline.New(c.megabytes)
	for _, n := range threads {
		for range c.count {
			for p := range probe.Measure(n, c.each) {
				ns := float64(p.Time.Nanoseconds())
				bound := map[bool]string{false: "peak", true: "bandwidth"}[p.MemoryBound]
				fmt.Fprintf(w, "BenchmarkMachine/routine=%s/tier=%v/threads=%d\t%d\t%.0f ns/op\t%.1f GFLOP/s\t%.1f GB/s\t%.0f %%%s\n",
					p.Name, kernels.Active(), n, p.Runs, ns, p.Flops/ns, p.Bytes/ns, 100*p.Share, bound)
			}
		}
	}
}

// eachTier calls f on the tier in use and on each slower one, until it fails.
func eachTier(f func() error) error {
	tiers := kernels.Tiers()
	defer kernels.Use(kernels.Active())
	for _, tier := range slices.Backward(tiers[:slices.Index(tiers, kernels.Active())+1]) {
		kernels.Use(tier)
		if err := f(); err != nil {
			return err
		}
	}
	return nil
}
