package text

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"
)

func writeFile(t *testing.T, dir, name, data string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(data), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// list returns "id=text|" for each document, and then any error.
func list(docs Corpus) string {
	var b strings.Builder
	for doc, err := range docs {
		if err != nil {
			return b.String() + err.Error()
		}
		fmt.Fprintf(&b, "%s=%s|", doc.ID, doc.Text)
	}
	return b.String()
}

func gzipped(s string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write([]byte(s)) // a buffer takes everything
	_ = w.Close()
	return b.String()
}

func TestOpen(t *testing.T) {
	const two = "a=x, y|b=z|"
	long := strings.Repeat("word ", 50000)
	named := FileOptions{Fields: Fields{[]string{"title", "body"}, "key"}}
	usual := FileOptions{Usual: named.Fields}
	for _, c := range []struct {
		name, data, want string
		opts             FileOptions
	}{
		{name: "a.txt", data: "x\n\ny\r\nz\rw", want: "=x|=|=y|=z|=w|"},
		{name: "a.txt", data: long + "\r\n" + long, want: "=" + long + "|=" + long + "|"},
		{name: "a.txt", data: "\xff\xfex\x00\n\x00", want: "=x|"},
		{name: "a.txt", data: "caf\xe9", want: "=café|", opts: FileOptions{Encoding: "latin1"}},
		{name: "a.txt", data: "{curly} start\n", want: "={curly} start|"},
		{name: "a.csv", data: "x,y\n", want: "=x,y|", opts: FileOptions{Format: Lines}},
		{name: "a.csv"},
		{name: "a", data: "id;text\na;x, y\nb;z\n", want: two},
		{name: "a", data: "ID,Sent at,\"Text\"\na,1,\"x, y\"\nb,2,z\n", want: two},
		{name: "a", data: "title,body\nx,y\n", want: "=x\ny|", opts: usual},
		{name: "a", data: "x,y\n", want: "=x,y|", opts: usual},
		{name: "a.txt", data: "x\r\r\ny\r\r\n", want: "=x|=y|"},
		{name: "a.csv", data: "id,text\r\r\na,\"x, y\"\r\r\nb,z\r\r\n", want: two},
		{name: "a.tsv", data: "id\ttext\na\t\"x\n\ty\"\n", want: "a=x\n\ty|"},
		{name: "a", data: "Sound, text, and more\n", want: "=Sound, text, and more|"},
		{name: "a.jsonl", data: `{"id":"a","text":"x, \u0079"}` + "\r\n\n" + `{"Text":"z","more":{"text":1},"ID":"b"}`, want: two},
		{name: "a", data: "\ufeff[\n {\"id\": \"a\",\n \"text\": \"x, y\"},\n {\"id\": \"b\", \"text\": \"z\"}]", want: two},
		{name: "a.JSONL.gz", data: gzipped(`{"id":12345678901234567890,"text":null}{"text":"\ud83d"}`), want: "12345678901234567890=|=\ufffd|"},
		{name: "a.json", data: `{"text":"x","Text":"y"}`, want: "=x|"},
		{name: "a.json", data: `{"body":"y","key":1,"title":"x"}`, want: "1=x\ny|", opts: named},
		{name: "a.csv", data: "id,text\na,\"x, y\"\nb,z\n", want: two},
		{name: "a.csv", data: "id,text\ra,\"x, y\"\rb,z\r", want: two},
		{name: "a.csv", data: "id, text\na, \"x, y\"\nb, z", want: two},
		{name: "a.csv", data: "sep=;\r\nMy texts;;\r\n\r\n\"ID\"; Text ;\r\na;x, y;\r\n;;\r\nb;z;\r\n", want: two},
		{name: "a.csv", data: "```csv\nid,text\na,\"x, y\"\nb,z\n```\n", want: two},
		{name: "a.csv", data: "```\ntext\nx\n```", want: "=x|"},
		{name: "a.csv", data: "text\nx\n```", want: "=x|=```|"},
		{name: "a.csv", data: "Text\n\nid,text\na,\"x, y\"\nb,z\n", want: two},
		{name: "a.tsv", data: "\ttext\tid\n0\tx, y\ta\n1\tz\tb\n", want: two},
		{name: "a.csv", data: "id,text\na,\"x\n\"\"y\"\"\"\nb,\nc,5\" disk\n", want: "a=x\n\"y\"|b=|c=5\" disk|"},
		{name: "a.csv", data: "text\nx, y; z\n\"\"\nw\n", want: "=x, y; z|=|=w|"},
		{name: "a.csv", data: "text,label\n,x\n,\ny,z\n", want: "=|=y|"},
		{name: "a.txt", data: "body|key|title\ny|1|x\n", want: "1=x\ny|", opts: named},
		{name: "a.tsv", data: "id\ttext\na\t\"x\" y\nb\tz\n", want: "a=\"x\" y|b=z|", opts: FileOptions{Format: Tabs}},
	} {
		if got := list(Open(writeFile(t, t.TempDir(), c.name, c.data), c.opts)); got != c.want {
			t.Errorf("%s of %.60q gives %.200q, want %.60q", c.name, c.data, got, c.want)
		}
	}
}

func TestOpenRefuses(t *testing.T) {
	packed := gzipped(strings.Join(generated(300, 300), "\n"))
	for _, c := range []struct{ name, data, want string }{
		{"a.txt", "x\ncaf\xe9\n", "a.txt: line 2: the text is not UTF-8"},
		{"a.txt", "x\x00y\x00\n\x00", "UTF-16 without"},
		{"a.gz", packed[:len(packed)-100], "cut short"},
		{"a.jsonl", `{"text":"x"}` + "\n" + `{"id":1,"body":"x"}`, `record 2: it has no field "text": name the right one, from "id" "body"`},
		{"a.jsonl", `{"text":"x"}{"text":"y`, "record 2: "},
		{"a.json", `[{"text":"x"},`, "record 2: "},
		{"a.json", `[{"text":"x"}`, "record 2: "},
		{"a.jsonl", `"x"`, "record 1: it is not a JSON object"},
		{"a.jsonl", `{"text":["x"]}`, "not a string"},
		{"a.jsonl", "{\"text\":\"\xe9\"}", "not UTF-8"},
		{"a.csv", "Title\nid;body\n1;x, y\n", `no column is called "text": name the right field, from ["id" "body"]`},
		{"a.csv", "id,type,body\n1,text,x\n2,text,y\n", `no column is called "text"`},
		{"a.csv", "id,body\n1,\"x\nText\ny\"\n", `no column is called "text"`},
		{"a.csv", "Title\nid,text\n1,x, y\n", "line 3: it has 3 fields, but the header has 2"},
		{"a.csv", "id,text\n1,x\ny\n", "line 3: it has 1 fields"},
		{"a.csv", "id,text\n1,\"x\n2,y\n", "line 2: a quotation mark is not closed"},
		{"a.tsv", "id\ttext\n1\t\"x\" y\n2\t\"z\"\n", "line 2: a quotation mark is not closed"},
		{"a.tsv", "id\ttext\n1\t\"x\n2\ty\n3\tz\"\n", "line 2: quotation marks join lines"},
		{"a.csv", "id,text\n1,\xe9\n", "line 2: the text is not UTF-8"},
	} {
		if got := list(Open(writeFile(t, t.TempDir(), c.name, c.data), FileOptions{})); !strings.Contains(got, c.want) {
			t.Errorf("%s of %.60q gives %.200q, want %q", c.name, c.data, got, c.want)
		}
	}
}

func TestOpenFolder(t *testing.T) {
	dir := t.TempDir()
	for name, data := range map[string]string{
		"b.txt": "\ufeffx\ny", "a/c": gzipped("z"), "empty": "", ".git/d": "no", ".DS_Store": "\x00\x00\x00", "Thumbs.db": "\xff",
	} {
		writeFile(t, dir, name, data)
	}
	if got, want := list(Open(dir, FileOptions{})), "a/c=z|b.txt=x\ny|empty=|"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	writeFile(t, dir, "photo.png", "\x89PNG\x00\x00\x00")
	if got := list(Open(dir, FileOptions{})); !strings.Contains(got, "photo.png: this is not text") {
		t.Errorf("got %q", got)
	}
}

func TestOpenFolderOfCorpora(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, dir, "a.jsonl.gz", gzipped(`{"id":7,"text":"x"}`+"\n"+`{"text":"y"}`))
	writeFile(t, dir, "b.txt", "v\nw")
	if got, want := list(Open(dir, FileOptions{})), "7=x|a.jsonl.gz:2=y|b.txt=v\nw|"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, want := list(Open(dir, FileOptions{Format: Lines})), "|b.txt:1=v|b.txt:2=w|"; !strings.HasSuffix(got, want) {
		t.Errorf("got %q, want it to end %q", got, want)
	}
}

