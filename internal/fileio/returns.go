package fileio

import "io"

// ReturnsAsNewlines reads text whose lines end in a carriage return alone, as those
// of Excel's "CSV (Macintosh)" do.
type ReturnsAsNewlines struct{ io.Reader }

func (m ReturnsAsNewlines) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	for i, c := range p[:n] {
		if c == '\r' {
			p[i] = '\n'
		}
	}
	return n, err
}
