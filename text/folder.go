package text

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lowrank-go/lowrank/internal/fileio"
)

func readFolder(dir string, opts FileOptions, emit func(Document) error) error {
	names, err := listFolder(dir, "", nil)
	if err != nil {
		return err
	}
	progress := opts.Progress
	opts.Progress = nil
	var data bytes.Buffer
	for i, name := range names {
		if err := withText(filepath.Join(dir, name), opts, func(r io.Reader) error {
			if opts.Format != Auto || opts.Fields.named() || formatOf(name) != Auto {
				return readDocuments(r, name, opts, numberedIn(name, emit))
			}
			if err := readWhole(&data, r); err != nil {
				return err
			}
			return emit(Document{name, data.String()})
		}); err != nil {
			return err
		}
		if progress != nil {
			progress(int64(i+1), int64(len(names)))
		}
	}
	return nil
}

// numberedIn gives a document that has no id its place in a file.
func numberedIn(file string, emit func(Document) error) func(Document) error {
	position := 0
	return func(doc Document) error {
		if position++; doc.ID == "" {
			doc.ID = fmt.Sprintf("%s:%d", file, position)
		}
		return emit(doc)
	}
}

// readWhole replaces data with the text in r.
func readWhole(data *bytes.Buffer, r io.Reader) error {
	data.Reset()
	switch _, err := data.ReadFrom(r); {
	case err != nil:
		return err
	case isBinary(data.Bytes()):
		return errBinary
	case !utf8.Valid(data.Bytes()):
		return fileio.ErrNotUTF8
	}
	return nil
}

// listFolder returns the paths from root of the files below its folder dir, in
// lexical order. It follows links, except to the folders above, which it is in.
func listFolder(root, dir string, above []fs.FileInfo) (names []string, err error) {
	here, err := os.Stat(filepath.Join(root, dir))
	if err != nil || slices.ContainsFunc(above, func(a fs.FileInfo) bool { return os.SameFile(a, here) }) {
		return nil, err
	}
	entries, err := os.ReadDir(filepath.Join(root, dir))
	if err != nil {
		return nil, err
	}
	for _, entry := range slices.DeleteFunc(entries, isHidden) {
		name, mode := path.Join(dir, entry.Name()), entry.Type()
		if mode == fs.ModeSymlink {
			target, err := os.Stat(filepath.Join(root, name))
			if err != nil {
				return nil, err
			}
			mode = target.Mode()
		}
		if mode.IsRegular() {
			names = append(names, name)
		} else if mode.IsDir() {
			below, err := listFolder(root, name, append(above, here))
			if err != nil {
				return nil, err
			}
			names = append(names, below...)
		}
	}
	return names, nil
}

func isHidden(entry fs.DirEntry) bool {
	name := strings.ToLower(entry.Name())
	return strings.HasPrefix(name, ".") || name == "thumbs.db" || name == "desktop.ini" || name == "__macosx"
}
