package npy

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"golang.org/x/sys/cpu"
)

// Write writes data, which is in C order, as an array of the given shape. With no
// shape it is a scalar.
func Write[T Number](w io.Writer, data []T, shape ...int) error {
	if h := (Header{Shape: shape}); h.Len() != len(data) {
		return fmt.Errorf("npy: %d elements do not make shape %v", len(data), shape)
	}
	kind, size := typeOf[T]()
	order := '<'
	if cpu.IsBigEndian {
		order = '>'
	}
	if err := writeHeader(w, fmt.Sprintf("%c%c%d", order, kind, size), shape); err != nil {
		return err
	}
	for block := range slices.Chunk(bytesOf(data), 16*blockSize) {
		if _, err := w.Write(block); err != nil {
			return err
		}
	}
	return nil
}

// WriteStrings is Write for Unicode strings. The format pads each to the length
// of the longest, at four bytes a character.
func WriteStrings(w io.Writer, texts []string, shape ...int) error {
	if h := (Header{Shape: shape}); h.Len() != len(texts) {
		return fmt.Errorf("npy: %d strings do not make shape %v", len(texts), shape)
	}
	width := 1
	for _, text := range texts {
		width = max(width, utf8.RuneCountInString(text))
	}
	if err := writeHeader(w, fmt.Sprintf("<U%d", width), shape); err != nil {
		return err
	}
	item := make([]byte, 4*width)
	for _, text := range texts {
		clear(item)
		for i, r := range []rune(text) {
			binary.LittleEndian.PutUint32(item[4*i:], uint32(r))
		}
		if _, err := w.Write(item); err != nil {
			return err
		}
	}
	return nil
}
