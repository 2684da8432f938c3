package kernels

import (
	"slices"

	"github.com/lowrank-go/lowrank/internal/mem"
)

// rowVectors is the most vectors of a row that an assembly kernel holds at once.
const rowVectors = 4

// Gather sets Y to S X, where X and Y are row-major with n columns and S is the
// len(indptr)-1 sparse rows that indptr delimits in indices and values.
//
// For speed the assembly trusts the structure: indptr must not decrease and
// each index must be a row of X. Package sparse checks both once, when a matrix
// is made.
func Gather[T Float](indptr []int, indices []int32, values []T, n int, x []T, ldx int, y []T, ldy int) {
	rows := len(indptr) - 1
	if rows <= 0 || n <= 0 {
		return
	}
	checkSparse(indptr, indices, values, n, y, ldy)
	if active == Portable {
		gatherGo(indptr, indices, values, n, x, ldx, y, ldy)
		return
	}
	for j, width := 0, rowVectors*Lanes[T](); j < n; j += width {
		w := min(width, n-j)
		gatherAsm(rowVariant[T](w), rows, ptr(indptr), ptr(indices), ptr(values), w, ptr(x[j:]), ldx, ptr(y[j:]), ldy)
	}
}

func gatherGo[T Float](indptr []int, indices []int32, values []T, n int, x []T, ldx int, y []T, ldy int) {
	for i := range len(indptr) - 1 {
		lo, hi := indptr[i], indptr[i+1]
		gatherRowGo(indices[lo:hi], values[lo:hi], 0, 1, x, ldx, y[i*ldy:][:n])
	}
}

// gatherRowGo sets out to the product with X of every step-th entry from first on.
func gatherRowGo[T Float](indices []int32, values []T, first, step int, x []T, ldx int, out []T) {
	values = values[:len(indices)]
	j := 0
	for ; j+8 <= len(out); j += 8 {
		var s0, s1, s2, s3, s4, s5, s6, s7 T
		for p := first; p < len(indices); p += step {
			v, at := values[p], int(indices[p])*ldx+j
			row := x[at : at+8 : at+8]
			s0, s1, s2, s3 = s0+v*row[0], s1+v*row[1], s2+v*row[2], s3+v*row[3]
			s4, s5, s6, s7 = s4+v*row[4], s5+v*row[5], s6+v*row[6], s7+v*row[7]
		}
		*(*[8]T)(out[j:]) = [8]T{s0, s1, s2, s3, s4, s5, s6, s7}
	}
	for ; j < len(out); j++ {
		var s T
		for p := first; p < len(indices); p += step {
			s += values[p] * x[int(indices[p])*ldx+j]
		}
		out[j] = s
	}
}

// SliceRows is the number of sparse rows in a slice of GatherSlices.
const SliceRows = 4

// GatherSlices is Gather for rows that come in slices of SliceRows, each padded to
// one length and interleaved, so that indptr delimits slices. The product of row u
// of slice i is row targets[i*SliceRows+u] of Y. Of two rows of a slice with one
// target, the first counts. The assembly trusts the targets too.
func GatherSlices[T Float](indptr []int, targets, indices []int32, values []T, n int, x []T, ldx int, y []T, ldy int) {
	count := len(indptr) - 1
	if count <= 0 || n <= 0 {
		return
	}
	checkSparse(indptr, indices, values, n, y, 0)
	targets = targets[: count*SliceRows : len(targets)]
	if active == Portable {
		gatherSlicesGo(indptr, targets, indices, values, n, x, ldx, y, ldy)
		return
	}
	width := rowVectors * Lanes[T]()
	if active == AVX2 {
		width /= 2 // it has half the registers
	}
	for j := 0; j < n; j += width {
		w := min(width, n-j)
		gatherSlicesAsm(rowVariant[T](w), count, ptr(indptr), ptr(targets), ptr(indices), ptr(values), w, ptr(x[j:]), ldx, ptr(y[j:]), ldy)
	}
}

func gatherSlicesGo[T Float](indptr []int, targets, indices []int32, values []T, n int, x []T, ldx int, y []T, ldy int) {
	for at, row := range slices.Backward(targets) {
		lo, hi := indptr[at/SliceRows], indptr[at/SliceRows+1]
		gatherRowGo(indices[lo:hi], values[lo:hi], at%SliceRows, SliceRows, x, ldx, y[int(row)*ldy:][:n])
	}
}

