package matfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/blas/sparse"
	"github.com/lowrank-go/lowrank/internal/fileio"
	"github.com/lowrank-go/lowrank/internal/mem"
	"github.com/lowrank-go/lowrank/internal/mtx"
	"github.com/lowrank-go/lowrank/internal/npy"
	"github.com/lowrank-go/lowrank/internal/table"
)

// Options say how to read a matrix. The zero value suits most files.
type Options struct {
	// Table is for CSV and its relatives, but its Columns and Exclude serve any input.
	Table table.Options
	// Triplets names the two or three columns of a long table: row, column, value.
	Triplets []string
	// Array names the member of an .npz file to read.
	Array string
	// Encoding is that of text with no byte-order mark. The default is UTF-8.
	Encoding string
	// RowLabels and ColLabels name files with a label on each line.
	RowLabels, ColLabels string
	// Transpose swaps rows and columns, after all else.
	Transpose bool
	// Progress, if not nil, is called as for fileio.Open.
	Progress func(done, total int64)
}

// Inputs returns the files that Read opens.
func Inputs(path string, opts Options) []string {
	if files, err := findTenX(path); err == nil {
		return []string{files.matrix, files.features, files.barcodes, opts.RowLabels, opts.ColLabels}
	}
	return []string{path, opts.RowLabels, opts.ColLabels}
}

// Read reads the matrix in a 10x Genomics folder, or in a file or fileio.Stdin,
// whose format it knows by content. Errors begin with the name of the file.
func Read(path string, opts Options) (*Matrix, error) {
	read := readFile
	if info, err := os.Stat(path); err == nil && info.IsDir() && path != fileio.Stdin {
		read = readTenX
	}
	m, err := read(path, opts)
	if err != nil {
		return nil, err
	}
	rows, cols := m.Data.Dims()
	if err := m.label(&m.Rows, rows, "row", opts.RowLabels, opts.Encoding); err != nil {
		return nil, err
	}
	if err := m.label(&m.Cols, cols, "column", opts.ColLabels, opts.Encoding); err != nil {
		return nil, err
	}
	if t := opts.Table; !m.tabular && len(t.Columns)+len(t.Exclude) > 0 {
		if err := m.chooseColumns(t.Columns, t.Exclude, len(opts.Triplets) == 0); err != nil {
			return nil, fmt.Errorf("%s: %w", fileio.DisplayName(path), err)
		}
	}
	if m.Missing > 0 {
		m.notef("empty cells: %d", m.Missing)
	}
	if opts.Transpose {
		m.Transpose()
		m.notef("transposed")
	}
	return m, nil
}

func (m *Matrix) notef(format string, args ...any) {
	m.Notes = append(m.Notes, fmt.Sprintf(format, args...))
}

func readFile(path string, opts Options) (*Matrix, error) {
	f, err := fileio.Open(path, opts.Progress)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	m, err := decode(f, opts)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", fileio.DisplayName(path), err)
	}
	return m, nil
}

// foreign lists formats that hold matrices but are not read, with the way out.
var foreign = []struct{ magic, message string }{
	{"\x89HDF", "this is an HDF5 file: export the matrix as Matrix Market, .npy or .npz"},
	{"PAR1", "this is a Parquet file: export it as CSV or .npy"},
	{"ARROW1", "this is an Arrow file: export it as CSV or .npy"},
	{"MATLAB 5.0", "this is a MATLAB file: export the matrix as CSV or Matrix Market"},
	{"MATLAB 7.3", "this is a MATLAB file: export the matrix as CSV or Matrix Market"},
	{"X\n\x00\x00", "this is an R data file: export the matrix with write.csv or Matrix::writeMM"},
	{"RDX3\n", "this is an R data file: export the matrix with write.csv or Matrix::writeMM"},
	{"\xd0\xcf\x11\xe0", errWorkbook.Error()},
	{"\xfd7zXZ", "the file is packed with xz: pipe it in from xz -dc"},
}

var errWorkbook = errors.New("this is a spreadsheet workbook: save the sheet as CSV")

