package matfile

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/internal/npy"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/internal/table"
)

func array[T npy.Number](data []T, shape ...int) string {
	var b strings.Builder
	if err := npy.Write(&b, data, shape...); err != nil {
		panic(err)
	}
	return b.String()
}

func ints(data ...int) string { return array(data, len(data)) }

func fortran(array string) string { return strings.Replace(array, "False", "True ", 1) }

// npz returns an archive of names and arrays. A later name replaces an earlier.
func npz(members ...string) string {
	arrays := map[string]string{}
	for pair := range slices.Chunk(members, 2) {
		arrays[pair[0]] = pair[1]
	}
	var b strings.Builder
	z := zip.NewWriter(&b)
	for _, name := range slices.Sorted(maps.Keys(arrays)) {
		w, _ := z.CreateHeader(&zip.FileHeader{Name: name + ".npy"})
		_, _ = io.WriteString(w, arrays[name])
	}
	_ = z.Close()
	return b.String()
}

func scipyFile(format string, members ...string) string {
	name := strings.Replace(array([]uint8(format), 3), "'<u1', 'fortran_order': False, 'shape': (3,)", "'|S3', 'fortran_order': False, 'shape': (  )", 1)
	return npz(append([]string{"format", name, "shape", ints(2, 4)}, members...)...)
}

func gzipped(text string) string {
	var b strings.Builder
	w := gzip.NewWriter(&b)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return b.String()
}

