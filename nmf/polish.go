package nmf

import (
	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/kernels"
)

// polishScratch serves full Newton steps under the Kullback-Leibler loss.
type polishScratch[T kernels.Float] struct {
	system    system[T]
	exact     activeSet
	weighted  []T // some columns of the panel, times a/u²
	b, target []T
	change    []T // of u
}

// solve moves x to the optimum of the row: until a step gains no more than enough.
// Coordinate steps are cheapest, but crawl if features are alike.
func (p *poissonRow[T]) solve(floor T, x []T, enough float64) {
	const sweeps, steps = 40, 50
	if p.descend(floor, x, sweeps, 0, enough) {
		return
	}
	if k := len(x); p.polish == nil {
		p.polish = &polishScratch[T]{
			system: newSystem[T](workspace{}, k), weighted: make([]T, k*blockRows),
			b: make([]T, k), target: make([]T, k),
		}
	}
	for range steps {
		if p.newtonStep(floor, x) <= enough {
			return
		}
	}
}

// newtonStep moves x toward the non-negative optimum of the quadratic model of the
// loss, and returns step times slope. It damps the move as kernels.Newton does.
func (p *poissonRow[T]) newtonStep(floor T, x []T) (gain float64) {
	s, slope := p.polish, p.num
	p.mix(x)
	p.setHessian()
	kernels.Quotients(p.a, p.u, p.panel, slope)
	for j, v := range x {
		slope[j] -= p.terms[2*j] + p.terms[2*j+1]*v
		s.b[j] = slope[j] + kernels.Dot(x, s.system.gram.Row(j))
		if s.target[j] = v; v <= floor {
			s.target[j] = 0
		}
	}
	s.exact.solveExactly(s.system, s.b, s.target)
	step := s.target
	for j, v := range x {
		step[j] = max(floor, step[j]) - v
	}

	s.change = append(s.change[:0], p.u...)
	kernels.Mix(0, step, p.panel, s.change)
	p.mix(x)
	var fall T // the largest share that a fitted value would lose
	for i, d := range s.change {
		if p.a[i] > 0 && -d > fall*p.u[i] {
			fall = -d / p.u[i]
		}
	}
	if gain = float64(kernels.Dot(step, slope)); !(gain > 0) {
		return 0
	}
	for j, d := range step {
		x[j] = max(floor, x[j]+d/(1+fall))
	}
	return gain
}

// setHessian sets the system of p.polish to the second derivatives at p.u.
func (p *poissonRow[T]) setHessian() {
	s, n := p.polish, len(p.u)
	k, hessian := len(s.b), s.system.gram
	panel := blas.NewDense(k, n, p.panel[:k*n])
	clear(hessian.Data)
	for lo := 0; lo < n; lo += blockRows {
		hi := min(n, lo+blockRows)
		weighted := blas.NewDense(hi-lo, k, s.weighted[:(hi-lo)*k])
		kernels.Transpose(k, hi-lo, p.panel[lo:], n, weighted.Data, k)
		for i := range weighted.Rows {
			u := p.u[lo+i]
			kernels.Scale(p.a[lo+i]/u/u, weighted.Row(i), weighted.Row(i))
		}
		blas.Gemm(nil, blas.NoTrans, blas.NoTrans, 1, panel.ColRange(lo, hi), weighted, 1, hessian)
	}
	for j := range k {
		// A row with fewer non-zeros than features is linear in some directions. A
		// little more curvature lets the model follow those to a bound.
		diagonal := &hessian.Row(j)[j]
		*diagonal = *diagonal*T(1+256*operand.Eps[T]()) + p.terms[2*j+1]
	}
	s.system.setInverse()
}
