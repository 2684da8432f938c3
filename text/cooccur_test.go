package text

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/lowrank-go/lowrank/internal/testkit"
)

func pairsByLoops(texts, terms []string, opts WindowOptions) *mat.Dense {
	want := mat.NewDense(len(terms), len(terms), nil)
	for _, text := range texts {
		var ids []int
		for word := range strings.FieldsSeq(text) {
			if id := slices.Index(terms, word); id >= 0 {
				ids = append(ids, id)
			}
		}
		for p, a := range ids {
			for d := 1; d <= min(p, opts.Window); d++ {
				weight, b := float64(opts.Window+1-d)/float64(opts.Window), ids[p-d]
				if opts.Flat {
					weight = 1
				}
				want.Set(a, b, want.At(a, b)+weight)
				want.Set(b, a, want.At(b, a)+weight)
			}
		}
	}
	return want
}

func TestCooccur(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		texts := drawTexts(t)
		opts := WindowOptions{
			MinCount: 1, MaxTerms: rapid.IntRange(-1, 8).Draw(t, "terms"),
			Window: rapid.IntRange(1, 7).Draw(t, "window"), Flat: rapid.Bool().Draw(t, "flat"), Thin: 1,
		}
		c, err := Cooccur(t.Context(), Strings(texts...), opts)
		if err != nil {
			t.Fatal(err)
		}
		want := pairsByLoops(texts, c.Vocabulary.Terms(), opts)
		testkit.Near(t, mat.DenseCopyOf(c.Counts).RawMatrix().Data, want.RawMatrix().Data, 1e-3)
		if words := len(strings.Fields(strings.Join(texts, " "))); c.Words != words || c.Documents != len(texts) {
			t.Fatalf("%d words in %d documents, want %d in %d", c.Words, c.Documents, words, len(texts))
		}
	})
}

func setTempDir(t *testing.T, dir string) {
	t.Setenv("TMPDIR", dir)
	t.Setenv("TMP", dir)
}

func TestCooccurThroughAFile(t *testing.T) {
	dir := t.TempDir()
	setTempDir(t, dir)
	texts := generated(1500, 300)
	opts := WindowOptions{Window: 3, Flat: true, Thin: 1}
	c, err := cooccur(t.Context(), Strings(texts...), opts, 60000, 1)
	if err != nil {
		t.Fatal(err)
	}
	if !mat.Equal(c.Counts, pairsByLoops(texts, c.Vocabulary.Terms(), opts)) {
		t.Error("the counts are wrong")
	}
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("left behind %v, %v", left, err)
	}

	setTempDir(t, filepath.Join(dir, "absent"))
	if _, err := cooccur(t.Context(), Strings(texts...), opts, 0, 1); err == nil || !strings.Contains(err.Error(), "temporary file") {
		t.Errorf("with nowhere to write, got %v", err)
	}
}

func TestThinning(t *testing.T) {
	// Each word has half of the text, so a threshold of 1/32 keeps it one time in 4.
	const documents = 100000
	docs := Strings(slices.Repeat([]string{"ant bee"}, documents)...)
	c, err := Cooccur(t.Context(), docs, WindowOptions{Thin: 1.0 / 32})
	if err != nil {
		t.Fatal(err)
	}
	if got, want := c.Counts.At(0, 1), documents/16.0; math.Abs(got-want) > 4*math.Sqrt(want) {
		t.Errorf("%v pairs survive, want about %v", got, want)
	}
}
