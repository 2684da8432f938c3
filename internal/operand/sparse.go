package operand

import (
	"context"
	"math"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/blas/sparse"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/internal/spmm"
	"github.com/lowrank-go/lowrank/kernels"
)

type sparseOp[T kernels.Float] struct {
	Matrix[T]
	flipped   *spmm.Sliced[T]
	panels    spmm.Panels[T] // in place of flipped
	scattered bool           // the iteration did without flipped, so the last wide product does too
}

func (s *sparseOp[T]) Entries() int { return s.Sparse.NNZ() }

func (s *sparseOp[T]) Mul(p *par.Pool, t blas.Transpose, dst, x blas.Dense[T]) error {
	if !s.stored(t) {
		s.Sparse.Mul(p, dst, x)
		return nil
	}
	if s.panels != nil {
		s.panels.MulTrans(p, dst, x)
		return nil
	}
	if s.scattered = s.scattered || s.scatters(x.Cols); s.scattered && s.flipped == nil {
		s.Sparse.MulTrans(p, dst, x)
		return nil
	}
	s.flip(p).Mul(p, dst, x)
	return nil
}

func (s *sparseOp[T]) parts() *spmm.CSR[T] {
	a := new(spmm.CSR[T])
	a.Rows, a.Cols = s.Sparse.Dims()
	a.Indptr, a.Indices, a.Values = s.Sparse.Raw()
	return a
}

func (s *sparseOp[T]) flip(p *par.Pool) *spmm.Sliced[T] {
	if s.flipped == nil {
		s.flipped = s.parts().SlicedTranspose(p)
	}
	return s.flipped
}

func (s *sparseOp[T]) Release() {
	s.panels.Release()
	s.panels = nil
	if s.flipped != nil {
		s.flipped.Release()
		s.flipped = nil
	}
}

// Refine makes the transposed copy, whose long rows are summed pairwise. A scatter
// adds a column's terms one after another, which float32 cannot always bear.
func (s *sparseOp[T]) Refine(p *par.Pool) {
	if Single[T]() && s.panels == nil {
		s.flip(p)
	}
}

func (s *sparseOp[T]) Coarsen(p *par.Pool, _ blas.Transpose, width int) Op[float32] {
	twin := &sparseOp[float32]{Transposed: s.Transposed}
	if s.scattered = s.scatters(width); !s.scattered {
		s.flip(p)
	}
	p.Run(2, func(task, _ int) {
		if task == 0 {
			twin.Sparse = sparse.Convert[float32](s.Sparse)
		} else if s.flipped != nil {
			twin.flipped = s.flipped.Rounded()
		}
	})
	return twin
}

// scatters reports whether to add the stored rows into blocks of that width rather
// than make a transposed copy. The copy repays itself in a dozen products. A large
// matrix gets narrow blocks only at the smallest k, which take fewer. Nor does it pay
// if the sums stay in the cache and cost little to keep for each task.
func (s *sparseOp[T]) scatters(width int) bool {
	const large = 40000
	maxBytes := 1 << 20
	if kernels.Active() == kernels.AVX512 {
		maxBytes *= 2 // its CPUs have larger second-level caches
	}
	rows, cols := s.Sparse.Dims()
	few := width <= 4 && s.Entries() >= large
	cached := cols <= min(rows, maxBytes/width/mem.SizeOf[T]()) && s.Entries() >= 128*cols
	return s.flipped == nil && (few || cached)
}

func (s *sparseOp[T]) Fuses(t blas.Transpose, width int) bool {
	if s.stored(t) {
		return s.flipped == nil && !s.scatters(width) && s.panelCount() > 1
	}
	return s.scatters(width)
}

// panelCount returns how many panels suit the stored matrix. Each needs enough entries
// for a task, and to repay its partial sum. Both copies must stay in the cache.
func (s *sparseOp[T]) panelCount() int {
	const least, most = 1 << 15, 1 << 18
	rows, _ := s.Sparse.Dims()
	count := 1
	for s.Entries() <= most && s.Entries()/(2*count) >= max(least, 32*rows) {
		count *= 2
	}
	return count
}

func (s *sparseOp[T]) MulGram(p *par.Pool, t blas.Transpose, dst, x blas.Dense[T]) {
	if s.stored(t) {
		if s.panels == nil {
			s.panels = s.parts().Panels(p, s.panelCount())
		}
		s.panels.MulGram(p, dst, x)
		return
	}
	s.scattered = true
	s.parts().MulGram(p, dst, x)
}

// GramCost is small for many short rows over few columns, as in a table of
// indicators.
func (s *sparseOp[T]) GramCost(t blas.Transpose) float64 {
	const maxCols = 1024 // the sums stay in the cache
	rows, cols := s.Sparse.Dims()
	if bool(s.stored(t)) || cols > maxCols {
		return math.Inf(1)
	}
	indptr, _, _ := s.Sparse.Raw()
	pairs := 4 * float64(cols*cols)
	for i := range rows {
		n := float64(indptr[i+1] - indptr[i])
		pairs += n * n / 2
	}
	return 3 * pairs / float64(indptr[rows]+1)
}

// Gram sums the products of each row's pairs of entries.
func (s *sparseOp[T]) Gram(ctx context.Context, p *par.Pool, _ blas.Transpose, dst blas.Dense[T]) error {
	s.scattered = true
	a := s.Sparse
	rows, n := a.Dims()
	sums := mem.Make[float64](n * n) // the lower triangle
	par.Sum(p, sums, rows, par.Grain(rows, max(1<<14, n*n)/(a.NNZ()/rows+1)), func(acc []float64, lo, hi, _ int) {
		for i := lo; i < hi && (i%1024 != 0 || ctx.Err() == nil); i++ {
			indices, values := a.Row(i)
			values = values[:len(indices)]
			for q, j := range indices {
				v, row := float64(values[q]), acc[int(j)*n:]
				for r, l := range indices[:q+1] {
					row[l] += v * float64(values[r])
				}
			}
		}
	})
	for i := range n {
		for j, v := range sums[i*n:][:i+1] {
			dst.Data[i*n+j], dst.Data[j*n+i] = T(v), T(v)
		}
	}
	return ctx.Err()
}
