package bench_test

import (
	"context"
	"fmt"

	"github.com/lowrank-go/lowrank/bench"
	"github.com/lowrank-go/lowrank/bench/workload"
)

func ExampleTasks() {
	a := workload.Images(60, 25)
	for _, task := range bench.Tasks() {
		accuracy, err := task.Solve(context.Background(), a, 3, 1)
		fmt.Println(task.Name, task.Unit, accuracy < 1, err)
	}
	// Output:
	// svd residual true <nil>
	// randomized residual true <nil>
	// pca residual true <nil>
	// nmf relative-error true <nil>
	// kl relative-error true <nil>
}
