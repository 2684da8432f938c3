package sparse_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/blas/sparse"
)

func ExampleReadMatrixMarket() {
	a, err := sparse.ReadMatrixMarket(strings.NewReader(`%%MatrixMarket matrix coordinate real symmetric
2 2 2
1 1 4
2 1 -0.5
`))
	if err != nil {
		log.Fatal(err)
	}
	if err := sparse.WriteMatrixMarket(os.Stdout, a); err != nil {
		log.Fatal(err)
	}
	// Output:
	// %%MatrixMarket matrix coordinate real general
	// 2 2 3
	// 1 1 4
	// 1 2 -0.5
	// 2 1 -0.5
}

const (
	marketBanner  = "%%MatrixMarket matrix "
	marketGeneral = marketBanner + "coordinate real general\n"
)

var marketFiles = []struct{ text, want string }{
	{marketGeneral + "2 3 3\n1 3 1.5\n1 1 -2\n2 2 3e2", "[-2 0 1.5; 0 300 0]"},
	{marketGeneral + "2 2 4\n2 1 1\n1 1 2\n2 1 4\n1 2 0\n", "[2 0; 5 0]"},
	{marketGeneral + "2 2 4\n2 2 1\n1 1 2\n2 1 4\n2 2 1\n", "[2 0; 4 2]"},
	{marketGeneral + "1 2 0\n", "[0 0]"},
	{marketGeneral + "1 3 3\n1 1 1.5D+01\n1e+00 2 nan\n1 3 -Inf\n", "[15 NaN -Inf]"},
	{marketGeneral + "1 1 1\n1 1 18446744073709551616\n", "[1.8446744073709552e+19]"},
	{"\ufeff %MatrixMarket MATRIX Coordinate Integer General\r\n\r\n %" + strings.Repeat("c", 9000) + "\r\n 1\t2 1\r\n\r\n% c\r\n  1   2\t7 \r\n", "[0 7]"},
	{marketBanner + "coordinate pattern symmetric\n2 2 2\n2 1\n2 2\n", "[0 1; 1 1]"},
	{marketBanner + "coordinate real hermitian\n3 3 2\n1 2 3\n3 1 4\n", "[0 3 4; 3 0 0; 4 0 0]"},
	{marketBanner + "coordinate real skew-symmetric\n2 2 1\n2 1 3\n", "[0 -3; 3 0]"},
	{marketBanner + "array real general\n2 3\n1\n2\n3\n0\n5\n6\n", "[1 3 5; 2 0 6]"},
	{marketBanner + "array integer symmetric\n2 2\n1\n2\n3\n", "[1 2; 2 3]"},
	{marketBanner + "array real skew-symmetric\n3 3\n1\n2\n3\n", "[0 -1 -2; 1 0 -3; 2 3 0]"},
	{"%%MatrixMarket vector coordinate real general\n3 1\n2 5\n", "[0; 5; 0]"},
	{"%%MatrixMarket vector array real general\n2\n4\n5\n", "[4; 5]"},

	{"", "empty"},
	{"1 1 1\n", "line 1: the banner begins"},
	{marketBanner + "array real", "line 1: the banner needs"},
	{marketBanner + "coordinate complex general\n", "complex"},
	{marketBanner + "array pattern general\n", "pattern"},
	{marketBanner + "coordinate real odd\n", `symmetry is "odd"`},
	{marketGeneral + "% c\n", "ends before"},
	{marketGeneral + "2 2\n", "line 2: the size line"},
	{marketGeneral + "2 -2 1\n", "line 2: the number of columns"},
	{marketGeneral + "34359738368 2 1\n1 1 1\n", "past the limit"},
	{marketGeneral + "2000000000 2 1\n1 1 1\n", "past the limit"},
	{marketGeneral + "9 9 9000000000000000000\n", "of memory"},
	{marketBanner + "array real general\n4294967296 4294967296\n", "of memory"},
	{marketBanner + "array real general\n0 2000000000\n", "past the limit"},
	{marketBanner + "coordinate real symmetric\n2 3 0\n", "cannot be symmetric"},
	{marketBanner + "coordinate real symmetric\n2 2 2\n1 2 3\n2 1 3\n", "both (1, 2) and (2, 1)"},
	{marketGeneral + "2 2 1\n3 1 1\n", `line 3: the row is "3"`},
	{marketGeneral + "2 2 1\n1 0 1\n", `line 3: the column is "0"`},
	{marketGeneral + "2 2 1\n18446744073709551617 1 1\n", "line 3: the row"},
	{marketGeneral + "2 2 1\n1 1.5\n", "line 3: an entry must give"},
	{marketGeneral + "2 2 1\n1 1 1 0\n", "line 3: an entry must give"},
	{marketGeneral + "2 2 1\n1 1 1,5\n", `line 3: the value "1,5" is not a number`},
	{marketGeneral + "2 2 1\n1 1 1e310\n", "too large"},
	{marketGeneral + "2 2 2\n1 1 1\n", "ends after 1 of the 2"},
	{marketGeneral + "2 2 1\n1 1 1\n\n2 2 1\n", "line 5: there are more"},
}

