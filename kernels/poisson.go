package kernels

import (
	"math"
	"unsafe"

	"github.com/lowrank-go/lowrank/internal/mem"
)

// The kernels of this file fit one row under the Kullback-Leibler loss. a holds
// its n non-zeros, and u their fitted values. A panel is the contiguous k x n
// matrix of the features at those places, as Collect writes it. n must be a
// positive multiple of Lanes; padding is harmless if a is zero there.

// checkPanel panics unless k rows of whole vectors of this length are in panel.
func checkPanel[T Float](n, k int, panel []T) {
	if n <= 0 || n&(Lanes[T]()-1) != 0 || k <= 0 || len(panel) < k*n {
		panic("kernels: bad panel dimensions")
	}
}

// Mix sets u to least plus the rows of panel, weighted by x.
func Mix[T Float](least T, x, panel, u []T) {
	checkPanel(len(u), len(x), panel)
	if active == Portable {
		mixGo(least, x, panel, u)
		return
	}
	mixAsm(variantOf[T](), len(u), len(x), float64(least), ptr(x), ptr(panel), ptr(u))
}

func mixGo[T Float](least T, x, panel, u []T) {
	for i := range u {
		u[i] = least
	}
	for j, xj := range x {
		axpyGo(xj, panel[j*len(u):][:len(u)], u)
	}
}

// Quotients sets u to a/u, and p[j] to its inner product with row j of panel.
func Quotients[T Float](a, u, panel, p []T) {
	checkPanel(len(u), len(p), panel)
	_ = a[len(u)-1]
	if active == Portable {
		quotientsGo(a, u, panel, p)
		return
	}
	quotientsAsm(variantOf[T](), len(u), len(p), ptr(a), ptr(u), ptr(panel), ptr(p))
}

func quotientsGo[T Float](a, u, panel, p []T) {
	for i := range u {
		u[i] = a[i] / u[i]
	}
	for j := range p {
		p[j] = dotGo(u, panel[j*len(u):])
	}
}

// Newton makes one pass of coordinate steps, none of which raises
//
//	the sum over j of cost x[j] + ridge x[j]²/2, less the sum of a log u,
//
// where terms holds cost and ridge for each j in turn. u must be the Mix of x on
// entry, and is scratch after. With t the row j of panel divided by u,
//
//	slope = sum of a t - cost - ridge x[j],  h = sum of a t² + ridge
//	x[j] = max(floor, keep x[j], x[j] + slope / max(h, h - slope max(t)))
//
// Newton's step up always falls short. One down may overshoot, so it is damped to
// the minimum of an upper bound. It returns the sum of step times slope.
func Newton[T Float](keep, floor T, a, u, panel, terms, x []T) float64 {
	checkPanel(len(u), len(x), panel)
	_, _ = a[len(u)-1], terms[2*len(x)-1]
	if active == Portable {
		return newtonGo(keep, floor, a, u, panel, terms, x)
	}
	return newtonAsm(variantOf[T](), len(u), len(x), float64(keep), float64(floor), ptr(a), ptr(u), ptr(panel), ptr(terms), ptr(x))
}

func newtonGo[T Float](keep, floor T, a, u, panel, terms, x []T) float64 {
	var step, gain T
	a, previous := a[:len(u)], panel[:len(u)]
	for j, xj := range x {
		var p, h, top T
		row := panel[j*len(u):][:len(u)]
		for i, y := range row {
			u[i] += step * previous[i]
			t := y / u[i]
			p += a[i] * t
			h += a[i] * t * t
			top = atLeast(top, t)
		}
		cost, ridge := terms[2*j], terms[2*j+1]
		slope := p - (cost + ridge*xj)
		h += ridge
		x[j] = atLeast(atLeast(floor, keep*xj), xj+slope/atLeast(h, h-slope*top))
		step, previous = x[j]-xj, row
		gain += step * slope
	}
	return float64(gain)
}

// Divergence returns the sum of a log(a/u), for a >= 0 and u > 0.
func Divergence[T Float](a, u []T) float64 {
	checkPanel(len(u), 1, a)
	if active == Portable {
		return divergenceGo(a, u)
	}
	table := unsafe.Pointer(&logTable64)
	if mem.SizeOf[T]() == 4 {
		table = unsafe.Pointer(&logTable32)
	}
	return divergenceAsm(variantOf[T](), len(u), ptr(a), ptr(u), table)
}

func divergenceGo[T Float](a, u []T) (sum float64) {
	for i, v := range u {
		if a[i] > 0 {
			sum += float64(a[i]) * math.Log(float64(a[i])/float64(v))
		}
	}
	return sum
}

// The constants of the assembly's logarithm: one; the least argument; the root
// of 1/2; the bits of one less those of that root; the power of two whose last
// bit is worth one; that plus the exponent's bias; log 2; and the series of
// 2 atanh.
var (
	logTable64 = [...]float64{
		1, 0x1p-1022, math.Sqrt2 / 2, math.Float64frombits(math.Float64bits(1) - math.Float64bits(math.Sqrt2/2)),
		0x1p52, 0x1p52 + 1023, math.Ln2,
		2, 2. / 3, 2. / 5, 2. / 7, 2. / 9, 2. / 11, 2. / 13, 2. / 15, 2. / 17, 2. / 19,
	}
	logTable32 = [...]float32{
		1, 0x1p-126, math.Sqrt2 / 2, math.Float32frombits(math.Float32bits(1) - math.Float32bits(math.Sqrt2/2)),
		0x1p23, 0x1p23 + 127, math.Ln2,
		2, 2. / 3, 2. / 5, 2. / 7,
	}
)
