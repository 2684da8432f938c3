// Package modelfile is the one format in which models are saved: an uncompressed
// .npz that numpy opens without pickle. docs/models.md specifies it.
//
// To save, make a [File] with [New], put arrays in it and call [File.Write]. To
// load, give [Read] a function that takes the arrays out with the sizes that they
// must have, and checks [File.Err] before it uses any of them.
//
// A saved model must open in every later release, so the name and meaning of an
// array or setting never change. A release may add ones that an older reader can
// safely ignore. Any other change needs a new [Version].
package modelfile

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

// Version is the version that Write writes, and the newest that Read reads.
const Version = 1

// Any is a size that accepts whatever size the file has.
const Any = -1

// A File is a model as named arrays. It shares their elements with the caller.
// After the first failure its methods return zero values, and Err reports it.
type File struct {
	kind   string
	names  []string // in the order of the file
	arrays map[string]array
	source *archive // of a file that is being read
	err    error
}

// New returns an empty model of a kind, which is the name of its command.
func New(kind string) *File { return &File{kind: kind, arrays: map[string]array{}} }

// Err returns the first failure of a method of f.
func (f *File) Err() error { return f.err }

// Fail records err, unless it is nil or there has been a failure.
func (f *File) Fail(err error) { f.err = cmp.Or(f.err, err) }

// Check records that the model is damaged unless ok. It is for conditions between
// arrays that their sizes do not express.
func (f *File) Check(ok bool, format string, args ...any) {
	if !ok && f.err == nil {
		f.err = damaged(format, args...)
	}
}

func damaged(format string, args ...any) error {
	return fmt.Errorf("the model file is damaged: %w", fmt.Errorf(format, args...))
}

// Has reports whether something was put under name.
func (f *File) Has(name string) bool {
	return slices.Contains(f.names, name) || slices.Contains(f.names, name+offsetsSuffix)
}

func (f *File) put(name string, a array) {
	pool := par.New(0)
	defer pool.Close()
	if f.err == nil && !a.finite(pool) {
		f.err = fmt.Errorf("the model's %s holds a number that is not finite", name)
	}
	if _, ok := f.arrays[name]; !ok {
		f.names = append(f.names, name)
	}
	f.arrays[name] = a
}

// get returns the elements and shape of an array, or nothing if it is not as wanted.
func (f *File) get[T element](name string, shape ...int) (data []T, found []int) {
	if _, ok := f.arrays[name]; !ok && f.source != nil {
		f.source.loadMatrices()
	}
	a, ok := f.arrays[name]
	f.Check(ok, "it has no %s", name)
	data, ok = a.data.([]T)
	f.Check(ok, "%s has elements of the wrong type", name)
	f.Check(len(a.shape) == len(shape), "%s has %d dimensions, not %d", name, len(a.shape), len(shape))
	if f.err != nil {
		return nil, nil
	}
	for i, want := range shape {
		f.Check(want == Any || want == a.shape[i], "%s has shape %v, but the rest of the model needs %d along axis %d", name, a.shape, want, i)
	}
	if f.err != nil {
		return nil, nil
	}
	return data, a.shape
}

// PutFloats stores a vector. Like every number in a model, its own must be finite.
func (f *File) PutFloats(name string, v []float64) { f.put(name, array{[]int{len(v)}, v}) }

// Floats returns a vector of length n.
func (f *File) Floats(name string, n int) []float64 {
	v, _ := f.get[float64](name, n)
	return v
}

// PutInts stores a vector of integers.
func (f *File) PutInts(name string, v []int) { f.put(name, array{[]int{len(v)}, v}) }

// Ints returns a vector of n integers.
func (f *File) Ints(name string, n int) []int {
	v, _ := f.get[int](name, n)
	return v
}

// PutMatrix stores a matrix.
func (f *File) PutMatrix(name string, m *mat.Dense) { f.PutDense(name, blas.View(m)) }

// Matrix returns a matrix of the given size, which is never empty.
func (f *File) Matrix(name string, rows, cols int) *mat.Dense {
	d := f.Dense[float64](name, rows, cols)
	if f.Check(len(d.Data) > 0, "%s is empty", name); f.err != nil {
		return &mat.Dense{}
	}
	return mat.NewDense(d.Rows, d.Cols, d.Data)
}

// PutDense stores a matrix in its own precision.
func (f *File) PutDense[T kernels.Float](name string, d blas.Dense[T]) {
	n := d.Rows * d.Cols
	if n > 0 && d.Stride != d.Cols {
		packed := blas.NewDense[T](d.Rows, d.Cols, nil)
		for i := range d.Rows {
			copy(packed.Row(i), d.Row(i))
		}
		d = packed
	}
	f.put(name, array{[]int{d.Rows, d.Cols}, d.Data[:n]})
}

// Dense returns a matrix that was stored with elements of type T.
func (f *File) Dense[T kernels.Float](name string, rows, cols int) blas.Dense[T] {
	data, shape := f.get[T](name, rows, cols)
	if f.err != nil {
		return blas.Dense[T]{}
	}
	return blas.Dense[T]{Rows: shape[0], Cols: shape[1], Stride: shape[1], Data: data}
}

// A list of strings is two arrays, as in Apache Arrow: all the bytes, and where
// each string starts. numpy's own strings would each be as wide as the longest.
const (
	bytesSuffix   = "_utf8"
	offsetsSuffix = "_offsets"
)

// PutStrings stores a list of strings, byte for byte.
func (f *File) PutStrings(name string, list []string) {
	offsets := make([]int, len(list)+1)
	for i, s := range list {
		offsets[i+1] = offsets[i] + len(s)
	}
	text := make([]byte, 0, offsets[len(list)])
	for _, s := range list {
		text = append(text, s...)
	}
	f.put(name+bytesSuffix, array{[]int{len(text)}, text})
	f.put(name+offsetsSuffix, array{[]int{len(offsets)}, offsets})
}

// Strings returns a list of n strings.
func (f *File) Strings(name string, n int) []string {
	if n != Any {
		n++
	}
	offsets, _ := f.get[int](name+offsetsSuffix, n)
	raw, _ := f.get[byte](name+bytesSuffix, Any)
	f.Check(len(offsets) > 0 && offsets[0] == 0 && offsets[len(offsets)-1] == len(raw) && slices.IsSorted(offsets),
		"the offsets of %s do not divide its text", name)
	if f.err != nil {
		return nil
	}
	text, list := string(raw), make([]string, len(offsets)-1)
	for i := range list {
		list[i] = text[offsets[i]:offsets[i+1]]
	}
	return list
}

// PutSettings stores v as JSON. It should be a struct made for the file, with a
// tag on each field and names in place of enumerations, so that no change to the
// code changes the format.
func (f *File) PutSettings(name string, v any) {
	text, err := json.Marshal(v)
	if err != nil {
		f.Fail(fmt.Errorf("the model's %s: %w", name, err))
	}
	f.put(name, textArray(string(text)))
}

// Settings decodes into v what PutSettings stored.
func (f *File) Settings(name string, v any) {
	if text := f.text(name); f.err == nil {
		err := json.Unmarshal([]byte(text), v)
		f.Check(err == nil, "%s: %w", name, err)
	}
}

func (f *File) text(name string) string {
	if scalar, _ := f.get[string](name); f.err == nil {
		return scalar[0]
	}
	return ""
}
