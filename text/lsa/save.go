package lsa

import (
	"io"

	"github.com/lowrank-go/lowrank/internal/modelfile"
	"github.com/lowrank-go/lowrank/text"
	"github.com/lowrank-go/lowrank/text/internal/store"
)

const kind = "lsa"

// Save writes the model, with its added documents, as an .npz file.
func (m *Model) Save(w io.Writer) error {
	ids, vectors := m.Documents()
	f := modelfile.New(kind)
	store.PutVectorizer(f, m.Vectorizer)
	store.PutSpectrum(f, store.Spectrum{Values: m.Values, Residuals: m.Residuals, Norm: m.Norm, Converged: m.Converged})
	f.PutMatrix("term_vectors", m.Terms)
	f.PutStrings("ids", ids)
	f.PutMatrix("document_vectors", vectors)
	return f.Write(w)
}

// Load reads a model that Save wrote.
func Load(r io.Reader) (*Model, error) { return LoadWith(r, nil) }

// LoadWith is Load for a model that was fitted with a custom tokenizer, which a
// file cannot hold.
func LoadWith(r io.Reader, tokenizer text.Tokenizer) (*Model, error) {
	return store.Read(r, kind, tokenizer, get)
}

func get(f *modelfile.File, v *text.Vocabulary) *Model {
	s, ids := store.GetSpectrum(f), f.Strings("ids", modelfile.Any)
	m := &Model{Vectorizer: store.GetVectorizer(f, v), Values: s.Values, Residuals: s.Residuals, Norm: s.Norm, Converged: s.Converged}
	m.Terms = f.Matrix("term_vectors", len(v.Terms()), len(m.Values))
	vectors := f.Matrix("document_vectors", len(ids), len(m.Values))
	if f.Err() == nil {
		m.init(ids, vectors)
	}
	return m
}
