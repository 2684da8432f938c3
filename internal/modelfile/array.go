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

// A stored array is one whose header has been read, and whose elements have not.
type stored struct {
	*npy.Reader
	name   string
	member *member
}

func (s stored) isMatrix() bool { return s.Kind == 'f' && len(s.Shape) == 2 }

func (s stored) bytes() int { return s.Len() * s.ItemSize }

// read returns the array. If it holds floats they go into room, unless that is nil.
func (s stored) read(room []byte) (a array, err error) {
	a.shape = s.Shape
	switch {
	case s.Fortran:
		err = errors.New("it is in Fortran order")
	case s.Kind == 'f' && s.ItemSize == 8:
		a.data, err = s.readFloats[float64](room)
	case s.Kind == 'f' && s.ItemSize == 4:
		a.data, err = s.readFloats[float32](room)
	case s.Kind == 'i':
		a.data, err = s.Numbers[int]()
	case s.Kind == 'u' && s.ItemSize == 1:
		a.data, err = s.Numbers[byte]()
	case s.Kind == 'U' && len(s.Shape) == 0:
		a.data, err = s.Strings()
	default:
		err = errors.New("no model has elements of its type")
	}
	return a, err
}

var errNotFinite = errors.New("holds a number that is not finite")

// readFloats checks each block of an array while it is in the cache.
func (s stored) readFloats[T float32 | float64](room []byte) (v []T, err error) {
	var doubt atomic.Bool
	s.member.inspect = func(block []byte) {
		if !s.Native() || !finite(nil, npy.View[T](block)) {
			doubt.Store(true)
		}
	}
	if v = npy.View[T](room); v != nil {
		err = s.NumbersInto(v)
	} else {
		v, err = s.Numbers[T]()
	}
	if err == nil && doubt.Load() && !finite(s.member.pool, v) {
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
