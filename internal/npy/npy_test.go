package npy

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

func file(descr, shape, data string) string {
	text := fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': (%s), }\n", descr, shape)
	return Magic + "\x01\x00" + string([]byte{byte(len(text)), 0}) + text + data
}

func read[T Number](text string) string {
	r, err := NewReader(strings.NewReader(text), int64(len(text)))
	if err != nil {
		return err.Error()
	}
	data, err := r.Numbers[T]()
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(r.Shape, data)
}

var files = []struct{ text, want string }{
	{file("'<f8'", "", "\x00\x00\x00\x00\x00\x00\xf8\x3f"), "[] [1.5]"},
	{file("'>f8'", "1,", "\x3f\xf8\x00\x00\x00\x00\x00\x00"), "[1] [1.5]"},
	{file("'>f4'", "1L, 1L", "\xbf\xc0\x00\x00"), "[1 1] [-1.5]"},
	{file("'<f2'", "5,", "\x00\xbe\x01\x00\xff\x7b\x00\xfc\x00\x7e"), "[-1.5 5.960464477539063e-08 65504 -Inf NaN]"},
	{file("'|b1'", "3,", "\x00\x01\x07"), "[0 1 1]"},
	{file("'|i1'", "1,", "\xff"), "[-1]"},
	{file("'|u1'", "1,", "\xff"), "[255]"},
	{file("'>i2'", "1,", "\xff\xfe"), "[-2]"},
	{file("'<u2'", "1,", "\xfe\xff"), "[65534]"},
	{file("'>i4'", "1,", "\xff\xff\xff\xfe"), "[-2]"},
	{file("'<u8'", "1,", "\x00\x00\x00\x00\x00\x00\x00\x80"), "[9.223372036854776e+18]"},
	{file("'<f16'", "2,", "\x00\x00\x00\x00\x00\x00\x00\xc0\xff\xbfjunk..\x00\x00\x00\x00\x00\x00\x00\x80\xff\x7fjunk.."), "[-1.5 +Inf]"},
	{file("'<f16'", "1,", "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x80\xff\x3f"), "long double"},
	{file("'<f8'", "0, 3", ""), "[0 3] []"},
	{Magic + "\x03\x00\x37\x00\x00\x00" + `{"shape": (1,), "fortran_order": True, "descr": "|u1"}` + "\n\x07", "[1] [7]"},

	{"PK\x03\x04......", "not a .npy"},
	{Magic + "\x09\x00\x00\x00", "version 9"},
	{Magic + "\x02\x00\xff\xff\xff\xff", "damaged"},
	{Magic + "\x01\x00\xff", "cut short"},
	{file("'<f8'", "-1,", ""), "damaged"},
	{strings.Replace(file("'<f8'", "0,", ""), " 'shape'", "'xshape'", 1), "damaged"},
	{file("'<c16'", "0,", ""), "complex"},
	{file("'|O'", "0,", ""), "pickled"},
	{file("'<M8[ns]'", "0,", ""), "type M8"},
	{file("'<U1'", "0,", ""), "text"},
	{file("[('a', '<f8')]", "0,", ""), "structured"},
	{file("'<f8'", "10000, 10000", "12345678"), "needs 800000000 bytes, but there are 8"},
	{file("'<f8'", "4294967296, 4294967296", ""), "too large"},
	{file("'|u1'", "1,", "12"), "goes on past"},
}

func TestRead(t *testing.T) {
	for _, c := range files {
		if got := read[float64](c.text); !strings.Contains(got, c.want) {
			t.Errorf("%q: got %s, want %s", c.text, got, c.want)
		}
	}
}

func TestIntegersMustFit(t *testing.T) {
	for _, text := range []string{file("'<u4'", "1,", "\x00\x00\x00\x80"), file("'<i8'", "1,", "\x01\x00\x00\x00\x01\x00\x00\x00"), files[0].text} {
		if got := read[int32](text); !strings.Contains(got, "integer") {
			t.Errorf("%q as int32 gives %s", text, got)
		}
	}
}

func TestWrite(t *testing.T) {
	data := make([]float32, 3*blockSize)
	for i := range data {
		data[i] = float32(math.Sqrt(float64(i)))
	}
	var b bytes.Buffer
	if err := Write(&b, data, 3, blockSize); err != nil || (b.Len()-4*len(data))%64 != 0 {
		t.Fatalf("wrote %d bytes, %v", b.Len(), err)
	}
	r, err := NewReader(&b, -1)
	if err != nil {
		t.Fatal(err)
	}
	got, err := r.Numbers[float64]()
	if err != nil || !slices.EqualFunc(got, data, func(x float64, y float32) bool { return x == float64(y) }) {
		t.Errorf("the array does not read back: %v", err)
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range files {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r, err := NewReader(strings.NewReader(text), int64(len(text)))
		if err != nil {
			return
		}
		if texts, err := r.Strings(); err == nil && len(texts) != r.Len() {
			t.Fatalf("%d strings for shape %v", len(texts), r.Shape)
		}
		if data, err := r.Numbers[float64](); err == nil && len(data) != r.Len() {
			t.Fatalf("%d numbers for shape %v", len(data), r.Shape)
		}
	})
}
