package bench_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/lowrank-go/lowrank/bench"
	"github.com/lowrank-go/lowrank/bench/workload"
	"github.com/lowrank-go/lowrank/internal/par"
)

// BenchmarkScaling runs the large solves on one core, divided as for 64 workers, and times
// their parallel steps. %serial is the rest of the time. bound-64 is the most that 64 cores
// could gain on one worker, given that and the number of tasks in each step: it leaves out
// memory bandwidth and the cost of barriers.
func BenchmarkScaling(b *testing.B) {
	if testing.Short() {
		b.Skip("the workloads are large")
	}
	for _, task := range bench.Tasks() {
		for _, s := range solves {
			if s.task == task.Name && !s.small {
				b.Run(fmt.Sprintf("task=%s/matrix=%s/k=%d", s.task, s.matrix, s.k), func(b *testing.B) { benchmarkScaling(b, task, s) })
			}
		}
	}
}

func benchmarkScaling(b *testing.B, task bench.Task, s solve) {
	const cores = 64
	a, err := workload.Named(s.matrix)
	if err != nil {
		b.Fatal(err)
	}
	timed := func(workers int) float64 {
		start := time.Now()
		if _, err := task.Solve(b.Context(), a, s.k, workers); err != nil {
			b.Fatal(err)
		}
		return time.Since(start).Seconds()
	}
	var alone, total, parallel, shared float64
	defer func() { par.Observe = nil }()
	for b.Loop() {
		par.Observe = nil
		alone += timed(1)
		par.Observe = func(tasks int, took time.Duration) {
			parallel += took.Seconds()
			shared += took.Seconds() * float64((tasks+cores-1)/cores) / float64(tasks)
		}
		total += timed(cores)
	}
	b.ReportMetric(100*(total-parallel)/alone, "%serial")
	b.ReportMetric(alone/(total-parallel+shared), "bound-64")
}
