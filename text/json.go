package text

import (
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/lowrank-go/lowrank/internal/fileio"
)

// A jsonReader reads objects with a streaming decoder, which is several times
// faster than encoding/json and holds one value at a time.
type jsonReader struct {
	*jsontext.Decoder
	fields
	values   []string // by slot
	found    []string // the name that filled each slot
	unquoted []byte
	others   []byte // the names in the object, for a message
}

func readJSON(r io.Reader, f fields, emit func(Document) error) error {
	j := &jsonReader{
		// Half of a surrogate pair is common in text that was cut to length.
		Decoder: jsontext.NewDecoder(r, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)),
		fields:  f,
		values:  make([]string, len(f.names)),
		found:   make([]string, len(f.names)),
	}
	for record := 1; ; {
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
		if err != nil {
			return fmt.Errorf("record %d: %w", record, err)
		}
		if err := emit(j.document(j.values)); err != nil {
			return err
		}
		record++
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
