package text

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
)

// A dictionary maps strings to numbers. It packs short strings into two machine
// words, which hash and compare several times faster than a map's keys and give
// the collector nothing to scan. The zero value is empty.
type dictionary struct {
	// index is a hash table of places in entries, probed linearly. Entries are in
	// order of arrival, which keeps those of common words together in the cache.
	// Place 0 marks an empty slot, and its entry matches no string.
	index   []uint32
	entries []entry
	long    map[string]int32
}

type entry struct {
	key
	id int32
}

// A key holds the bytes of a string and, in the last byte, its length plus one.
type key struct{ lo, hi uint64 }

// maxPacked is the length of the longest string that has a key.
const maxPacked = 15

// pack returns the key of s[:n], where s runs on for at least 16 bytes.
func pack(s string, n int) key {
	mask, b := &keyMasks[n], []byte(s[:maxPacked+1])
	return key{binary.LittleEndian.Uint64(b) & mask.lo, binary.LittleEndian.Uint64(b[8:])&mask.hi | uint64(n+1)<<56}
}

var keyMasks = func() (masks [maxPacked + 1]key) {
	for n := range masks {
		masks[n] = key{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

// keyOf returns the key of s. That of a long string is in no dictionary.
func keyOf(s string) key {
	// Loads from both ends overlap. A copy to a buffer would stall the loads from that.
	n := len(s)
	k := key{hi: uint64(n+1) << 56}
	switch {
	case n > maxPacked:
		return key{lo: 1}
	case n >= 8:
		k.lo = binary.LittleEndian.Uint64([]byte(s[:8]))
		k.hi |= binary.LittleEndian.Uint64([]byte(s[n-8:])) >> (8 * (16 - n))
	case n >= 4:
		k.lo = uint64(binary.LittleEndian.Uint32([]byte(s[:4]))) | uint64(binary.LittleEndian.Uint32([]byte(s[n-4:])))<<(8*(n-4))
	case n > 0:
		k.lo = uint64(s[0]) | uint64(s[n/2])<<(8*(n/2)) | uint64(s[n-1])<<(8*(n-1))
	}
	return k
}

func (k key) String() string {
	var b [maxPacked + 1]byte
	binary.LittleEndian.PutUint64(b[:], k.lo)
	binary.LittleEndian.PutUint64(b[8:], k.hi)
	return string(b[:b[maxPacked]-1])
}

// salt keeps any one text from always colliding. Results do not depend on it.
var salt = key{rand.Uint64(), rand.Uint64()}

// home returns the slot at which the search for k starts.
func (d *dictionary) home(k key) int {
	hi, lo := bits.Mul64(k.lo^salt.lo, k.hi^salt.hi)
	return int(hi^lo) & (len(d.index) - 1)
}

// slot returns the slot that holds k, or else the empty one where it belongs.
func (d *dictionary) slot(k key) *uint32 {
	i := d.home(k)
	for d.index[i] != 0 && d.entries[d.index[i]].key != k {
		i = (i + 1) & (len(d.index) - 1)
	}
	return &d.index[i]
}

func (d *dictionary) size() int { return max(0, len(d.entries)-1) + len(d.long) }

// reset empties the dictionary, gives it room for n strings, and makes it ready for
// use of its fields.
func (d *dictionary) reset(n int) {
	*d = dictionary{make([]uint32, 2<<bits.Len(uint(n|7))), make([]entry, 1, n+1), map[string]int32{}}
	clear(d.index) // as in grow
}

func (d *dictionary) get(s string) (id int32, ok bool) {
	if len(s) > maxPacked || d.index == nil {
		id, ok = d.long[s]
		return id, ok
	}
	place := *d.slot(keyOf(s))
	return d.entries[place].id, place != 0
}

// put adds a string, which keeps only one number if it is put twice. It keeps no
// reference to s.
func (d *dictionary) put(s string, id int32) {
	if d.index == nil {
		d.reset(0)
	}
	if len(s) > maxPacked {
		d.long[strings.Clone(s)] = id
		return
	}
	if 2*len(d.entries) >= len(d.index) {
		d.grow()
	}
	k := keyOf(s)
	if slot := d.slot(k); *slot == 0 {
		*slot = uint32(len(d.entries))
		d.entries = append(d.entries, entry{k, id})
	}
}

func (d *dictionary) grow() {
	d.index = make([]uint32, 4*len(d.index))
	clear(d.index) // a fresh page that is read before it is written faults twice
	d.entries = slices.Grow(d.entries, len(d.entries))
	for place := 1; place < len(d.entries); place++ {
		*d.slot(d.entries[place].key) = uint32(place)
	}
}

// filter yields the strings whose numbers keep accepts, in no fixed order.
func (d *dictionary) filter(keep func(id int32) bool) iter.Seq2[string, int32] {
	return func(yield func(string, int32) bool) {
		for place, e := range d.entries {
			if place > 0 && keep(e.id) && !yield(e.String(), e.id) {
				return
			}
		}
		for s, id := range d.long {
			if keep(id) && !yield(s, id) {
				return
			}
		}
	}
}
