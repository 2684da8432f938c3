package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// decoder returns the function that converts elements of h's type, or nil if
// they are not real numbers.
func (h *Header) decoder[T Number]() func(dst []T, raw []byte) error {
	var bySize [17]func([]T, []byte) error
	switch h.Kind {
	case 'f':
		bySize[2], bySize[4], bySize[8], bySize[16] = fromHalf[T], convert[float32, T], convert[float64, T], fromExtended[T]
	case 'i':
		bySize[1], bySize[2], bySize[4], bySize[8] = convert[int8, T], convert[int16, T], convert[int32, T], convert[int64, T]
	case 'u':
		bySize[1], bySize[2], bySize[4], bySize[8] = convert[uint8, T], convert[uint16, T], convert[uint32, T], convert[uint64, T]
	case 'b':
		bySize[1] = fromBool[T]
	}
	if h.ItemSize >= len(bySize) {
		return nil
	}
	return bySize[h.ItemSize]
}

func convert[S float32 | float64 | int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64, T Number](dst []T, raw []byte) error {
	kind, _ := typeOf[T]()
	for i, v := range View[S](raw) {
		dst[i] = T(v)
		if kind != 'f' && (S(dst[i]) != v || (dst[i] < 0) != (v < 0)) {
			return fmt.Errorf("the array holds the integer %v, beyond the range of %T", v, dst[i])
		}
	}
	return nil
}

func fromBool[T Number](dst []T, raw []byte) error {
	for i, v := range raw {
		dst[i] = T(min(v, 1))
	}
	return nil
}

func fromHalf[T Number](dst []T, raw []byte) error {
	for i, h := range View[uint16](raw) {
		// Moved into a float64's fields, a half is too small by the difference of
		// the biases, whether it is normal or not.
		word := uint64(h&0x8000)<<48 | uint64(h&0x7fff)<<42
		if h&0x7c00 == 0x7c00 {
			word |= 0x7ff << 52
		}
		dst[i] = T(math.Float64frombits(word) * 0x1p1008)
	}
	return nil
}

// fromExtended converts the long double of x86: a mantissa that spells out its
// leading one, a sign and exponent, and padding. The quadruple precision of other
// machines has the same name. It shows by that bit, or by an exponent near zero in
// the padding of what would be a zero.
func fromExtended[T Number](dst []T, raw []byte) error {
	for i := range dst {
		mantissa, top := binary.LittleEndian.Uint64(raw[16*i:]), binary.LittleEndian.Uint16(raw[16*i+8:])
		exponent := int(top & 0x7fff)
		x := math.Ldexp(float64(mantissa), exponent-16383-63)
		switch {
		case (exponent != 0) != (mantissa>>63 == 1), mantissa == 0 && raw[16*i+15]&0x7f-0x3f < 2:
			return errors.New("the array holds a long double that is not x86's: save it with astype(float)")
		case exponent == 0x7fff && mantissa<<1 != 0:
			x = math.NaN()
		}
		dst[i] = T(math.Copysign(x, float64(int16(top))))
	}
	return nil
}
