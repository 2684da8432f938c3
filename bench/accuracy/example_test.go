package accuracy_test

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/bench/accuracy"
	"github.com/lowrank-go/lowrank/svd"
)

// In a test, hand the error of the report to t.Fatal.
func ExampleCheckSVD() {
	solve := func(a mat.Matrix, k int) (accuracy.SVD, error) {
		res, err := svd.Truncated(context.Background(), a, k, svd.Options{Tol: 1e-6})
		if err != nil {
			return accuracy.SVD{}, err
		}
		return accuracy.SVD{U: res.U, V: res.V, Values: res.Values}, nil
	}
	report := accuracy.CheckSVD(solve, accuracy.Options{Name: "mine", Tol: 1e-6})
	fmt.Println(report.Err())
	// Output: <nil>
}
