package bench_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/lowrank-go/lowrank/bench"
	"github.com/lowrank-go/lowrank/bench/workload"
	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/svd"
)

// A solve is a task on a workload. Gonum factors it too, in full, if it is small.
type solve struct {
	task, matrix string
	k            int
	small        bool
}

var solves = []solve{
	{"svd", "decay:50x50", 5, true},
	{"svd", "decay:600x400", 20, true},
	{"svd", "decay:4000x2000", 50, false},
	{"svd", "text:18000x40000", 10, false},
	{"svd", "text:18000x40000", 100, false},
	{"svd", "skewed:100000x50000", 20, false},
	{"randomized", "decay:600x400", 20, true},
	{"randomized", "decay:4000x2000", 50, false},
	{"randomized", "text:18000x40000", 100, false},
	{"pca", "images:2000x200", 20, true},
	{"pca", "images:30000x784", 50, false},
	{"pca", "logcounts:3000x12000", 50, false},
	{"nmf", "images:200x100", 5, true},
	{"nmf", "images:5000x784", 32, false},
	{"nmf", "text:18000x40000", 20, false},
	{"kl", "counts:100x400", 5, true},
	{"kl", "counts:1000x4000", 10, false},
}

// BenchmarkSolve times whole factorizations at default settings, and reports the
// accuracy reached. Run it under each build tag to compare backends.
func BenchmarkSolve(b *testing.B) {
	for _, task := range bench.Tasks() {
		for _, s := range solves {
			if s.task == task.Name && (s.small || !testing.Short()) {
				benchmarkSolve(b, task, s)
			}
		}
	}
}

func benchmarkSolve(b *testing.B, task bench.Task, s solve) {
	// A workload is generated only if one of its benchmarks is selected.
	generate := sync.OnceValues(func() (mat.Matrix, error) { return workload.Named(s.matrix) })
	run := func(precision, backend string, solve func(mat.Matrix) (float64, error)) {
		kind, size, _ := strings.Cut(s.matrix, ":")
		b.Run(fmt.Sprintf("task=%s/matrix=%s/size=%s/k=%d/type=%s/backend=%s", s.task, kind, size, s.k, precision, backend), func(b *testing.B) {
			a, err := generate()
			if err != nil {
				b.Fatal(err)
			}
			if precision == "float32" {
				a = workload.Float32(a)
			}
			b.ReportAllocs()
			var accuracy float64
			for b.Loop() {
				if accuracy, err = solve(a); err != nil {
					b.Fatal(err)
				}
			}
			if backend != "gonum" {
				b.ReportMetric(accuracy, task.Unit)
			}
		})
	}
	if s.small && slices.Contains([]string{"svd", "pca"}, s.task) {
		run("float64", "gonum", func(a mat.Matrix) (float64, error) {
			if s.task == "pca" && new(stat.PC).PrincipalComponents(a, nil) || s.task == "svd" && new(mat.SVD).Factorize(a, mat.SVDThin) {
				return 0, nil
			}
			return 0, errors.New("gonum failed")
		})
	}
	for _, precision := range []string{"float64", "float32"} {
		run(precision, blas.Backend().Name, func(a mat.Matrix) (float64, error) { return task.Solve(b.Context(), a, s.k, 0) })
	}
}

// BenchmarkManySmall factors small matrices from every processor at once.
func BenchmarkManySmall(b *testing.B) {
	a := workload.Decay(50, 50)
	b.Run("size=50x50/k=5/backend=gonum", func(b *testing.B) {
		b.RunParallel(func(pb *testing.PB) {
			for pb.Next() {
				new(mat.SVD).Factorize(a, mat.SVDThin)
			}
		})
	})
	b.Run("size=50x50/k=5/backend="+blas.Backend().Name, func(b *testing.B) {
		b.RunParallel(func(pb *testing.PB) {
			for pb.Next() {
				if _, err := svd.Truncated(b.Context(), a, 5, svd.Options{}); err != nil {
					b.Error(err)
				}
			}
		})
	})
}
