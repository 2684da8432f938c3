package accuracy

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/bench/workload"
	"github.com/lowrank-go/lowrank/blas/sparse"
)

// CheckSVD runs a solver on the gallery, and reports the errors of its values, its
// residuals and its orthogonality. The solver gets a *mat.Dense or a
// *sparse.CSR[float64], or with Options.Float32 their float32 forms, and must not
// change them. It must return an error for the cases whose names start with "bad".
func CheckSVD(solve func(a mat.Matrix, k int) (SVD, error), opts Options) Report {
	return run(svdGallery(), opts, func(p problem, a mat.Matrix) (Report, error) {
		f, err := solve(a, p.k)
		if err != nil || p.bad {
			return nil, err
		}
		if len(f.Values) != p.k {
			return nil, fmt.Errorf("%d values for k = %d", len(f.Values), p.k)
		}
		return append(measureVectors(a, f, opts), valueError(opts, f.Values, p.values, 1)), nil
	})
}

// CheckPCA is CheckSVD for principal components. The solver centres the columns
// of x, and if scale is set divides those that vary by their standard deviation.
func CheckPCA(solve func(x mat.Matrix, k int, scale bool) (PCA, error), opts Options) Report {
	return run(pcaGallery(), opts, func(p problem, x mat.Matrix) (Report, error) {
		f, err := solve(x, p.k, p.standardize)
		if err != nil || p.bad {
			return nil, err
		}
		if len(f.StdDev) != p.k {
			return nil, fmt.Errorf("%d components for k = %d", len(f.StdDev), p.k)
		}
		if p.small() {
			x = prepared(x, p.standardize)
		}
		return measurePCA(x, p.values, p.offset*math.Sqrt(float64(p.a.NNZ())), f, opts), nil
	})
}

// CheckNMF is CheckSVD for a non-negative factorization, and reports its objective.
func CheckNMF(solve func(a mat.Matrix, k int) (NMF, error), opts Options) Report {
	return run(nmfGallery(), opts, func(p problem, a mat.Matrix) (Report, error) {
		f, err := solve(a, p.k)
		if err != nil || p.bad {
			return nil, err
		}
		if f.W != nil {
			if _, k := f.W.Dims(); k != p.k {
				return nil, fmt.Errorf("%d features for k = %d", k, p.k)
			}
		}
		best, err := objective(p.a, p.planted, opts.KullbackLeibler)
		return objectiveError(a, f, best, opts), err
	})
}

// A problem is a case of a gallery.
type problem struct {
	name    string
	a       *sparse.CSR[float64]
	k       int
	values  []float64 // the first singular values, k or more
	offset  float64   // what was added to every entry, to test centring
	planted NMF       // the best known factors

	bad         bool         // the solver must refuse it
	standardize bool         // a PCA scales the columns
	float64Only bool         // float32 cannot hold it
	scales      [2][]float64 // further scales to try it at, in float64 and in float32
}

// small reports whether the problem is tried as a dense matrix too.
func (p problem) small() bool {
	rows, cols := p.a.Dims()
	return rows*cols <= 1<<20
}

// run tries each problem in each of its forms. Try returns the solver's error.
func run(gallery []problem, opts Options, try func(problem, mat.Matrix) (Report, error)) Report {
	var report Report
	add := func(p problem, scale float64, dense bool) {
		name := p.name
		if scale != 1 {
			name += fmt.Sprintf(" times %g", scale)
			p.values = floats.ScaleTo(make([]float64, len(p.values)), scale, p.values)
		}
		name += map[bool]string{true: ", dense", false: ", sparse"}[dense]
		if rows, cols := p.a.Dims(); opts.Skip == nil || !opts.Skip(name, rows, cols) {
			a := form(p.a, scale, dense, opts.Float32)
			report = append(report, judge(p.bad, func() (Report, error) { return try(p, a) }).labelled(opts.Name, name)...)
		}
	}
	for _, p := range gallery {
		scales := p.scales[0]
		if opts.Float32 {
			if scales = p.scales[1]; p.float64Only {
				continue
			}
		}
		add(p, 1, false)
		if p.small() {
			add(p, 1, true)
		}
		for i, scale := range scales {
			// Scales come in pairs, one small and one large; forms take turns by pair.
			add(p, scale, p.small() && i/2%2 == 0)
		}
	}
	return report
}

// form returns a new copy of a, times scale.
func form(a *sparse.CSR[float64], scale float64, dense, single bool) mat.Matrix {
	rows, cols := a.Dims()
	var m mat.Matrix
	if dense {
		d := mat.NewDense(rows, cols, nil)
		a.DoNonZero(func(i, j int, x float64) { d.Set(i, j, scale*x) })
		m = d
	} else {
		m = build(rows, cols, func(add adder) {
			a.DoNonZero(func(i, j int, x float64) { add(i, j, scale*x) })
		})
	}
	if single {
		return workload.Float32(m)
	}
	return m
}

// judge turns an error or a panic into a failure, unless an error was due.
func judge(bad bool, try func() (Report, error)) (report Report) {
	defer func() {
		if cause := recover(); cause != nil {
			report = noAnswer(fmt.Errorf("panic: %v", cause))
		}
	}()
	report, err := try()
	switch {
	case bad && err == nil:
		return Report{{Metric: "refusal", Error: math.NaN(), Note: "the solver returned no error"}}
	case bad:
		return Report{{Metric: "refusal"}}
	case err != nil:
		return noAnswer(err)
	}
	return report
}
