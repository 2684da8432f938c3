package modelfile

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/npy"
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

// minShared is the size of the smallest file that repays starting workers.
const minShared = 2 << 20

// Read reads a model, which must be of the given kind, and returns what get makes of it.
// It verifies every checksum, and takes memory in proportion to the bytes that r really
// holds, whatever sizes they declare.
//
// The matrices are read when get first asks for one, and share one allocation. It should
// ask last: so large an allocation may start the garbage collector, which slows later ones.
func Read[M any](r io.Reader, kind string, get func(*File) M) (M, error) {
	var none M
	a, err := open(r)
	if err != nil {
		return none, err
	}
	f := a.file
	if f.kind != kind {
		return none, fmt.Errorf("the file holds a model of kind %q, not %s", f.kind, kind)
	}
	if a.whole.Size() >= minShared {
		a.pool = par.New(0)
		defer a.pool.Close()
	}
	a.load(contentsName)
	f.names = strings.Fields(f.text(contentsName))
	for _, name := range f.names {
		a.load(name)
	}
	if f.err != nil {
		return none, f.err
	}
	m := get(f)
	if a.loadMatrices(); f.err != nil {
		return none, f.err
	}
	return m, nil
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
	pool    *par.Pool // nil for the header, and for a small file
	whole   *io.SectionReader
	members map[string]*zip.File
	left    uint64   // bytes of the file that no array has claimed yet
	waiting []stored // the matrices that have not been read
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
	f.source = a
	a.load(versionName)
	if version, _ := f.get[int](versionName); f.err == nil {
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

// load reads one array into the file, or if it is a matrix, its header.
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
	switch s, err := a.header(name, m); {
	case err != nil:
		f.Fail(damaged("%s: %w", name, err))
	case s.isMatrix():
		a.waiting = append(a.waiting, s)
	default:
		a.read(s, nil)
	}
}

func (a *archive) header(name string, m *zip.File) (s stored, err error) {
	start, err := m.DataOffset()
	if err != nil {
		return s, err
	}
	s.name, s.member = name, &member{pool: a.pool, data: io.NewSectionReader(a.whole, start, int64(m.UncompressedSize64)), want: m.CRC32}
	s.Reader, err = npy.NewReader(s.member, s.member.data.Size())
	return s, err
}

func (a *archive) read(s stored, room []byte) {
	arr, err := s.read(room)
	a.file.Check(!errors.Is(err, errNotFinite), "%s %w", s.name, err)
	a.file.Check(err == nil, "%s: %w", s.name, err)
	a.file.arrays[s.name] = arr
}

// loadMatrices reads those that wait.
func (a *archive) loadMatrices() {
	total := 0
	for _, s := range a.waiting {
		total += mem.Padded[byte](s.bytes())
	}
	if a.file.Fail(mem.Check("the model", float64(total))); a.file.err != nil {
		return
	}
	room := mem.Make[byte](total)
	for _, s := range a.waiting {
		a.read(s, room[:s.bytes()])
		room = room[mem.Padded[byte](s.bytes()):]
	}
	a.waiting = nil
}
