// Package fileio opens input that may be compressed or in another encoding, and
// writes output that is either complete or absent.
package fileio

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Stdin is the name that stands for standard input.
const Stdin = "-"

// bufferSize is also the most that Peek can return.
const bufferSize = 64 << 10

// ErrNotUTF8 is for readers to wrap, with the place, when text is not valid.
var ErrNotUTF8 = errors.New("the text is not UTF-8: name its encoding, as in --encoding windows-1252")

// A File reads the contents of a file, unpacked.
type File struct {
	*bufio.Reader
	// Size is the length of the contents, or -1 if they are compressed or piped.
	Size int64

	file *os.File
	raw  source // file, with its progress reported
	zstd *zstd.Decoder
}

// Open opens the named file or Stdin. It knows gzip, bzip2 and zstd by their
// first bytes. If progress is not nil, reads call it one at a time with the bytes
// taken from the file so far and their total, which is -1 for a pipe.
func Open(name string, progress func(done, total int64)) (*File, error) {
	f := &File{file: os.Stdin, Size: -1}
	if name != Stdin {
		var err error
		if f.file, err = os.Open(name); err != nil {
			return nil, err
		}
	}
	if info, err := f.file.Stat(); err == nil && info.Mode().IsRegular() {
		f.Size = info.Size()
	}
	if f.raw = f.file; progress != nil {
		f.raw = &meter{r: f.file, total: f.Size, report: progress}
	}
	size := int64(bufferSize)
	if f.Size > 0 {
		size = min(size, f.Size+512) // a corpus can be thousands of small files
	}
	f.Reader = bufio.NewReaderSize(f.raw, int(size))
	if err := f.unpack(); err != nil {
		f.Close()
		return nil, fmt.Errorf("%s: %w", DisplayName(name), err)
	}
	return f, nil
}

// bzip2Magic includes the mark of the first block, since text can begin "BZh".
var bzip2Magic = regexp.MustCompile(`^BZh[1-9](1AY&SY|\x17rE8P)`)

func (f *File) unpack() error {
	head, err := f.Peek(10)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	var u unpacker
	switch magic := string(head) + "    "; {
	case magic[:2] == "\x1f\x8b":
		u.format = "gzip"
		if u.r, err = gzip.NewReader(f.Reader); err != nil {
			return u.damaged(err)
		}
	case magic[:4] == "\x28\xb5\x2f\xfd", magic[0]&0xf0 == 0x50 && magic[1:4] == "\x2a\x4d\x18":
		if f.zstd, err = zstd.NewReader(f.Reader); err != nil {
			return err
		}
		u = unpacker{f.zstd, "zstd"}
	case bzip2Magic.Match(head):
		u = unpacker{bzip2.NewReader(f.Reader), "bzip2"}
	default:
		return nil
	}
	f.Reader, f.Size = bufio.NewReaderSize(u, bufferSize), -1
	return nil
}

// ReaderAt returns the contents for random access, as a zip archive needs, with
// their length. Nothing may have been read from f yet.
func (f *File) ReaderAt() (io.ReaderAt, int64, error) {
	if f.Size >= 0 {
		return f.raw, f.Size, nil
	}
	data, err := io.ReadAll(f)
	return bytes.NewReader(data), int64(len(data)), err
}

// Close releases the file. It cannot fail, since nothing was written.
func (f *File) Close() {
	if f.zstd != nil {
		f.zstd.Close()
	}
	if f.file != os.Stdin {
		_ = f.file.Close()
	}
}

// DisplayName returns the name of a file as messages give it.
func DisplayName(name string) string {
	if name == Stdin {
		return "standard input"
	}
	return name
}

// Text returns r as UTF-8 with no byte-order mark. A mark decides the encoding.
// Without one it is the named one, such as "windows-1252" or "gbk". If that name
// is empty the bytes pass unchecked: see ErrNotUTF8.
func Text(r io.Reader, encoding string) (io.Reader, error) {
	var decoder transform.Transformer = transform.Nop
	if encoding != "" {
		e, err := htmlindex.Get(encoding)
		if err != nil {
			return nil, fmt.Errorf("unknown encoding %q: use a name such as utf-8, utf-16le, windows-1252, latin1, gbk or shift_jis", encoding)
		}
		decoder = e.NewDecoder()
	}
	return transform.NewReader(r, unicode.BOMOverride(decoder)), nil
}

// An unpacker names the format in a decompressor's errors. It also keeps a
// truncated stream from passing for the end of the data, as io.ErrUnexpectedEOF
// would with io.ReadFull.
type unpacker struct {
	r      io.Reader
	format string
}

func (u unpacker) Read(p []byte) (int, error) {
	n, err := u.r.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = u.damaged(err)
	}
	return n, err
}

func (u unpacker) damaged(err error) error {
	return errors.New("the " + u.format + " data is damaged or cut short: " + err.Error())
}

type source interface {
	io.Reader
	io.ReaderAt
}

type meter struct {
	r           source
	mu          sync.Mutex
	done, total int64
	report      func(done, total int64)
}

func (m *meter) Read(p []byte) (int, error)             { return m.count(m.r.Read(p)) }
func (m *meter) ReadAt(p []byte, at int64) (int, error) { return m.count(m.r.ReadAt(p, at)) }

func (m *meter) count(n int, err error) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.done += int64(n)
	m.report(m.done, m.total)
	return n, err
}
