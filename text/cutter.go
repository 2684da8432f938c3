package text

import (
	"math/bits"
	"strings"
	"unicode/utf8"
)

// A cutter finds the fields of a text, a run at a time. A field is cut from its
// neighbours by ASCII that no word can span, so its words depend on its bytes alone
// and can be remembered.
//
// A loop to the end of each field would mispredict a branch for every one, so the
// cutter makes bit masks of blocks of text and reads the edges from those.
type cutter struct {
	text string
	// edges[:n] holds the start and the end of each field of the run. An odd last
	// one starts a field that the next run ends.
	edges [maxEdges]int
	n     int

	at             int    // the start of the next block
	inside, inWord uint32 // the bits of the byte before it
}

const (
	blockBytes = 32
	maxEdges   = 4 * blockBytes
)

// The part that a byte can play in a word, as a bit in each half of a mask.
const (
	inside = 1               // may be anywhere in a word
	joins  = 1 << blockBytes // in a word only between two others, like the point of 3.5
)

var byteClass = func() (class [256]uint64) {
	for b := range rune(len(class)) {
		switch {
		case b >= utf8.RuneSelf || isAlphanumeric(b) || b == '_' || isApostrophe(b):
			class[b] = inside
		case strings.ContainsRune(`.,;"`, b):
			class[b] = joins
		}
	}
	return class
}()

// next finds the next run, and reports whether there was any text left.
func (c *cutter) next() bool {
	if c.at > len(c.text) {
		return false
	}
	n := c.n % 2
	c.edges[0] = c.edges[max(0, c.n-1)]
	for ; c.at <= len(c.text) && n+blockBytes <= len(c.edges); c.at += blockBytes {
		mask, following := classify(c.text[c.at:])
		in, join := uint32(mask), uint32(mask>>blockBytes)
		word := in | join&(in<<1|c.inside)&(in>>1|following<<(blockBytes-1))
		for edges := word ^ (word<<1 | c.inWord); edges != 0; edges &= edges - 1 {
			c.edges[n] = c.at + bits.TrailingZeros32(edges)
			n++
		}
		c.inside, c.inWord = in>>(blockBytes-1), word>>(blockBytes-1)
	}
	c.n = n
	return true
}

// classify returns the classes of the block that starts s, with byte i shifted by
// i, and whether the byte after it is inside.
func classify(s string) (mask uint64, following uint32) {
	if len(s) <= blockBytes {
		for i := range len(s) {
			mask |= byteClass[s[i]] << i
		}
		return mask, 0
	}
	for i := blockBytes - 4; i >= 0; i -= 4 {
		b := s[i : i+4]
		mask = mask<<4 | byteClass[b[0]] | byteClass[b[1]]<<1 | byteClass[b[2]]<<2 | byteClass[b[3]]<<3
	}
	return mask, uint32(byteClass[s[blockBytes]])
}
