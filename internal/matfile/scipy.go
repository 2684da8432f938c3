package matfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas/sparse"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/npy"
)

// scipy is a file of scipy.sparse.save_npz, whose data has not yet been read.
type scipy struct {
	*npy.Archive
	format     string
	rows, cols int
	data       npy.Header
}

func readSparse(z *npy.Archive) (mat.Matrix, error) {
	r, err := z.Open("format")
	if err != nil {
		return nil, err
	}
	format, err := r.Strings()
	if err != nil || len(format) != 1 {
		return nil, errors.New(`array "format" does not name a sparse format`)
	}
	shape, err := member[int](z, "shape")
	if err != nil {
		return nil, err
	}
	if len(shape) != 2 {
		return nil, fmt.Errorf("the sparse array is not two-dimensional: its shape is %v", shape)
	}
	if r, err = z.Open("data"); err != nil {
		return nil, err
	}
	if err := mem.CheckSparse(int64(shape[0]), int64(shape[1]), int64(r.Len())); err != nil {
		return nil, err
	}
	s := scipy{z, format[0], shape[0], shape[1], r.Header}
	dims, ok := map[string]int{"csr": 1, "csc": 1, "coo": 1, "dia": 2, "bsr": 3}[s.format]
	switch {
	case !ok:
		return nil, fmt.Errorf("the sparse format %.20q is not one of csr, csc, coo, dia and bsr", s.format)
	case len(s.data.Shape) != dims:
		return nil, fmt.Errorf(`array "data" has shape %v, but format %s needs %d dimensions`, s.data.Shape, s.format, dims)
	case single(s.data):
		return s.build[float32]()
	}
	return s.build[float64]()
}

// member returns the elements of an array in the order stored.
func member[T npy.Number](z *npy.Archive, name string) ([]T, error) {
	r, err := z.Open(name)
	if err != nil {
		return nil, err
	}
	data, err := r.Numbers[T]()
	if err != nil {
		return nil, fmt.Errorf("array %q: %w", name, err)
	}
	return data, nil
}

func (s scipy) build[T float32 | float64]() (mat.Matrix, error) {
	// Unpacking takes nearly all the time, so the values are read beside the indices.
	var values []T
	var valuesErr error
	var reading sync.WaitGroup
	reading.Go(func() { values, valuesErr = member[T](s.Archive, "data") })
	x, err := s.readIndices()
	reading.Wait()
	if err := cmp.Or(err, valuesErr); err != nil {
		return nil, err
	}
	switch s.format {
	case "csr":
		return sparse.NewCSR(s.rows, s.cols, x.starts, x.cols, values)
	case "csc":
		a, err := sparse.NewCSR(s.cols, s.rows, x.starts, x.cols, values)
		if err != nil {
			return nil, fmt.Errorf("in the transpose of the csc matrix: %w", err)
		}
		return a.T(), nil
	case "coo":
		return sparse.FromTriplets(s.rows, s.cols, x.rows, x.cols, values)
	case "dia":
		return s.fromDiagonals(x.starts, values)
	}
	return s.fromBlocks(x, values)
}

// indices holds the index arrays of any format.
type indices struct {
	starts     []int // of compressed rows, or the offsets of diagonals
	rows, cols []int32
}

func (s scipy) readIndices() (x indices, err error) {
	var first error
	switch {
	case s.format == "dia":
		x.starts, err = member[int](s.Archive, "offsets")
	case s.format == "coo" && slices.Contains(s.Names(), "coords"):
		x.rows, err = member[int32](s.Archive, "coords")
		x.rows, x.cols = x.rows[:len(x.rows)/2], x.rows[len(x.rows)/2:]
	case s.format == "coo":
		x.rows, first = member[int32](s.Archive, "row")
		x.cols, err = member[int32](s.Archive, "col")
	default:
		x.starts, first = member[int](s.Archive, "indptr")
		x.cols, err = member[int32](s.Archive, "indices")
	}
	return x, cmp.Or(first, err)
}

// fromDiagonals builds the matrix that has data[d, j] in column j of diagonal d.
func (s scipy) fromDiagonals[T float32 | float64](offsets []int, data []T) (mat.Matrix, error) {
	if len(offsets) != s.data.Shape[0] {
		return nil, fmt.Errorf("there are %d offsets for %d diagonals", len(offsets), s.data.Shape[0])
	}
	b, stride := sparse.NewBuilder[T](s.rows, s.cols), s.data.Strides()
	for d, offset := range offsets {
		for j := max(0, offset); offset > -s.rows && j < min(s.cols, s.data.Shape[1]) && j-offset < s.rows; j++ {
			if v := data[d*stride[0]+j*stride[1]]; v != 0 {
				b.Add(j-offset, j, v)
			}
		}
	}
	return b.Build()
}

// fromBlocks builds the matrix whose compressed rows hold blocks, not numbers.
func (s scipy) fromBlocks[T float32 | float64](x indices, data []T) (mat.Matrix, error) {
	blocks, height, width := s.data.Shape[0], s.data.Shape[1], s.data.Shape[2]
	if height == 0 || width == 0 || s.rows%height != 0 || s.cols%width != 0 {
		return nil, fmt.Errorf("blocks of %d x %d do not tile a %d x %d matrix", height, width, s.rows, s.cols)
	}
	// The places of the blocks are a sparse matrix too, so that checks them.
	if _, err := sparse.NewCSR(s.rows/height, s.cols/width, x.starts, x.cols, make([]T, blocks)); err != nil {
		return nil, fmt.Errorf("among the blocks: %w", err)
	}
	b, stride := sparse.NewBuilder[T](s.rows, s.cols), s.data.Strides()
	for i := range s.rows {
		for p := x.starts[i/height]; p < x.starts[i/height+1]; p++ {
			for j := range width {
				if v := data[p*stride[0]+i%height*stride[1]+j*stride[2]]; v != 0 {
					b.Add(i, int(x.cols[p])*width+j, v)
				}
			}
		}
	}
	return b.Build()
}
