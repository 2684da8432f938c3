package svd

import (
	"math"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/orth"
	"github.com/lowrank-go/lowrank/internal/par"
)

// signTie is how near, relatively, an entry must be to the largest to count as
// tied with it. Without it rounding would pick the sign of a symmetric vector.
const signTie = 1e-4

// fixSigns negates pairs of columns of u and v so that, in each column of v, the
// first entry that ties with the largest in magnitude is positive.
func fixSigns(p *par.Pool, u, v blas.Dense[float64]) {
	k := v.Cols
	grain := max(64, 1<<12/k)
	peaks := blas.NewDense[float64](mem.CeilDiv(v.Rows, grain), k, nil) // of each range of rows
	p.Range(v.Rows, grain, func(lo, hi, _ int) {
		for j := range k {
			peaks.Row(lo / grain)[j] = peak(v.Slice(lo, hi, j, j+1))
		}
	})

	signs := make([]float64, k)
	for j := range signs {
		least := 0.0
		for r := range peaks.Rows {
			least = max(least, (1-signTie)*peaks.At(r, j))
		}
		i := 0
		for peaks.At(i/grain, j) < least {
			i += grain
		}
		for math.Abs(v.At(i, j)) < least {
			i++
		}
		signs[j] = math.Copysign(1, v.At(i, j))
	}
	orth.ScaleColumns(p, u, signs)
	orth.ScaleColumns(p, v, signs)
}

// peak returns the largest magnitude in a column. Magnitudes are in the order of
// their bits, which can be compared without a branch.
func peak(column blas.Dense[float64]) float64 {
	var most uint64
	for i := 0; i < len(column.Data); i += column.Stride {
		most = max(most, math.Float64bits(column.Data[i])<<1)
	}
	return math.Float64frombits(most >> 1)
}
