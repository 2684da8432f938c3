package text

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
)

// A spool keeps the term numbers of a corpus until its vocabulary is known, so
// that the corpus is read only once. Past a budget they go to a temporary file.
// It is safe for many goroutines.
type spool struct {
	mu      sync.Mutex
	budget  int // bytes that may still be held in memory
	file    *os.File
	size    int64
	unnamed bool
}

// spoolBudget holds about 15 million words.
const spoolBudget = 32 << 20

// A page is a stored run of numbers from noTerm up.
type page struct {
	numbers int
	data    []byte // nil if the page is in the file
	offset  int64
	bytes   int
}

// put stores the numbers. It builds the page in *scratch.
func (s *spool) put(numbers []int32, scratch *[]byte) (page, error) {
	data := (*scratch)[:0]
	for _, n := range numbers {
		data = binary.AppendUvarint(data, uint64(n-noTerm))
	}
	*scratch = data
	p := page{numbers: len(numbers), bytes: len(data)}

	s.mu.Lock()
	defer s.mu.Unlock()
	if len(data) <= s.budget {
		s.budget -= len(data)
		p.data = slices.Clone(data)
		return p, nil
	}
	if s.file == nil {
		file, err := os.CreateTemp("", "lowrank-words-")
		if err != nil {
			return p, spoolError(err)
		}
		// Where an open file can be removed, not even a kill leaves it behind.
		s.file, s.unnamed = file, os.Remove(file.Name()) == nil
	}
	p.offset = s.size
	s.size += int64(len(data))
	_, err := s.file.Write(data)
	return p, spoolError(err)
}

// get fills dst with the numbers of a page.
func (s *spool) get(dst []int32, p *page) error {
	data := p.data
	if len(data) < p.bytes {
		data = make([]byte, p.bytes)
		if _, err := s.file.ReadAt(data, p.offset); err != nil {
			return spoolError(err)
		}
	}
	for i := range dst {
		n, width := binary.Uvarint(data)
		dst[i], data = int32(n)+noTerm, data[width:]
	}
	return nil
}

func (s *spool) close() error {
	if s.file == nil {
		return nil
	}
	err := s.file.Close()
	if !s.unnamed {
		err = errors.Join(err, os.Remove(s.file.Name()))
	}
	return spoolError(err)
}

func spoolError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("text: a corpus this large needs a temporary file: %w", err)
}
