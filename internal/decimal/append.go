package decimal

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

// Append appends x in the fewest digits that read back exactly. That is strconv's
// format 'g', except that whole numbers below 1e15 have no exponent.
func Append(text []byte, x float64) []byte {
	size := math.Abs(x)
	if size < 1e15 && x == float64(int64(x)) {
		return strconv.AppendInt(text, int64(x), 10)
	}
	if size > 1e-10 && size < 1e6 {
		if digits, exponent, ok := shortest(size); ok {
			return appendDigits(text, int(math.Float64bits(x)>>63), digits, exponent)
		}
	}
	return strconv.AppendFloat(text, x, 'g', -1, 64)
}

// shortest returns the 17 digits, with the most trailing zeros, that read back as
// x, and the power of ten of the first. It declines close calls. For the sizes that
// factors have, x times a power of ten is exact in 128 bits, and needs no table.
func shortest(x float64) (digits uint64, exponent int, ok bool) {
	word := math.Float64bits(x)
	mantissa, power := word&(1<<52-1)|1<<52, int(word>>52)-1023
	exponent = power * 78913 >> 18 // times log10(2), which may be one too low
	exponent += int((math.Float64bits(math.Pow10(exponent+1)) - 1 - word) >> 63)
	five, shift := pow5[16-exponent], uint(36+exponent-power)&63
	hi, lo := bits.Mul64(mantissa, five)
	floor := hi<<((64-shift)&63) | lo>>shift

	// In units of the last digit, with 32 bits of fraction, all that lies within
	// reach of x reads back as x. Round to 17 digits, or to 16 or 15 if in reach.
	const one = 1 << 32
	fraction := int64(lo << ((64 - shift) & 63) >> 32)
	reach := int64(float64(int64(five)) * math.Float64frombits(uint64(1023+31-shift)<<52))
	by1, by10, by100 := floor+uint64(fraction>>31), (floor+5)/10*10, (floor+50)/100*100
	gap10, gap100 := abs(int64(by10-floor)*one-fraction), abs(int64(by100-floor)*one-fraction)
	// Masks, because branches here would be mispredicted half of the time.
	digits = by1 ^ (by1^by10)&uint64((gap10-reach)>>63)
	digits ^= (digits ^ by100) & uint64((gap100-reach)>>63)

	// Ties are close calls, and so is a power of two, below which the reach is halved.
	closest := min(abs(gap10-reach), abs(gap100-reach), abs(gap10-5*one), abs(fraction-one/2))
	return digits, exponent, closest > 2 && mantissa != 1<<52 && floor >= 1e16 && digits < 1e17
}

func abs(n int64) int64 { return n ^ n>>63 - n>>63 }

// appendDigits lays out the results of shortest, for a number that is not whole.
func appendDigits(text []byte, negative int, digits uint64, exponent int) []byte {
	const zeros = 0x3030303030303030
	middle, low := spread(digits/1e8%1e8), spread(digits%1e8)
	n := 17 - bits.LeadingZeros64(low)/8
	if low == 0 {
		n = 9 - bits.LeadingZeros64(middle)/8
	}
	start := len(text) + negative
	text = append(text, "-                               "...)
	out := text[start:]
	binary.LittleEndian.PutUint64(out, zeros)

	// The digits go where they belong after the point. Any before it then move up.
	first, point := 1, 1
	if exponent >= 0 {
		point += exponent
	} else if exponent >= -4 {
		first -= exponent
	}
	out[first] = byte(digits/1e16) + '0'
	binary.LittleEndian.PutUint64(out[first+1:], middle|zeros)
	binary.LittleEndian.PutUint64(out[first+9:], low|zeros)
	for i := range point {
		out[i] = out[i+1]
	}
	out[point] = '.'
	if text = text[:start+first+n]; exponent >= -4 {
		return text
	}
	if n == 1 {
		text = text[:len(text)-1]
	}
	return append(text, 'e', '-', byte(-exponent/10)+'0', byte(-exponent%10)+'0')
}

// spread returns the eight digits of n, a byte each, with the first lowest.
func spread(n uint64) uint64 {
	w := n/1e4 | n%1e4<<32
	high := w * 10486 >> 20 & 0x0000007f0000007f // each half over 100
	w = high | (w-100*high)<<16
	high = w * 103 >> 10 & 0x000f000f000f000f // each quarter over 10
	return high | (w-10*high)<<8
}
