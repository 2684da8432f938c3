package text

import (
	"cmp"
	"errors"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// ErrUnknownWords is wrapped by the error for a query that has no word in the
// vocabulary.
var ErrUnknownWords = errors.New("no known word")

// A Vocabulary numbers terms, and knows how to find them in a text. Its methods
// are safe for many goroutines.
type Vocabulary struct {
	// Fields may be set to those that the corpus was read from. A saved model keeps
	// them, to serve as [FileOptions.Usual] for new documents.
	Fields Fields

	rules *rules
	terms []string
	index func() *dictionary // built on first use

	counters sync.Pool // for Transform, with the words that they have learned
}

// NewVocabulary returns the vocabulary of terms that were made by a. It keeps the
// slice.
func NewVocabulary(terms []string, a Analyzer) (*Vocabulary, error) {
	r, err := a.compile()
	if err != nil {
		return nil, err
	}
	v := newVocabulary(terms, r)
	if v.index().size() < len(terms) {
		for i, term := range terms {
			if int(v.number(term)) != i {
				return nil, fmt.Errorf("text: the term %q is listed twice", term)
			}
		}
	}
	return v, nil
}

func newVocabulary(terms []string, r *rules) *Vocabulary {
	v := &Vocabulary{rules: r, terms: terms, index: sync.OnceValue(func() *dictionary {
		index := new(dictionary)
		index.reset(len(terms))
		for i, term := range terms {
			index.put(term, int32(i))
		}
		return index
	})}
	v.counters.New = func() any { return &counter{rules: r, number: v.number} }
	return v
}

// count is [counter.count] for any goroutine.
func (v *Vocabulary) count(texts []string) bag {
	c := v.counters.Get().(*counter)
	defer v.counters.Put(c)
	return c.count(texts)
}

// Terms returns the terms by number, which for a counted corpus is commonest
// first. The caller must not change them.
func (v *Vocabulary) Terms() []string { return v.terms }

// Analyzer returns the settings that made the terms, with the stop words spelled out.
func (v *Vocabulary) Analyzer() Analyzer { return v.rules.Analyzer }

func (v *Vocabulary) number(term string) int32 {
	if id, ok := v.index().get(term); ok {
		return id
	}
	return noTerm
}

// Encode returns the numbers of the terms of a text, in order, and the words that
// have none because they are stop words or outside the vocabulary.
func (v *Vocabulary) Encode(text string) (terms []int, unknown []string) {
	for word := range v.rules.words(text) {
		if id := v.number(v.rules.term(word)); id != noTerm {
			terms = append(terms, int(id))
		} else {
			unknown = append(unknown, word)
		}
	}
	return terms, unknown
}

// Find returns the number of the one term that a word stands for. The word may be
// written as in a text, or as [Vocabulary.Terms] lists it.
func (v *Vocabulary) Find(word string) (int, error) {
	terms, unknown := v.Encode(word)
	switch id := v.number(word); {
	case len(terms) == 1 && len(unknown) == 0:
		return terms[0], nil
	case id != noTerm: // the stem of a stem may differ from it
		return int(id), nil
	case len(terms) == 0:
		return 0, unknownWords(word)
	}
	return 0, fmt.Errorf("text: %q is %d words, where one is needed", word, len(terms)+len(unknown))
}

func unknownWords(query string) error {
	return fmt.Errorf("text: %w in %.80q: stop words and rare words are not in the vocabulary", ErrUnknownWords, query)
}

// A lexicon numbers every term of a corpus as the workers come upon it. Those
// numbers depend on timing, and last only until [lexicon.choose].
type lexicon struct {
	size   atomic.Int32
	shards [32]struct {
		sync.Mutex
		ids dictionary
	}
}

var shardSeed = maphash.MakeSeed()

func (l *lexicon) number(term string) int32 {
	shard := &l.shards[maphash.String(shardSeed, term)%uint64(len(l.shards))]
	shard.Lock()
	defer shard.Unlock()
	id, ok := shard.ids.get(term)
	if !ok {
		id = l.size.Add(1) - 1
		shard.ids.put(term, id)
	}
	return id
}

// A frequency says how common a term is.
type frequency struct {
	documents, total int
}

// choose returns the terms that are within the limits, commonest first, and for
// each number of the lexicon its place among them or noTerm.
func (l *lexicon) choose(freq []frequency, documents int, lim Limits) (terms []string, place []int32, err error) {
	type candidate struct {
		term  string
		total int
		id    int32
	}
	var kept []candidate
	for i := range l.shards {
		for term, id := range l.shards[i].ids.filter(func(id int32) bool { return lim.admit(freq[id], documents) }) {
			kept = append(kept, candidate{term, freq[id].total, id})
		}
	}
	switch {
	case documents == 0:
		return nil, nil, errors.New("text: the corpus is empty, or has only stop words")
	case len(kept) == 0:
		return nil, nil, fmt.Errorf("text: none of the %d terms %s", len(freq), lim.describe(documents))
	}
	slices.SortFunc(kept, func(a, b candidate) int {
		if a.total != b.total {
			return cmp.Compare(b.total, a.total)
		}
		return strings.Compare(a.term, b.term)
	})
	if lim.MaxTerms > 0 {
		kept = kept[:min(len(kept), lim.MaxTerms)]
	}
	terms, place = make([]string, len(kept)), slices.Repeat([]int32{noTerm}, len(freq))
	for i, e := range kept {
		terms[i], place[e.id] = e.term, int32(i)
	}
	return terms, place, nil
}

// Limits say which terms enter a vocabulary. Documents without any term do not
// count. Each job gives its own defaults to the limits that are zero.
type Limits struct {
	// MinDF is the least number of documents that a term must be in.
	MinDF int
	// MaxDF is the greatest share of the documents that it may be in, up to 1.
	MaxDF float64
	// MinCount is the least number of times that it must occur in all.
	MinCount int
	// MaxTerms, if positive, keeps only so many of the commonest terms.
	MaxTerms int
}

func (lim Limits) check() error {
	switch {
	case lim.MinDF < 0 || lim.MinCount < 0:
		return fmt.Errorf("text: the minimum frequency of a term is %d, and cannot be negative", min(lim.MinDF, lim.MinCount))
	case !(lim.MaxDF >= 0 && lim.MaxDF <= 1):
		return fmt.Errorf("text: the maximum document frequency is %v, and must be a share from 0 to 1", lim.MaxDF)
	}
	return nil
}

func (lim Limits) admit(f frequency, documents int) bool {
	return f.documents >= lim.MinDF && f.total >= lim.MinCount &&
		(lim.MaxDF == 0 || float64(f.documents)/float64(documents) <= lim.MaxDF)
}

func (lim Limits) describe(documents int) string {
	var needs []string
	if lim.MinDF > 1 {
		needs = append(needs, fmt.Sprintf("is in %d or more of the %d documents (the minimum document frequency)", lim.MinDF, documents))
	}
	if lim.MaxDF > 0 && lim.MaxDF < 1 {
		needs = append(needs, fmt.Sprintf("is in at most %v of the documents (the maximum document frequency)", lim.MaxDF))
	}
	if lim.MinCount > 1 {
		needs = append(needs, fmt.Sprintf("occurs %d times or more (the minimum count)", lim.MinCount))
	}
	return strings.Join(needs, " and ")
}
