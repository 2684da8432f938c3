package modelfile

import (
	"io"
	"sync"
)

// A window serves short reads from a copy of the part of a file where the last one fell.
// Each array has two headers, and a system call for each would take a third of the time
// to read a small model.
type window struct {
	file io.ReaderAt

	mu         sync.Mutex
	start, end int64 // of the copy, in the file
	held       [4 << 10]byte
}

func (w *window) ReadAt(p []byte, at int64) (int, error) {
	if len(p) > len(w.held) {
		return w.file.ReadAt(p, at)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if at < w.start || at+int64(len(p)) > w.end {
		n, err := w.file.ReadAt(w.held[:], at)
		if w.start, w.end = at, at+int64(n); n < len(p) {
			return copy(p, w.held[:n]), err
		}
	}
	return copy(p, w.held[at-w.start:]), nil
}
