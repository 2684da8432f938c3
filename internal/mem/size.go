package mem

import "unsafe"

// SizeOf returns the bytes of one T.
func SizeOf[T Number]() int { return int(unsafe.Sizeof(T(0))) }

// CeilDiv returns how many units cover n, which is not negative.
func CeilDiv(n, unit int) int { return (n + unit - 1) / unit }

// RoundUp returns the least multiple of unit that covers n.
func RoundUp(n, unit int) int { return CeilDiv(n, unit) * unit }

// Padded rounds n elements up to whole cache lines.
func Padded[T Number](n int) int { return RoundUp(n, cacheLine/SizeOf[T]()) }

// OddStride rounds a row of n elements up to an odd number of cache lines, so that a
// column does not crowd into a few sets of the cache.
func OddStride[T Number](n int) int { return Padded[T](n) | Padded[T](1) }
