package bench

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/nmf"
	"github.com/lowrank-go/lowrank/svd"
	"github.com/lowrank-go/lowrank/svd/pca"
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
		{"pca", "residual", solvePCA},
		nmfTask("nmf", nmf.Frobenius),
		nmfTask("kl", nmf.KullbackLeibler),
	}
}

func svdTask(name string, method svd.Method) Task {
	return Task{name, "residual", func(ctx context.Context, a mat.Matrix, k, workers int) (float64, error) {
		res, err := svd.Truncated(ctx, a, k, svd.Options{Method: method, Workers: workers})
		if res == nil {
			return 0, err
		}
		return relative(res.Residuals, res.Values[0]), err
	}}
}

func solvePCA(ctx context.Context, x mat.Matrix, k, workers int) (float64, error) {
	model, err := pca.Fit(ctx, x, k, pca.Options{Workers: workers})
	if model == nil {
		return 0, err
	}
	rows, _ := x.Dims()
	return relative(model.Residuals, model.StdDev[0]*math.Sqrt(float64(rows-1))), err
}

func nmfTask(name string, loss nmf.Loss) Task {
	return Task{name, "relative-error", func(ctx context.Context, a mat.Matrix, k, workers int) (float64, error) {
		fit, err := nmf.Factorize(ctx, a, k, nmf.Options{Loss: loss, Workers: workers})
		if fit == nil {
			return 0, err
		}
		return fit.RelativeError, err
	}}
}

func relative(residuals []float64, largest float64) float64 {
	if largest == 0 {
		return 0
	}
	return slices.Max(residuals) / largest
}
