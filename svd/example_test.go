package svd_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas/sparse"
	"github.com/lowrank-go/lowrank/svd"
)

func ExampleTruncated() {
	a, err := sparse.NewCSR(4, 3,
		[]int{0, 2, 3, 5, 6},
		[]int32{0, 1, 2, 0, 1, 2},
		[]float64{3, 1, 2, 1, 3, 2})
	if err != nil {
		log.Fatal(err)
	}
	res, err := svd.Truncated(context.Background(), a, 2, svd.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("values %.4f\n", res.Values)
	fmt.Printf("shares %.2f\n", res.Shares())
	fmt.Printf("error  %.4f\n", res.FrobeniusError())
	// Output:
	// values [4.0000 2.8284]
	// shares [0.57 0.29]
	// error  2.0000
}

// runningSum is the lower triangular matrix of ones, which is never formed.
type runningSum int

func (n runningSum) Dims() (rows, cols int) { return int(n), int(n) }

func (n runningSum) MulTo(dst, x *mat.Dense) error {
	dst.Copy(x)
	for i := 1; i < int(n); i++ {
		floats.Add(dst.RawRowView(i), dst.RawRowView(i-1))
	}
	return nil
}

func (n runningSum) MulTransTo(dst, x *mat.Dense) error {
	dst.Copy(x)
	for i := int(n) - 2; i >= 0; i-- {
		floats.Add(dst.RawRowView(i), dst.RawRowView(i+1))
	}
	return nil
}

func ExampleTruncatedOp() {
	res, err := svd.TruncatedOp(context.Background(), runningSum(10000), 3, svd.Options{})
	if err != nil {
		log.Fatal(err)
	}
	// Value i is 1 / (2 sin((2i-1) pi / (4n+2))).
	fmt.Printf("%.2f\n", res.Values)
	// Output: [6366.52 2122.17 1273.30]
}
