// Package bench holds the benchmark suites of lowrank, and the solves that they
// and the command "lowrank bench" time.
//
// Names of benchmarks are lists of key=value, which benchstat can pivot on:
//
//	go test ./bench -run '^$' -bench Gemm -count 10 | benchstat -col /backend -
package bench
