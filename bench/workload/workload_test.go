package workload_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/bench/workload"
)

func ExampleNamed() {
	a, err := workload.Named("text:200x1000")
	if err != nil {
		panic(err)
	}
	fmt.Println(a.Dims())
	fmt.Printf("%.1f\n", mat.Norm(a, 2)*mat.Norm(a, 2)) // 200 rows of unit length
	// Output:
	// 200 1000
	// 200.0
}

func TestKindsRepeat(t *testing.T) {
	for _, kind := range []string{"text", "counts", "logcounts", "skewed", "decay", "images"} {
		for _, size := range []string{"1x1", "7x1", "1x7", "60x45"} {
			name := kind + ":" + size
			a, err := workload.Named(name)
			if err != nil {
				t.Fatal(err)
			}
			if b, _ := workload.Named(name); !mat.Equal(a, b) {
				t.Errorf("%s differs between calls, or holds a NaN", name)
			}
			if !mat.EqualApprox(a, workload.Float32(a), 1e-7) {
				t.Errorf("%s differs from its float32 form", name)
			}
			if kind != "decay" && mat.Min(a) < 0 {
				t.Errorf("%s has a negative entry", name)
			}
		}
	}
}

func TestBadNames(t *testing.T) {
	for _, name := range []string{"", "text", "text:5", "text:0x5", "text:5x5x5", "poems:5x5"} {
		if _, err := workload.Named(name); err == nil {
			t.Errorf("%q was accepted", name)
		}
	}
}

func TestSkewedRows(t *testing.T) {
	a := workload.Skewed(5000, 5000)
	lengths := make([]int, 5000)
	for i := range lengths {
		indices, _ := a.Row(i)
		lengths[i] = len(indices)
	}
	slices.Sort(lengths)
	if median, longest := lengths[2500], lengths[4999]; median > 3 || longest < 1000 {
		t.Errorf("the median row has %d entries and the longest %d", median, longest)
	}
}

func TestCorpusHasAWordForEachTerm(t *testing.T) {
	words := map[string]bool{}
	for _, text := range workload.Corpus(500, 300, 5) {
		for word := range strings.FieldsSeq(text) {
			words[word] = true
		}
	}
	if len(words) != 300 {
		t.Errorf("%d distinct words, want 300", len(words))
	}
}
