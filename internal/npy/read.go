package npy

import (
	"errors"
	"fmt"
	"io"
	"math/bits"
	"slices"
	"strings"
	"unsafe"

	"github.com/lowrank-go/lowrank/internal/mem"
)

// Number is a type that arrays are read into and written from.
type Number interface {
	float64 | float32 | int | int32 | uint8
}

// blockSize is the number of bytes converted at a time, within the cache.
const blockSize = 256 << 10

// A Reader is an array whose header has been read, and whose data has not.
type Reader struct {
	Header
	r io.Reader
}

// NewReader reads a header. Size is the length of all of r, or -1 if unknown.
func NewReader(r io.Reader, size int64) (*Reader, error) {
	h, used, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	if need := int64(h.Len()) * int64(h.ItemSize); size >= 0 && need > size-used {
		return nil, fmt.Errorf("the .npy data is cut short: shape %v needs %d bytes, but there are %d", h.Shape, need, size-used)
	}
	return &Reader{h, r}, nil
}

// Numbers returns the elements in the order stored, converted to T. If T is an
// integer type they must be integers that it can hold.
func (r *Reader) Numbers[T Number]() ([]T, error) {
	if err := r.readable[T](); err != nil {
		return nil, err
	}
	if err := r.checkMemory(mem.SizeOf[T]()); err != nil {
		return nil, err
	}
	data := mem.Make[T](r.Len())
	if err := r.NumbersInto(data); err != nil {
		return nil, err
	}
	return data, nil
}

// NumbersInto is [Reader.Numbers] into data, which must have r.Len elements.
func (r *Reader) NumbersInto[T Number](data []T) error {
	if err := r.readable[T](); err != nil {
		return err
	}
	if kind, size := typeOf[T](); kind == r.Kind && size == r.ItemSize {
		if err := r.fill(bytesOf(data), size); err != nil {
			return err
		}
		return r.finish()
	}
	decode, block := r.decoder[T](), mem.Make[uint8](min(blockSize, len(data)*r.ItemSize))
	for part := range slices.Chunk(data, blockSize/r.ItemSize) {
		raw := block[:len(part)*r.ItemSize]
		if err := r.fill(raw, r.ItemSize); err != nil {
			return err
		}
		if err := decode(part, raw); err != nil {
			return err
		}
	}
	return r.finish()
}

func (r *Reader) readable[T Number]() error {
	switch kind, _ := typeOf[T](); {
	case r.decoder[T]() == nil:
		return errors.New("the array holds text, not numbers")
	case kind != 'f' && r.Kind == 'f':
		return errors.New("the array holds floating-point numbers, not integers")
	}
	return nil
}

// Strings returns the elements of an array of Unicode or byte strings.
func (r *Reader) Strings() ([]string, error) {
	if r.Kind != 'U' && r.Kind != 'S' {
		return nil, errors.New("the array holds numbers, not text")
	}
	if err := r.checkMemory(r.ItemSize + 16); err != nil {
		return nil, err
	}
	var texts []string
	raw := mem.Make[uint8](r.ItemSize)
	for range r.Len() {
		var err error
		var text string
		if r.Kind == 'U' {
			err = r.fill(raw, 4)
			text = string(View[rune](raw))
		} else {
			err = r.fill(raw, 1)
			text = string(raw)
		}
		if err != nil {
			return nil, err
		}
		texts = append(texts, strings.Clone(strings.TrimRight(text, "\x00")))
	}
	return texts, r.finish()
}

// finish reads to the end, which is where gzip and zip verify their checksums.
func (r *Reader) finish() error {
	n, err := io.ReadFull(r.r, make([]byte, 1))
	switch {
	case n > 0:
		return errors.New("the .npy data goes on past the shape that its header declares")
	case errors.Is(err, io.EOF):
		return nil
	}
	return err
}

func (r *Reader) checkMemory(itemSize int) error {
	return mem.Check(fmt.Sprintf("an array of shape %v", r.Shape), float64(r.Len())*float64(itemSize))
}

// fill reads words of the given size into raw, in this machine's byte order.
func (r *Reader) fill(raw []byte, word int) error {
	const most = 64 << 20 // at a time, so that progress can be shown
	for block := range slices.Chunk(raw, most) {
		if _, err := io.ReadFull(r.r, block); err != nil {
			return cutShort(err)
		}
		if !r.Native() {
			swapBytes(block, word)
		}
	}
	return nil
}

func swapBytes(raw []byte, word int) {
	switch word {
	case 2:
		mapWords(raw, bits.ReverseBytes16)
	case 4:
		mapWords(raw, bits.ReverseBytes32)
	case 8:
		mapWords(raw, bits.ReverseBytes64)
	}
}

func mapWords[W any](raw []byte, f func(W) W) {
	words := View[W](raw)
	for i, w := range words {
		words[i] = f(w)
	}
}

// typeOf returns numpy's kind and item size for T.
func typeOf[T Number]() (kind byte, size int) {
	size = int(unsafe.Sizeof(T(0)))
	switch any(T(0)).(type) {
	case float32, float64:
		return 'f', size
	case uint8:
		return 'u', size
	}
	return 'i', size
}

// View returns raw, which must be aligned, as a slice of W.
func View[W any](raw []byte) []W {
	var w W
	if len(raw) < int(unsafe.Sizeof(w)) {
		return nil // a *W must point to a whole W
	}
	return unsafe.Slice((*W)(unsafe.Pointer(unsafe.SliceData(raw))), len(raw)/int(unsafe.Sizeof(w)))
}

func bytesOf[T Number](data []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(data))), len(data)*int(unsafe.Sizeof(T(0))))
}
