package fileio

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// An Output is a file and the function that writes its contents.
type Output struct {
	Path  string
	Write func(io.Writer) error
}

// unfinished holds the temporary files of the process, for Abandon.
var unfinished = struct {
	sync.Mutex
	files map[*os.File]bool
}{files: map[*os.File]bool{}}

// WriteFile is WriteFiles for one file.
func WriteFile(path string, write func(io.Writer) error) error {
	return WriteFiles(Output{path, write})
}

// WriteFiles writes the outputs side by side to temporary files, and renames them
// only when all are complete: a failure leaves the old files as they were. It
// creates missing folders. Writers are buffered, and their first error is sticky.
func WriteFiles(outputs ...Output) error {
	drafts := make([]draft, len(outputs))
	defer func() {
		unfinished.Lock()
		defer unfinished.Unlock()
		for _, d := range drafts {
			discard(d.file)
		}
	}()
	errs := make([]error, len(outputs))
	var writing sync.WaitGroup
	for i, out := range outputs {
		writing.Go(func() { errs[i] = drafts[i].write(out) })
	}
	writing.Wait()
	for i, err := range errs {
		if err != nil {
			return fmt.Errorf("cannot write %s: %w", outputs[i].Path, cause(err))
		}
	}
	unfinished.Lock()
	defer unfinished.Unlock()
	for _, d := range drafts {
		if !unfinished.files[d.file] {
			continue
		}
		if err := os.Rename(d.file.Name(), d.target); err != nil {
			return err
		}
		delete(unfinished.files, d.file)
	}
	return nil
}

// Abandon removes the temporary files of unfinished writes, and blocks those and
// all later writes for ever. It is for a process that is about to exit.
func Abandon() {
	unfinished.Lock()
	for f := range unfinished.files {
		discard(f)
	}
}

// discard removes f if it is unfinished. The caller holds the lock.
func discard(f *os.File) {
	if unfinished.files[f] {
		_ = f.Close()
		_ = os.Remove(f.Name())
		delete(unfinished.files, f)
	}
}

// A draft is an output that has not yet taken its name.
type draft struct {
	file   *os.File
	target string
}

func (d *draft) write(out Output) (err error) {
	d.target = resolve(out.Path)
	old, _ := os.Stat(out.Path)
	replaces := old != nil && old.Mode().IsRegular()
	if old != nil && !replaces {
		// A device or pipe must be written to, not replaced.
		d.file, err = os.OpenFile(out.Path, os.O_WRONLY, 0)
	} else if err = os.MkdirAll(filepath.Dir(d.target), 0o777); err == nil {
		d.file, err = createTemp(filepath.Dir(d.target))
	}
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.file.Close()) }()
	if replaces {
		_ = d.file.Chmod(old.Mode().Perm()) // some file systems have no modes
	}
	w := bufio.NewWriterSize(d.file, bufferSize)
	if err := out.Write(w); err != nil {
		return err
	}
	if err := w.Flush(); err != nil || !replaces {
		return err
	}
	return d.file.Sync() // or a crash could lose both the old file and the new
}

// createTemp differs from os.CreateTemp in leaving the mode to the umask.
func createTemp(dir string) (*os.File, error) {
	unfinished.Lock()
	defer unfinished.Unlock()
	f, err := os.OpenFile(filepath.Join(dir, ".lowrank-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil {
		unfinished.files[f] = true
	}
	return f, err
}

// resolve returns path made absolute, with its symbolic links followed as far as
// it exists.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	} else if dir := filepath.Dir(path); dir != path {
		path = filepath.Join(resolve(dir), filepath.Base(path))
	}
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

// cause strips the name of a temporary file from an error.
func cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}
