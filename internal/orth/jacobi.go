package orth

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/kernels"
)

// SVD returns the factorization a = u diag(values) v' of a square matrix, values
// descending, by one-sided Jacobi rotations. These keep small values accurate,
// and take a sweep or two on the nearly diagonal matrices that the solvers bring.
//
// Columns of a count as orthogonal once their cosine is at most tol.
func SVD(ctx context.Context, p *par.Pool, a Small, tol float64) (u Small, values []float64, v Small, err error) {
	// Row j holds column j of a and then of v, so one rotation turns both.
	n := a.Rows
	j := jacobi{rows: blas.NewDense[float64](n, 2*n, nil), squares: make([]float64, n), tol: tol}
	kernels.Transpose(n, n, a.Data, a.Stride, j.rows.Data, j.rows.Stride)
	for i := range n {
		j.rows.Row(i)[n+i] = 1
	}
	const maxSweeps = 60 // convergence is quadratic: a dozen suffice for any matrix
	for range maxSweeps {
		turned, err := j.sweep(ctx, p)
		if err != nil {
			return u, nil, v, err
		}
		if !turned {
			break
		}
	}

	for i := range n { // rounding stretches both halves of a row alike
		row := j.rows.Row(i)
		kernels.Scale(1/math.Sqrt(kernels.Dot(row[n:], row[n:])), row, row)
	}
	j.measure()
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(x, y int) int { return cmp.Compare(j.squares[y], j.squares[x]) })
	u, values, v = blas.NewDense[float64](n, n, nil), make([]float64, n), blas.NewDense[float64](n, n, nil)
	for to, from := range order {
		row := j.rows.Row(from)
		if j.squares[from] > j.zero {
			values[to] = math.Sqrt(j.squares[from])
			kernels.Scale(1/values[to], row[:n], u.Row(to))
		}
		copy(v.Row(to), row[n:])
	}
	u, v = Transposed(u), Transposed(v)
	// Zero values leave columns of u to be completed.
	rank := n
	for rank > 0 && values[rank-1] == 0 {
		rank--
	}
	if rank < n {
		NewWorkspace[float64](p, 0).Orthonormalize(u.ColRange(rank, n), []Small{u.ColRange(0, rank)})
	}
	return u, values, v, nil
}

type jacobi struct {
	rows    Small
	squares []float64 // of the lengths of the columns of a
	zero    float64   // a square this small is rounding error
	tol     float64
}

func (j *jacobi) measure() {
	for i := range j.squares {
		col := j.rows.Row(i)[:j.rows.Rows]
		j.squares[i] = kernels.Dot(col, col)
	}
	j.zero = slices.Max(j.squares) * 0x1p-120
}

// sweep visits every pair of columns once, and reports whether any turned. Pairs
// of blocks of columns take turns as in a round-robin tournament, so that those of
// one round are independent.
func (j *jacobi) sweep(ctx context.Context, p *par.Pool) (bool, error) {
	const block = 16
	j.measure()
	n := j.rows.Rows
	blocks := (n + block - 1) / block
	turned := make([]bool, blocks)
	if n < 4*block {
		p = nil
	}
	for round := range blocks {
		if err := ctx.Err(); err != nil {
			return false, err
		}
		p.Run(blocks, func(x, _ int) {
			y := (round - x + blocks) % blocks
			if y < x {
				return
			}
			for a := x * block; a < min(n, (x+1)*block); a++ {
				for b := max(a+1, y*block); b < min(n, (y+1)*block); b++ {
					if j.rotate(a, b) {
						turned[x] = true
					}
				}
			}
		})
	}
	return slices.Contains(turned, true), nil
}

// rotate makes two columns orthogonal, and reports whether they were not.
func (j *jacobi) rotate(a, b int) bool {
	x, y, n := j.rows.Row(a), j.rows.Row(b), j.rows.Rows
	if min(j.squares[a], j.squares[b]) <= j.zero {
		return false
	}
	dot := kernels.Dot(x[:n], y[:n])
	if math.Abs(dot) <= j.tol*math.Sqrt(j.squares[a])*math.Sqrt(j.squares[b]) {
		return false
	}
	zeta := (j.squares[a] - j.squares[b]) / (2 * dot)
	tan := math.Copysign(1, zeta) / (math.Abs(zeta) + math.Sqrt(1+zeta*zeta))
	cos := 1 / math.Sqrt(1+tan*tan)
	kernels.Rot(cos, cos*tan, x, y)
	for _, c := range [...]struct {
		col    int
		change float64
	}{{a, tan * dot}, {b, -tan * dot}} {
		if j.squares[c.col] += c.change; j.squares[c.col] < -c.change { // cancellation
			col := j.rows.Row(c.col)[:n]
			j.squares[c.col] = kernels.Dot(col, col)
		}
	}
	return true
}
