package accuracy

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/nmf"
	"github.com/lowrank-go/lowrank/svd"
	"github.com/lowrank-go/lowrank/svd/pca"
)

// Gate runs the gallery through every solver of this module, in both precisions,
// at default settings, on the backend and the processor tier in use. It returns
// an error only if ctx ends.
func Gate(ctx context.Context) (Report, error) {
	var report Report
	for _, precision := range []string{"float64", "float32"} {
		named := func(task, method any) Options {
			return Options{Name: fmt.Sprintf("%v %v %s", task, method, precision), Float32: precision == "float32"}
		}
		for _, method := range []svd.Method{svd.Auto, svd.Lanczos, svd.Direct, svd.Randomized} {
			report = append(report, gateSVD(ctx, method, named("svd", method))...)
			report = append(report, gatePCA(ctx, method, named("pca", method))...)
		}
		for _, method := range []nmf.Method{nmf.HALS, nmf.Multiplicative} {
			report = append(report, gateNMF(ctx, nmf.Options{Method: method}, named("nmf", method))...)
			report = append(report, gateNMF(ctx, nmf.Options{Method: method, Loss: nmf.KullbackLeibler}, named("kl", method))...)
		}
	}
	return report, ctx.Err()
}

// promisedBy adds to opts what is particular to a method.
func promisedBy(method svd.Method, opts Options) Options {
	opts.ValuesOnly = method == svd.Randomized
	if method == svd.Direct { // its time is cubic
		opts.Skip = func(_ string, rows, cols int) bool { return min(rows, cols) > 500 }
	}
	return opts
}

func gateSVD(ctx context.Context, method svd.Method, opts Options) Report {
	return CheckSVD(func(a mat.Matrix, k int) (SVD, error) {
		res, err := svd.Truncated(ctx, a, k, svd.Options{Method: method})
		if err != nil {
			return SVD{}, err
		}
		return SVD{res.U, res.V, res.Values}, nil
	}, promisedBy(method, opts))
}

func gatePCA(ctx context.Context, method svd.Method, opts Options) Report {
	return CheckPCA(func(x mat.Matrix, k int, scale bool) (PCA, error) {
		model, err := pca.Fit(ctx, x, k, pca.Options{Method: method, Scale: scale})
		if err != nil {
			return PCA{}, err
		}
		return PCA{model.Scores, model.Rotation, model.StdDev}, nil
	}, promisedBy(method, opts))
}

func gateNMF(ctx context.Context, settings nmf.Options, opts Options) Report {
	opts.KullbackLeibler = settings.Loss == nmf.KullbackLeibler
	return CheckNMF(func(a mat.Matrix, k int) (NMF, error) {
		fit, err := nmf.Factorize(ctx, a, k, settings)
		if err != nil {
			return NMF{}, err
		}
		return NMF{fit.W, fit.H}, nil
	}, opts)
}
