package text

import "iter"

// A Document is a text and the name by which results refer to it.
type Document struct {
	// ID may be empty, and is then the document's position, counted from 1.
	ID   string
	Text string
}

// A Corpus yields documents, or an error that ends the job. Every function that
// takes one ranges over it once, on the caller's goroutine.
type Corpus = iter.Seq2[Document, error]

// Strings returns a corpus of the texts, whose ids are their positions.
func Strings(texts ...string) Corpus {
	return func(yield func(Document, error) bool) {
		for _, text := range texts {
			if !yield(Document{Text: text}, nil) {
				return
			}
		}
	}
}

// Pairs returns the corpus of an iterator over ids and texts.
func Pairs(pairs iter.Seq2[string, string]) Corpus {
	return func(yield func(Document, error) bool) {
		for id, text := range pairs {
			if !yield(Document{id, text}, nil) {
				return
			}
		}
	}
}

// A Match is a document or a term, as ranked by a model.
type Match struct {
	Index int     `json:"-"`     // its row in the model
	Name  string  `json:"name"`  // the document's id, or the term
	Score float64 `json:"score"` // a cosine or a weight; higher is better
}
