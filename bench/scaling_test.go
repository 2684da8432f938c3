package bench_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/lowrank-go/lowrank/bench"
	"github.com/lowrank-go/lowrank/bench/workload"
	"github.com/lowrank-go/lowrank/internal/par"
)

// BenchmarkScaling runs the large solves on one worker, and times their parallel
// steps. %serial is the rest of the time. bound-64 is the most that 64 cores could
// gain, given that and the number of tasks in each step: it leaves out memory
// bandwidth and the cost of barriers.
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
	var parallel, shared float64
	par.Observe = func(tasks int, took time.Duration) {
		parallel += took.Seconds()
		shared += took.Seconds() * float64((tasks+cores-1)/cores) / float64(tasks)
	}
	defer func() { par.Observe = nil }()
	for b.Loop() {
		if _, err := task.Solve(b.Context(), a, s.k, 1); err != nil {
			b.Fatal(err)
		}
	}
	total := b.Elapsed().Seconds()
	b.ReportMetric(100*(total-parallel)/total, "%serial")
	b.ReportMetric(total/(total-parallel+shared), "bound-64")
}
