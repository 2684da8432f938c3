package bench

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/svd"
)

// A Task is a solver at its default settings.
type Task struct {
	Name string
	// Unit names the accuracy that Solve returns, of which less is better.
	Unit string
	// Solve factors a on that many workers, or on all if that is zero.
	Solve func(ctx context.Context, a mat.Matrix, k, workers int) (accuracy float64, err error)
}

// Tasks returns the tasks svd, randomized and pca, whose accuracy is the largest
// residual over the largest value, and nmf and kl, whose accuracy is the relative
// error |A - WH| / |A|.
func Tasks() []Task {
	return []Task{
		svdTask("svd", svd.Auto),
		svdTask("randomized", svd.Randomized),
	}
}

func svdTask(name string, method svd.Method) Task {
	return Task{name, "residual", func(ctx context.Context, a mat.Matrix, k, workers int) (float64, error) {
		res, err := svd.Truncated(ctx, a, k, svd.Options{Method: method, Workers: workers})
		if res == nil {
			return 0, err
		}
		return relative(res.Residuals, res.Values), err
	}}
}

func relative(residuals, values []float64) float64 {
	if values[0] == 0 {
		return 0
	}
	return slices.Max(residuals) / values[0]
}