// read writes the files to a folder, and returns the matrix at path there as CSV,
// or else the error.
func read(t *testing.T, path string, opts Options, files ...string) string {
	t.Chdir(t.TempDir())
	for file := range slices.Chunk(files, 2) {
		if err := os.WriteFile(file[0], []byte(file[1]), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	var b strings.Builder
	m, err := Read(path, opts)
	if err == nil {
		err = WriteCSV(&b, m)
	}
	if err != nil {
		return err.Error()
	}
	return b.String()
}

const (
	twoByFour = ",1,2,3,4\n1,1,0,2,0\n2,0,3,0,4\n"
	market    = "%%MatrixMarket matrix coordinate real general\n2 4 4\n1 1 1\n1 3 2\n2 2 3\n2 4 4\n"
)

var (
	byRows = array([]float64{1, 0, 2, 0, 0, 3, 0, 4}, 2, 4)
	csr    = []string{"indptr", ints(0, 2, 4), "indices", ints(2, 0, 1, 3), "data", ints(2, 1, 3, 4)}
	blocks = []string{"indptr", ints(0, 2), "indices", ints(1, 0), "data", array([]int{2, 0, 0, 4, 1, 0, 0, 3}, 2, 2, 2)}
)

var formats = map[string]struct{ file, want string }{
	"coordinates":   {market, twoByFour},
	"array":         {"%%MatrixMarket matrix array real general\n2 4\n1\n0\n0\n3\n2\n0\n0\n4\n", twoByFour},
	"old Macintosh": {"1,0,2,0\r0,3,0,4", twoByFour},
	"npy":           {byRows, twoByFour},
	"fortran":       {fortran(array([]float32{1, 0, 0, 3, 2, 0, 0, 4}, 2, 4)), twoByFour},
	"savez":         {npz("x", byRows, "y", ints(1, 2)), twoByFour},
	"csr":           {scipyFile("csr", csr...), twoByFour},
	"csc":           {scipyFile("csc", "indptr", ints(0, 1, 2, 3, 4), "indices", ints(0, 1, 0, 1), "data", array([]float32{1, 3, 2, 4}, 4)), twoByFour},
	"coo":           {scipyFile("coo", "row", ints(1, 0, 0, 1, 1), "col", ints(3, 0, 2, 1, 3), "data", ints(1, 1, 2, 3, 3)), twoByFour},
	"coords":        {scipyFile("coo", "coords", array([]int{0, 0, 1, 1, 0, 2, 1, 3}, 2, 4), "data", ints(1, 2, 3, 4)), twoByFour},
	"dia":           {scipyFile("dia", "offsets", ints(0, 2, math.MinInt), "data", array([]int{1, 3, 9, 9, 9, 9, 2, 4, 9, 9, 9, 9}, 3, 4)), twoByFour},
	"bsr":           {scipyFile("bsr", blocks...), twoByFour},
	"bsr, fortran":  {scipyFile("bsr", append(blocks[:4:4], "data", fortran(array([]int{2, 1, 0, 0, 0, 0, 4, 3}, 2, 2, 2)))...), twoByFour},

	"empty":        {"", "empty"},
	"vector":       {ints(1, 2), "not two-dimensional"},
	"two arrays":   {npz("x", byRows, "y", byRows), `choose one of ["x" "y"] with --array`},
	"other zip":    {npz("x", "1,2,3,4,5,6,7"), "not an .npz"},
	"workbook":     {strings.ReplaceAll(npz("[Content_Types]", ""), ".npy", ".xml"), "workbook"},
	"hdf5":         {"\x89HDF\r\n", "HDF5"},
	"cut short":    {scipyFile("csr", csr...)[:300], "damaged"},
	"flipped bit":  {strings.Replace(npz("x", byRows), "\x08\x40", "\x09\x40", 1), "checksum"},
	"lil":          {scipyFile("lil", csr...), `"lil"`},
	"no indptr":    {scipyFile("csr", csr[2:]...), `"indptr" is missing`},
	"outside":      {scipyFile("csr", append(csr, "indices", ints(0, 4, 1, 3))...), "column index 4"},
	"wide index":   {scipyFile("csr", append(csr, "indices", ints(0, math.MaxInt, 1, 3))...), "ind"},
	"absurd":       {scipyFile("csr", append(csr, "shape", ints(math.MaxInt, 2))...), "past the limit"},
	"flat blocks":  {scipyFile("bsr", csr...), "3 dimensions"},
	"block indptr": {scipyFile("bsr", append(blocks, "indptr", ints(0, 3))...), "indptr ends at 3"},
}

func TestFormats(t *testing.T) {
	for name, c := range formats {
		for _, file := range []string{c.file, gzipped(c.file)} {
			if got := read(t, "f", Options{}, "f", file); !strings.Contains(got, c.want) {
				t.Errorf("%s: got %q, want %q", name, got, c.want)
			}
		}
	}
}

func TestOptions(t *testing.T) {
	for _, c := range []struct {
		opts       Options
		file, more string
		want       string
	}{
		{Options{Array: "y"}, npz("x", ints(1), "y", byRows), "", twoByFour},
		{Options{Triplets: []string{"1", "2"}}, market, "", "are for tables"},
		{Options{Triplets: []string{"u", "f", "r"}}, "u,f,r\n7,b,1\n7,a,2\n7,a,2\n3,b,5\n", "", "u,b,a\n\"7\",1,4\n\"3\",5,0\n"},
		{Options{Triplets: []string{"f", "u"}}, "u,f\n7,b\n7,a\n3,b\n", "", "f,7,3\nb,1,1\na,1,0\n"},
		{Options{RowLabels: "l.txt"}, market, "\ufeffSmith, J.\r\n\r\n=1+1\r\n", ",1,2,3,4\n\"Smith, J.\",1,0,2,0\n'=1+1,0,3,0,4\n"},
		{Options{RowLabels: "l.txt"}, market, "a\n", "l.txt: the number of labels is 1, but that of rows is 2"},
		{Options{RowLabels: "l.txt"}, market, "a\n\xe9\n", "l.txt: line 2: the text is not UTF-8"},
		{Options{RowLabels: "l.csv"}, market, "cell,type\na,T\nb,B\n", "cell,1,2,3,4\na,1,0,2,0\nb,"},
		{Options{RowLabels: "l.csv"}, market, "\"\",\"x\"\n\"1\",\"a\"\n\"2\",\"b\"\n", "x,1,2,3,4\na,1,0,2,0\nb,"},
		{Options{RowLabels: "l.csv"}, market, ",0\n0,a\n1,b\n", "\na,1,0,2,0\nb,"},
		{Options{Table: table.Options{Columns: []string{"2-4"}, Exclude: []string{"3"}}}, byRows, "", ",2,4\n1,0,0\n2,3,4\n"},
		{Options{Table: table.Options{Exclude: []string{"B", "d"}}, ColLabels: "l.txt"}, market, "a\nb\nc\nd", ",a,c\n1,1,2\n2,0,0\n"},
		{Options{Table: table.Options{Exclude: []string{"1-4"}}}, market, "", "leaves no column"},
		{Options{Table: table.Options{Exclude: []string{"9"}}, Triplets: []string{"u", "f"}}, "u,f\na,9\na,8\nb,8\n", "", "u,8\na,1\nb,1\n"},
		{Options{Table: table.Options{Exclude: []string{"1"}}, Triplets: []string{"u", "f"}}, "u,f\na,9\na,8\n", "", `no column "1"`},
		{Options{ColLabels: "l.txt", Transpose: true}, market, "a\nb\nc\nd", ",1,2\na,1,0\nb,0,3\nc,2,0\nd,0,4\n"},
	} {
		if got := read(t, "f", c.opts, "f", c.file, "l.txt", c.more, "l.csv", c.more); !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %q, want %q", c.opts, got, c.want)
		}
	}
}

func TestTenX(t *testing.T) {
	const want = "barcode,CD4,CD4-1\nAA,1,0\nAC,0,3\nAG,2,0\nAT,0,4\n"
	const barcodes, features = "AA\nAC\nAG\nAT\n", "E1\tCD4\tGene Expression\nE2\tCD4\tAntibody Capture\n"
	for _, c := range []struct {
		files []string
		want  string
	}{
		{[]string{"matrix.mtx", market, "genes.tsv", "E1\tCD4\nE2\tCD4\n", "barcodes.tsv", barcodes}, want},
		{[]string{"a_matrix.mtx.gz", gzipped(market), "a_features.tsv.gz", gzipped(features), "a_barcodes.tsv.gz", gzipped(barcodes)}, want},
		{[]string{"matrix.mtx", market, "features.tsv", features}, "no barcodes.tsv"},
		{[]string{"matrix.mtx", market, "features.tsv", features, "barcodes.tsv", "AA\n"}, "labels is 1, but that of cells is 4"},
		{[]string{"a_matrix.mtx", market, "b_matrix.mtx", market}, "one sample"},
	} {
		if got := read(t, ".", Options{}, c.files...); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.files[0], got, c.want)
		}
	}
}

