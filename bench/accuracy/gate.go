package accuracy

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/svd"
)

// Gate runs the gallery through every solver of this module, in both precisions,
// at default settings, on the backend and the processor tier in use. It returns
// an error only if ctx ends.
func Gate(ctx context.Context) (Report, error) {
	var report Report
	for _, single := range []bool{false, true} {
		named := func(task string, method fmt.Stringer) Options {
			precision := map[bool]string{false: "float64", true: "float32"}[single]
			return Options{Name: fmt.Sprintf("%s %v %s", task, method, precision), Float32: single}
		}
		for _, method := range []svd.Method{svd.Auto, svd.Lanczos, svd.Direct, svd.Randomized} {
			opts := named("svd", method)
			opts.ValuesOnly = method == svd.Randomized
			if method == svd.Direct { // its time is cubic
				opts.Skip = func(_ string, rows, cols int) bool { return min(rows, cols) > 500 }
			}
			report = append(report, CheckSVD(func(a mat.Matrix, k int) (SVD, error) {
				res, err := svd.Truncated(ctx, a, k, svd.Options{Method: method})
				if err != nil {
					return SVD{}, err
				}
				return SVD{res.U, res.V, res.Values}, nil
			}, opts)...)
		}
	}
	return report, ctx.Err()
}
