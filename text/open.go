package text

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/lowrank-go/lowrank/internal/chunk"
	"github.com/lowrank-go/lowrank/internal/fileio"
)

// A Format is a way to keep documents in a file.
type Format string

const (
	// Auto goes by the file's extension. Failing that, it is JSON or CSV if the file
	// starts like it, CSV if a field is named, and otherwise Lines.
	Auto Format = ""
	// Lines has a document on each line. Blank lines are empty documents, so that
	// ids are line numbers.
	Lines Format = "lines"
	// JSON has an object for each document, as JSON Lines or in an array.
	JSON Format = "jsonl"
	// CSV has a header and a row for each document. Commas, semicolons, tabs or bars
	// separate the fields, which may be quoted.
	CSV Format = "csv"
	// Tabs is CSV with tabs, in which a quotation mark is a character like any other.
	Tabs Format = "tabs"
)

// FileOptions adjust [Open]. The zero value gives the defaults.
type FileOptions struct {
	Format Format
	// Fields names the parts of a record. The file must then have records, and they
	// must have those parts.
	Fields Fields
	// Usual stands in for "text" and "id" where Fields leaves them open. Unlike
	// Fields, it also suits a corpus that has no records.
	Usual Fields
	// Encoding is a name such as "windows-1252". The default is UTF-8. A byte-order
	// mark overrides it.
	Encoding string
	// Progress, if not nil, is told how much has been read of the total, which is
	// negative if it is not known. The units are bytes, or for a folder files. Calls
	// do not overlap, but may come from another goroutine.
	Progress func(done, total int64)
}

// Open returns the corpus in a file, in standard input if path is "-", or in a
// folder. Files may be packed with gzip, bzip2 or zstd. Nothing is read until the
// corpus is ranged over, and then only a few documents are held at a time. JSON
// Lines are read a little ahead, on other goroutines.
//
// In a folder, each file at any depth is a document whose id is its path there.
// If its extension or opts gives it a format, it is instead read as a corpus, where
// the third document has the id "path:3" unless it has its own. Links are followed,
// and hidden files and folders are skipped.
func Open(path string, opts FileOptions) Corpus {
	return func(yield func(Document, error) bool) {
		read := readFile
		if info, err := os.Stat(path); err == nil && info.IsDir() && path != fileio.Stdin {
			read = readFolder
		}
		err := read(path, opts, func(doc Document) error {
			if !yield(doc, nil) {
				return errStopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(Document{}, err)
		}
	}
}

// errStopped unwinds a reader whose consumer wants no more.
var errStopped = errors.New("stopped")

// sniffBytes is how far into a file its format and its header are looked for.
const sniffBytes = 64 << 10

// withText calls read on the contents of a file as UTF-8, and names the file in
// any error.
func withText(path string, opts FileOptions, read func(io.Reader) error) error {
	f, err := fileio.Open(path, opts.Progress)
	if err != nil {
		return err
	}
	defer f.Close()
	r, err := fileio.Text(f, opts.Encoding)
	if err != nil {
		return err
	}
	if err := read(r); err != nil {
		return fmt.Errorf("%s: %w", fileio.DisplayName(path), err)
	}
	return nil
}

func readFile(path string, opts FileOptions, emit func(Document) error) error {
	return withText(path, opts, func(r io.Reader) error { return readDocuments(r, path, opts, emit) })
}

func readDocuments(r io.Reader, name string, opts FileOptions, emit func(Document) error) error {
	head := make([]byte, sniffBytes)
	n, err := chunk.Fill(r, head)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if head = head[:n]; isBinary(head) {
		return errBinary
	}
	r = io.MultiReader(bytes.NewReader(head), r)
	format, wanted := cmp.Or(opts.Format, formatOf(name)), opts.slots()
	switch {
	case opts.Format == Auto && jsonStart.Match(head):
		format = JSON
	case format == Auto && (opts.Fields.named() || startsWithHeader(head, wanted)):
		format = CSV
	}
	switch format {
	case Auto, Lines:
		if opts.Fields.named() {
			return errors.New("a field is named, but lines of text have none")
		}
		return readLines(r, func(line string) error { return emit(Document{Text: line}) })
	case JSON:
		return readJSON(r, head, wanted, emit)
	case CSV, Tabs:
		return readTable(r, head, format, wanted, emit)
	}
	return fmt.Errorf("unknown format %q", format)
}

var jsonStart = regexp.MustCompile(`^\s*(\[\s*)?\{\s*"[^"]*"\s*:`)

// formatOf returns the format that the extension of a file gives, or Auto.
func formatOf(name string) Format {
	ext := filepath.Ext(name)
	switch strings.ToLower(ext) {
	case ".gz", ".bz2", ".zst", ".zstd":
		return formatOf(strings.TrimSuffix(name, ext))
	case ".jsonl", ".ndjson", ".json":
		return JSON
	case ".csv", ".tsv":
		return CSV
	}
	return Auto
}

// isBinary allows the stray zero bytes that real text has.
func isBinary(data []byte) bool { return bytes.Count(data, []byte{0}) > 1+len(data)/1000 }

var errBinary = errors.New("this is not text, or it is UTF-16 without a byte-order mark: then name its encoding")

// readLines calls emit for each line, however it ends and however long it is.
func readLines(r io.Reader, emit func(string) error) error {
	buffered := bufio.NewReaderSize(r, sniffBytes)
	for n := 0; ; {
		text, err := buffered.ReadString('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		} else if text == "" {
			return nil
		}
		for line := range strings.SplitSeq(strings.TrimRight(text, "\r\n"), "\r") {
			if n++; !utf8.ValidString(line) {
				return fmt.Errorf("line %d: %w", n, fileio.ErrNotUTF8)
			}
			if err := emit(line); err != nil {
				return err
			}
		}
	}
}