func decode(f *fileio.File, opts Options) (*Matrix, error) {
	head, err := peek(f.Reader)
	if err != nil {
		return nil, err
	}
	for _, format := range foreign {
		if bytes.HasPrefix(head, []byte(format.magic)) {
			return nil, errors.New(format.message)
		}
	}
	switch {
	case len(head) == 0:
		return nil, errors.New("the file is empty")
	case len(head) > 262 && string(head[257:262]) == "ustar" && head[256] == 0:
		return nil, errors.New("this is a tar archive: unpack it first")
	case bytes.HasPrefix(head, []byte("PK\x03\x04")), bytes.HasPrefix(head, []byte("PK\x05\x06")):
		if err := opts.notTable("an .npz file"); err != nil {
			return nil, err
		}
		return readNPZ(f, opts.Array)
	case opts.Array != "":
		return nil, errors.New("--array is for .npz files, and this is not one")
	case bytes.HasPrefix(head, []byte(npy.Magic)):
		if err := opts.notTable("a .npy file"); err != nil {
			return nil, err
		}
		r, err := npy.NewReader(f, f.Size)
		if err != nil {
			return nil, err
		}
		return readDense(r)
	}
	return decodeText(f, opts)
}

func decodeText(f *fileio.File, opts Options) (*Matrix, error) {
	text, head, err := openText(f, opts.Encoding)
	if err != nil {
		return nil, err
	}
	market, array := mtx.Sniff(head)
	switch {
	case market:
		if err := opts.notTable("a Matrix Market file"); err != nil {
			return nil, err
		}
		return readMarket(text, array)
	case len(opts.Triplets) > 0:
		return readTriplets(text, f.Size, opts)
	}
	return readTable(text, f.Size, opts.Table)
}

// notTable refuses options that would be ignored.
func (o Options) notTable(what string) error {
	if len(o.Triplets)+len(o.Table.Labels) > 0 {
		return fmt.Errorf("--label-columns and --triplets are for tables, and this is %s", what)
	}
	return nil
}

func peek(r *bufio.Reader) ([]byte, error) {
	head, err := r.Peek(r.Size())
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return head, err
}

// openText returns the file as UTF-8 with newlines, and its first bytes.
func openText(f *fileio.File, encoding string) (text io.Reader, head []byte, err error) {
	if text, err = fileio.Text(f, encoding); err != nil {
		return nil, nil, err
	}
	buffered := bufio.NewReaderSize(text, 64<<10)
	if head, err = peek(buffered); bytes.Count(head, []byte{'\r'}) > 2*bytes.Count(head, []byte{'\n'}) {
		return fileio.ReturnsAsNewlines{Reader: buffered}, head, err
	}
	return buffered, head, err
}

func readMarket(r io.Reader, array bool) (*Matrix, error) {
	if !array {
		a, err := sparse.ReadMatrixMarket(r)
		return &Matrix{Data: a}, err
	}
	m, err := mtx.Read(r)
	if err != nil {
		return nil, fmt.Errorf("invalid Matrix Market: %w", err)
	}
	return &Matrix{Data: blas.NewDense(m.Cols, m.Rows, m.Values).T()}, nil
}

func readTable(r io.Reader, size int64, opts table.Options) (*Matrix, error) {
	t, err := table.Read(r, size, opts)
	if err != nil {
		return nil, err
	}
	m := &Matrix{Data: blas.NewDense(t.Rows, t.Cols, t.Values), Cols: Axis{Labels: t.Names}, Missing: t.Missing, Notes: t.Notes, tabular: true}
	if len(t.Fields) > 0 {
		m.Rows = Axis{Name: t.Fields[t.Key].Name, Labels: t.Fields[t.Key].Values, Fields: t.Fields}
	}
	return m, nil
}

func readTriplets(r io.Reader, size int64, opts Options) (*Matrix, error) {
	t, err := table.ReadTriplets(r, size, opts.Triplets, opts.Table)
	if err != nil {
		return nil, err
	}
	rows, cols := len(t.Rows.Values), len(t.Cols.Values)
	if err := mem.CheckSparse(int64(rows), int64(cols), int64(len(t.Values))); err != nil {
		return nil, err
	}
	// Entries that come row by row fall into the transpose already sorted.
	flip := slices.IsSorted(t.I)
	if flip {
		rows, cols, t.I, t.J = cols, rows, t.J, t.I
	}
	a, err := sparse.FromTriplets(rows, cols, t.I, t.J, t.Values)
	if err != nil {
		return nil, err
	}
	m := &Matrix{Data: a, Rows: axisOf(t.Rows), Cols: axisOf(t.Cols), Missing: t.Missing, Notes: t.Notes}
	if flip {
		m.Data = a.T()
	}
	if repeats := len(t.Values) - a.NNZ(); repeats > 0 {
		m.notef("repeated pairs summed: %d", repeats)
	}
	return m, nil
}

// axisOf returns the axis that the first of some fields labels.
func axisOf(fields ...Field) Axis {
	return Axis{Name: fields[0].Name, Labels: fields[0].Values, Fields: fields}
}
