package text

import (
	"cmp"
	"slices"
	"strings"
)

// fields says which parts of a record make a document. A record's values are
// gathered by slot: the texts in order, and then the id.
type fields struct {
	names    []string
	required int // so many of the slots must be present
}

func (o FileOptions) namesFields() bool { return len(o.TextFields) > 0 || o.IDField != "" }

func (o FileOptions) fields() fields {
	texts := o.TextFields
	if len(texts) == 0 {
		texts = []string{"text"}
	}
	f := fields{slices.Concat(texts, []string{cmp.Or(o.IDField, "id")}), len(texts)}
	if o.IDField != "" {
		f.required++
	}
	return f
}

// sameName compares the name in a file with the one wanted.
func sameName(found, wanted string) bool {
	return strings.EqualFold(strings.TrimSpace(found), strings.TrimSpace(wanted))
}

// document makes one of the values by slot. Its id shares no memory with them,
// since ids are kept and texts are not.
func (f fields) document(values []string) Document {
	id := len(f.names) - 1
	return Document{strings.Clone(strings.TrimSpace(values[id])), strings.Join(values[:id], "\n")}
}