func TestOpenFolderFollowsLinks(t *testing.T) {
	dir, other := t.TempDir(), t.TempDir()
	writeFile(t, dir, "a", "x")
	writeFile(t, other, "b", "y")
	if err := errors.Join(os.Symlink(other, filepath.Join(dir, "more")), os.Symlink(dir, filepath.Join(other, "back"))); err != nil {
		t.Skip(err)
	}
	if got, want := list(Open(dir, FileOptions{})), "a=x|more/b=y|"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// Blocks of JSON must end between records, however those are laid out.
func TestOpenLongJSON(t *testing.T) {
	const n = 20000
	var want strings.Builder
	for i := range n {
		fmt.Fprintf(&want, "%d=} {|", i)
	}
	for _, layout := range []string{`{"id":%d,"text":"} {"}` + "\r\n", "{\n\"x\":[\n{}\n,\n{}\n],\"id\":%d,\"text\":\"} {\"\n}\n\n"} {
		var data strings.Builder
		for i := range n {
			fmt.Fprintf(&data, layout, i)
		}
		got, err, _ := strings.Cut(list(Open(writeFile(t, t.TempDir(), "a", data.String()+"{]"), FileOptions{})), "record 20001: ")
		if !strings.HasPrefix(got, want.String()) || err == "" {
			t.Errorf("layout %q gives ...%q and the error %q", layout, got[max(0, len(got)-200):], err)
		}
	}
}

func TestReadStopWords(t *testing.T) {
	for data, want := range map[string][]string{
		"\ufeff# mine\r\nAnt  | an insect\r\n\r\nbee,cat; \"dog\"\tEel’s": {"fox"},
		"": {"ant", "bee", "cat", "dog", "eels", "fox"},
	} {
		stop, err := ReadStopWords(writeFile(t, t.TempDir(), "stop.csv", data))
		if err != nil {
			t.Fatal(err)
		}
		v, _, err := Vectorize(t.Context(), Strings("ant bee cat dog eel's fox"), Options{StopWords: stop, MinDF: 1})
		if err != nil || !slices.Equal(v.Terms(), want) {
			t.Errorf("%q leaves %q, want %q", data, v.Terms(), want)
		}
	}
}

func readAll(data []byte, format Format) (docs []Document, err error) {
	err = readDocuments(bytes.NewReader(data), "", FileOptions{Format: format}, func(doc Document) error {
		docs = append(docs, doc)
		return nil
	})
	return docs, err
}

// FuzzRead checks that no input makes a reader panic or yield what is not UTF-8,
// and that lines end where they should however the input arrives.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{"a\r\n\rb\n", `[{"id":1,"text":"\ud83d"}]`, "T\n\nid;text\r1;\"a\rb\"\r", "text\tid\n\"a\t1\n"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, format := range []Format{Auto, JSON, CSV, Tabs} {
			docs, _ := readAll(data, format)
			if slices.ContainsFunc(docs, func(d Document) bool { return !utf8.ValidString(d.ID + " " + d.Text) }) {
				t.Errorf("%s gives %q", format, docs)
			}
		}
		got := ""
		err := readLines(iotest.OneByteReader(bytes.NewReader(data)), func(line string) error {
			got += line + "\n"
			return nil
		})
		want := strings.ReplaceAll(regexp.MustCompile(`\r*\n|\r+$`).ReplaceAllString(string(data), "\n"), "\r", "\n")
		if (err == nil) != utf8.Valid(data) || err == nil && got != want && got != want+"\n" {
			t.Errorf("lines %q, %v", got, err)
		}
	})
}

// FuzzRoundTrip checks that what the standard library writes reads back.
func FuzzRoundTrip(f *testing.F) {
	f.Add(" a \"b\",\nc;\t")
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) || strings.ContainsAny(text, "\x00\r") {
			t.Skip()
		}
		var table, objects bytes.Buffer
		if err := csv.NewWriter(&table).WriteAll([][]string{{"id", "text"}, {"1", text}, {"2", text}}); err != nil {
			t.Fatal(err)
		}
		if err := json.NewEncoder(&objects).Encode([]Document{{"1", text}, {"2", text}}); err != nil {
			t.Fatal(err)
		}
		for format, data := range map[Format][]byte{CSV: table.Bytes(), JSON: objects.Bytes()} {
			if docs, err := readAll(data, format); err != nil || !slices.Equal(docs, []Document{{"1", text}, {"2", text}}) {
				t.Errorf("%s gives %q, %v", format, docs, err)
			}
		}
	})
}
