package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unsafe"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/bench/workload"
	"github.com/lowrank-go/lowrank/blas/sparse"
	"github.com/lowrank-go/lowrank/internal/mem"
)

// This file reads and writes the format that exchange.py describes.

type request struct {
	task, path, out string
	k, many, batch  int
	setting, l1, l2 float64
	keep            bool
}

func parse(line string) (request, error) {
	field := strings.SplitN(line, "\t", 5)
	if len(field) < 5 {
		return request{}, fmt.Errorf("the request %q is too short", line)
	}
	r := request{task: field[1], path: field[2], out: field[3]}
	_, err := fmt.Sscan(field[4], &r.k, &r.setting, &r.keep, &r.many, &r.batch, &r.l1, &r.l2)
	return r, err
}

func bytesOf[T int32 | float64](x []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(x))), len(x)*int(unsafe.Sizeof(T(0))))
}

func writeArray[T int32 | float64](folder, name string, x []T) error {
	return os.WriteFile(filepath.Join(folder, name), bytesOf(x), 0o644)
}

// readArray allocates as the project's readers do, and as numpy does: on huge pages.
func readArray[T int32 | float64](folder, name string) ([]T, error) {
	raw, err := os.ReadFile(filepath.Join(folder, name))
	x := mem.Make[T](len(raw) / int(unsafe.Sizeof(T(0))))
	copy(bytesOf(x), raw)
	return x, err
}

func convert[To, From int | int32](x []From) []To {
	y := make([]To, len(x))
	for i, v := range x {
		y[i] = To(v)
	}
	return y
}

func writeDense(folder, name string, parts ...mat.Matrix) error {
	var values []float64
	for _, a := range parts {
		values = append(values, mat.DenseCopyOf(a).RawMatrix().Data...)
	}
	return writeArray(folder, name, values)
}

func save(folder string, a mat.Matrix) error {
	rows, cols := a.Dims()
	err := errors.Join(os.Mkdir(folder, 0o755), os.WriteFile(filepath.Join(folder, "shape"), fmt.Appendln(nil, rows, cols, 64, 0), 0o644))
	s, ok := a.(*sparse.CSR[float64])
	if !ok {
		return errors.Join(err, writeDense(folder, "values", a))
	}
	indptr, indices, values := s.Raw()
	return errors.Join(err, writeArray(folder, "indptr", convert[int32](indptr)), writeArray(folder, "indices", indices), writeArray(folder, "values", values))
}

func load(folder string) (mat.Matrix, error) {
	shape, err := os.ReadFile(filepath.Join(folder, "shape"))
	if err != nil {
		return nil, err
	}
	var rows, cols, bits int
	var transposed bool
	if _, err := fmt.Sscan(string(shape), &rows, &cols, &bits, &transposed); err != nil {
		return nil, err
	}
	a, err := loadValues(folder, rows, cols)
	if err != nil {
		return nil, err
	}
	if bits == 32 {
		a = workload.Float32(a)
	}
	if transposed {
		a = a.T()
	}
	return a, nil
}

func loadValues(folder string, rows, cols int) (mat.Matrix, error) {
	values, err := readArray[float64](folder, "values")
	if err != nil {
		return nil, err
	}
	indices, err := readArray[int32](folder, "indices")
	if errors.Is(err, fs.ErrNotExist) {
		return mat.NewDense(rows, cols, values), nil
	}
	indptr, errPointers := readArray[int32](folder, "indptr")
	if err := errors.Join(err, errPointers); err != nil {
		return nil, err
	}
	return sparse.NewCSR(rows, cols, convert[int](indptr), indices, values)
}
