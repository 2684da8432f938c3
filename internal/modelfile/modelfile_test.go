package modelfile

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas"
)

type settings struct {
	Name string  `json:"name"`
	Tol  float64 `json:"tol"`
}

// content is one of everything that a model can hold.
type content struct {
	floats   []float64
	ints     []int
	matrix   *mat.Dense
	single   blas.Dense32
	labels   []string
	settings settings
}

var sample = content{
	floats:   []float64{1e300, -5e-324, 0.1},
	ints:     []int{-1, 0, math.MaxInt32},
	matrix:   mat.NewDense(2, 3, []float64{1, 2, 3, 4, 5, 6}),
	single:   blas.NewDense(1, 2, []float32{3e38, 0.25}),
	labels:   []string{"", "naïve", "新闻", "a\x00", "two\nlines", "\xff"},
	settings: settings{"é😀", 1e-8},
}

func encode(t testing.TB, c content) []byte {
	t.Helper()
	f := New("test")
	f.PutFloats("floats", c.floats)
	f.PutInts("ints", c.ints)
	f.PutMatrix("matrix", c.matrix)
	f.PutDense("single", c.single)
	f.PutStrings("labels", c.labels)
	f.PutSettings("settings", c.settings)
	var b bytes.Buffer
	if err := f.Write(&b); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

func decode(r io.Reader) (content, error) { return Read(r, "test", getContent) }

func getContent(f *File) (c content) {
	c.floats, c.ints = f.Floats("floats", Any), f.Ints("ints", 3)
	c.matrix, c.single = f.Matrix("matrix", 2, Any), f.Dense[float32]("single", 1, 2)
	if f.Has("labels") {
		c.labels = f.Strings("labels", Any)
	}
	f.Settings("settings", &c.settings)
	return c
}

func TestRoundTrip(t *testing.T) {
	data := encode(t, sample)
	offset := bytes.NewReader(append([]byte("xx"), data...))
	if _, err := offset.Seek(2, io.SeekStart); err != nil {
		t.Fatal(err)
	}
	for _, r := range []io.Reader{bytes.NewReader(data), iotest.OneByteReader(bytes.NewReader(data)), offset} {
		got, err := decode(r)
		if err != nil || !reflect.DeepEqual(got, sample) {
			t.Fatalf("got %v, %v", got, err)
		}
	}
	if kind, err := KindOf(bytes.NewReader(data)); kind != "test" || err != nil {
		t.Errorf("KindOf = %q, %v", kind, err)
	}

	strided := sample
	strided.matrix = mat.NewDense(2, 4, []float64{1, 2, 3, 9, 4, 5, 6, 9}).Slice(0, 2, 0, 3).(*mat.Dense)
	if !bytes.Equal(encode(t, strided), data) {
		t.Error("equal models gave different bytes")
	}
}

func TestLongLabelCostsOnlyItsLength(t *testing.T) {
	c := sample
	c.labels = append(make([]string, 1000), strings.Repeat("x", 100_000))
	if n := len(encode(t, c)); n > 115_000 {
		t.Errorf("the file has %d bytes", n)
	}
}

func TestDamageIsNeverSilent(t *testing.T) {
	data := encode(t, sample)
	for i := range data {
		if _, err := decode(bytes.NewReader(data[:i])); err == nil {
			t.Fatalf("read a file cut to %d bytes", i)
		}
		flipped := slices.Clone(data)
		flipped[i] ^= 1 << (i % 8)
		if got, err := decode(bytes.NewReader(flipped)); err == nil && !reflect.DeepEqual(got, sample) {
			t.Fatalf("a flip in byte %d changed the model to %v", i, got)
		}
	}
}

// A later release may add a matrix that this one does not ask for.
func TestUnusedMatrixIsVerified(t *testing.T) {
	data := encode(t, sample)
	data[bytes.Index(data, binary.LittleEndian.AppendUint64(nil, math.Float64bits(6)))] ^= 1
	if _, err := Read(bytes.NewReader(data), "test", func(f *File) []int { return f.Ints("ints", 3) }); !errors.Is(err, zip.ErrChecksum) {
		t.Errorf("got %v", err)
	}
}

func TestGrowingAMatrixLeavesTheNextAlone(t *testing.T) {
	got, err := decode(bytes.NewReader(encode(t, sample)))
	if err != nil {
		t.Fatal(err)
	}
	if data := got.matrix.RawMatrix().Data; cap(data) != len(data) {
		t.Errorf("%d elements have room for %d", len(data), cap(data))
	}
}

// Package zip sums a long array in one piece, and Read in blocks.
func TestLongArray(t *testing.T) {
	c := sample
	c.floats = make([]float64, 600_001)
	for i := range c.floats {
		c.floats[i] = float64(i)
	}
	data := encode(t, c)
	if got, err := decode(bytes.NewReader(data)); err != nil || !slices.Equal(got.floats, c.floats) {
		t.Fatalf("the array did not come back: %v", err)
	}
	for i := blockBytes / 2; i < 8*len(c.floats); i += 3 * blockBytes {
		data[i] ^= 1
		if _, err := decode(bytes.NewReader(data)); !errors.Is(err, zip.ErrChecksum) {
			t.Errorf("a flip in byte %d gave %v", i, err)
		}
		data[i] ^= 1
	}
}

func TestLongArrayMustBeFinite(t *testing.T) {
	const n = 2*blockBytes/8 + 1
	for _, order := range []binary.AppendByteOrder{binary.LittleEndian, binary.BigEndian} {
		// The last value is finite, but not with its bytes reversed.
		for value, sound := range map[float64]bool{math.Inf(1): false, 1e300: true, math.Float64frombits(0xf07f): true} {
			for _, at := range []int{0, n / 2, n - 1} {
				floats := make([]float64, n)
				floats[at] = value
				got, err := decode(bytes.NewReader(edited(t, "floats", func([]byte) []byte {
					var b bytes.Buffer
					if err := (array{[]int{n}, floats}).write(&b); err != nil {
						t.Fatal(err)
					}
					body := b.Bytes()[:b.Len()-8*n]
					if order == binary.BigEndian {
						body = bytes.Replace(body, []byte("<f8"), []byte(">f8"), 1)
					}
					for _, v := range floats {
						body = order.AppendUint64(body, math.Float64bits(v))
					}
					return body
				})))
				if sound && !slices.Equal(got.floats, floats) || !sound && !errors.Is(err, errNotFinite) {
					t.Errorf("%v, %g at %d: error %v", order, value, at, err)
				}
			}
		}
	}
}

// Room is reserved in a file, which must not show in it.
func TestWriteAfterOtherBytes(t *testing.T) {
	f := New("test")
	f.PutFloats("floats", make([]float64, blockBytes))
	file, err := os.Create(filepath.Join(t.TempDir(), "model"))
	if err != nil {
		t.Fatal(err)
	}
	want := bytes.NewBufferString("before")
	_, err = file.Write(want.Bytes())
	err = errors.Join(err, f.Write(file), file.Close(), f.Write(want))
	if got, errRead := os.ReadFile(file.Name()); err != nil || errRead != nil || !bytes.Equal(got, want.Bytes()) {
		t.Errorf("the file has %d bytes, want %d: %v, %v", len(got), want.Len(), err, errRead)
	}
}

// edited returns the sample with the content of one member changed, under a
// valid checksum. If edit returns nothing the member is dropped.
func edited(t testing.TB, name string, edit func([]byte) []byte) []byte {
	t.Helper()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	data := encode(t, sample)
	in, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	must(err)
	var b bytes.Buffer
	out := zip.NewWriter(&b)
	for _, m := range in.File {
		r, err := m.Open()
		must(err)
		body, err := io.ReadAll(r)
		must(err)
		if m.Name == name+npySuffix {
			if body = edit(body); body == nil {
				continue
			}
		}
		w, err := out.CreateHeader(&zip.FileHeader{Name: m.Name})
		must(err)
		_, err = w.Write(body)
		must(err)
	}
	must(out.Close())
	return b.Bytes()
}

func TestRefusals(t *testing.T) {
	with := func(name string, a array) []byte {
		return edited(t, name, func([]byte) []byte {
			var b bytes.Buffer
			if err := a.write(&b); err != nil {
				t.Fatal(err)
			}
			return b.Bytes()
		})
	}
	without := func(name string) []byte { return edited(t, name, func([]byte) []byte { return nil }) }
	for want, data := range map[string][]byte{
		"not a lowrank model":     []byte("a,b\n1,2\n"),
		"no lowrank_version":      without(versionName),
		"cut short":               encode(t, sample)[:500],
		"version 2":               with(versionName, array{data: []int{2}}),
		"version is 0":            with(versionName, array{data: []int{0}}),
		`kind "pca", not test`:    with(kindName, textArray("pca")),
		"kind has elements":       with(kindName, array{[]int{1, 1}, []float64{1}}),
		"no labels_offsets":       without("labels_offsets"),
		"offsets of labels":       with("labels_offsets", array{[]int{2}, []int{0, 1 << 30}}),
		"floats holds a number":   with("floats", array{[]int{1}, []float64{math.NaN()}}),
		"floats has elements":     with("floats", array{[]int{1}, []int{1}}),
		"floats has 2 dimensions": with("floats", array{[]int{1, 1}, []float64{1}}),
		"matrix holds a number":   with("matrix", array{[]int{2, 1}, []float64{1, math.Inf(-1)}}),
		"needs 3 along axis 0":    with("ints", array{[]int{1}, []int{1}}),
		"matrix is empty":         with("matrix", array{[]int{2, 0}, []float64{}}),
		"but there are 48": edited(t, "matrix", func(b []byte) []byte {
			return bytes.Replace(b, []byte("(2, 3), }          "), []byte("(20000000000, 3), }"), 1)
		}),
		"settings: unexpected end of ": with("settings", textArray("{")),
	} {
		if _, err := decode(bytes.NewReader(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestReadErrorIsNotCalledDamage(t *testing.T) {
	if _, err := decode(iotest.ErrReader(io.ErrClosedPipe)); !errors.Is(err, io.ErrClosedPipe) {
		t.Error(err)
	}
}

func TestNothingUnreadableIsWritten(t *testing.T) {
	f := New("test")
	f.PutFloats("x", []float64{math.Inf(1)})
	var b bytes.Buffer
	if err := f.Write(&b); err == nil || b.Len() > 0 {
		t.Errorf("wrote %d bytes, error %v", b.Len(), err)
	}
}

// FuzzRead tries the input as a file, and as one member of a sound file, since
// checksums stop most changes to a file before they reach the parser of arrays.
func FuzzRead(f *testing.F) {
	names := []string{versionName, kindName, contentsName, "ints", "matrix", "labels_offsets", "settings"}
	f.Add(encode(f, sample), uint8(0))
	for i, name := range names {
		edited(f, name, func(body []byte) []byte { f.Add(body, uint8(i)); return body })
	}
	f.Fuzz(func(t *testing.T, data []byte, member uint8) {
		for _, file := range [][]byte{data, edited(t, names[int(member)%len(names)], func([]byte) []byte { return data })} {
			if c, err := decode(bytes.NewReader(file)); err == nil {
				encode(t, c)
			}
		}
	})
}
