package npy

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"
)

// An Archive is an .npz file: a zip archive of .npy files. Its arrays may be read
// from several goroutines at once.
type Archive struct{ files []*zip.File }

// OpenArchive reads the list of arrays.
func OpenArchive(r io.ReaderAt, size int64) (*Archive, error) {
	z, err := zip.NewReader(r, size)
	if err != nil {
		return nil, fmt.Errorf("the .npz file is damaged or cut short: %w", err)
	}
	return &Archive{z.File}, nil
}

// Names returns the names of the arrays, in the order stored.
func (a *Archive) Names() []string {
	names := make([]string, len(a.files))
	for i, f := range a.files {
		names[i] = strings.TrimSuffix(f.Name, ".npy")
	}
	return names
}

// Open reads the header of an array. Reading its data verifies the checksum.
func (a *Archive) Open(name string) (*Reader, error) {
	i := slices.Index(a.Names(), name)
	if i < 0 {
		return nil, fmt.Errorf("array %q is missing", name)
	}
	f := a.files[i]
	member, err := f.Open()
	if err != nil {
		return nil, fmt.Errorf("array %q: %w", name, err)
	}
	// Deflate packs at most 1032 bytes into one, whatever the archive claims.
	r, err := NewReader(member, int64(min(f.UncompressedSize64, 1032*f.CompressedSize64, math.MaxInt64)))
	if err != nil {
		return nil, fmt.Errorf("array %q: %w", name, err)
	}
	return r, nil
}
