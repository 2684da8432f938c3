package blas_test

import (
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
)

func ExampleGemm() {
	pool := blas.NewPool(0)
	defer pool.Close()

	a := blas.NewDense(3, 2, []float32{1, 2, 3, 4, 5, 6})
	b := blas.NewDense(3, 1, []float32{1, 0, -1})
	c := blas.NewDense[float32](2, 1, nil)
	blas.Gemm(pool, blas.Trans, blas.NoTrans, 1, a, b, 0, c) // C = A'B
	fmt.Println(c.Data)
	// Output: [-4 -4]
}

func ExampleSyrk() {
	a, gram := mat.NewDense(3, 2, []float64{1, 2, 3, 4, 5, 6}), mat.NewDense(2, 2, nil)
	blas.Syrk(nil, blas.Full, blas.Trans, 1, blas.View(a), 0, blas.View(gram)) // A'A
	fmt.Println(mat.Formatted(gram))
	// Output:
	// ⎡35  44⎤
	// ⎣44  56⎦
}
