package roofline_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/lowrank-go/lowrank/bench/roofline"
	"github.com/lowrank-go/lowrank/internal/testkit"
)

func Example() {
	for p := range roofline.New(256).Measure(0, 200*time.Millisecond) {
		fmt.Printf("%-9s %5.1f GFLOP/s, %3.0f%% of its bound\n", p.Name, p.Flops/p.Time.Seconds()/1e9, 100*p.Share)
	}
}

func TestSharesFollowFromTheLimits(t *testing.T) {
	probe := roofline.New(1)
	testkit.EachTier(t, func(t *testing.T) {
		points := map[string]roofline.Point{}
		for p := range probe.Measure(1, 0) {
			points[p.Name] = p
		}
		peak, memory := points["peak"], points["memory"]
		for _, name := range []string{"gemm", "syrk", "skinny", "skinny-t", "sparse", "sparse-t"} {
			p := points[name]
			want := float64(peak.Time) / float64(p.Time) * p.Flops / peak.Flops
			if p.MemoryBound {
				want = float64(memory.Time) / float64(p.Time) * p.Bytes / memory.Bytes
			}
			if !(want > 0 && math.Abs(p.Share/want-1) < 1e-9) {
				t.Errorf("%s has a share of %v, want %v", name, p.Share, want)
			}
		}
	})
}
