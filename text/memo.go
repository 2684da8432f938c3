package text

import (
	"math/bits"
	"math/rand/v2"
	"strings"
)

const (
	maxPacked    = 15      // bytes of a string that fit in a key
	maxMemoSlots = 1 << 19 // a full memo starts again: the common words soon return
)

// A memo is a bounded cache from strings to numbers. It packs short strings into
// two machine words, which hash and compare several times faster than a map's
// keys. The zero value is empty.
type memo struct {
	slots []slot // open addressing, at most half full
	used  int
	long  map[string]int32
}

// A key holds the bytes of a string and, in the last byte, its length plus one.
// So no key is zero.
type key struct{ lo, hi uint64 }

type slot struct {
	key
	id int32
}

// pack returns the key of s[:n]. It is fastest if s runs on for 16 bytes.
func pack(s string, n int) key {
	if len(s) <= maxPacked {
		var padded [maxPacked + 1]byte
		copy(padded[:], s)
		return packPadded(padded[:], n)
	}
	return packPadded(s, n)
}

func packPadded[S string | []byte](s S, n int) key {
	mask := &keyMasks[n]
	return key{load64(s) & mask.lo, load64(s[8:])&mask.hi | uint64(n+1)<<56}
}

func load64[S string | []byte](s S) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

var keyMasks = func() (masks [maxPacked + 1]key) {
	for n := range masks {
		masks[n] = key{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

// salt keeps any one text from always colliding. Results do not depend on it.
var salt = key{rand.Uint64(), rand.Uint64()}

// find returns the slot that holds k, or the free one that should.
func (m *memo) find(k key) *slot {
	hi, lo := bits.Mul64(k.lo^salt.lo, k.hi^salt.hi)
	for i := hi ^ lo; ; i++ {
		if s := &m.slots[i&uint64(len(m.slots)-1)]; s.key == k || s.hi == 0 {
			return s
		}
	}
}

// get returns the number remembered for s[:n].
func (m *memo) get(s string, n int) (id int32, ok bool) {
	if n > maxPacked {
		id, ok = m.long[s[:n]]
		return id, ok
	}
	if m.used == 0 {
		return 0, false
	}
	found := m.find(pack(s, n))
	return found.id, found.hi != 0
}

// put remembers the number of a string that get did not find.
func (m *memo) put(s string, id int32) {
	switch {
	case len(s) <= maxPacked:
		if 2*m.used >= len(m.slots) {
			m.makeRoom()
		}
		k := pack(s, len(s))
		*m.find(k) = slot{k, id}
		m.used++
	case len(s) <= maxWordBytes:
		if m.long == nil || len(m.long) >= maxMemoSlots/4 {
			m.long = make(map[string]int32)
		}
		m.long[strings.Clone(s)] = id
	}
}

func (m *memo) makeRoom() {
	old := m.slots
	if len(old) == maxMemoSlots {
		clear(old)
		m.used = 0
		return
	}
	m.slots = make([]slot, max(128, 4*len(old)))
	for _, s := range old {
		if s.hi != 0 {
			*m.find(s.key) = s
		}
	}
}
