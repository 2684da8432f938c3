package par

import "sync/atomic"

// A step is one parallel loop. A step with no function stops the workers.
type step struct {
	f       func(task, worker int)
	queues  []queue
	pending atomic.Int64
}

// A queue holds a range of tasks, fewer than 2^31, on a cache line of its own.
type queue struct {
	bounds atomic.Uint64 // the first task, and above it the end
	_      [56]byte
}

func newStep(tasks, queues int, f func(task, worker int)) *step {
	s := &step{f: f, queues: make([]queue, queues)}
	s.pending.Store(int64(tasks))
	for i := range s.queues {
		s.queues[i].bounds.Store(uint64(i*tasks/queues) | uint64((i+1)*tasks/queues)<<32)
	}
	return s
}

// work runs the worker's own queue from the front, and then what is left of the
// others from the back, away from their owners.
func (s *step) work(worker int) {
	done := int64(0)
	for i := range s.queues {
		q := &s.queues[(worker+i)%len(s.queues)]
		for task, ok := q.take(i == 0); ok; task, ok = q.take(i == 0) {
			s.f(task, worker)
			done++
		}
	}
	if done > 0 {
		s.pending.Add(-done)
	}
}

func (q *queue) take(front bool) (task int, ok bool) {
	for {
		bounds := q.bounds.Load()
		first, end := int(uint32(bounds)), int(bounds>>32)
		switch {
		case first == end:
			return 0, false
		case front && q.bounds.CompareAndSwap(bounds, bounds+1):
			return first, true
		case !front && q.bounds.CompareAndSwap(bounds, bounds-1<<32):
			return end - 1, true
		}
	}
}
