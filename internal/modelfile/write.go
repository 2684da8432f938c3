package modelfile

import (
	"archive/zip"
	"bufio"
	"cmp"
	"encoding/binary"
	"io"
	"os"
	"strings"
	"time"
)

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
