// Package roofline measures the two limits of a machine, its rate of multiply-adds
// and its memory bandwidth, and how close each main kernel comes to the one that
// bounds it.
package roofline

import (
	"iter"
	"time"

	"github.com/lowrank-go/lowrank/bench/workload"
	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/blas/sparse"
	"github.com/lowrank-go/lowrank/kernels"
)

// A Point is the fastest of several runs of one routine.
type Point struct {
	Name string
	Runs int
	Time time.Duration
	// Flops counts the operations of a run, and Bytes the least that it must move.
	Flops, Bytes float64
	// Share is the least time that the machine's limits allow, over Time.
	Share float64
	// MemoryBound reports whether that least time is set by the bandwidth.
	MemoryBound bool
}

// A Probe holds the operands that measurements run on.
type Probe struct {
	tall   blas.Dense[float64]
	sparse *sparse.CSR[float64]
}

const (
	tallCols = 500
	width    = 8 // of a solver's blocks
)

// New returns a probe whose dense operand takes that many megabytes, which must be
// several times the last-level cache for the bandwidth to be that of memory.
func New(megabytes int) *Probe {
	rows := max(1, megabytes) << 20 / (8 * tallCols)
	return &Probe{ones[float64](rows, tallCols), workload.Text(rows, rows/2)}
}

// ones returns a matrix whose pages are all mapped, and distinct.
func ones[T kernels.Float](rows, cols int) blas.Dense[T] {
	d := blas.NewDense[T](rows, cols, nil)
	for i := range d.Data {
		d.Data[i] = 1
	}
	return d
}

// Measure yields the points "peak" and "memory", which are the limits in float64,
// and then one for each kernel. It runs each for about the given time, on the
// active tier.
func (p *Probe) Measure(workers int, each time.Duration) iter.Seq[Point] {
	return func(yield func(Point) bool) {
		pool := blas.NewPool(workers)
		defer pool.Close()
		peak, memory := peakRoutine(pool).time(each), p.read(pool).time(each)
		peak.Share, memory.Share, memory.MemoryBound = 1, 1, true
		if !yield(peak) || !yield(memory) {
			return
		}
		for _, r := range p.routines(pool) {
			point := r.time(each)
			computing := r.flops / peak.Flops * peak.Time.Seconds()
			if r.single && kernels.Active() != kernels.Portable {
				computing /= 2 // a vector holds twice as many
			}
			moving := r.bytes / memory.Bytes * memory.Time.Seconds()
			point.Share, point.MemoryBound = max(computing, moving)/point.Time.Seconds(), moving > computing
			if !yield(point) {
				return
			}
		}
	}
}

type routine struct {
	name         string
	flops, bytes float64
	single       bool // it works in float32
	run          func()
}

func (r routine) time(total time.Duration) Point {
	p := Point{Name: r.name, Flops: r.flops, Bytes: r.bytes}
	for begin := time.Now(); p.Runs < 2 || time.Since(begin) < total; p.Runs++ {
		start := time.Now()
		r.run()
		// A coarse clock may see no time pass.
		if took := max(time.Since(start), 1); p.Runs == 0 || took < p.Time {
			p.Time = took
		}
	}
	return p
}

func peakRoutine(pool *blas.Pool) routine {
	const rounds, tasksEach = 1 << 17, 16
	tasks := tasksEach * pool.Workers()
	return routine{name: "peak", flops: float64(tasks) * multiplyAdd(rounds), run: func() {
		pool.Run(tasks, func(_, _ int) { multiplyAdd(rounds) })
	}}
}

// read streams through the dense operand, two places at a time.
func (p *Probe) read(pool *blas.Pool) routine {
	x, half := p.tall.Data, len(p.tall.Data)/2
	return routine{name: "memory", bytes: 8 * float64(len(x)), run: func() {
		pool.Range(half, 1<<16, func(lo, hi, _ int) { kernels.Dot(x[lo:hi], x[half+lo:]) })
	}}
}

func (p *Probe) routines(pool *blas.Pool) []routine {
	a, s := p.tall, p.sparse
	docs, terms := s.Dims()
	order := min(1536, a.Rows)
	long, short, gram := ones[float64](a.Rows, width), ones[float64](a.Cols, width), ones[float64](a.Cols, a.Cols)
	byTerm, panel := ones[float64](terms, width), a.RowRange(0, min(a.Rows, 8192))

	dense := func(name string, run func()) routine {
		return routine{name: name, flops: 2 * width * float64(len(a.Data)), bytes: 8 * float64(len(a.Data)+len(long.Data)), run: run}
	}
	scattered := func(name string, run func()) routine {
		return routine{name: name, flops: 2 * width * float64(s.NNZ()), bytes: 12*float64(s.NNZ()) + 8*width*float64(docs+terms), run: run}
	}
	return []routine{
		square[float64]("gemm", pool, order),
		square[float32]("gemm32", pool, order),
		{name: "syrk", flops: float64(len(panel.Data)) * (tallCols + 1), bytes: 8 * float64(len(panel.Data)), run: func() {
			blas.Syrk(pool, blas.Upper, blas.Trans, 1, panel, 0, gram)
		}},
		dense("skinny", func() { blas.Gemm(pool, blas.NoTrans, blas.NoTrans, 1, a, gram.ColRange(0, width), 0, long) }),
		dense("skinny-t", func() { blas.Gemm(pool, blas.Trans, blas.NoTrans, 1, a, long, 0, short) }),
		scattered("sparse", func() { s.Mul(pool, long, byTerm) }),
		scattered("sparse-t", func() { s.MulTrans(pool, byTerm, long) }),
	}
}

func square[T kernels.Float](name string, pool *blas.Pool, order int) routine {
	a, c, n := ones[T](order, order), ones[T](order, order), float64(order)
	_, single := any(T(0)).(float32)
	size := map[bool]float64{false: 8, true: 4}[single]
	return routine{name: name, flops: 2 * n * n * n, bytes: 2 * size * n * n, single: single, run: func() {
		blas.Gemm(pool, blas.NoTrans, blas.NoTrans, 1, a, a, 0, c)
	}}
}