func TestSpreadsheetSafe(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "+A1": "'+A1", "-2+3": "'-2+3", "@SUM(A1)": "'@SUM(A1)", "\t=1": "'\t=1", "-Inf": "'-Inf",
		"-1.5": "-1.5", "a=b": "a=b", "<script>": "<script>", "": "",
	} {
		if got := SpreadsheetSafe(text); got != want {
			t.Errorf("%q becomes %q, want %q", text, got, want)
		}
	}
}

func TestWriteNPY(t *testing.T) {
	a := mat.NewDense(2, 3, []float64{1, 2, 3, 4, 5, 6})
	for want, view := range map[string]mat.Matrix{
		array([]float64{1, 2, 3, 4, 5, 6}, 2, 3): a,
		array([]float64{1, 4, 2, 5, 3, 6}, 3, 2): a.T(),
		array([]float64{2, 3, 5, 6}, 2, 2):       a.Slice(0, 2, 1, 3),
		array([]float64{2, 5}, 2):                a.ColView(1),
	} {
		var got bytes.Buffer
		if err := WriteNPY(&got, view); err != nil || got.String() != want {
			t.Errorf("%v is written as %q, %v", mat.Formatted(view), &got, err)
		}
	}
}

func TestExplain(t *testing.T) {
	m := Matrix{Cols: Axis{Labels: []string{"x", "y"}}}
	for want, err := range map[string]error{
		`row 3, column 2 ("y") is -1, but entries must be non-negative`: &operand.CellError{Row: 2, Col: 1, Value: -1, Want: "non-negative"},
		`column 2 ("y") is odd`: &operand.LineError{Index: 1, Problem: "is odd"},
		`row 2 is odd`:          &operand.LineError{IsRow: true, Index: 1, Problem: "is odd"},
	} {
		if got := m.Explain(fmt.Errorf("nmf: %w", err)).Error(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if !errors.Is(m.Explain(io.EOF), io.EOF) {
		t.Error("another error was changed")
	}
}

func TestTimes(t *testing.T) {
	for labels, want := range map[string]string{
		"2024-03-01|2024-03-02":            "2024-03-01 2024-03-02",
		"01.03.2024|02.03.2024":            "2024-03-01 2024-03-02",
		"3/1/2024|3/13/2024":               "2024-03-01 2024-03-13",
		"01/03/2024|13/03/2024":            "2024-03-01 2024-03-13",
		"11/01/2024|12/01/2024|01/02/2024": "2024-01-11 2024-01-12 2024-02-01",
		"1 Mar 2024|2 May 2024":            "2024-03-01 2024-05-02",
		"2024-03-01 09:30:00-05:00":        "2024-03-01",
		"01/03/2024|02/03/2024":            "",
		"2024-03-01|soon":                  "",
	} {
		var got []string
		for _, date := range (Axis{Labels: strings.Split(labels, "|")}).Times() {
			got = append(got, date.Format(time.DateOnly))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", labels, got, want)
		}
	}
}

// FuzzSparse varies the arrays of scipy's formats, since a change to the bytes of
// an archive would only break its checksum.
func FuzzSparse(f *testing.F) {
	for format := range uint8(5) {
		f.Add(format, []byte{2, 4}, []byte{0, 1, 2}, []byte{0, 1, 1}, []byte{3, 1, 2})
		f.Add(format, []byte{2, 2}, []byte{0, 1, 2}, []byte{0, 1}, []byte{2, 1, 1})
	}
	f.Fuzz(func(t *testing.T, format uint8, shape, first, second, sides []byte) {
		signed := func(raw []byte) string { return strings.Replace(array(raw, len(raw)), "u1", "i1", 1) }
		var h npy.Header
		for _, side := range sides[:min(len(sides), []int{1, 1, 1, 2, 3}[format%5])] {
			h.Shape = append(h.Shape, int(side%16))
		}
		checkReadable(t, scipyFile([]string{"csr", "csc", "coo", "dia", "bsr"}[format%5], "shape", signed(shape),
			"indptr", signed(first), "row", signed(first), "offsets", signed(first), "indices", signed(second), "col", signed(second),
			"data", array(slices.Repeat([]int{1}, h.Len()), h.Shape...)), Options{})
	})
}

func FuzzRead(f *testing.F) {
	for _, c := range formats {
		f.Add(c.file, "a,\"b\"\nc,d\n")
	}
	f.Fuzz(func(t *testing.T, file, labels string) {
		path := filepath.Join(t.TempDir(), "labels.csv")
		if err := os.WriteFile(path, []byte(labels), 0o666); err != nil {
			t.Fatal(err)
		}
		checkReadable(t, file, Options{RowLabels: path})
	})
}

// checkReadable requires that a file is refused, or gives a matrix that can be written.
func checkReadable(t *testing.T, file string, opts Options) {
	path := filepath.Join(t.TempDir(), "f")
	if err := os.WriteFile(path, []byte(file), 0o666); err != nil {
		t.Fatal(err)
	}
	m, err := Read(path, opts)
	if err != nil {
		return
	}
	if rows, cols := m.Data.Dims(); max(rows, cols) < 1000 {
		var b bytes.Buffer
		if err := WriteCSV(&b, m); err != nil || bytes.Count(b.Bytes(), []byte{'\n'}) <= rows {
			t.Fatalf("%d rows are written as %q, %v", rows, &b, err)
		}
	}
}
