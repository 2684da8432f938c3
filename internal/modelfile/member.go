package modelfile

import (
	"archive/zip"
	"cmp"
	"hash/crc32"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/lowrank-go/lowrank/internal/par"
)

// blockBytes is how much a worker reads, and checks while it is in the cache.
const blockBytes = 256 << 10

// A member reads a stored file of a zip archive and verifies its checksum at the end,
// as package zip does. But it shares long reads among workers.
type member struct {
	pool      *par.Pool
	data      *io.SectionReader
	inspect   func(block []byte) // if not nil, is shown all that is read, by any worker
	at        int64
	sum, want uint32
}

func (m *member) Read(p []byte) (int, error) {
	left := m.data.Size() - m.at
	switch {
	case left == 0 && m.sum != m.want:
		return 0, zip.ErrChecksum
	case left == 0:
		return 0, io.EOF
	}
	p = p[:min(int64(len(p)), left)]
	var err error
	if len(p) > blockBytes {
		err = m.share(slices.Collect(slices.Chunk(p, blockBytes)))
	} else if err = m.fill(p, 0); err == nil {
		m.add(p)
	}
	if err != nil {
		return 0, err
	}
	m.at += int64(len(p))
	return len(p), nil
}

// fill reads a block from so many bytes on.
func (m *member) fill(block []byte, ahead int) error {
	if n, err := m.data.ReadAt(block, m.at+int64(ahead)); n < len(block) {
		return err
	}
	if m.inspect != nil {
		m.inspect(block)
	}
	return nil
}

func (m *member) add(block []byte) { m.sum = crc32.Update(m.sum, crc32.IEEETable, block) }

// share reads blocks on all workers. The checksum must take them in order, so whichever
// worker finds it free adds those that are ready, and none waits.
func (m *member) share(blocks [][]byte) error {
	ready, errs := make([]atomic.Bool, len(blocks)), make([]error, len(blocks))
	var adding sync.Mutex
	next := 0
	catchUp := func() {
		for ; next < len(blocks) && ready[next].Load(); next++ {
			m.add(blocks[next])
		}
	}
	m.pool.Run(len(blocks), func(i, _ int) {
		errs[i] = m.fill(blocks[i], i*blockBytes)
		if ready[i].Store(true); adding.TryLock() {
			catchUp()
			adding.Unlock()
		}
	})
	catchUp()
	return cmp.Or(errs...)
}
