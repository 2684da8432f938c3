package text

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
	"strings"
)

const (
	maxPacked   = 15 // bytes of a string that fit in a key
	maxMemoSets = 1 << 17
)

// A memo is a bounded cache from strings to numbers. It packs short strings into
// two machine words, which hash and compare several times faster than a map's
// keys. The zero value is empty.
type memo struct {
	sets [][2]slot // each holds the two latest keys with its hash
	puts int
	long map[string]int32
}

// A key holds the bytes of a string and, in the last byte, its length plus one.
// So no key is zero.
type key struct{ lo, hi uint64 }

type slot struct {
	key
	id int32
}

// pack returns the key of s[:n], where s runs on for at least 16 bytes.
func pack(s string, n int) key {
	mask, b := &keyMasks[n], []byte(s[:maxPacked+1])
	return key{binary.LittleEndian.Uint64(b) & mask.lo, binary.LittleEndian.Uint64(b[8:])&mask.hi | uint64(n+1)<<56}
}

// packShort returns the key of s.
func packShort(s string) key {
	var b [maxPacked + 1]byte
	copy(b[:], s)
	return pack(string(b[:]), len(s))
}

var keyMasks = func() (masks [maxPacked + 1]key) {
	for n := range masks {
		masks[n] = key{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

// salt keeps any one text from always colliding. Results do not depend on it.
var salt = key{rand.Uint64(), rand.Uint64()}

func (m *memo) set(k key) *[2]slot {
	hi, lo := bits.Mul64(k.lo^salt.lo, k.hi^salt.hi)
	return &m.sets[(hi^lo)&uint64(len(m.sets)-1)]
}

// get returns the number remembered for s[:n]. It is fastest if s runs on.
func (m *memo) get(s string, n int) (id int32, ok bool) {
	var k key
	switch {
	case n > maxPacked || m.sets == nil:
		id, ok = m.long[s[:n]]
		return id, ok
	case len(s) > maxPacked:
		k = pack(s, n)
	default:
		k = packShort(s[:n])
	}
	// Either slot is as likely, so the choice is made without a branch.
	set, way := m.set(k), 0
	if (set[1].lo^k.lo)|(set[1].hi^k.hi) == 0 {
		way = 1
	}
	return set[way].id, set[way].key == k
}

// put remembers the number of a string that get did not find.
func (m *memo) put(s string, id int32) {
	switch {
	case len(s) <= maxPacked:
		if m.puts++; m.puts > len(m.sets) && len(m.sets) < maxMemoSets {
			m.grow()
		}
		m.insert(slot{packShort(s), id})
	case len(s) <= maxWordBytes:
		if m.long == nil || len(m.long) >= maxMemoSets {
			m.long = make(map[string]int32)
		}
		m.long[strings.Clone(s)] = id
	}
}

func (m *memo) insert(s slot) {
	set := m.set(s.key)
	set[0], set[1] = s, set[0]
}

func (m *memo) grow() {
	old := m.sets
	m.sets = make([][2]slot, max(32, 8*len(old)))
	clear(m.sets) // a fresh page that is read before it is written faults twice
	for _, set := range old {
		for _, s := range set {
			if s.hi != 0 {
				m.insert(s)
			}
		}
	}
}
