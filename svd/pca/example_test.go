package pca_test

import (
	"bytes"
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/svd/pca"
)

// Height in centimetres, weight in kilograms and age in years of five people.
var people = mat.NewDense(5, 3, []float64{
	160, 55, 41,
	170, 68, 25,
	175, 72, 60,
	182, 85, 33,
	190, 91, 45,
})

func ExampleFit() {
	model, err := pca.Fit(context.Background(), people, 2, pca.Options{Scale: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("sdev %.3f\nproportion %.3f\n", model.StdDev, model.Proportion)
	fmt.Printf("first axis %.3f\n", mat.Col(nil, 0, model.Rotation))
	// Output:
	// sdev [1.418 0.993]
	// proportion [0.670 0.329]
	// first axis [0.704 0.698 0.132]
}

func ExampleFitShare() {
	model, err := pca.FitShare(context.Background(), people, 0.95, pca.Options{Scale: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d components, cumulative %.3f\n", len(model.StdDev), model.Cumulative)
	// Output:
	// 2 components, cumulative [0.670 0.999]
}

func ExampleLoad() {
	fitted, err := pca.Fit(context.Background(), people, 2, pca.Options{Scale: true})
	if err != nil {
		log.Fatal(err)
	}
	var file bytes.Buffer
	if err := fitted.Save(&file); err != nil {
		log.Fatal(err)
	}

	model, err := pca.Load(&file)
	if err != nil {
		log.Fatal(err)
	}
	scores, err := model.Project(mat.NewDense(1, 3, []float64{180, 70, 30}))
	if err != nil {
		log.Fatal(err)
	}
	nearest, err := model.Unproject(scores)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("scores %.2f, back to %.0f\n", scores.RawRowView(0), nearest.RawRowView(0))
	// Output:
	// scores [-0.03 -0.79], back to [176 75 30]
}
