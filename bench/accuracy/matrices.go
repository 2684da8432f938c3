package accuracy

import (
	_ "embed" // the tables
	"math"
	"math/rand/v2"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/lowrank-go/lowrank/blas/sparse"
)

// The tables are those of R's datasets package: Anderson's irises, as Fisher
// published them in 1936, and arrest rates of the US states in 1973.
var (
	//go:embed tables/iris.txt
	iris string
	//go:embed tables/usarrests.txt
	usArrests string
)

// investing counts 11 terms in the titles of nine books on investing.
const investing = `
	0 0 1 1 0 0 0 0 0    0 0 0 0 0 1 0 0 1    0 1 0 0 0 0 0 1 0    0 0 0 0 0 0 1 0 1
	1 0 0 0 0 1 0 0 0    1 1 1 1 1 1 1 1 1    1 0 1 0 0 0 0 0 0    0 0 0 0 0 0 1 0 1
	0 0 0 0 0 2 0 0 1    1 0 1 0 0 0 0 1 0    0 0 0 1 1 0 0 0 0`

// deerwester counts 12 terms in the nine titles of Deerwester and others (1990).
const deerwester = `
	1 0 0 1 0 0 0 0 0    1 0 1 0 0 0 0 0 0    1 1 0 0 0 0 0 0 0    0 1 1 0 1 0 0 0 0
	0 1 1 2 0 0 0 0 0    0 1 0 0 1 0 0 0 0    0 1 0 0 1 0 0 0 0    0 0 1 1 0 0 0 0 0
	0 1 0 0 0 0 0 0 1    0 0 0 0 0 1 1 1 0    0 0 0 0 0 0 1 1 1    0 0 0 0 0 0 0 1 1`

// must is for steps that cannot fail on the gallery's own data.
func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

type adder = func(i, j int, x float64)

func build(rows, cols int, fill func(add adder)) *sparse.CSR[float64] {
	b := sparse.NewBuilder[float64](rows, cols)
	fill(b.Add)
	return must(b.Build())
}

func tabulate(rows, cols int, entry func(i, j int) float64) *sparse.CSR[float64] {
	return build(rows, cols, func(add adder) {
		for i := range rows {
			for j := range cols {
				if x := entry(i, j); x != 0 {
					add(i, j, x)
				}
			}
		}
	})
}

func constant(rows, cols int, x float64) *sparse.CSR[float64] {
	return tabulate(rows, cols, func(_, _ int) float64 { return x })
}

// table reads a matrix from its entries, by rows.
func table(text string, cols int) *sparse.CSR[float64] {
	fields := strings.Fields(text)
	return tabulate(len(fields)/cols, cols, func(i, j int) float64 { return must(strconv.ParseFloat(fields[i*cols+j], 64)) })
}

func product(x, y mat.Matrix) *sparse.CSR[float64] {
	var p mat.Dense
	p.Mul(x, y)
	return tabulate(p.RawMatrix().Rows, p.RawMatrix().Cols, p.At)
}

// steps returns n values from first to last, evenly spaced.
func steps(n int, first, last float64) []float64 { return floats.Span(make([]float64, n), first, last) }

func diagonal(values []float64) *sparse.CSR[float64] {
	return build(len(values), len(values), func(add adder) {
		for i, s := range values {
			add(i, i, s)
		}
	})
}

// copies returns the block-diagonal matrix of n copies of block.
func copies(n int, block *sparse.CSR[float64]) *sparse.CSR[float64] {
	rows, cols := block.Dims()
	return build(n*rows, n*cols, func(add adder) {
		for c := range n {
			block.DoNonZero(func(i, j int, x float64) { add(c*rows+i, c*cols+j, x) })
		}
	})
}

// A source makes random matrices from a fixed seed.
type source struct{ *rand.Rand }

func newSource() source { return source{rand.New(rand.NewPCG(1, 2))} }

func (r source) gaussian(rows, cols int) *sparse.CSR[float64] {
	return tabulate(rows, cols, func(_, _ int) float64 { return r.NormFloat64() })
}

// scattered returns a matrix with that share of its entries in (0.5, 1.5).
func (r source) scattered(rows, cols int, density float64) *sparse.CSR[float64] {
	return tabulate(rows, cols, func(_, _ int) float64 {
		if r.Float64() >= density {
			return 0
		}
		return 0.5 + r.Float64()
	})
}

// withValues returns a sparse matrix of any size with the given singular values.
// Each pair of singular vectors lies on four rows and four columns, which it
// shares with three other pairs. Rows and cols are multiples of four.
func (r source) withValues(rows, cols int, values []float64) *sparse.CSR[float64] {
	row, col, place := r.Perm(rows), r.Perm(cols), r.Perm(min(rows, cols))
	// Entry (i, j) of the reflector I - 2ww', for the unit vector w = (1, 2, 3, 4)/sqrt(30).
	reflector := func(i, j int) float64 {
		x := -float64((i+1)*(j+1)) / 15
		if i == j {
			x++
		}
		return x
	}
	return build(rows, cols, func(add adder) {
		for t, s := range values {
			block, t := place[t]&^3, place[t]&3
			for i := range 4 {
				for j := range 4 {
					add(row[block+i], col[block+j], s*reflector(i, t)*reflector(j, 3-t))
				}
			}
		}
	})
}

// denseValues returns the singular values as gonum's dense SVD gives them.
func denseValues(a mat.Matrix) []float64 {
	var dense mat.SVD
	if !dense.Factorize(a, mat.SVDNone) {
		panic("accuracy: gonum's SVD failed on the gallery")
	}
	return dense.Values(nil)
}

// prepared returns x centred, and if asked scaled to unit variance.
func prepared(x mat.Matrix, standardize bool) *mat.Dense {
	d := mat.DenseCopyOf(x)
	centre(d)
	for j := range d.RawMatrix().Cols {
		col := mat.Col(nil, j, d)
		if sd := stat.StdDev(col, nil); standardize && sd > 0 {
			d.SetCol(j, floats.ScaleTo(col, 1/sd, col))
		}
	}
	return d
}

// badProblems returns the inputs that every solver must refuse.
func badProblems(r source) []problem {
	good := r.scattered(12, 9, 0.8)
	return []problem{
		{name: "bad NaN", a: spoilt(good, math.NaN()), k: 2, bad: true},
		{name: "bad infinity", a: spoilt(good, math.Inf(1)), k: 2, bad: true},
		{name: "bad k of -1", a: good, k: -1, bad: true},
		{name: "bad k past the shorter side", a: good, k: 10, bad: true},
	}
}

// spoilt returns a with one entry set to x.
func spoilt(a mat.Matrix, x float64) *sparse.CSR[float64] {
	d := mat.DenseCopyOf(a)
	d.Set(7, 4, x)
	return tabulate(d.RawMatrix().Rows, d.RawMatrix().Cols, d.At)
}
