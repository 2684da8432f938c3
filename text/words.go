package text

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/words"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// A Tokenizer splits a text into words. It is called from many goroutines at
// once. [Words] and [strings.FieldsSeq] are tokenizers.
type Tokenizer func(text string) iter.Seq[string]

// maxWordBytes is longer than any word, and keeps encoded data out of a vocabulary.
const maxWordBytes = 200

// Words is the default tokenizer. It drops apostrophes and invisible characters,
// normalises to NFKC, folds case, and breaks at colons and at the word boundaries
// of Unicode annex 29. A word has a letter or a digit, and at most 200 bytes.
//
// Chinese, Japanese and Korean give each pair of adjacent characters as a word.
// So do Thai, Lao, Khmer and Burmese, which are also written without spaces.
func Words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for c := (cutter{text: text}); c.next(); {
			for i := 0; i+1 < c.n; i += 2 {
				if !fieldWords(text[c.edges[i]:c.edges[i+1]], yield) {
					return
				}
			}
		}
	}
}

// fieldWords yields the words of a field, and reports whether yield wants more.
func fieldWords(field string, yield func(string) bool) bool {
	for s := normalize(field); s != ""; {
		n := spanOf(s, false)
		if !spacedWords(s[:n], yield) {
			return false
		}
		s = s[n:]
		n = spanOf(s, true)
		if !characterPairs(s[:n], yield) {
			return false
		}
		s = s[n:]
	}
	return true
}

var fold = cases.Fold()

func normalize(s string) string {
	s = strings.Map(simplify, s)
	if !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf && !isCommonHan(r) }) {
		return s
	}
	// Normalising can uncover capitals and apostrophes, and folding can leave
	// accents decomposed. It makes a Turkish İ an i with a second dot.
	s = strings.Map(simplify, fold.String(norm.NFKC.String(s)))
	return norm.NFKC.String(strings.ReplaceAll(s, "i\u0307", "i"))
}

// simplify drops the characters that vary between spellings of one word, and
// makes spaces of the separators that annex 29 lets a word span. It also does all
// that ASCII and most Chinese need, which spares them the Unicode tables.
func simplify(r rune) rune {
	switch {
	case 'A' <= r && r <= 'Z':
		return r - 'A' + 'a'
	case r == ':':
		return ' '
	case isApostrophe(r):
		return -1
	case r < utf8.RuneSelf || isCommonHan(r):
		return r
	case r >= '\u200b' && strings.ContainsRune("，。、：；！？（）《》“”\u3000\u200b\ufffd", r):
		return ' '
	case unicode.In(r, unicode.Cf, unicode.Variation_Selector):
		return -1
	}
	return r
}

func isApostrophe(r rune) bool {
	return r == '\'' || r == '`' || r == '´' || r == 'ʼ' || r == '‘' || r == '’'
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// isCommonHan reports whether r is in the main block of ideographs, which have
// neither case nor other forms.
func isCommonHan(r rune) bool { return 0x4e00 <= r && r <= 0x9fff }

var pairedScripts = []*unicode.RangeTable{
	unicode.Hangul, unicode.Hiragana, unicode.Katakana, unicode.Han,
	unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
}

func isPaired(r rune) bool {
	const firstThai = 0xe00
	if r < firstThai {
		return false
	}
	return isCommonHan(r) || r == 'ー' || unicode.In(r, unicode.L, unicode.M) && unicode.In(r, pairedScripts...)
}

// spanOf returns the length of the run of paired, or of other, characters that
// starts s.
func spanOf(s string, paired bool) int {
	for i, r := range s {
		if isPaired(r) != paired {
			return i
		}
	}
	return len(s)
}

func spacedWords(s string, yield func(string) bool) bool {
	for segments := words.FromString(s); segments.Next(); {
		word := segments.Value()
		if len(word) <= maxWordBytes && strings.ContainsFunc(word, isAlphanumeric) && !yield(word) {
			return false
		}
	}
	return true
}

// characterPairs yields the overlapping pairs in s, or its only character.
func characterPairs(s string, yield func(string) bool) bool {
	_, first := utf8.DecodeRuneInString(s)
	if first == len(s) {
		return s == "" || yield(s)
	}
	for first < len(s) {
		_, second := utf8.DecodeRuneInString(s[first:])
		if !yield(s[:first+second]) {
			return false
		}
		s, first = s[first:], second
	}
	return true
}
