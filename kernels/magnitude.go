package kernels

import "math"

// Magnitudes returns the sum and the largest of the absolute values of x. The largest
// is undefined if the sum is NaN.
func Magnitudes[T Float](x []T) (sum, largest T) {
	if active == Portable || magnitudesTwinOnly {
		return magnitudesGo(x)
	}
	var results [2]T
	magnitudesAsm(variantOf[T](), len(x), ptr(x), ptr(results[:]))
	return results[0], results[1]
}

func magnitudesGo[T Float](x []T) (sum, largest T) {
	for _, v := range x {
		v = T(math.Abs(float64(v)))
		if sum += v; v > largest {
			largest = v
		}
	}
	return sum, largest
}
