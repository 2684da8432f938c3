package bench_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/lowrank-go/lowrank/bench"
	"github.com/lowrank-go/lowrank/bench/workload"
	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/nmf"
	"github.com/lowrank-go/lowrank/svd"
	"github.com/lowrank-go/lowrank/svd/pca"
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

// BenchmarkNMFOptions times 20 iterations of each way to fit.
func BenchmarkNMFOptions(b *testing.B) {
	const rows, cols, k = 1000, 4000, 10
	a := workload.Counts(rows, cols)
	for _, c := range []struct {
		name string
		opts nmf.Options
	}{
		{"none", nmf.Options{}},
		{"penalties", nmf.Options{L1H: 0.1, L2: 0.01}},
		{"mask", nmf.Options{Missing: nmf.Missing{Mask: workload.Text(rows, cols)}}},
		{"unstored", nmf.Options{Missing: nmf.Missing{Unstored: true}}},
		{"mu", nmf.Options{Method: nmf.Multiplicative}},
		{"kl", nmf.Options{Loss: nmf.KullbackLeibler}},
		{"kl-mu", nmf.Options{Loss: nmf.KullbackLeibler, Method: nmf.Multiplicative}},
	} {
		c.opts.MaxIter, c.opts.Tol = 20, math.SmallestNonzeroFloat64
		b.Run(fmt.Sprintf("option=%s/size=%dx%d/k=%d/backend=%s", c.name, rows, cols, k, blas.Backend().Name), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				fit, err := nmf.Factorize(b.Context(), a, k, c.opts)
				if fit == nil {
					b.Fatal(err)
				}
				b.ReportMetric(fit.RelativeError, "relative-error")
			}
		})
	}
}

// BenchmarkProject times one new row, and a batch, through each fitted model.
func BenchmarkProject(b *testing.B) {
	const cols, k = 4000, 20
	a := workload.Text(2000, cols)
	res, errSVD := svd.Truncated(b.Context(), a, k, svd.Options{})
	model, errPCA := pca.Fit(b.Context(), a, k, pca.Options{})
	fit, errNMF := nmf.Factorize(b.Context(), a, k, nmf.Options{})
	if err := errors.Join(errSVD, errPCA, errNMF); err != nil {
		b.Fatal(err)
	}
	run := func(task string, project func(mat.Matrix) (*mat.Dense, error)) {
		for _, rows := range []int{1, 2000} {
			x := workload.Text(rows, cols)
			b.Run(fmt.Sprintf("task=%s/size=%dx%d/k=%d/backend=%s", task, rows, cols, k, blas.Backend().Name), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if _, err := project(x); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
	run("svd", res.Project)
	run("pca", model.Project)
	run("nmf", func(x mat.Matrix) (*mat.Dense, error) { return fit.Project(b.Context(), x, nmf.ProjectOptions{}) })
}
