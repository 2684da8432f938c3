// Package par runs the short parallel steps of a solve.
//
// Sums are split by their size and never by the number of workers, and are
// reduced in a fixed order, so results have the same bits on any pool.
package par

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lowrank-go/lowrank/internal/mem"
)

// spinTime is how long an idle worker polls before it sleeps. Waking a thread
// costs as much as a typical step, so workers stay warm across short gaps.
const spinTime = 200 * time.Microsecond

// Pool is a set of workers owned by one goroutine, which counts as worker 0.
// A nil *Pool runs everything on the caller: tasks pass it to nested calls.
type Pool struct {
	workers int
	started int
	step    atomic.Pointer[step]
	wake    chan struct{} // one token for each sleeper that should look for work
	asleep  atomic.Int32
	exited  sync.WaitGroup
	scratch []byte // partial sums, kept between calls of Sum
}

// New returns a pool of the given size, or of GOMAXPROCS workers if that is
// not positive. Goroutines start with the first step that can use them.
func New(workers int) *Pool {
	if workers <= 0 {
		workers = runtime.GOMAXPROCS(0)
	}
	const most = 1 << 12 // each needs scratch, and no step has tasks for more
	return &Pool{workers: min(workers, most)}
}

// Workers returns the size of the pool.
func (p *Pool) Workers() int {
	if p == nil {
		return 1
	}
	return p.workers
}

// Close stops the workers and waits for them to exit.
func (p *Pool) Close() {
	if p == nil {
		return
	}
	mem.Give(p.scratch)
	if p.scratch = nil; p.started == 0 {
		return
	}
	p.step.Store(&step{})
	close(p.wake)
	p.exited.Wait()
	p.started = 0
}

// Run calls f for each task in [0, tasks) and returns when all are done. Tasks
// start in order. The worker number, below Workers, indexes private scratch.
func (p *Pool) Run(tasks int, f func(task, worker int)) { p.run(tasks, 1, f) }

// Range calls f on consecutive ranges that cover [0, n), each of grain items
// but the last. From one call to the next a worker tends to get the same share
// of [0, n), so rows stay in the cache of the core that last touched them.
func (p *Pool) Range(n, grain int, f func(lo, hi, worker int)) {
	grain = max(grain, 1)
	p.run((n+grain-1)/grain, p.Workers(), func(task, worker int) {
		f(task*grain, min(n, (task+1)*grain), worker)
	})
}

// Observe is told, unless it is nil, of every step that has tasks to share, which the
// caller then runs alone. Benchmarks set it, while no solve runs, to find what more cores
// would gain.
var Observe func(tasks int, took time.Duration)

func (p *Pool) run(tasks, queues int, f func(task, worker int)) {
	if Observe != nil && p != nil && tasks > 1 {
		defer func(start time.Time) { Observe(tasks, time.Since(start)) }(time.Now())
	}
	if tasks <= 1 || p.Workers() == 1 || Observe != nil {
		for i := range tasks {
			f(i, 0)
		}
		return
	}
	s := newStep(tasks, min(queues, tasks), f)
	p.step.Store(s)
	p.recruit(min(tasks, p.workers) - 1)
	s.work(0)
	for polls := 1; s.pending.Load() > 0; polls++ {
		if polls%pollsPerYield == 0 {
			runtime.Gosched()
		}
	}
}

// recruit starts or wakes workers so that n of them see the current step.
func (p *Pool) recruit(n int) {
	if p.started == 0 {
		p.wake = make(chan struct{}, p.workers)
	}
	asleep := min(n, int(p.asleep.Load()))
	if p.started >= n && asleep == 0 {
		return
	}
	for p.started < n {
		p.started++
		worker := p.started
		p.exited.Go(func() { p.serve(worker) })
	}
	for range asleep {
		select {
		case p.wake <- struct{}{}:
		default:
		}
	}
	// The runtime keeps the newest goroutine for this processor, and others take it only
	// after a sleep. An empty one in that place lets the workers go at once.
	go func() {}()
}

func (p *Pool) serve(worker int) {
	for s := p.step.Load(); s.f != nil; s = p.await(s) {
		s.work(worker)
	}
}

// pollsPerYield spaces out the yields that let other goroutines run when there
// are more workers than processors.
const pollsPerYield = 4096

// await returns the first step that it sees after last.
func (p *Pool) await(last *step) *step {
	start := time.Now()
	for polls := 1; ; polls++ {
		if s := p.step.Load(); s != last {
			return s
		}
		if polls%pollsPerYield != 0 {
			continue
		}
		if time.Since(start) < spinTime {
			runtime.Gosched()
			continue
		}
		p.asleep.Add(1)
		if p.step.Load() == last {
			<-p.wake
		}
		p.asleep.Add(-1)
		start = time.Now()
	}
}
