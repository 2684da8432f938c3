package text

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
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
	// TextFields name the fields or columns, in any letter case, that are joined to
	// make the text. The default is "text".
	TextFields []string
	// IDField names the one that holds the id. The default is "id" if there is one.
	IDField string
	// Encoding is a name such as "windows-1252". The default is UTF-8. A byte-order
	// mark overrides it.
	Encoding string
	// Progress, if not nil, is told how much has been read of the total, which is
	// negative if it is not known. The units are bytes, or for a folder files.
	Progress func(done, total int64)
}

// Open returns the corpus in a file, in standard input if path is "-", or in a
// folder. Files may be packed with gzip, bzip2 or zstd. Nothing is read until the
// corpus is ranged over, and then only one document is held at a time.
//
// In a folder, each file at any depth is a document whose id is its path there.
// Hidden files and folders are skipped.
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
	format := opts.Format
	if format == Auto {
		format = detectFormat(name, head, opts.namesFields())
	}
	switch format {
	case Lines:
		if opts.namesFields() {
			return errors.New("a field is named, but lines of text have none")
		}
		return readLines(r, func(line string) error { return emit(Document{Text: line}) })
	case JSON:
		return readJSON(r, head, opts.fields(), emit)
	case CSV, Tabs:
		return readTable(r, head, format, opts.fields(), emit)
	}
	return fmt.Errorf("unknown format %q", format)
}

var (
	packedSuffix = regexp.MustCompile(`\.(gz|bz2|zst|zstd)$`)
	// Prose has spaces after its commas.
	tableStart = regexp.MustCompile(`(?i)^(([\w"]*[,;\t|])+"?text"?[,;\t|\r\n]|"?text"?[,;\t|][\w"])`)
	jsonStart  = regexp.MustCompile(`^\s*(\[\s*)?\{\s*"[^"]*"\s*:`)
)

func detectFormat(name string, head []byte, namesFields bool) Format {
	switch ext := filepath.Ext(packedSuffix.ReplaceAllString(strings.ToLower(name), "")); {
	case ext == ".jsonl" || ext == ".ndjson" || ext == ".json" || jsonStart.Match(head):
		return JSON
	case ext == ".csv" || ext == ".tsv" || namesFields || tableStart.Match(head):
		return CSV
	}
	return Lines
}

// isBinary allows the stray zero bytes that real text has.
func isBinary(data []byte) bool { return bytes.Count(data, []byte{0}) > 1+len(data)/1000 }

var errBinary = errors.New("this is not text, or it is UTF-16 without a byte-order mark: then name its encoding")

// readLines calls emit for each line, however it ends.
func readLines(r io.Reader, emit func(string) error) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, sniffBytes), math.MaxInt)
	lines.Split(new(lineSplitter).split)
	for n := 1; lines.Scan(); n++ {
		if !utf8.Valid(lines.Bytes()) {
			// A failed read leaves half a line, and is the cause to report.
			return cmp.Or(lines.Err(), fmt.Errorf("line %d: %w", n, fileio.ErrNotUTF8))
		}
		if err := emit(lines.Text()); err != nil {
			return err
		}
	}
	return lines.Err()
}

// A lineSplitter is bufio.ScanLines, but it also ends a line at a lone carriage
// return, and its time is linear in the length of a line.
type lineSplitter struct {
	searched int // bytes of the current line that hold no line end
}

func (s *lineSplitter) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := s.searched
	for end < len(data) && data[end] != '\n' && data[end] != '\r' {
		window := data[end:min(len(data), end+512)]
		for _, b := range []byte("\n\r") {
			if i := bytes.IndexByte(window, b); i >= 0 {
				window = window[:i]
			}
		}
		end += len(window)
	}
	if s.searched = end; len(data) == 0 || end+1 >= len(data) && !atEOF {
		return 0, nil, nil
	}
	s.searched = 0
	if bytes.HasPrefix(data[end:], []byte("\r\n")) {
		return end + 2, data[:end], nil
	}
	return min(end+1, len(data)), data[:end], nil
}

func readFolder(dir string, opts FileOptions, emit func(Document) error) error {
	if opts.Format != Auto || opts.namesFields() {
		return fmt.Errorf("%s is a folder, whose files are whole documents: it has no format and no fields", dir)
	}
	names, err := listFolder(dir)
	if err != nil {
		return fmt.Errorf("%s: %w", dir, err)
	}
	var data bytes.Buffer
	for i, name := range names {
		err := withText(dir+string(filepath.Separator)+name, FileOptions{Encoding: opts.Encoding}, func(r io.Reader) error {
			data.Reset()
			switch _, err := data.ReadFrom(r); {
			case err != nil:
				return err
			case isBinary(data.Bytes()):
				return errBinary
			case !utf8.Valid(data.Bytes()):
				return fileio.ErrNotUTF8
			}
			return emit(Document{name, data.String()})
		})
		if err != nil {
			return err
		}
		if opts.Progress != nil {
			opts.Progress(int64(i+1), int64(len(names)))
		}
	}
	return nil
}

// listFolder returns the paths of the documents below dir, in lexical order.
func listFolder(dir string) (names []string, err error) {
	folder := os.DirFS(dir)
	err = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		if strings.HasPrefix(entry.Name(), ".") || slices.Contains(systemFiles, strings.ToLower(entry.Name())) {
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		mode := entry.Type()
		if mode == fs.ModeSymlink {
			target, err := fs.Stat(folder, name)
			if err != nil {
				return err
			}
			mode = target.Mode()
		}
		if mode.IsRegular() {
			names = append(names, name)
		}
		return nil
	})
	return names, err
}

// systemFiles are hidden by the systems that leave them in folders.
var systemFiles = []string{"thumbs.db", "desktop.ini", "__macosx"}

// ReadStopWords returns the entries of a file of stop words, for
// [Analyzer.StopWords]. Spaces, commas or line breaks separate them, and # or |
// starts a comment. Encoding is as in [FileOptions].
func ReadStopWords(path, encoding string) ([]string, error) {
	entries := []string{}
	err := readFile(path, FileOptions{Format: Lines, Encoding: encoding}, func(line Document) error {
		if comment := strings.IndexAny(line.Text, "#|"); comment >= 0 {
			line.Text = line.Text[:comment]
		}
		entries = append(entries, strings.Fields(line.Text)...)
		return nil
	})
	return entries, err
}
