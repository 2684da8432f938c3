// Package npy reads and writes numpy's .npy format, for arrays of real numbers
// and of strings.
//
// Data moves in bulk, straight into its final array where the types agree, and no
// header is trusted further than the file's length and the machine's memory.
package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/sys/cpu"
)

// Magic begins every .npy file.
const Magic = "\x93NUMPY"

// ErrNotNPY is the error for data that does not begin with Magic.
var ErrNotNPY = errors.New("not a .npy file")

// maxHeader is far above the length of any header without named fields.
const maxHeader = 1 << 20

// A Header describes an array.
type Header struct {
	Shape   []int // empty for a scalar
	Fortran bool  // the first index varies fastest
	// Kind is numpy's letter: 'f' float, 'i' signed, 'u' unsigned, 'b' Boolean,
	// 'U' Unicode string or 'S' byte string.
	Kind     byte
	ItemSize int // bytes in an element

	bigEndian bool
}

// Len returns the number of elements.
func (h *Header) Len() int {
	n := 1
	for _, side := range h.Shape {
		n *= side
	}
	return n
}

// Native reports whether the elements have this machine's byte order.
func (h *Header) Native() bool { return h.bigEndian == cpu.IsBigEndian }

// Strides returns the step between elements along each dimension.
func (h *Header) Strides() []int {
	strides, step := make([]int, len(h.Shape)), 1
	for i := range strides {
		if !h.Fortran {
			i = len(strides) - 1 - i
		}
		strides[i], step = step, step*h.Shape[i]
	}
	return strides
}

// The header is a Python dictionary. Python 2 wrote 2L for 2 and u'a' for 'a'. Each
// pattern starts after the key's opening quote, since a literal start is found far sooner.
var (
	descrField = regexp.MustCompile(`descr['"]\s*:\s*u?(?:(\[)|['"]([<>|=]?)([A-Za-z])(\d{0,8})(?:\[\w*\])?['"])`)
	orderField = regexp.MustCompile(`fortran_order['"]\s*:\s*(True|False)`)
	shapeField = regexp.MustCompile(`shape['"]\s*:\s*\(([\d\sL,]*)\)`)

	errHeader = errors.New("the .npy header is damaged")
)

// readHeader also returns the number of bytes that it read.
func readHeader(r io.Reader) (Header, int64, error) {
	var lead [12]byte
	if _, err := io.ReadFull(r, lead[:10]); err != nil {
		return Header{}, 0, cutShort(err)
	}
	if string(lead[:6]) != Magic {
		return Header{}, 0, ErrNotNPY
	}
	used := 10
	switch version := lead[6]; version {
	case 1:
	case 2, 3:
		used = 12
	default:
		return Header{}, 0, fmt.Errorf("the .npy format has version %d, but only 1 to 3 are known", version)
	}
	if _, err := io.ReadFull(r, lead[10:used]); err != nil {
		return Header{}, 0, cutShort(err)
	}
	length := binary.LittleEndian.Uint32(lead[8:])
	if length > maxHeader {
		return Header{}, 0, errHeader
	}
	text := make([]byte, length)
	if _, err := io.ReadFull(r, text); err != nil {
		return Header{}, 0, cutShort(err)
	}
	h, err := parseHeader(string(text))
	return h, int64(used + len(text)), err
}

// findField returns the submatches of a field whose key is whole, or nil.
func findField(field *regexp.Regexp, text string) []string {
	match := field.FindStringSubmatch(text)
	if match == nil || !strings.Contains(text, "'"+match[0]) && !strings.Contains(text, `"`+match[0]) {
		return nil
	}
	return match
}

func parseHeader(text string) (Header, error) {
	descr, order, shape := findField(descrField, text), findField(orderField, text), findField(shapeField, text)
	if descr == nil || order == nil || shape == nil {
		return Header{}, errHeader
	}
	if descr[1] != "" {
		return Header{}, errors.New("the array is structured, with named fields: save a plain array of numbers")
	}
	h := Header{Fortran: order[1] == "True", Kind: descr[3][0], bigEndian: descr[2] == ">"}
	h.ItemSize, _ = strconv.Atoi(descr[4])
	if err := h.checkType(); err != nil {
		return Header{}, err
	}
	if h.Kind == 'U' {
		h.ItemSize *= 4
	}
	bytes := float64(max(h.ItemSize, 1))
	for _, side := range strings.FieldsFunc(shape[1], func(r rune) bool { return r < '0' || r > '9' }) {
		n, err := strconv.Atoi(side)
		if bytes *= float64(max(n, 1)); err != nil || bytes > math.MaxInt/2 {
			return Header{}, fmt.Errorf("the array's shape (%s) is too large", shape[1])
		}
		h.Shape = append(h.Shape, n)
	}
	return h, nil
}

func (h *Header) checkType() error {
	switch {
	case h.decoder[float64]() != nil, (h.Kind == 'U' || h.Kind == 'S') && h.ItemSize > 0:
		return nil
	case h.Kind == 'c':
		return errors.New("the array is complex, and only real numbers are supported")
	case h.Kind == 'O':
		return errors.New("the array holds pickled Python objects: save it with astype(float), or with scipy.sparse.save_npz if it is sparse")
	default:
		return fmt.Errorf("the array's type %c%d is not supported: save it with astype(float)", h.Kind, h.ItemSize)
	}
}

func cutShort(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the .npy data is cut short")
	}
	return err
}

// writeHeader writes a version 1 header for a little-endian array in C order.
func writeHeader(w io.Writer, descr string, shape []int) error {
	sides := make([]string, len(shape))
	for i, n := range shape {
		sides[i] = strconv.Itoa(n)
	}
	tuple := strings.Join(sides, ", ")
	if len(shape) == 1 {
		tuple += ","
	}
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", descr, tuple)
	text += strings.Repeat(" ", 63-(10+len(text))%64) + "\n" // data starts on a multiple of 64
	lead := binary.LittleEndian.AppendUint16([]byte(Magic+"\x01\x00"), uint16(len(text)))
	_, err := w.Write(append(lead, text...))
	return err
}
