// Package decimal parses and prints numbers in the middle of a larger text.
//
// Readers and writers spend most of their time here. It gives strconv's results a
// few times faster for numbers of ordinary size, and leaves the others to strconv.
package decimal

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

// MaxDigits is the most digits that always fit an int64.
const MaxDigits = 18

// maxMantissa is the same for a uint64.
const maxMantissa = 19

var (
	pow10 = [16]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}
	// pow5 holds the powers of five that fit a uint64.
	pow5 = func() (p [28]uint64) {
		p[0] = 1
		for i := 1; i < len(p); i++ {
			p[i] = 5 * p[i-1]
		}
		return p
	}()
)

// word returns the eight bytes at text[at], with zeros past the end.
func word(text []byte, at int) uint64 {
	if at+8 <= len(text) {
		return binary.LittleEndian.Uint64(text[at:])
	}
	var tail [8]byte
	copy(tail[:], text[at:])
	return binary.LittleEndian.Uint64(tail[:])
}

// leading returns the value of the digits that begin a word, and their number.
func leading(w uint64) (value uint64, n int) {
	w ^= 0x3030303030303030
	// A byte is a digit if it is now below 10. Carries only go past one that is not.
	n = bits.TrailingZeros64((w+0x7676767676767676|w)&0x8080808080808080) >> 3
	w <<= uint(64 - 8*n)
	w = w * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	w = w * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return w * (10000<<32 + 1) >> 32, n
}

// Uint returns the value of the digits at text[at], and where they end. If there
// are none, end is at. More than MaxDigits of them may overflow.
//
// It takes a byte at a time: the lengths of indices and counts are predictable, so
// the processor runs ahead, where a word's length would have to be waited for.
func Uint(text []byte, at int) (value uint64, end int) {
	for end = at; uint(end) < uint(len(text)); end++ {
		digit := uint64(text[end]) - '0'
		if digit > 9 {
			break
		}
		value = 10*value + digit
	}
	return value, end
}

// Float returns the number at text[at], and where it ends. A number has digits,
// and may have a sign, the given decimal mark and an exponent. If there is none,
// or it is too large for a float64, end is at.
func Float(text []byte, at int, mark byte) (value float64, end int) {
	if at >= len(text) {
		return 0, at
	}
	// Signs are as good as random, so these must not become branches.
	var negative, positive uint64
	if text[at] == '-' {
		negative = 1
	}
	if text[at] == '+' {
		positive = 1
	}
	first := at + int(negative|positive)

	// The digits make one integer, which wraps round if there are too many.
	mantissa, end := Uint(text, first)
	digits, exponent := end-first, 0
	if end < len(text) && text[end] == mark {
		end++
		for {
			part, n := leading(word(text, end))
			mantissa = mantissa*pow10[n&15] + part
			end, exponent = end+n, exponent-n
			if n < 8 {
				break
			}
		}
		digits -= exponent
	}
	if digits == 0 {
		return 0, at
	}
	if digits > maxMantissa {
		digits = significant(text[first:end], digits)
	}
	if end+1 < len(text) && text[end]|0x20 == 'e' {
		var power int
		power, end = parseExponent(text, end)
		exponent += power
	}

	switch {
	case digits > maxMantissa || exponent > 0 || exponent <= -len(pow5):
		var ok bool
		if value, ok = general(text[first:end], mark, mantissa, digits, exponent); !ok {
			return 0, at
		}
	case exponent == 0:
		value = float64(mantissa)
	case digits <= 15 && exponent >= -22:
		value = float64(int64(mantissa)) / math.Pow10(-exponent) // both are exact
	default:
		value = divide(mantissa, -exponent)
	}
	return math.Float64frombits(math.Float64bits(value) | negative<<63), end
}

// significant discounts leading zeros from a number's digits.
func significant(number []byte, digits int) int {
	for _, c := range number {
		if c == '0' {
			digits--
		} else if c-'0' < 10 {
			break
		}
	}
	return digits
}

// parseExponent reads past the letter at text[at], unless no digits follow it.
func parseExponent(text []byte, at int) (power, end int) {
	first, sign := at+1, 1
	switch text[first] {
	case '-':
		first, sign = first+1, -1
	case '+':
		first++
	}
	for end = first; end < len(text) && text[end]-'0' < 10; end++ {
		power = min(10*power+int(text[end]-'0'), 1<<27)
	}
	if end == first {
		return 0, at
	}
	return sign * power, end
}

// divide returns mantissa / 10^k. The quotient by 5^k is taken to at least 62
// bits, with the last one set if there is a remainder, so its conversion rounds
// just as the exact quotient would. The power of two is exact.
func divide(mantissa uint64, k int) float64 {
	up, down := bits.LeadingZeros64(mantissa), bits.LeadingZeros64(pow5[k])
	mantissa <<= up & 63
	quotient, remainder := bits.Div64(mantissa>>2, mantissa<<62, pow5[k]<<(down&63))
	scale := math.Float64frombits(uint64(1023-62-up+down-k) << 52)
	return float64(int64(quotient|min(remainder, 1))) * scale
}

// general converts the unsigned numbers that divide cannot.
func general(number []byte, mark byte, mantissa uint64, digits, exponent int) (value float64, ok bool) {
	if digits <= maxMantissa && mantissa < 1<<53 && exponent > 0 && exponent <= 22 {
		return float64(mantissa) * math.Pow10(exponent), true // both factors are exact
	}
	if mark != '.' {
		number = bytes.Replace(number, []byte{mark}, []byte{'.'}, 1)
	}
	value, err := strconv.ParseFloat(string(number), 64)
	return value, err == nil
}
