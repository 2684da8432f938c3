package text

import (
	"fmt"
	"strings"

	"github.com/blevesearch/snowballstem"
)

// An Analyzer says how a text becomes terms: it is split into words, stop words
// are left out, and the rest are stemmed. The zero value gives the defaults.
type Analyzer struct {
	// Tokenizer, if not nil, replaces [Words].
	Tokenizer Tokenizer

	// StopWords pass through the tokenizer, and every word that results is left out
	// of every text. Nil means [EnglishStopWords], and an empty slice means none.
	StopWords []string

	// Stem, if not empty, is one of [Languages], whose Snowball stemmer is applied.
	Stem string
}

// rules is an Analyzer made ready for use. It is safe for many goroutines.
type rules struct {
	Analyzer
	words Tokenizer
	stop  map[string]bool
	stem  func(*snowballstem.Env) bool
}

func (a Analyzer) compile() (*rules, error) {
	r := &rules{Analyzer: a, words: a.Tokenizer}
	if r.words == nil {
		r.words = Words
	}
	if r.StopWords == nil {
		r.StopWords = EnglishStopWords()
	}
	r.stop = make(map[string]bool, len(r.StopWords))
	for _, entry := range r.StopWords {
		for word := range r.words(entry) {
			r.stop[word] = true
		}
	}
	if a.Stem != "" {
		if r.stem = stemmers[strings.ToLower(a.Stem)]; r.stem == nil {
			return nil, fmt.Errorf("text: no stemmer for %q: choose from %s", a.Stem, strings.Join(Languages(), ", "))
		}
	}
	return r, nil
}

// term returns the term for a word, or "" if the word is left out.
func (r *rules) term(word string) string {
	if r.stop[word] {
		return ""
	}
	if r.stem == nil {
		return word
	}
	env := snowballstem.NewEnv(word)
	r.stem(env)
	return env.Current()
}

// noTerm is the number of a word that is left out.
const noTerm = -1

// An encoder turns texts into term numbers, for one goroutine. Nearly every field
// of a corpus has been seen before, so nearly all of its work is a look in a memo.
type encoder struct {
	*rules
	number    func(term string) int32
	fieldMemo memo
	wordMemo  memo
	scratch   []string
}

// encode appends the numbers of the terms of text to dst.
func (e *encoder) encode(dst []int32, text string) []int32 {
	if e.Tokenizer != nil {
		return e.encodeCustom(dst, text)
	}
	for c := (cutter{text: text}); c.next(); {
		for i := 0; i+1 < c.n; i += 2 {
			lo, hi := c.edges[i], c.edges[i+1]
			if id, ok := e.fieldMemo.get(text[lo:], hi-lo); ok {
				dst = appendTerm(dst, id)
			} else {
				dst = e.encodeField(dst, text[lo:hi])
			}
		}
	}
	return dst
}

func (e *encoder) encodeCustom(dst []int32, text string) []int32 {
	for word := range e.Tokenizer(text) {
		dst = appendTerm(dst, e.recall(word))
	}
	return dst
}

func (e *encoder) encodeField(dst []int32, field string) []int32 {
	e.scratch = e.scratch[:0]
	fieldWords(field, func(word string) bool {
		e.scratch = append(e.scratch, word)
		return true
	})
	if len(e.scratch) == 1 {
		id := e.resolve(e.scratch[0])
		e.fieldMemo.put(field, id)
		return appendTerm(dst, id)
	}
	// A field of many words, such as a Chinese sentence, seldom comes again.
	for _, word := range e.scratch {
		dst = appendTerm(dst, e.recall(word))
	}
	return dst
}

func (e *encoder) recall(word string) int32 {
	id, ok := e.wordMemo.get(word, len(word))
	if !ok {
		id = e.resolve(word)
		e.wordMemo.put(word, id)
	}
	return id
}

func (e *encoder) resolve(word string) int32 {
	if term := e.term(word); term != "" {
		return e.number(term)
	}
	return noTerm
}

// appendTerm appends id unless it is noTerm. Stop words fall at random, so it
// uses the sign bit in place of a branch.
func appendTerm(dst []int32, id int32) []int32 {
	return append(dst, id)[:len(dst)+1+int(id>>31)]
}
