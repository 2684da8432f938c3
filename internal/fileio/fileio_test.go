package fileio

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func contents(t *testing.T, stored, encoding string) (string, error) {
	must(t, os.WriteFile("file", []byte(stored), 0o666))
	f, err := Open("file", nil)
	if err != nil {
		return "", err
	}
	defer f.Close()
	r, err := Text(f, encoding)
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(r)
	return string(text), err
}

func TestOpenUnpacks(t *testing.T) {
	t.Chdir(t.TempDir())
	const want = "1,2\n"
	const bz = "\x42\x5a\x68\x39\x31\x41\x59\x26\x53\x59\x74\x53\x70\x49\x00\x00\x01\x58\x00\x00\x10\x00\x04\x30\x00\x20\x00\x21\x9a\x68\x33\x4d\x17\x3c\x5d\xc9\x14\xe1\x42\x41\xd1\x4d\xc1\x24"
	var gz, zs bytes.Buffer
	z, err := zstd.NewWriter(&zs)
	must(t, err)
	for _, w := range []io.WriteCloser{gzip.NewWriter(&gz), z} {
		_, err := io.WriteString(w, want)
		must(t, err, w.Close())
	}
	for format, packed := range map[string]string{"gzip": gz.String(), "zstd": zs.String(), "bzip2": bz} {
		if got, err := contents(t, packed+packed, ""); got != want+want || err != nil {
			t.Errorf("two %s streams give %q, %v", format, got, err)
		}
		if _, err := contents(t, packed[:len(packed)-3], ""); !strings.Contains(fmt.Sprint(err), format+" data is damaged") {
			t.Errorf("truncated %s gives %v", format, err)
		}
	}
}

func TestText(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range []struct{ stored, encoding, want string }{
		{"", "", ""},
		{"BZh9 is a gene", "", "BZh9 is a gene"},
		{"\ufeffé", "", "é"},
		{"\xff\xfe\xe9\x00", "", "é"},
		{"\xfe\xff\x00\xe9", "latin1", "é"},
		{"\xe9", "Windows-1252", "é"},
		{"\xd6\xd0", "gbk", "中"},
	} {
		if got, err := contents(t, c.stored, c.encoding); got != c.want || err != nil {
			t.Errorf("%q as %q gives %q, %v", c.stored, c.encoding, got, err)
		}
	}
}

func output(path, text string, err error) Output {
	return Output{path, func(w io.Writer) error {
		_, _ = io.WriteString(w, text)
		return err
	}}
}

func expectFiles(t *testing.T, want string) {
	t.Helper()
	entries, err := os.ReadDir(".")
	must(t, err)
	var got []string
	for _, e := range entries {
		text, _ := os.ReadFile(e.Name())
		got = append(got, e.Name()+"="+string(text))
	}
	if strings.Join(got, " ") != want {
		t.Errorf("the folder has %q, want %s", got, want)
	}
}

func TestWriteFilesIsAllOrNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, WriteFiles(output("a", "old", nil)))
	full := errors.New("full")
	if err := WriteFiles(output("a", "new", nil), output("b", "half", full)); !errors.Is(err, full) {
		t.Errorf("got %v, want the writer's error", err)
	}
	expectFiles(t, "a=old")
	must(t, WriteFiles(output("a", "new", nil), output("b", "whole", nil)))
	expectFiles(t, "a=new b=whole")
}

func TestWriteFilesKeepsLinksAndModes(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need privileges")
	}
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("a", nil, 0o600), os.Symlink("a", "link"), WriteFiles(output("link", "new", nil)))
	expectFiles(t, "a=new link=new")
	if info, err := os.Stat("a"); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("a private file became %v, %v", info, err)
	}
}

func TestCheckOutputs(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Mkdir("corpus", 0o777), os.WriteFile("corpus/doc", nil, 0o666), os.WriteFile("in", nil, 0o666),
		os.Link("in", "alias"), os.WriteFile("old", nil, 0o666), os.WriteFile("locked", nil, 0o444))
	for outputs, want := range map[string]string{
		"new old a/b/c corpus/new": "<nil>",
		"./in":                     "overwrite an input",
		"alias":                    "overwrite an input",
		"absent/../in":             "overwrite an input",
		"corpus/doc":               "overwrite an input",
		"corpus":                   "is a folder",
		"old/x":                    "cannot write old/x",
		"locked":                   "read-only",
		"x ./x":                    "same name",
		"x/u.csv x":                "same name",
	} {
		if err := CheckOutputs([]string{"in", "corpus", ""}, strings.Fields(outputs)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", outputs, err, want)
		}
	}
	expectFiles(t, "alias= corpus= in= locked= old=")
}