func TestReadMatrixMarket(t *testing.T) {
	for _, c := range marketFiles {
		a, err := sparse.ReadMatrixMarket(strings.NewReader(c.text))
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%.17g", mat.Formatted(a, mat.FormatMATLAB()))
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%.200q: got %s, want %s", c.text, got, c.want)
		}
	}
}

// largeMarket returns a matrix with empty rows, and its file of many blocks.
func largeMarket(t *testing.T) (*sparse.CSR[float64], string) {
	rng := rand.New(rand.NewPCG(1, 2))
	b := sparse.NewBuilder[float64](40_000, 300)
	for range 60_000 {
		b.Add(rng.IntN(40_000), rng.IntN(300), rng.NormFloat64())
	}
	a, err := b.Build()
	var text strings.Builder
	if err := errors.Join(err, sparse.WriteMatrixMarket(&text, a)); err != nil {
		t.Fatal(err)
	}
	return a, text.String()
}

func TestMatrixMarketInAnyOrder(t *testing.T) {
	want, text := largeMarket(t)
	lines := slices.Collect(strings.Lines(text))
	entries := lines[2:]
	for _, reorder := range []func(){
		func() {},
		func() { rand.New(rand.NewPCG(3, 4)).Shuffle(len(entries), reflect.Swapper(entries)) },
		func() { // by column
			var columns [301][]string
			for _, line := range entries {
				j, _ := strconv.Atoi(strings.Fields(line)[1])
				columns[j] = append(columns[j], line)
			}
			copy(entries, slices.Concat(columns[:]...))
		},
	} {
		reorder()
		got, err := sparse.ReadMatrixMarket(strings.NewReader(strings.Join(lines, "")))
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("the matrix does not read back: %v", err)
		}
	}

	entries[50_000], entries[20_000] = "late\n", "early\n"
	if _, err := sparse.ReadMatrixMarket(strings.NewReader(strings.Join(lines, ""))); !strings.Contains(fmt.Sprint(err), "line 20003:") {
		t.Errorf("got %v, want the first bad line", err)
	}
}

func TestMatrixMarketPassesOnReadErrors(t *testing.T) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, marketGeneral+"1 1 1\n1 1 0."+strings.Repeat("1", 9000))
	_ = w.Close()
	r, err := gzip.NewReader(bytes.NewReader(packed.Bytes()[:packed.Len()-4]))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := sparse.ReadMatrixMarket(r); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v from a truncated stream", err)
	}
}

func FuzzReadMatrixMarket(f *testing.F) {
	for _, c := range marketFiles {
		f.Add(c.text[:min(len(c.text), 200)])
	}
	slow := regexp.MustCompile(`(^|\D)0*[1-9]\d{5,8}(\D|$)`) // sizes that are allowed, but large
	f.Fuzz(func(t *testing.T, text string) {
		if slow.MatchString(text) {
			t.Skip()
		}
		a, err := sparse.ReadMatrixMarket(strings.NewReader(text))
		if err != nil {
			return
		}
		var first, second strings.Builder
		_ = sparse.WriteMatrixMarket(&first, a)
		if a, err = sparse.ReadMatrixMarket(strings.NewReader(first.String())); err != nil {
			t.Fatal(err)
		}
		if _ = sparse.WriteMatrixMarket(&second, a); first.String() != second.String() {
			t.Fatalf("%q reads back as %q", &first, &second)
		}
	})
}
