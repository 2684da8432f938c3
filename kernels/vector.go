package kernels

// Dot returns the inner product of x and the first len(x) elements of y.
func Dot[T Float](x, y []T) T {
	y = y[:len(x):len(y)]
	if active == Portable {
		return dotGo(x, y)
	}
	return T(dotAsm(variantOf[T](), len(x), ptr(x), ptr(y)))
}

func dotGo[T Float](x, y []T) T {
	var s0, s1, s2, s3 T
	for ; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] {
		s0 += x[0] * y[0]
		s1 += x[1] * y[1]
		s2 += x[2] * y[2]
		s3 += x[3] * y[3]
	}
	for i, v := range x {
		s0 += v * y[i]
	}
	return (s0 + s1) + (s2 + s3)
}

// Axpy adds alpha x to the first len(x) elements of y.
func Axpy[T Float](alpha T, x, y []T) {
	y = y[:len(x):len(y)]
	if active == Portable {
		axpyGo(alpha, x, y)
		return
	}
	axpyAsm(variantOf[T](), len(x), float64(alpha), ptr(x), ptr(y))
}

func axpyGo[T Float](alpha T, x, y []T) {
	y = y[:len(x)]
	for i, v := range x {
		y[i] += alpha * v
	}
}

// Scale sets the first len(x) elements of y to alpha x. They may be x itself.
func Scale[T Float](alpha T, x, y []T) {
	y = y[:len(x):len(y)]
	if active == Portable {
		scaleGo(alpha, x, y)
		return
	}
	scaleAsm(variantOf[T](), len(x), float64(alpha), ptr(x), ptr(y))
}

func scaleGo[T Float](alpha T, x, y []T) {
	y = y[:len(x)]
	for i, v := range x {
		y[i] = alpha * v
	}
}

// Rot applies a plane rotation: x, y = c x + s y, c y - s x.
func Rot[T Float](c, s T, x, y []T) {
	y = y[:len(x):len(y)]
	if active == Portable {
		rotGo(c, s, x, y)
		return
	}
	rotAsm(variantOf[T](), len(x), float64(c), float64(s), ptr(x), ptr(y))
}

func rotGo[T Float](c, s T, x, y []T) {
	y = y[:len(x)]
	for i, v := range x {
		x[i], y[i] = c*v+s*y[i], c*y[i]-s*v
	}
}
