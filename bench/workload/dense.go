package workload

import (
	"math"
	"math/bits"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Decay returns a Gaussian matrix with column j scaled by 1/sqrt(j), times a
// random rotation. Its singular values fall as a power law.
func Decay(rows, cols int) *mat.Dense {
	r := newRand()
	// Rounds of plane rotations of random pairs mix all the columns in n log n.
	var pairs []int
	for range bits.Len(uint(cols)) {
		pairs = append(pairs, r.Perm(cols)[:cols&^1]...)
	}
	a := mat.NewDense(rows, cols, nil)
	for i := range rows {
		row := a.RawRowView(i)
		for j := range row {
			row[j] = r.NormFloat64() / math.Sqrt(float64(j+1))
		}
		for p := 0; p < len(pairs); p += 2 {
			x, y := &row[pairs[p]], &row[pairs[p+1]]
			*x, *y = 0.8**x+0.6**y, 0.8**y-0.6**x
		}
	}
	return a
}

// Images returns a square grey picture in each row: overlapping blobs from a
// shared stock, with noise, clipped to [0, 1].
func Images(images, pixels int) *mat.Dense {
	const stock, perImage = 300, 12
	r := newRand()
	side := int(math.Ceil(math.Sqrt(float64(pixels))))
	blobs := mat.NewDense(stock, pixels, nil)
	for b := range stock {
		x, y := r.Float64(), r.Float64()
		width, height := 0.02+0.2*r.Float64(), 0.02+0.2*r.Float64()
		for j := range pixels {
			dx, dy := (float64(j%side)/float64(side)-x)/width, (float64(j/side)/float64(side)-y)/height
			blobs.Set(b, j, math.Exp(-dx*dx-dy*dy))
		}
	}
	a, blob := mat.NewDense(images, pixels, nil), zipf(r, stock, 10)
	for i := range images {
		row := a.RawRowView(i)
		for range perImage {
			floats.AddScaled(row, r.Float64(), blobs.RawRowView(blob()))
		}
		for j, v := range row {
			row[j] = min(1, max(0, v*(1+0.3*r.NormFloat64())-0.02))
		}
	}
	return a
}
