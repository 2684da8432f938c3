package wordvec

import (
	"math"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/blas/sparse"
)

// ppmi returns the positive entries of
//
//	ln(n(w, c) / (n(w) P(c))) - ln(shift),  P(c) = n(c)^smoothing / Σ n(c')^smoothing,
//
// where n(w) is the sum of a row of the symmetric counts. It takes over their arrays.
func ppmi(pool *blas.Pool, counts *sparse.CSR[float32], smoothing, shift float64) (*sparse.CSR[float32], error) {
	const grain = 64
	n, _ := counts.Dims()
	totals, rarity := make([]float64, n), make([]float64, n)
	pool.Range(n, grain, func(lo, hi, _ int) {
		for w := lo; w < hi; w++ {
			_, row := counts.Row(w)
			total := 0.0
			for _, count := range row {
				total += float64(count)
			}
			totals[w], rarity[w] = total, math.Pow(total, -smoothing)
		}
	})
	smoothed := 0.0
	for _, r := range rarity {
		smoothed += 1 / r
	}

	kept := make([]int, n+1)
	pool.Range(n, grain, func(lo, hi, _ int) {
		for w := lo; w < hi; w++ {
			contexts, row := counts.Row(w)
			scale, end := smoothed/(totals[w]*shift), 0
			for p, c := range contexts {
				if ratio := float64(row[p]) * rarity[c] * scale; ratio > 1 {
					contexts[end], row[end] = c, float32(math.Log(ratio))
					end++
				}
			}
			kept[w+1] = end
		}
	})
	indptr, indices, values := counts.Raw()
	for w := range n {
		copy(indices[kept[w]:], indices[indptr[w]:][:kept[w+1]])
		copy(values[kept[w]:], values[indptr[w]:][:kept[w+1]])
		kept[w+1] += kept[w]
	}
	return sparse.NewCSR(n, n, kept, indices[:kept[n]], values[:kept[n]])
}
