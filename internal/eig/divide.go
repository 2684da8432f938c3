package eig

import (
	"context"
	"math"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

// maxBranch is the largest branch of the tree that is one task.
const maxBranch = 256

// A tree is Cuppen's divide and conquer on a symmetric tridiagonal matrix. The
// node for rows [lo, hi) uses that range of each slice and that diagonal block of
// each matrix, so that nodes which are apart can run at once.
type tree struct {
	values  []float64           // the diagonal, then the eigenvalues in no order
	off     []float64           // off[i] joins rows i and i+1
	vectors blas.Dense[float64] // row i belongs to values[i]
	order   []int               // the rows of a solved node by ascending value, counted from its first

	gathered, mix blas.Dense[float64] // scratch for the factors of a merge
	floats        []float64           // scratch, mergeFloats for each row
	ints          []int               // scratch, mergeInts for each row
}

// divide fills values and vectors with the leading eigenpairs of the matrix of
// diagonal d and off-diagonal e, however they cluster. It overwrites d and scratch,
// a square matrix of the same order.
func divide(ctx context.Context, p *par.Pool, room *arena, d, e []float64, scratch blas.Dense[float64], values []float64, vectors blas.Dense[float64]) error {
	n, k := vectors.Dims()
	ints := make([]int, (1+mergeInts)*n)
	t := &tree{
		values: d, off: e, vectors: room.matrix(n, n), order: ints[:n],
		gathered: room.matrix(n, n), mix: scratch, floats: room.floats(mergeFloats * n), ints: ints[n:],
	}
	if err := t.solve(ctx, p, k); err != nil {
		return err
	}
	p.Range(k, rootsPerTask, func(lo, hi, _ int) {
		sorted := t.gathered.RowRange(lo, hi)
		for j := lo; j < hi; j++ {
			row := t.order[n-1-j]
			values[j] = t.values[row]
			copy(sorted.Row(j-lo), t.vectors.Row(row))
		}
		kernels.Transpose(hi-lo, n, sorted.Data, sorted.Stride, vectors.Data[lo:], vectors.Stride)
	})
	return nil
}

// solve finds all the eigenvalues, and the vectors of the k largest.
func (t *tree) solve(ctx context.Context, p *par.Pool, k int) error {
	n := len(t.values)
	branches := 1
	for n >= minShared && (branches == 1 || n > branches*maxBranch) {
		branches *= 2
	}
	for b := 1; b < branches; b++ {
		t.tear(b * n / branches)
	}
	p.Run(branches, func(b, _ int) {
		lo, hi := b*n/branches, (b+1)*n/branches
		for i := lo; i < hi; i++ {
			clear(t.vectors.Row(i))
		}
		t.branch(new(merge), lo, hi, k)
	})
	m := &merge{pool: p}
	for nodes := branches / 2; nodes > 0; nodes /= 2 {
		for i := range nodes {
			if err := ctx.Err(); err != nil {
				return err
			}
			m.run(t, i*n/nodes, (2*i+1)*n/(2*nodes), (i+1)*n/nodes, k)
		}
	}
	return nil
}

// tear takes out the rank-one term that joins row mid to the one before.
func (t *tree) tear(mid int) {
	rho := math.Abs(t.off[mid-1])
	t.values[mid-1] -= rho
	t.values[mid] -= rho
}

// branch solves a node and all below it on the calling goroutine.
func (t *tree) branch(m *merge, lo, hi, k int) {
	switch hi - lo {
	case 1:
		t.vectors.Row(lo)[lo], t.order[lo] = 1, 0
	case 2:
		t.pair(lo)
	default:
		mid := lo + (hi-lo+2)/4*2 // an even share ends in pairs, which are cheap
		t.tear(mid)
		t.branch(m, lo, mid, k)
		t.branch(m, mid, hi, k)
		m.run(t, lo, mid, hi, k)
	}
}

// pair solves the node of rows i and i+1 by a Jacobi rotation.
func (t *tree) pair(i int) {
	d, e, tan := t.values[i:i+2], t.off[i], 0.0
	if half := (d[1] - d[0]) / 2; math.Abs(e) > negligible {
		tan = e / (half + math.Copysign(math.Sqrt(half*half+e*e), half))
	}
	cos := 1 / math.Sqrt(1+tan*tan)
	d[0], d[1] = d[0]-tan*e, d[1]+tan*e
	first, second := t.vectors.Row(i)[i:], t.vectors.Row(i + 1)[i:]
	first[0], first[1] = cos, -tan*cos
	second[0], second[1] = tan*cos, cos
	t.order[i], t.order[i+1] = 0, 1
	if d[1] < d[0] {
		t.order[i], t.order[i+1] = 1, 0
	}
}
