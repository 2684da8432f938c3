// Package chunk works on the pieces of a stream in parallel, and takes up the
// results in order. The outcome, the first error included, is that of a serial loop.
package chunk

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"
)

// pipeline loads, works on and commits pieces until load reports the last. Loads
// and commits are serial. Each S serves one piece at a time, and is reused.
func pipeline[S any](load func(*S) (last bool), work func(*S), commit func(*S) error) error {
	type piece struct {
		state S
		ready chan struct{}
	}
	first := &piece{ready: make(chan struct{}, 1)}
	if load(&first.state) {
		work(&first.state)
		return commit(&first.state)
	}

	// Spare pieces keep the workers busy while the oldest is finished.
	depth := 2*runtime.GOMAXPROCS(0) + 2
	free, loaded, stop := make(chan *piece, depth), make(chan *piece, depth), make(chan struct{})
	for range depth - 1 {
		free <- &piece{ready: make(chan struct{}, 1)}
	}
	var running sync.WaitGroup
	defer running.Wait()
	defer close(stop)
	start := func(p *piece) {
		loaded <- p
		running.Go(func() {
			work(&p.state)
			p.ready <- struct{}{}
		})
	}
	start(first)
	running.Go(func() {
		defer close(loaded)
		for last := false; !last; {
			select {
			case p := <-free:
				last = load(&p.state)
				start(p)
			case <-stop:
				return
			}
		}
	})
	for p := range loaded {
		<-p.ready
		if err := commit(&p.state); err != nil {
			return err
		}
		free <- p
	}
	return nil
}

// Write writes the text of items 0 to n, which format appends for each range of
// grain items.
func Write(w io.Writer, n, grain int, format func(text []byte, lo, hi int) []byte) error {
	type piece struct {
		lo, hi int
		text   []byte
	}
	next := 0
	return pipeline(func(p *piece) bool {
		p.lo, p.hi = next, min(n, next+max(grain, 1))
		next = p.hi
		return next == n
	}, func(p *piece) {
		p.text = format(p.text[:0], p.lo, p.hi)
	}, func(p *piece) error {
		_, err := w.Write(p.text)
		return err
	})
}

const (
	// blockSize keeps a block and what is made of it in the second-level cache.
	blockSize = 256 << 10
	// MaxLine is the length of the longest line, in bytes.
	MaxLine = 256 << 20
)

// A Block is whole lines of text, which end in a newline.
type Block struct {
	Text []byte
	Line int  // the number of the first
	Last bool // no block follows
}

// LineAt returns the number of the line that holds Text[at].
func (b Block) LineAt(at int) int { return b.Line + bytes.Count(b.Text[:at], []byte{'\n'}) }

// WholeLines returns the length of text up to its last newline.
func WholeLines(text []byte) int { return bytes.LastIndexByte(text, '\n') + 1 }

// Read cuts r, which begins at the given line, into blocks. Whole returns how much
// of a text may make a block, as WholeLines does. Each block is parsed into an S,
// which may hold an earlier block's results, and then committed. Its text stays
// valid until then.
func Read[S any](r io.Reader, line int, whole func([]byte) int, parse func(*S, Block) error, commit func(*S, Block) error) error {
	type piece struct {
		Block
		state S
		err   error
	}
	c := cutter{r: r, whole: whole, line: line}
	return pipeline(func(p *piece) bool {
		p.Block, p.err = c.next(p.Text[:0])
		return p.Last || p.err != nil
	}, func(p *piece) {
		if p.err == nil {
			p.err = parse(&p.state, p.Block)
		}
	}, func(p *piece) error {
		if p.err != nil {
			return p.err
		}
		return commit(&p.state, p.Block)
	})
}

type cutter struct {
	r     io.Reader
	whole func([]byte) int
	line  int
	rest  []byte // read, but not yet in a block
}

// next reads a block into the space of text.
func (c *cutter) next(text []byte) (Block, error) {
	text = append(text, c.rest...)
	for {
		have := len(text)
		want := max(blockSize, 2*have)
		text = slices.Grow(text, want+1-have)
		n, err := Fill(c.r, text[have:want])
		text = text[:have+n]
		if err != nil {
			return Block{}, err
		}
		if len(text) < want {
			return Block{Text: append(text, '\n'), Line: c.line, Last: true}, nil
		}
		if end := c.whole(text); end > 0 {
			b := Block{Text: text[:end], Line: c.line}
			c.rest, c.line = append(c.rest[:0], text[end:]...), b.LineAt(end)
			return b, nil
		}
		if len(text) >= MaxLine {
			return Block{}, fmt.Errorf("line %d does not end within the limit of %d MiB", c.line, MaxLine>>20)
		}
	}
}

// Fill reads until buffer is full or r ends. Unlike io.ReadFull, it does not
// confuse that end with an io.ErrUnexpectedEOF from r, such as a decompressor's.
func Fill(r io.Reader, buffer []byte) (n int, err error) {
	for n < len(buffer) && err == nil {
		var more int
		more, err = r.Read(buffer[n:])
		n += more
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return n, err
}
