package matfile

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/fileio"
	"github.com/lowrank-go/lowrank/internal/npy"
)

// single reports whether an array is to be factored in float32, as it was saved.
func single(h npy.Header) bool { return h.Kind == 'f' && h.ItemSize == 4 }

func readDense(r *npy.Reader) (*Matrix, error) {
	if len(r.Shape) != 2 {
		return nil, fmt.Errorf("the array is not two-dimensional: its shape is %v", r.Shape)
	}
	read := dense[float64]
	if single(r.Header) {
		read = dense[float32]
	}
	a, err := read(r)
	return &Matrix{Data: a}, err
}

func dense[T float32 | float64](r *npy.Reader) (mat.Matrix, error) {
	data, err := r.Numbers[T]()
	switch {
	case err != nil:
		return nil, err
	case r.Fortran:
		return blas.NewDense(r.Shape[1], r.Shape[0], data).T(), nil
	}
	return blas.NewDense(r.Shape[0], r.Shape[1], data), nil
}

// readNPZ reads the named array, or else a sparse matrix of scipy's, or else the
// only two-dimensional array.
func readNPZ(f *fileio.File, name string) (*Matrix, error) {
	at, size, err := f.ReaderAt()
	if err != nil {
		return nil, err
	}
	z, err := npy.OpenArchive(at, size)
	if err != nil {
		return nil, err
	}
	names := z.Names()
	switch {
	case name != "" && !slices.Contains(names, name):
		return nil, fmt.Errorf("there is no array %q: the arrays are %q", name, names)
	case name != "":
	case slices.Contains(names, "format") && slices.Contains(names, "data"):
		a, err := readSparse(z)
		return &Matrix{Data: a}, err
	case slices.Contains(names, "[Content_Types].xml"), slices.Contains(names, "mimetype"):
		return nil, errWorkbook
	default:
		if name, err = onlyMatrix(z); err != nil {
			return nil, err
		}
	}
	r, err := z.Open(name)
	if err != nil {
		return nil, err
	}
	m, err := readDense(r)
	if err != nil {
		return nil, fmt.Errorf("array %q: %w", name, err)
	}
	m.notef("the array %q", name)
	return m, nil
}

func onlyMatrix(z *npy.Archive) (string, error) {
	names := z.Names()
	var matrices []string
	for _, name := range names {
		r, err := z.Open(name)
		switch {
		case errors.Is(err, npy.ErrNotNPY):
			return "", errors.New("this is a zip archive, not an .npz file: unpack it first")
		case len(names) == 1:
			return name, err
		case err == nil && len(r.Shape) == 2:
			matrices = append(matrices, name)
		}
	}
	switch len(matrices) {
	case 0:
		return "", errors.New("the file has no two-dimensional array of real numbers")
	case 1:
		return matrices[0], nil
	}
	return "", fmt.Errorf("the file has several matrices: choose one of %q with --array", matrices)
}
