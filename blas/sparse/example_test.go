package sparse_test

import (
	"fmt"
	"log"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/blas/sparse"
)

func ExampleBuilder() {
	b := sparse.NewBuilder[float64](2, 3)
	b.Add(1, 2, 4)
	b.Add(0, 0, 1)
	b.Add(1, 2, 0.5) // entries of one cell are summed
	a, err := b.Build()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(a.NNZ(), a.At(1, 2))
	// Output: 2 4.5
}

func ExampleCSR_Mul() {
	// 1 0 2
	// 0 3 0
	a, err := sparse.NewCSR(2, 3, []int{0, 2, 3}, []int32{0, 2, 1}, []float64{1, 2, 3})
	if err != nil {
		log.Fatal(err)
	}
	x, y := blas.NewDense(3, 1, []float64{1, 10, 100}), blas.NewDense[float64](2, 1, nil)
	a.Mul(nil, y, x)
	fmt.Println(y.Data)
	// Output: [201 30]
}
