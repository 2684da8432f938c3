package modelfile

import (
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// reserve tells the file system that n bytes will be written next. It then finds room for
// them at once, where doing so a page at a time takes a third of the writing.
func reserve(f *os.File, n int64) {
	at, errSeek := f.Seek(0, io.SeekCurrent)
	if conn, err := f.SyscallConn(); err == nil && errSeek == nil {
		// This is only advice, and changes neither the size nor the contents.
		_ = conn.Control(func(fd uintptr) { _ = unix.Fallocate(int(fd), unix.FALLOC_FL_KEEP_SIZE, at, n) })
	}
}
