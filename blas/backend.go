package blas

import (
	gblas "gonum.org/v1/gonum/blas"

	"github.com/lowrank-go/lowrank/internal/backend"
	"github.com/lowrank-go/lowrank/kernels"
)

// BackendInfo says what does the arithmetic in this process.
type BackendInfo struct {
	// Name is what computes dense products and eigenproblems: "assembly",
	// "purego" if the portable tier is in use, or "netlib" under that build tag.
	Name string
	// Tier is the family of lowrank's own kernels. Under netlib they still do the
	// sparse products.
	Tier kernels.Tier
	// Library is OpenBLAS's account of its version and kernels, under netlib.
	Library string
}

// Backend returns the backend and the CPU tier in use.
func Backend() BackendInfo {
	tier := kernels.Active()
	switch {
	case backend.Linked:
		return BackendInfo{Name: "netlib", Tier: tier, Library: backend.Get().String()}
	case tier == kernels.Portable:
		return BackendInfo{Name: "purego", Tier: tier}
	}
	return BackendInfo{Name: "assembly", Tier: tier}
}

// String returns a phrase such as "assembly, avx2".
func (b BackendInfo) String() string {
	if b.Library != "" {
		return b.Name + " (" + b.Library + "), " + b.Tier.String()
	}
	return b.Name + ", " + b.Tier.String()
}

// linked computes a product in the linked library.
func (x product[T]) linked(l backend.Library) {
	whole := func(i0, i1, j0, j1 int) {
		if i0 < i1 && j0 < j1 {
			y := x.block(i0, i1, j0, j1)
			backend.Gemm(l, y.a.trans.gonum(), y.b.trans.gonum(), y.m, y.n, y.k,
				y.alpha, y.a.data, y.a.stride(), y.b.data, y.b.stride(), y.beta, y.c, y.ldc)
		}
	}
	if x.part == Full {
		whole(0, x.m, 0, x.n)
		return
	}

	// The diagonal crosses a square of rows [i0, i1) and columns [j0, j1).
	i0, i1 := min(max(-x.diagonal, 0), x.m), min(max(x.n-x.diagonal, 0), x.m)
	j0, j1, uplo := i0+x.diagonal, i1+x.diagonal, gblas.Upper
	if x.part == Upper {
		whole(0, i0, 0, x.n)
		whole(i0, i1, j1, x.n)
	} else {
		whole(i0, i1, 0, j0)
		whole(i1, x.m, 0, x.n)
		uplo = gblas.Lower
	}
	if i0 == i1 {
		return
	}
	y := x.block(i0, i1, j0, j1)
	if &y.a.data[0] == &y.b.data[0] && y.a.stride() == y.b.stride() {
		backend.Syrk(l, uplo, y.a.trans.gonum(), y.n, y.k, y.alpha, y.a.data, y.a.stride(), y.beta, y.c, y.ldc)
		return
	}
	// BLAS has no routine for one triangle of a product of two matrices.
	square := y
	square.part, square.beta, square.c, square.ldc = Full, 0, make([]T, y.n*y.n), y.n
	square.linked(l)
	y.merge(square.c, square.ldc)
}

// stride returns the distance between the rows of the matrix as it is stored.
func (f factor[T]) stride() int { return max(f.rs, f.cs) }

func (t Transpose) gonum() gblas.Transpose {
	if t {
		return gblas.Trans
	}
	return gblas.NoTrans
}
