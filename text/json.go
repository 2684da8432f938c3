package text

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/lowrank-go/lowrank/internal/chunk"
	"github.com/lowrank-go/lowrank/internal/fileio"
)

const jsonSpace = " \t\r\n"

// readJSON reads r, whose first bytes are head. A stream of objects is cut into
// blocks that are parsed in parallel. An array has no safe place to cut.
func readJSON(r io.Reader, head []byte, wanted slots, emit func(Document) error) (err error) {
	record := 1
	count := func(doc Document) error {
		record++
		return emit(doc)
	}
	if bytes.HasPrefix(bytes.TrimLeft(head, jsonSpace), []byte("[")) {
		err = newJSONReader(r, wanted).read(count)
	} else {
		err = readObjects(r, wanted, count)
	}
	if err != nil {
		return fmt.Errorf("record %d: %w", record, err)
	}
	return nil
}

func readObjects(r io.Reader, wanted slots, emit func(Document) error) error {
	type parsed struct {
		docs []Document
		err  error // comes after them
	}
	return chunk.Read(r, 1, wholeObjects, func(p *parsed, b chunk.Block) error {
		p.docs = p.docs[:0]
		// The decoder reads a bytes.Buffer in place.
		p.err = newJSONReader(bytes.NewBuffer(b.Text), wanted).read(func(doc Document) error {
			p.docs = append(p.docs, doc)
			return nil
		})
		return nil
	}, func(p *parsed, _ chunk.Block) error {
		for _, doc := range p.docs {
			if err := emit(doc); err != nil {
				return err
			}
		}
		return p.err
	})
}

// wholeObjects returns the length of the whole objects that start text. No string
// holds a line break, and only at the top level is there no comma between objects.
func wholeObjects(text []byte) int {
	for end := chunk.WholeLines(text); end > 0; {
		before := bytes.TrimRight(text[:end], jsonSpace)
		if bytes.HasSuffix(before, []byte("}")) && bytes.HasPrefix(bytes.TrimLeft(text[end:], jsonSpace), []byte("{")) {
			return end
		}
		end = chunk.WholeLines(before)
	}
	return 0
}

// A jsonReader reads objects with a streaming decoder, which needs no reflection
// and holds one value at a time.
type jsonReader struct {
	*jsontext.Decoder
	slots
	values   []string // by slot
	found    []string // the name that filled each slot
	unquoted []byte
	others   []byte // the names in the object, for a message
}

func newJSONReader(r io.Reader, wanted slots) *jsonReader {
	return &jsonReader{
		// Half of a surrogate pair is common in text that was cut to length.
		Decoder: jsontext.NewDecoder(r, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)),
		slots:   wanted,
		values:  make([]string, len(wanted.names)),
		found:   make([]string, len(wanted.names)),
	}
}

func (j *jsonReader) read(emit func(Document) error) error {
	for {
		token, err := j.ReadToken()
		switch kind := token.Kind(); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
		case kind == '[' && j.StackDepth() == 1, kind == ']':
			continue
		case kind != '{':
			err = errors.New("it is not a JSON object")
		default:
			err = j.readObject()
		}
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			return syntax.Err // its offset is within a block
		} else if err != nil {
			return err
		}
		if err := emit(j.document(j.values)); err != nil {
			return err
		}
	}
}

// readObject fills the slots from the rest of an object.
func (j *jsonReader) readObject() error {
	clear(j.values)
	clear(j.found)
	j.others = j.others[:0]
	for j.PeekKind() != '}' {
		raw, err := j.ReadValue()
		if err != nil {
			return err
		}
		j.others = append(append(j.others, ' '), raw...)
		name := j.unquote(raw)
		if raw, err = j.ReadValue(); err != nil {
			return err
		}
		for slot, wanted := range j.names {
			// Of "Text" and "text", the one spelled as asked for wins.
			if sameName(name, wanted) && (j.found[slot] != wanted || name == wanted) {
				j.found[slot] = name
				if j.values[slot], err = j.scalar(raw); err != nil {
					return fmt.Errorf("field %q: %w", name, err)
				}
			}
		}
	}
	for slot, wanted := range j.names[:j.required] {
		if j.found[slot] == "" {
			return fmt.Errorf("it has no field %q: name the right one, from%.300s", wanted, j.others)
		}
	}
	_, err := j.ReadToken()
	return err
}

func (j *jsonReader) scalar(raw jsontext.Value) (string, error) {
	switch raw.Kind() {
	case '{', '[':
		return "", errors.New("it holds an object or an array, not a string")
	case 'n':
		return "", nil
	case '"':
		if !utf8.Valid(raw) {
			return "", fileio.ErrNotUTF8
		}
		return j.unquote(raw), nil
	}
	return string(raw), nil
}

func (j *jsonReader) unquote(raw jsontext.Value) string {
	// The decoder has checked the syntax, and what is not Unicode becomes U+FFFD.
	j.unquoted, _ = jsontext.AppendUnquote(j.unquoted[:0], raw)
	return string(j.unquoted)
}
