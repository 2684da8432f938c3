package modelfile

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/lowrank-go/lowrank/internal/par"
)

// The arrays that every model has. The first two keep their form in all versions.
const (
	versionName = "lowrank_version"
	kindName    = "kind"
	// contentsName lists the other arrays. A zip file has no checksum of its names,
	// so without the list a damaged name would pass for an absent, optional array.
	contentsName = "contents"
)

const npySuffix = ".npy"

// Write writes the model. Equal models give equal bytes.
func (f *File) Write(w io.Writer) error {
	if f.err != nil {
		return f.err
	}
	if file, ok := w.(*os.File); ok {
		if n := f.bulk(); n > blockBytes {
			reserve(file, n)
		}
	}
	buffered := bufio.NewWriterSize(w, 64<<10)
	z := zip.NewWriter(buffered)
	member := func(name string, a array) error {
		epoch := time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)
		w, err := z.CreateHeader(&zip.FileHeader{Name: name + npySuffix, Method: zip.Store, Modified: epoch})
		if err != nil {
			return err
		}
		return a.write(w)
	}
	names := append([]string{versionName, kindName, contentsName}, f.names...)
	arrays := []array{{data: []int{Version}}, textArray(f.kind), textArray(strings.Join(f.names, " "))}
	for _, name := range f.names {
		arrays = append(arrays, f.arrays[name])
	}
	for i, name := range names {
		if err := member(name, arrays[i]); err != nil {
			return err
		}
	}
	return cmp.Or(z.Close(), buffered.Flush())
}

// bulk returns the bytes of the model's floats and text, which are most of its file.
func (f *File) bulk() (bytes int64) {
	for _, a := range f.arrays {
		bytes += int64(max(0, binary.Size(a.data)))
	}
	return bytes
}

// Read reads a model, which must be of the given kind. It verifies every checksum,
// and takes memory in proportion to the bytes that r really holds, whatever sizes
// they declare.
func Read(r io.Reader, kind string) (*File, error) {
	a, err := open(r)
	if err != nil {
		return nil, err
	}
	f := a.file
	if f.kind != kind {
		return nil, fmt.Errorf("the file holds a model of kind %q, not %s", f.kind, kind)
	}
	a.pool = par.New(0)
	defer a.pool.Close()
	a.load(contentsName)
	f.names = strings.Fields(f.text(contentsName))
	for _, name := range f.names {
		a.load(name)
	}
	if f.err != nil {
		return nil, f.err
	}
	return f, nil
}

// KindOf returns the kind of the model in r, without reading its arrays.
func KindOf(r io.Reader) (string, error) {
	a, err := open(r)
	if err != nil {
		return "", err
	}
	return a.file.kind, nil
}

// An archive is a model file that is being read.
type archive struct {
	file    *File
	pool    *par.Pool // nil while only the header is read
	whole   *io.SectionReader
	members map[string]*zip.File
	left    uint64 // bytes of the file that no array has claimed yet
}

var errNotModel = errors.New("not a lowrank model file")

const zipMagic = "PK\x03\x04"

// open reads the directory, the version and the kind.
func open(r io.Reader) (*archive, error) {
	whole, err := randomAccess(r)
	if err != nil {
		return nil, err
	}
	z, err := zip.NewReader(whole, whole.Size())
	if err != nil {
		return nil, damaged("it may have been cut short (%w)", err)
	}
	a := &archive{file: New(""), whole: whole, members: map[string]*zip.File{}, left: uint64(whole.Size())}
	for _, m := range z.File {
		a.members[m.Name] = m
	}
	if a.members[versionName+npySuffix] == nil {
		return nil, fmt.Errorf("%w: it is a zip or .npz file with no %s", errNotModel, versionName)
	}
	f := a.file
	a.load(versionName)
	if version, _ := get[int](f, versionName); f.err == nil {
		if version[0] > Version {
			return nil, fmt.Errorf("the model file has format version %d, but this release reads up to version %d: upgrade lowrank", version[0], Version)
		}
		f.Check(version[0] >= 1, "its version is %d", version[0])
	}
	a.load(kindName)
	f.kind = f.text(kindName)
	return a, f.err
}

// randomAccess returns the rest of r, in place if it is a file. It refuses what
// does not start as a zip file before reading any more of it.
func randomAccess(r io.Reader) (*io.SectionReader, error) {
	magic := make([]byte, len(zipMagic))
	_, err := io.ReadFull(r, magic)
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, err
	}
	if string(magic) != zipMagic {
		return nil, errNotModel
	}
	if file, ok := r.(interface {
		io.ReaderAt
		io.Seeker
	}); ok {
		// A pipe is an *os.File too, but cannot seek.
		if at, err := file.Seek(0, io.SeekCurrent); err == nil {
			start := at - int64(len(magic))
			end, err := file.Seek(0, io.SeekEnd)
			return io.NewSectionReader(&window{file: file}, start, end-start), err
		}
	}
	data, err := io.ReadAll(io.MultiReader(bytes.NewReader(magic), r))
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), err
}

// load reads one array into the file.
func (a *archive) load(name string) {
	f, m := a.file, a.members[name+npySuffix]
	if f.Check(m != nil, "it has no %s", name); f.err != nil {
		return
	}
	f.Check(m.Method == zip.Store, "%s is compressed, which a model's arrays never are", name)
	f.Check(m.UncompressedSize64 <= a.left, "%s declares %d bytes, more than the file holds", name, m.UncompressedSize64)
	if f.err != nil {
		return
	}
	a.left -= m.UncompressedSize64
	arr, err := a.read(m)
	f.Check(!errors.Is(err, errNotFinite), "%s %w", name, err)
	f.Check(err == nil, "%s: %w", name, err)
	f.arrays[name] = arr
}

func (a *archive) read(m *zip.File) (array, error) {
	start, err := m.DataOffset()
	if err != nil {
		return array{}, err
	}
	return readArray(&member{pool: a.pool, data: io.NewSectionReader(a.whole, start, int64(m.UncompressedSize64)), want: m.CRC32})
}
