package modelfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/lowrank-go/lowrank/internal/mem"
)

// An array is one .npy member. Its data is a slice of an element type; runes are
// the characters of a single numpy string.
type array struct {
	shape []int
	data  any
}

type element interface {
	~float64 | ~float32 | int64 | byte | rune
}

const npyMagic = "\x93NUMPY\x01\x00"

func (a array) write(w io.Writer) error {
	switch v := a.data.(type) {
	case []float64:
		return writeArray(w, "<f8", a.shape, v)
	case []float32:
		return writeArray(w, "<f4", a.shape, v)
	case []int64:
		return writeArray(w, "<i8", a.shape, v)
	case []byte:
		return writeArray(w, "|u1", a.shape, v)
	case []rune:
		return writeArray(w, "<U"+strconv.Itoa(len(v)), nil, v)
	}
	return fmt.Errorf("no numpy type for %T", a.data)
}

func writeArray[T element](w io.Writer, descr string, shape []int, v []T) error {
	var dims strings.Builder
	for _, n := range shape {
		fmt.Fprintf(&dims, "%d,", n)
	}
	dict := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", descr, &dims)
	dict += strings.Repeat(" ", 63-(len(npyMagic)+2+len(dict))%64) + "\n"
	header := binary.LittleEndian.AppendUint16([]byte(npyMagic), uint16(len(dict)))
	if _, err := w.Write(append(header, dict...)); err != nil {
		return err
	}
	if cpu.IsBigEndian {
		return binary.Write(w, binary.LittleEndian, v)
	}
	_, err := w.Write(bytesOf(v))
	return err
}

var npyDict = regexp.MustCompile(`^\{'descr': '([<|]\w)(\d+)', 'fortran_order': False, 'shape': \(([\d, ]*)\), \} *\n$`)

func readArray(r io.Reader, size int64) (a array, err error) {
	header := make([]byte, len(npyMagic)+2)
	if _, err := io.ReadFull(r, header); err != nil {
		return a, err
	}
	dict := make([]byte, binary.LittleEndian.Uint16(header[len(npyMagic):]))
	if _, err := io.ReadFull(r, dict); err != nil {
		return a, err
	}
	m := npyDict.FindStringSubmatch(string(dict))
	if m == nil || string(header[:len(npyMagic)]) != npyMagic {
		return a, errors.New("not an array of a model")
	}
	size -= int64(len(header) + len(dict))
	count := 1.0
	for dim := range strings.FieldsSeq(strings.ReplaceAll(m[3], ",", " ")) {
		n, err := strconv.Atoi(dim)
		if err != nil {
			return a, err
		}
		a.shape, count = append(a.shape, n), count*float64(n)
	}
	width, _ := strconv.ParseFloat(m[2], 64)
	if m[1] == "<U" {
		width *= 4
	}
	if count*width != float64(size) {
		return a, fmt.Errorf("shape %v does not match its %d bytes", a.shape, size)
	}
	switch descr := m[1] + m[2]; {
	case descr == "<f8":
		a.data, err = fill(r, mem.Make[float64](int(count)))
	case descr == "<f4":
		a.data, err = fill(r, mem.Make[float32](int(count)))
	case descr == "<i8":
		a.data, err = fill(r, make([]int64, int(count)))
	case descr == "|u1":
		a.data, err = fill(r, make([]byte, int(count)))
	case m[1] == "<U":
		a.data, err = fill(r, make([]rune, size/4))
	default:
		err = fmt.Errorf("unknown type %s", descr)
	}
	return a, err
}

func fill[T element](r io.Reader, v []T) ([]T, error) {
	if cpu.IsBigEndian {
		return v, binary.Read(r, binary.LittleEndian, v)
	}
	_, err := io.ReadFull(r, bytesOf(v))
	return v, err
}

func bytesOf[T element](v []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(v))), len(v)*int(unsafe.Sizeof(T(0))))
}
