package text

import "testing"

func TestKeysAgree(t *testing.T) {
	const s = "\xffab\x00cdefghijk\x80mnopq"
	for n := range maxPacked + 1 {
		if k := keyOf(s[:n]); k != pack(s, n) || k.String() != s[:n] {
			t.Errorf("%q has the key %x, but is packed as %x", s[:n], k, pack(s, n))
		}
	}
}
