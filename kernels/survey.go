package kernels

import (
	"unsafe"

	"github.com/lowrank-go/lowrank/internal/mem"
)

// Totals describe the elements of an array.
type Totals[T Float] struct {
	Sum, Squares T
	// Positive is how many are above zero. It is exact if none is negative, NaN or
	// under 2^-126.
	Positive T
	// Least is the least of them and of zero, passing over any NaN.
	Least T
}

// Survey returns the totals of x.
func Survey[T Float](x []T) (t Totals[T]) {
	if active == Portable || surveyTwinOnly {
		return surveyGo(x)
	}
	surveyAsm(variantOf[T](), len(x), 1, 0x1p126, ptr(x), unsafe.Pointer(&t))
	return t
}

func surveyGo[T Float](x []T) Totals[T] {
	var sum, squares, least T
	positive := 0
	for _, v := range x {
		sum, squares = sum+v, squares+v*v
		if v > 0 {
			positive++
		}
		if v < least {
			least = v
		}
	}
	return Totals[T]{sum, squares, T(positive), least}
}

// Convert sets the first len(x) elements of y to alpha x. The product is made in
// float64, so alpha may be outside the range of float32.
func Convert[From, To Float](alpha float64, x []From, y []To) {
	y = y[:len(x):len(y)]
	if same, ok := any(x).([]To); ok && float64(To(alpha)) == alpha {
		Scale(To(alpha), same, y)
		return
	}
	n := 0
	if active != Portable && !convertTwinOnly && mem.SizeOf[From]() != mem.SizeOf[To]() {
		n = len(x) &^ 7
		convertAsm(variantOf[From](), n, alpha, ptr(x), ptr(y))
	}
	for i := n; i < len(x); i++ {
		y[i] = To(alpha * float64(x[i]))
	}
}
