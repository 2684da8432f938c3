package pca

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/svd"
)

// reachShare returns the fewest triplets of a that hold a share of its squared norm.
func reachShare(ctx context.Context, a centered, share float64, opts svd.Options) (*svd.Result, error) {
	// The slack lets a share of 1 be reached at the rank. The estimate gets less,
	// so that its rounding cannot leave the answer short.
	slack := 32 * a.eps()
	k, err := enough(ctx, a, share*(1-slack), opts)
	if err != nil {
		return nil, err
	}
	res, err := svd.Truncated(ctx, a, k, opts)
	if res == nil {
		return nil, err
	}
	if k, _ = fewest(res.Shares(), share*(1-2*slack), a.eps()); k < len(res.Values) {
		first := func(d *mat.Dense) *mat.Dense { return mat.DenseCopyOf(d.Slice(0, d.RawMatrix().Rows, 0, k)) }
		res.U, res.V, res.Values, res.Residuals = first(res.U), first(res.V), res.Values[:k], res.Residuals[:k]
	}
	return res, err
}

// enough returns a number of triplets that holds the share, and is seldom far above
// the fewest. It needs only rough values, because those of any subspace are lower
// bounds. They come from the Gram matrix if that is cheap.
func enough(ctx context.Context, a centered, share float64, opts svd.Options) (int, error) {
	gram, err := a.gramShares(ctx, opts.Workers)
	if err != nil {
		return 0, err
	}
	rough := svd.Options{Method: svd.Randomized, Seed: opts.Seed, Workers: opts.Workers, Progress: opts.Progress}
	rows, cols := a.Dims()
	most := min(rows, cols)
	for k := min(most, 16); ; {
		job := fmt.Sprintf("a share of %.4g, which takes about %d components,", share, k)
		if err := mem.Check(job, 3*8*float64(rows+cols)*float64(k)); err != nil {
			return 0, err
		}
		shares, err := roughShares(ctx, a, gram, k, rough)
		if err != nil {
			return 0, err
		}
		if n, ok := fewest(shares, share, a.eps()); ok || k == most {
			return n, nil
		}
		k = min(most, max(k+k/2, guess(shares, share-floats.Sum(shares), most)))
	}
}

func roughShares(ctx context.Context, a, gram mat.Matrix, k int, opts svd.Options) ([]float64, error) {
	if gram != nil {
		a = gram
	}
	res, err := svd.Truncated(ctx, a, k, opts)
	if res == nil {
		return nil, err
	}
	if gram == nil {
		return res.Shares(), nil
	}
	return res.Values, nil
}

// fewest returns how many of the shares reach a total, or come before the first
// that is only rounding error. If neither happens it returns them all, and false.
func fewest(shares []float64, total, eps float64) (n int, ok bool) {
	sum := 0.0
	for i, share := range shares {
		if share <= (nullLevel*eps)*(nullLevel*eps)*shares[0] {
			return max(1, i), true
		}
		if sum += share; sum >= total {
			return i + 1, true
		}
	}
	return len(shares), false
}

// guess returns how many components would gain the missing share, with a margin,
// if the shares went on falling by the power law of their second half.
func guess(shares []float64, missing float64, most int) int {
	k := len(shares)
	last := shares[k-1]
	power := math.Log2(shares[k/2-1] / last)
	n := k
	for ; missing > 0 && n < min(most, 4*k); n++ {
		missing -= last * math.Pow(float64(k)/float64(n+1), power)
	}
	return n + n/8
}
