// Package store saves the parts that the text models share.
package store

import (
	"errors"
	"io"
	"slices"

	"github.com/lowrank-go/lowrank/internal/modelfile"
	"github.com/lowrank-go/lowrank/text"
)

type analyzerSettings struct {
	Tokenizer  string   `json:"tokenizer"`
	Stem       string   `json:"stem"`
	TextFields []string `json:"text_fields,omitempty"`
	IDField    string   `json:"id_field,omitempty"`
}

// The values of the tokenizer setting.
const (
	builtIn = "words"
	custom  = "custom"
)

// PutVocabulary stores the terms, and all that is needed to find them in a text.
func PutVocabulary(f *modelfile.File, v *text.Vocabulary) {
	a := v.Analyzer()
	settings := analyzerSettings{builtIn, a.Stem, v.Fields.Text, v.Fields.ID}
	if a.Tokenizer != nil {
		settings.Tokenizer = custom
	}
	f.PutSettings("analyzer", settings)
	f.PutStrings("stop_words", a.StopWords)
	f.PutStrings("terms", v.Terms())
}

// Read reads a model of a kind, and what PutVocabulary stored in it. A tokenizer must
// be given if, and only if, the model was made with one: any other would silently find
// wrong terms. The rest of the model is for get to take out, and it counts only if the
// file then has no error.
func Read[M any](r io.Reader, kind string, tokenizer text.Tokenizer, get func(*modelfile.File, *text.Vocabulary) *M) (*M, error) {
	return modelfile.Read(r, kind, func(f *modelfile.File) *M {
		v, err := getVocabulary(f, tokenizer)
		if f.Fail(err); err != nil {
			return nil
		}
		return get(f, v)
	})
}

func getVocabulary(f *modelfile.File, tokenizer text.Tokenizer) (*text.Vocabulary, error) {
	var settings analyzerSettings
	f.Settings("analyzer", &settings)
	f.Check(settings.Tokenizer == builtIn || settings.Tokenizer == custom, "its tokenizer is %q", settings.Tokenizer)
	stopWords, terms := f.Strings("stop_words", modelfile.Any), f.Strings("terms", modelfile.Any)
	switch {
	case f.Err() != nil:
		return nil, f.Err()
	case settings.Tokenizer == custom && tokenizer == nil:
		return nil, errors.New("the model was made with a custom tokenizer: pass the same one to LoadWith")
	case settings.Tokenizer == builtIn && tokenizer != nil:
		return nil, errors.New("the model was made with the default tokenizer: use Load")
	}
	v, err := text.NewVocabulary(terms, text.Analyzer{Tokenizer: tokenizer, StopWords: stopWords, Stem: settings.Stem})
	if f.Check(err == nil, "%w", err); err != nil {
		return nil, f.Err()
	}
	v.Fields = text.Fields{Text: settings.TextFields, ID: settings.IDField}
	return v, nil
}

type weightingSettings struct {
	Name text.Weighting `json:"name"`
}

// PutVectorizer stores a vocabulary with its weights.
func PutVectorizer(f *modelfile.File, v *text.Vectorizer) {
	PutVocabulary(f, v.Vocabulary)
	f.PutSettings("weighting", weightingSettings{v.Weighting})
	f.PutFloats("term_weights", v.Global)
}

// GetVectorizer returns v with the weights that PutVectorizer stored.
func GetVectorizer(f *modelfile.File, v *text.Vocabulary) *text.Vectorizer {
	var weighting weightingSettings
	f.Settings("weighting", &weighting)
	return &text.Vectorizer{Vocabulary: v, Weighting: weighting.Name, Global: f.Floats("term_weights", len(v.Terms()))}
}

// A Spectrum is what a model keeps of an SVD besides the vectors.
type Spectrum struct {
	Values    []float64 `json:"-"`
	Residuals []float64 `json:"-"`
	Norm      float64   `json:"norm"`
	Converged bool      `json:"converged"`
}

// PutSpectrum stores s.
func PutSpectrum(f *modelfile.File, s Spectrum) {
	f.PutFloats("values", s.Values)
	f.PutFloats("residuals", s.Residuals)
	f.PutSettings("fit", s)
}

// GetSpectrum returns what PutSpectrum stored.
func GetSpectrum(f *modelfile.File) (s Spectrum) {
	s.Values = f.Floats("values", modelfile.Any)
	s.Residuals = f.Floats("residuals", len(s.Values))
	f.Settings("fit", &s)
	f.Check(len(s.Values) > 0 && slices.Min(s.Values) >= 0, "its singular values are missing or negative")
	return s
}
