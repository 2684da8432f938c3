package accuracy

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/lowrank-go/lowrank/internal/testkit"
)

func TestWorkedExamplesHaveThePublishedValues(t *testing.T) {
	values := func(gallery []problem, name string, divisor float64) []float64 {
		p := gallery[slices.IndexFunc(gallery, func(p problem) bool { return p.name == name })]
		return floats.ScaleTo(make([]float64, len(p.values)), 1/math.Sqrt(divisor), p.values)
	}
	testkit.Near(t, values(svdGallery(), "Deerwester", 1), []float64{3.34, 2.54, 2.35, 1.64, 1.50, 1.31, 0.85, 0.56, 0.36}, 5e-3)
	testkit.Near(t, values(pcaGallery(), "USArrests, scaled", 49), []float64{1.5748783, 0.9948694, 0.5971291, 0.4164494}, 5e-8)
	variances := values(pcaGallery(), "iris", 149)
	floats.Mul(variances, variances)
	testkit.Near(t, variances, []float64{4.22824171, 0.24267075, 0.07820950, 0.02383509}, 5e-9)
}
