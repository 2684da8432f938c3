package kernels

import "github.com/lowrank-go/lowrank/internal/mem"

// TileShape returns the rows and columns of the block of a product that Tile
// keeps in registers on the active tier.
func TileShape[T Float]() (rows, cols int) {
	switch active {
	case AVX512:
		return 8, 3 * Lanes[T]()
	case AVX2:
		return 6, 2 * Lanes[T]()
	case NEON:
		return 6, 4 * Lanes[T]()
	}
	return 2, 4
}

// TileWidth returns how many of n columns to give to the next [Tile]. A last tile of
// one vector would spend its time loading A, so it gets a vector from the one before.
func TileWidth[T Float](n int) int {
	_, cols := TileShape[T]()
	if lanes := Lanes[T](); cols >= 3*lanes && n > cols && n <= cols+lanes {
		return cols - lanes
	}
	return min(cols, n)
}

// Tile sets the m x n matrix C to alpha A B + beta C, for n up to the columns
// of TileShape and k > 0. B and C are row-major with strides ldb and ldc.
// A[i, p] is a[i*rsa + p*csa], so one kernel serves plain, transposed and packed
// operands. If beta is zero, C is not read.
func Tile[T Float](m, n, k int, alpha T, a []T, rsa, csa int, b []T, ldb int, beta T, c []T, ldc int) {
	if m <= 0 || n <= 0 {
		return
	}
	checkTile(m, n, k, a, rsa, csa, b, ldb, c, ldc)
	if active == Portable {
		tileGo(m, n, k, alpha, a, rsa, csa, b, ldb, beta, c, ldc)
		return
	}
	// If A is one stretch of memory it is likely part of a longer one, read in
	// order. Then the kernel prefetches that, as fast as it uses A up: a tile's rows
	// ahead, or all of A ahead if its tiles are interleaved.
	const minAhead = 512
	which, rows := tileVariant[T](n)
	ahead, step := 0, 0
	switch {
	case rsa == 1 && csa < m+rows:
		ahead, step = max(k*csa, minAhead), min(m, rows)
	case csa == 1 && rsa < k+rows:
		ahead, step = max(rows*rsa, minAhead), rows
	}
	next := uintptr(ptr(a)) + uintptr(ahead*mem.SizeOf[T]())
	tileAsm(which, m, n, k, float64(alpha), ptr(a), rsa, csa, ptr(b), ldb, float64(beta), ptr(c), ldc, next, step*mem.SizeOf[T]())
}

func checkTile[T, S Float](m, n, k int, a []T, rsa, csa int, b []T, ldb int, c []S, ldc int) {
	if _, cols := TileShape[T](); n > cols || k <= 0 || rsa|csa|ldb|ldc < 0 {
		panic("kernels: bad tile dimensions")
	}
	_, _, _ = a[(m-1)*rsa+(k-1)*csa], b[(k-1)*ldb+n-1], c[(m-1)*ldc+n-1]
}

// tileVariant returns the assembly for tiles of n columns, and their rows.
func tileVariant[T Float](n int) (which variant, rows int) {
	if active == NEON || active == AVX2 && n > Lanes[T]() {
		return rowVariant[T](n), 6
	}
	return rowVariant[T](n), 8
}

// AddTile is [Tile] with a beta of one, which fetches from h as it works. C may be
// float64 where A and B are float32: then only the k terms are summed in float32.
func AddTile[T, S Float](h *Ahead, m, n, k int, alpha S, a []T, rsa, csa int, b []T, ldb int, c []S, ldc int) {
	if m <= 0 || n <= 0 {
		return
	}
	checkTile(m, n, k, a, rsa, csa, b, ldb, c, ldc)
	done := 0
	if active != Portable {
		switch {
		case mem.SizeOf[S]() == mem.SizeOf[T]():
			which, rows := tileVariant[T](n)
			next, step := h.take(m*n*k, mem.CeilDiv(m, rows)*k)
			tileAsm(which, m, n, k, float64(alpha), ptr(a), rsa, csa, ptr(b), ldb, 1, ptr(c), ldc, next, step)
			return
		case mem.SizeOf[S]() > mem.SizeOf[T]() && n >= Lanes[T]():
			done = n - n%Lanes[T]()
			_, rows := tileVariant[T](done)
			next, step := h.take(m*n*k, mem.CeilDiv(m, rows)*k)
			mixedTileAsm(variantOf[S](), m, done, k, float64(alpha), ptr(a), rsa, csa, ptr(b), ldb, 1, ptr(c), ldc, next, step)
		}
	}
	if done < n {
		addTileGo(m, n-done, k, alpha, a, rsa, csa, b[done:], ldb, c[done:], ldc)
	}
}

func addTileGo[T, S Float](m, n, k int, alpha S, a []T, rsa, csa int, b []T, ldb int, c []S, ldc int) {
	var sums [96]T
	for i, rows := 0, len(sums)/n; i < m; i += rows {
		rows = min(rows, m-i)
		Tile(rows, n, k, 1, a[i*rsa:], rsa, csa, b, ldb, 0, sums[:], n)
		for r := range rows {
			row := c[(i+r)*ldc:][:n]
			for j, sum := range sums[r*n:][:n] {
				row[j] += alpha * S(sum)
			}
		}
	}
}

func tileGo[T Float](m, n, k int, alpha T, a []T, rsa, csa int, b []T, ldb int, beta T, c []T, ldc int) {
	for i := 0; i < m; i += 2 {
		// An odd last row is computed twice and stored once.
		a0, a1 := a[i*rsa:], a[min(i+1, m-1)*rsa:]
		var sums [2][4]T
		if n == 4 {
			sums = twoByFour(k, a0, a1, csa, b, ldb)
		} else {
			for j := range n {
				sums[0][j], sums[1][j] = twoByOne(k, a0, a1, csa, b[j:], ldb)
			}
		}
		for r := range min(2, m-i) {
			row := c[(i+r)*ldc:][:n]
			for j := range row {
				if beta == 0 {
					row[j] = alpha * sums[r][j]
				} else {
					row[j] = alpha*sums[r][j] + beta*row[j]
				}
			}
		}
	}
}

func twoByFour[T Float](k int, a0, a1 []T, csa int, b []T, ldb int) [2][4]T {
	var s0, s1, s2, s3, t0, t1, t2, t3 T
	for ia, ib := 0, 0; k > 0; k, ia, ib = k-1, ia+csa, ib+ldb {
		x, y, row := a0[ia], a1[ia], b[ib:ib+4:ib+4]
		s0 += x * row[0]
		t0 += y * row[0]
		s1 += x * row[1]
		t1 += y * row[1]
		s2 += x * row[2]
		t2 += y * row[2]
		s3 += x * row[3]
		t3 += y * row[3]
	}
	return [2][4]T{{s0, s1, s2, s3}, {t0, t1, t2, t3}}
}

func twoByOne[T Float](k int, a0, a1 []T, csa int, b []T, ldb int) (s, t T) {
	for p := range k {
		s += a0[p*csa] * b[p*ldb]
		t += a1[p*csa] * b[p*ldb]
	}
	return s, t
}
