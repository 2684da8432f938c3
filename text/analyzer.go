package text

import (
	"fmt"
	"slices"
	"strings"
	"sync"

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

// Most models have the default stop words, and share one set of them.
var englishSet = sync.OnceValue(func() map[string]bool { return wordSet(Words, englishEntries()) })

func wordSet(words Tokenizer, entries []string) map[string]bool {
	set := make(map[string]bool, len(entries))
	add := func(word string) bool { set[word] = true; return true }
	for _, entry := range entries {
		words(entry)(add)
	}
	return set
}

func (a Analyzer) compile() (*rules, error) {
	r := &rules{Analyzer: a, words: a.Tokenizer}
	if r.words == nil {
		r.words = Words
	}
	if r.StopWords == nil {
		r.StopWords = EnglishStopWords()
	}
	if a.Tokenizer == nil && slices.Equal(r.StopWords, englishEntries()) {
		r.stop = englishSet()
	} else {
		r.stop = wordSet(r.words, r.StopWords)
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
