package kernels

// SweepWidth returns the number of problems that Sweep solves side by side on
// the active tier. It is a multiple of 8.
func SweepWidth[T Float]() int { return 4 * Lanes[T]() }

// Sweep makes one pass of coordinate descent on SweepWidth non-negative least
// squares problems that share a Gram matrix. With k = len(inverse), gram is
// k x k, and b and x are k x SweepWidth with a problem in each column. For each
// row j in turn,
//
//	slope = b[j] + shift[j] - gram[j] x
//	x[j] = max(0, x[j] + inverse[j] slope)
//
// It returns the sum of step times slope, a measure of the progress made.
func Sweep[T Float](gram, shift, inverse, b, x []T) float64 {
	k, width := len(inverse), SweepWidth[T]()
	if k == 0 {
		return 0
	}
	_, _, _, _ = gram[k*k-1], shift[k-1], b[k*width-1], x[k*width-1]
	if active == Portable {
		return sweepGo(width, gram, shift, inverse, b, x)
	}
	return sweepAsm(variantOf[T](), k, ptr(gram), ptr(shift), ptr(inverse), ptr(b), ptr(x))
}

func sweepGo[T Float](width int, gram, shift, inverse, b, x []T) float64 {
	k, gain := len(inverse), T(0)
	for j, inv := range inverse {
		for i := 0; i < width; i += 4 {
			var s0, s1, s2, s3 T
			for l, c := range gram[j*k:][:k] {
				xl := x[l*width+i : l*width+i+4 : l*width+i+4]
				s0, s1, s2, s3 = s0+c*xl[0], s1+c*xl[1], s2+c*xl[2], s3+c*xl[3]
			}
			for q, s := range [...]T{s0, s1, s2, s3} {
				at := j*width + i + q
				slope := b[at] + shift[j] - s
				v := atLeast(0, x[at]+inv*slope)
				gain += (v - x[at]) * slope
				x[at] = v
			}
		}
	}
	return float64(gain)
}

// EachWidth is the number of problems that SweepEach solves side by side.
const EachWidth = 16

// SweepEach is Sweep for EachWidth problems with a Gram matrix each. With
// k = len(shift), gram is k² x EachWidth, and each of its columns is a k x k matrix.
// ridge is added to their diagonals, of which the inverse is taken as at most 1/least.
func SweepEach[T Float](least T, gram, shift, ridge, b, x []T) float64 {
	k := len(shift)
	if k == 0 {
		return 0
	}
	_, _, _, _ = gram[k*k*EachWidth-1], ridge[k-1], b[k*EachWidth-1], x[k*EachWidth-1]
	if active == Portable {
		return sweepEachGo(least, gram, shift, ridge, b, x)
	}
	return sweepEachAsm(variantOf[T](), k, float64(least), ptr(gram), ptr(shift), ptr(ridge), ptr(b), ptr(x))
}

func sweepEachGo[T Float](least T, gram, shift, ridge, b, x []T) float64 {
	k, gain := len(shift), T(0)
	row := func(s []T, i int) *[EachWidth]T { return (*[EachWidth]T)(s[i*EachWidth:]) }
	for j := range k {
		slopes := *row(b, j)
		for l := range k {
			g, xl := row(gram, j*k+l), row(x, l)
			for i := range slopes {
				slopes[i] -= g[i] * xl[i]
			}
		}
		xj, diagonal := row(x, j), row(gram, j*k+j)
		for i, old := range xj {
			slope := slopes[i] + shift[j] - ridge[j]*old
			xj[i] = atLeast(0, old+slope/atLeast(least, diagonal[i]+ridge[j]))
			gain += (xj[i] - old) * slope
		}
	}
	return float64(gain)
}

// atLeast is max, except that it gives floor for a NaN.
func atLeast[T Float](floor, v T) T {
	if v > floor {
		return v
	}
	return floor
}

// Rescale is the multiplicative update x = max(floor, x num/den), element by
// element. Where that is undefined, as in 0/0, it gives floor.
func Rescale[T Float](floor T, num, den, x []T) {
	num, den = num[:len(x):len(num)], den[:len(x):len(den)]
	if active == Portable {
		rescaleGo(floor, num, den, x)
		return
	}
	rescaleAsm(variantOf[T](), len(x), float64(floor), ptr(num), ptr(den), ptr(x))
}

func rescaleGo[T Float](floor T, num, den, x []T) {
	for i, v := range x {
		x[i] = atLeast(floor, num[i]/den[i]*v)
	}
}

// Extrapolate sets ahead to max(keep next, next + beta (next - last)), element
// by element, and last to next. ahead may be next itself.
func Extrapolate[T Float](beta, keep T, next, last, ahead []T) {
	last, ahead = last[:len(next):len(last)], ahead[:len(next):len(ahead)]
	if active == Portable {
		extrapolateGo(beta, keep, next, last, ahead)
		return
	}
	extrapolateAsm(variantOf[T](), len(next), float64(beta), float64(keep), ptr(next), ptr(last), ptr(ahead))
}

func extrapolateGo[T Float](beta, keep T, next, last, ahead []T) {
	for i, v := range next {
		last[i], ahead[i] = v, atLeast(keep*v, v+beta*(v-last[i]))
	}
}

// Collect sets column p of dst to the first n elements of row indices[p] of src.
// Both are row-major, with strides lds and ldd. The number of indices must be a
// multiple of 8, and n of 4.
//
// As in Gather, the assembly trusts that each index is a row of src.
func Collect[T Float](indices []int32, n int, src []T, lds int, dst []T, ldd int) {
	m := len(indices)
	if m == 0 || n <= 0 {
		return
	}
	if m%8 != 0 || n%4 != 0 || lds|ldd < 0 {
		panic("kernels: bad dimensions to collect")
	}
	_ = dst[(n-1)*ldd+m-1]
	if active == Portable {
		collectGo(indices, n, src, lds, dst, ldd)
		return
	}
	collectAsm(variantOf[T](), m, ptr(indices), n, ptr(src), lds, ptr(dst), ldd)
}

func collectGo[T Float](indices []int32, n int, src []T, lds int, dst []T, ldd int) {
	for p, i := range indices {
		for j, v := range src[int(i)*lds:][:n] {
			dst[j*ldd+p] = v
		}
	}
}
