package table

import (
	"bytes"
	"errors"
	"unicode"

	"github.com/lowrank-go/lowrank/internal/chunk"
)

// A separator is the byte between fields. Spaces and colons come in runs, as in
// aligned columns and in MovieLens's "::".
type separator byte

func (s separator) runs() bool { return s == ' ' || s == ':' }

// ends reports whether c ends an unquoted field.
func (s separator) ends(c byte) bool { return c == byte(s) || c == '\n' || s == ' ' && c == '\t' }

// pads reports whether c is space around a field.
func (s separator) pads(c byte) bool { return c == ' ' || c == '\r' || c == '\t' && s != '\t' }

var errQuote = errors.New("a quotation mark is not closed")

// field returns the field at text[at], without quotes and padding. The next field
// or record is at next, and last tells which. Text must end in a newline.
func (s separator) field(text []byte, at int) (field []byte, next int, last bool, err error) {
	for s.pads(text[at]) {
		at++
	}
	start := at
	if text[at] == '"' {
		if at = closingQuote(text, at) + 1; at == 0 {
			return nil, 0, false, errQuote
		}
	}
	quoted := at
	for !s.ends(text[at]) {
		at++
	}
	if field = text[start:at]; len(field) > 0 && (field[len(field)-1]-'!' > '~'-'!' || field[0] > '~') {
		field = bytes.TrimSpace(field)
	}
	switch {
	case quoted == start:
	case len(field) == quoted-start:
		if field = field[1 : len(field)-1]; bytes.IndexByte(field, '"') >= 0 {
			field = bytes.ReplaceAll(field, []byte(`""`), []byte(`"`))
		}
		field = bytes.TrimSpace(field)
	case bytes.IndexByte(field, '\n') >= 0:
		// The mark that seemed to close this field opens one on a later line.
		return nil, 0, false, errQuote
	}
	next, last = s.skip(text, at)
	return field, next, last, nil
}

// skip passes the separator or newline at text[at].
func (s separator) skip(text []byte, at int) (next int, last bool) {
	if s.runs() {
		for text[at] == byte(s) || s.pads(text[at]) {
			at++
		}
		if text[at] != '\n' {
			return at, false
		}
	}
	return at + 1, text[at] == '\n'
}

// closingQuote returns the place of the mark that closes text[open], or -1.
func closingQuote(text []byte, open int) int {
	for at := open + 1; ; at += 2 {
		n := bytes.IndexByte(text[at:], '"')
		if n < 0 {
			return -1
		}
		if at += n; at+1 == len(text) || text[at+1] != '"' {
			return at
		}
	}
}

// record returns the fields of the record at text[at].
func (s separator) record(text []byte, at int) (fields [][]byte, next int, err error) {
	if !s.runs() {
		line, _, _ := bytes.Cut(text[at:], []byte{'\n'})
		fields = make([][]byte, 0, 1+bytes.Count(line, []byte{byte(s)}))
	}
	for last := false; !last; {
		var field []byte
		if field, at, last, err = s.field(text, at); err != nil {
			return nil, 0, err
		}
		fields = append(fields, field)
	}
	return fields, at, nil
}

// whole returns the length of the complete records that begin text. It differs
// from chunk.WholeLines in passing over newlines within quotes.
func (s separator) whole(text []byte) int {
	end := 0
	for at := 0; ; {
		n := bytes.IndexByte(text[at:], '"')
		plain := text[at:]
		if n >= 0 {
			plain = plain[:n]
		}
		if lines := chunk.WholeLines(plain); lines > 0 {
			end = at + lines
		}
		if n < 0 {
			return end
		}
		if at += n; s.beginsField(text, at) {
			if at = closingQuote(text, at); at < 0 {
				return end
			}
		}
		at++
	}
}

func (s separator) beginsField(text []byte, at int) bool {
	for at > 0 && !s.ends(text[at-1]) && s.pads(text[at-1]) {
		at--
	}
	return at == 0 || s.ends(text[at-1])
}

// isRule reports whether the line that begins text is only drawn: Markdown's
// fence, or the dashes under the header of its tables and of a database's output.
func isRule(text []byte) bool {
	rest := bytes.TrimLeft(text, "-|:+ \t\r")
	return bytes.HasPrefix(text, []byte("```")) ||
		len(rest) > 0 && rest[0] == '\n' && bytes.Contains(text[:len(text)-len(rest)], []byte("---"))
}

// footnotes returns where the notes at the end of a file begin, or else its length.
// They are lines of text, set off by a blank one, with nothing in the other fields.
func (s separator) footnotes(text []byte) int {
	start, noted := len(text), false
	for end := len(text); end > 0; {
		at := chunk.WholeLines(text[:end-1])
		fields, next, err := s.record(text, at)
		switch n := filled(fields); {
		case err != nil || next != end:
			return start
		case n == 0 && noted:
			start = at
		case n == 0:
		case n == 1 && isProse(fields[0]) && (len(fields) == 1 || bytes.ContainsAny(fields[0], " :")):
			noted = true
		default:
			return start
		}
		end = at
	}
	return start
}

// otherRow matches the inside of a row that has another separator.
var otherRow = lazyRegexp(`[;|\t]-?\d`)

// isProse reports whether a field is words, and no row that failed to split.
func isProse(field []byte) bool {
	return readCell(field).class == word && bytes.ContainsFunc(field, unicode.IsLetter) && !otherRow().Match(field)
}

// filled returns the number of fields that are not empty.
func filled(fields [][]byte) (n int) {
	for _, field := range fields {
		if len(field) > 0 {
			n++
		}
	}
	return n
}
