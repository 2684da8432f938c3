package blas_test

import (
	"fmt"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
)

func ExampleImplementation() {
	defer blas64.Use(blas64.Implementation()) // a program would leave it on
	blas64.Use(blas.Implementation{})

	// From here on, gonum's products and factorizations run on lowrank's kernels.
	a := mat.NewDense(200, 200, nil)
	a.Apply(func(i, j int, _ float64) float64 { return float64(min(i, j) + 1) }, a)
	var square mat.Dense
	square.Mul(a, a)
	fmt.Printf("%.0f %.3f\n", square.At(0, 199), mat.Det(a))
	// Output: 20100 1.000
}

func ExampleBackend() {
	fmt.Println(blas.Backend()) // such as "assembly, avx2"
}
