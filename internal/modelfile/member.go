package modelfile

import (
	"archive/zip"
	"cmp"
	"hash/crc32"
	"io"

	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/par"
)

// blockBytes is how much a worker reads, and sums while it is in the cache.
const blockBytes = 256 << 10

// A member reads a stored file of a zip archive and verifies its checksum at the end,
// as package zip does. But it shares long reads among workers.
type member struct {
	pool      *par.Pool
	data      *io.SectionReader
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
	blocks := mem.CeilDiv(len(p), blockBytes)
	sums, errs := make([]uint32, blocks), make([]error, blocks)
	m.pool.Range(len(p), blockBytes, func(lo, hi, _ int) {
		i := lo / blockBytes
		if n, err := m.data.ReadAt(p[lo:hi], m.at+int64(lo)); n < hi-lo {
			errs[i] = err
		}
		if i == 0 {
			sums[i] = m.sum
		}
		sums[i] = crc32.Update(sums[i], crc32.IEEETable, p[lo:hi])
	})
	if err := cmp.Or(errs...); err != nil {
		return 0, err
	}
	for i, sum := range sums {
		if i > 0 {
			sum ^= shifted(m.sum, min(blockBytes, len(p)-i*blockBytes))
		}
		m.sum = sum
	}
	m.at += int64(len(p))
	return len(p), nil
}

// shifted returns what a checksum adds to that of the n bytes after it: its product with
// x^8n. Polynomials have the constant term in the top bit.
func shifted(sum uint32, n int) uint32 {
	for power := uint32(1 << (31 - 8)); n > 0; n, power = n>>1, times(power, power) {
		if n&1 == 1 {
			sum = times(sum, power)
		}
	}
	return sum
}

// times multiplies polynomials modulo that of the checksum.
func times(a, b uint32) (product uint32) {
	for ; a != 0; a, b = a<<1, b>>1^crc32.IEEE&-(b&1) {
		product ^= b & -(a >> 31)
	}
	return product
}
