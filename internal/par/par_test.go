package par_test

import (
	"math"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lowrank-go/lowrank/internal/par"
)

func TestEveryItemOnce(t *testing.T) {
	for _, p := range []*par.Pool{nil, par.New(1), par.New(2), par.New(7)} {
		for n := range 200 {
			visits, busy := make([]int, n), make([]atomic.Bool, p.Workers())
			p.Range(n, 1+n%7, func(lo, hi, worker int) {
				if busy[worker].Swap(true) {
					t.Error("two tasks have one worker number")
				}
				for i := lo; i < hi; i++ {
					visits[i]++
				}
				busy[worker].Store(false)
			})
			p.Run(n, func(task, _ int) { visits[task]++ })
			for i, v := range visits {
				if v != 2 {
					t.Fatalf("%d workers visited item %d of %d %d times in two loops", p.Workers(), i, n, v)
				}
			}
			if n%50 == 0 {
				p.Close() // a closed pool starts again
			}
		}
		p.Close()
	}
}

func TestSleepersWake(t *testing.T) {
	p := par.New(2)
	defer p.Close()
	for range 3 {
		// Neither task can end unless another worker runs the other.
		meet := make(chan struct{})
		p.Run(2, func(int, int) {
			select {
			case meet <- struct{}{}:
			case <-meet:
			case <-time.After(time.Minute):
				t.Error("the second worker never came")
			}
		})
		time.Sleep(2 * time.Millisecond)
	}
}

func TestSumHasTheSameBits(t *testing.T) {
	const n = 100_000
	var first [2]float64
	for i, p := range []*par.Pool{nil, par.New(1), par.New(2), par.New(7)} {
		sum := [2]float64{math.NaN(), math.NaN()}
		par.Sum(p, sum[:], n, 100, func(acc []float64, lo, hi, _ int) {
			for i := lo; i < hi; i++ {
				acc[0] += 1 / float64(i+1)
				acc[1] += float64(i)
			}
		})
		p.Close()
		if i == 0 {
			first = sum
		}
		if sum != first || sum[1] != n*(n-1)/2 {
			t.Errorf("%d workers got %v, and none got %v", p.Workers(), sum, first)
		}
	}
}
