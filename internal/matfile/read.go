package matfile

import (
	"fmt"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/fileio"
	"github.com/lowrank-go/lowrank/internal/npy"
)

// Options say how to read a matrix. The zero value suits most files.
type Options struct {
	// Transpose swaps rows and columns, after all else.
	Transpose bool
	// Progress, if not nil, is called as for fileio.Open.
	Progress func(done, total int64)
}

// Inputs returns the files that Read opens.
func Inputs(path string, _ Options) []string { return []string{path} }

// Read reads the matrix in a file or fileio.Stdin, which it knows by content.
func Read(path string, opts Options) (*Matrix, error) {
	f, err := fileio.Open(path, opts.Progress)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	r, err := npy.NewReader(f, f.Size)
	if err != nil {
		return nil, err
	}
	if len(r.Shape) != 2 || r.Fortran {
		return nil, fmt.Errorf("%s: not a matrix in C order", path)
	}
	data, err := npy.Read[float64](r)
	if err != nil {
		return nil, err
	}
	m := &Matrix{Data: blas.NewDense(r.Shape[0], r.Shape[1], data)}
	if opts.Transpose {
		m.Transpose()
	}
	return m, nil
}
