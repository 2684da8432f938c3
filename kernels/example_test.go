package kernels_test

import (
	"fmt"

	"github.com/lowrank-go/lowrank/kernels"
)

func ExampleGather() {
	// The sparse rows (2, 0, 1) and (0, 3, 0), times a block of two columns.
	indptr, indices, values := []int{0, 2, 3}, []int32{0, 2, 1}, []float32{2, 1, 3}
	x := []float32{
		1, 10,
		2, 20,
		3, 30,
	}
	y := make([]float32, 4)
	kernels.Gather(indptr, indices, values, 2, x, 2, y, 2)
	fmt.Println(y)
	// Output: [5 50 6 60]
}
