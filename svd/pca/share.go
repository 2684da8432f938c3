package pca

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/svd"
)

// reachShare returns the fewest triplets of a that hold a share of its squared
// norm. It asks for more and more, at least half as many again each time, so that
// the last attempt is most of the cost.
func reachShare(ctx context.Context, a centered, share float64, opts svd.Options) (*svd.Result, error) {
	rows, cols := a.Dims()
	most := min(rows, cols)
	share *= 1 - 64*a.eps() // a share of 1 is reached at the rank, to within rounding
	a.keepGram()
	for k := 16; ; {
		if 2*k > most {
			k = most
		}
		res, err := svd.Truncated(ctx, a, k, opts)
		if res == nil {
			return nil, err
		}
		shares := res.Shares()
		sums := cumulative(shares)
		if enough, _ := slices.BinarySearch(sums, share); enough < k {
			return leading(res, enough+1), err
		}
		if res.Norm == 0 {
			return leading(res, 1), err
		}
		if floor := slices.IndexFunc(res.Values, func(v float64) bool { return v <= nullLevel*a.eps()*res.Values[0] }); floor > 0 {
			return leading(res, floor), err
		}
		if k == most || err != nil {
			return res, err
		}
		k = max(k+k/2, guess(shares, share-sums[k-1], most))
	}
}

// guess returns how many components would gain the missing share, with a margin,
// if the shares went on falling by the power law of their second half.
func guess(shares []float64, missing float64, most int) int {
	k := len(shares)
	last := shares[k-1]
	power := math.Log2(shares[k/2-1] / last)
	n := k
	for ; missing > 0 && n < min(most, 16*k); n++ {
		missing -= last * math.Pow(float64(k)/float64(n+1), power)
	}
	return n + n/8
}

func leading(res *svd.Result, k int) *svd.Result {
	first := func(d *mat.Dense) *mat.Dense { return mat.DenseCopyOf(d.Slice(0, d.RawMatrix().Rows, 0, k)) }
	res.U, res.V, res.Values, res.Residuals = first(res.U), first(res.V), res.Values[:k], res.Residuals[:k]
	return res
}
