package nmf_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/nmf"
)

func ExampleFactorize() {
	goods := []string{"flour", "eggs", "nails", "planks"}
	baskets := mat.NewDense(4, 4, []float64{
		8, 6, 0, 0,
		0, 0, 4, 3,
		4, 3, 8, 6,
		12, 9, 0, 0,
	})
	fit, err := nmf.Factorize(context.Background(), baskets, 2, nmf.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for feature := range 2 {
		top := fit.TopColumns(feature, 2)
		fmt.Printf("%s and %s, most in basket %d\n", goods[top[0].Index], goods[top[1].Index], fit.TopRows(feature, 1)[0].Index)
	}

	w, err := fit.Project(context.Background(), mat.NewDense(1, 4, []float64{4, 3, 12, 9}), nmf.ProjectOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("a new basket: %.1f\n", w.RawRowView(0))
	// Output:
	// flour and eggs, most in basket 3
	// nails and planks, most in basket 2
	// a new basket: [5.0 15.0]
}

func ExampleResult_Predict() {
	a := mat.NewDense(3, 3, []float64{
		1, 2, 3,
		2, 4, 6,
		3, math.NaN(), 9,
	})
	fit, err := nmf.Factorize(context.Background(), a, 1, nmf.Options{Missing: nmf.Missing{NaN: true}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", fit.Predict(2, 1))
	// Output: 6.00
}