// Scatter adds S'X to Y. Its arguments are those of Gather, except that the
// indices are rows of Y.
func Scatter[T Float](indptr []int, indices []int32, values []T, n int, x []T, ldx int, y []T, ldy int) {
	rows := len(indptr) - 1
	if rows <= 0 || n <= 0 {
		return
	}
	checkSparse(indptr, indices, values, n, x, ldx)
	if active == Portable {
		scatterGo(indptr, indices, values, n, x, ldx, y, ldy)
		return
	}
	for j, width := 0, rowVectors*Lanes[T](); j < n; j += width {
		w := min(width, n-j)
		scatterAsm(rowVariant[T](w), rows, ptr(indptr), ptr(indices), ptr(values), w, ptr(x[j:]), ldx, ptr(y[j:]), ldy)
	}
}

func scatterGo[T Float](indptr []int, indices []int32, values []T, n int, x []T, ldx int, y []T, ldy int) {
	for i := range len(indptr) - 1 {
		for p := indptr[i]; p < indptr[i+1]; p++ {
			axpyGo(values[p], x[i*ldx:][:n], y[int(indices[p])*ldy:])
		}
	}
}

// GatherScatter adds S'S X to Y. It scatters each sparse row as soon as it has gathered
// it, so that the end of a short one is mispredicted only once. Its arguments are those
// of Gather, except that the indices are rows of both X and Y.
func GatherScatter[T Float](indptr []int, indices []int32, values []T, n int, x []T, ldx int, y []T, ldy int) {
	rows := len(indptr) - 1
	if rows <= 0 || n <= 0 {
		return
	}
	checkSparse(indptr, indices, values, n, y, 0)
	if active == Portable {
		gatherScatterGo(indptr, indices, values, n, x, ldx, y, ldy)
		return
	}
	for j, width := 0, rowVectors*Lanes[T](); j < n; j += width {
		w := min(width, n-j)
		gatherScatterAsm(rowVariant[T](w), rows, ptr(indptr), ptr(indices), ptr(values), w, ptr(x[j:]), ldx, ptr(y[j:]), ldy)
	}
}

func gatherScatterGo[T Float](indptr []int, indices []int32, values []T, n int, x []T, ldx int, y []T, ldy int) {
	var row [32]T
	for j := 0; j < n; j += len(row) {
		w := min(len(row), n-j)
		for i := range len(indptr) - 1 {
			gatherGo(indptr[i:i+2], indices, values, w, x[j:], ldx, row[:], 0)
			scatterGo(indptr[i:i+2], indices, values, w, row[:], 0, y[j:], ldy)
		}
	}
}

// Distribute moves sparse rows, numbered from first, into their transpose. An entry of
// column j goes to place next[j] of toIndices and toValues, and next[j] grows by step.
// The assembly trusts the places too.
func Distribute[T Float](indptr []int, indices []int32, values []T, first, step int, next []int, toIndices []int32, toValues []T) {
	rows := len(indptr) - 1
	if rows <= 0 {
		return
	}
	checkSparse(indptr, indices, values, 0, nil, 0)
	if active == Portable || distributeTwinOnly {
		distributeGo(indptr, indices, values, first, step, next, toIndices, toValues)
		return
	}
	distributeAsm(variantOf[T](), rows, ptr(indptr), ptr(indices), ptr(values), first, indptr[rows]-1, step, ptr(next), ptr(toIndices), ptr(toValues))
}

func distributeGo[T Float](indptr []int, indices []int32, values []T, first, step int, next []int, toIndices []int32, toValues []T) {
	toValues = toValues[:len(toIndices)]
	for i := range len(indptr) - 1 {
		row := indices[indptr[i]:indptr[i+1]]
		from := values[indptr[i]:][:len(row)]
		for q, j := range row {
			at := next[j]
			next[j] = at + step
			toIndices[at], toValues[at] = int32(first+i), from[q]
		}
	}
}

// checkSparse panics unless the arrays hold the sparse rows, and block holds a
// dense row for each.
func checkSparse[T Float](indptr []int, indices []int32, values []T, n int, block []T, stride int) {
	rows := len(indptr) - 1
	if indptr[0] < 0 || indptr[rows] > min(len(indices), len(values)) || stride < 0 || (rows-1)*stride+n > len(block) {
		panic("kernels: slice too short for the sparse rows")
	}
}

// rowVariant picks the assembly for scattered rows of n elements. A row that
// fits an AVX2 vector uses one, because a wider load, even masked, would touch
// a second cache line.
func rowVariant[T Float](n int) variant {
	v := variantOf[T]()
	if active == AVX512 && n*mem.SizeOf[T]() <= 32 {
		return avx2F64 | v&1
	}
	return v
}
