package text

import (
	"cmp"
	"slices"
	"strings"
)

// Fields names, in any letter case, the fields of a JSON object or the columns of a
// table that make a document.
type Fields struct {
	// Text lists those that are joined to make the text. The default is "text".
	Text []string
	// ID is the one that holds the id. The default is "id" if there is one.
	ID string
}

func (f Fields) named() bool { return len(f.Text) > 0 || f.ID != "" }

// slots says how a record's values are gathered: the texts in order, and then the id.
type slots struct {
	names    []string
	required int // so many of them must be present
}

func (o FileOptions) slots() slots {
	texts := []string{"text"}
	if len(o.Fields.Text) > 0 {
		texts = o.Fields.Text
	} else if len(o.Usual.Text) > 0 {
		texts = o.Usual.Text
	}
	s := slots{slices.Concat(texts, []string{cmp.Or(o.Fields.ID, o.Usual.ID, "id")}), len(texts)}
	if o.Fields.ID != "" {
		s.required++
	}
	return s
}

// sameName compares the name in a file with the one wanted.
func sameName(found, wanted string) bool {
	return strings.EqualFold(strings.TrimSpace(found), strings.TrimSpace(wanted))
}

// document makes one of the values by slot. Its id shares no memory with them,
// since ids are kept and texts are not.
func (s slots) document(values []string) Document {
	id := len(s.names) - 1
	return Document{strings.Clone(strings.TrimSpace(values[id])), strings.Join(values[:id], "\n")}
}
