package bench_test

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/klauspost/compress/gzip"
	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/bench/workload"
	"github.com/lowrank-go/lowrank/blas/sparse"
	"github.com/lowrank-go/lowrank/internal/matfile"
)

// A fileCase is a workload in a file format.
type fileCase struct{ format, matrix string }

func (c fileCase) String() string { return fmt.Sprintf("format=%s/matrix=%s", c.format, c.matrix) }

var fileWriters = map[string]func(io.Writer, mat.Matrix) error{
	"npy": matfile.WriteNPY,
	"csv": func(w io.Writer, a mat.Matrix) error { return matfile.WriteCSV(w, &matfile.Matrix{Data: a}) },
	"mtx": writeMarket,
	"mtx.gz": func(w io.Writer, a mat.Matrix) error {
		z := gzip.NewWriter(w)
		return errors.Join(writeMarket(z, a), z.Close())
	},
	"triplets": func(w io.Writer, a mat.Matrix) error {
		buffered := bufio.NewWriter(w)
		fmt.Fprintln(buffered, "row,column,value")
		a.(mat.NonZeroDoer).DoNonZero(func(i, j int, v float64) { fmt.Fprintf(buffered, "%d,%d,%v\n", i, j, v) })
		return buffered.Flush()
	},
}

func writeMarket(w io.Writer, a mat.Matrix) error {
	return sparse.WriteMatrixMarket(w, a.(*sparse.CSR[float64]))
}

// encode returns the workload and its file, whose length sets the benchmark's MB/s.
func (c fileCase) encode(b *testing.B) (mat.Matrix, []byte) {
	a, err := workload.Named(c.matrix)
	if err != nil {
		b.Fatal(err)
	}
	var file bytes.Buffer
	if err := fileWriters[c.format](&file, a); err != nil {
		b.Fatal(err)
	}
	b.SetBytes(int64(file.Len()))
	b.ReportAllocs()
	return a, file.Bytes()
}

// BenchmarkRead goes from a file in the page cache to a matrix, as the command does.
func BenchmarkRead(b *testing.B) {
	for _, c := range []fileCase{
		{"mtx", "counts:4000x16000"},
		{"mtx", "logcounts:4000x16000"},
		{"mtx.gz", "counts:4000x16000"},
		{"triplets", "counts:4000x16000"},
		{"csv", "decay:150x4"},
		{"csv", "decay:50000x100"},
		{"csv", "counts:2000x16000"},
		{"npy", "decay:50000x100"},
	} {
		b.Run(c.String(), func(b *testing.B) {
			_, file := c.encode(b)
			path := filepath.Join(b.TempDir(), "matrix")
			if err := os.WriteFile(path, file, 0o666); err != nil {
				b.Fatal(err)
			}
			var opts matfile.Options
			if c.format == "triplets" {
				opts.Triplets = []string{"row", "column", "value"}
			}
			for b.Loop() {
				if _, err := matfile.Read(path, opts); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// BenchmarkWrite times the formatting alone.
func BenchmarkWrite(b *testing.B) {
	for _, c := range []fileCase{{"csv", "decay:50000x100"}, {"mtx", "logcounts:4000x16000"}} {
		b.Run(c.String(), func(b *testing.B) {
			a, _ := c.encode(b)
			for b.Loop() {
				if err := fileWriters[c.format](io.Discard, a); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
