package modelfile

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sync/atomic"

	"github.com/lowrank-go/lowrank/internal/npy"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

// An array is one .npy member. Its data is a slice of an element type.
type array struct {
	shape []int
	data  any
}

type element interface {
	~float64 | ~float32 | int | byte | string
}

func textArray(s string) array { return array{data: []string{s}} }

func (a array) write(w io.Writer) error {
	switch v := a.data.(type) {
	case []float64:
		return npy.Write(w, v, a.shape...)
	case []float32:
		return npy.Write(w, v, a.shape...)
	case []int:
		return npy.Write(w, v, a.shape...)
	case []byte:
		return npy.Write(w, v, a.shape...)
	case []string:
		return npy.WriteStrings(w, v, a.shape...)
	}
	return fmt.Errorf("no numpy type for %T", a.data)
}

func readArray(m *member) (array, error) {
	r, err := npy.NewReader(m, m.data.Size())
	if err != nil {
		return array{}, err
	}
	a := array{shape: r.Shape}
	switch {
	case r.Fortran:
		err = errors.New("it is in Fortran order")
	case r.Kind == 'f' && r.ItemSize == 8:
		a.data, err = readFloats[float64](r, m)
	case r.Kind == 'f' && r.ItemSize == 4:
		a.data, err = readFloats[float32](r, m)
	case r.Kind == 'i':
		a.data, err = npy.Read[int](r)
	case r.Kind == 'u' && r.ItemSize == 1:
		a.data, err = npy.Read[byte](r)
	case r.Kind == 'U' && len(r.Shape) == 0:
		a.data, err = r.Strings()
	default:
		err = errors.New("no model has elements of its type")
	}
	return a, err
}

var errNotFinite = errors.New("holds a number that is not finite")

// readFloats checks each block of an array while it is in the cache.
func readFloats[T float32 | float64](r *npy.Reader, m *member) ([]T, error) {
	var doubt atomic.Bool
	m.inspect = func(block []byte) {
		if !r.Native() || !finite(nil, npy.View[T](block)) {
			doubt.Store(true)
		}
	}
	v, err := npy.Read[T](r)
	if err == nil && doubt.Load() && !finite(m.pool, v) {
		return nil, errNotFinite
	}
	return v, err
}

func (a array) finite(pool *par.Pool) bool {
	switch v := a.data.(type) {
	case []float64:
		return finite(pool, v)
	case []float32:
		return finite(pool, v)
	}
	return true
}

func finite[T kernels.Float](pool *par.Pool, v []T) bool {
	var found atomic.Bool
	bad := func(x T) bool { return !(math.Abs(float64(x)) <= math.MaxFloat64) }
	pool.Range(len(v), 1<<18, func(lo, hi, _ int) {
		if run := v[lo:hi]; bad(kernels.Dot(run, run)) && slices.ContainsFunc(run, bad) {
			found.Store(true)
		}
	})
	return !found.Load()
}
