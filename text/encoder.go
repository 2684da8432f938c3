package text

// noTerm is the number of a word that is left out.
const noTerm = -1

// maxRemembered bounds the memory of an encoder, in fields and in words.
const maxRemembered = 1 << 19

// An encoder turns texts into term numbers, for one goroutine. Nearly every field
// of a corpus has been seen before, so nearly all of its work is to look one up.
type encoder struct {
	*rules
	number func(term string) int32
	// The numbers of fields that are one word, and of the words of other fields.
	knownFields, knownWords dictionary
	scratch                 []string
}

// encode appends the numbers of the terms of text to dst.
func (e *encoder) encode(dst []int32, text string) []int32 {
	if e.knownFields.index == nil || e.knownFields.size() > maxRemembered {
		e.knownFields.reset(0)
	}
	if e.knownWords.size() > maxRemembered {
		e.knownWords.reset(0)
	}
	if e.Tokenizer != nil {
		return e.encodeCustom(dst, text)
	}
	for c := (cutter{text: text}); c.next(); {
		dst = e.encodeRun(dst, text, c.edges[:c.n])
	}
	return dst
}

// encodeRun encodes the fields between pairs of edges. Reading all of their slots
// in a loop of its own lets the cache misses overlap.
func (e *encoder) encodeRun(dst []int32, text string, edges []int) []int32 {
	var (
		keys   [maxEdges / 2]key
		places [maxEdges / 2]uint32
		known  = &e.knownFields
	)
	for i := range len(edges) / 2 {
		var k key
		if lo, hi := edges[2*i], edges[2*i+1]; hi-lo <= maxPacked && len(text)-lo > maxPacked {
			k = pack(text[lo:], hi-lo)
		} else {
			k = keyOf(text[lo:hi])
		}
		keys[i], places[i] = k, known.index[known.home(k)]
	}
	for i := range len(edges) / 2 {
		if first := &known.entries[places[i]]; first.key == keys[i] {
			dst = appendTerm(dst, first.id)
		} else {
			dst = e.encodeField(dst, text[edges[2*i]:edges[2*i+1]])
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
	if id, ok := e.knownFields.get(field); ok {
		return appendTerm(dst, id)
	}
	e.scratch = e.scratch[:0]
	fieldWords(field, func(word string) bool {
		e.scratch = append(e.scratch, word)
		return true
	})
	if len(e.scratch) == 1 && len(field) <= maxWordBytes {
		id := e.resolve(e.scratch[0])
		e.knownFields.put(field, id)
		return appendTerm(dst, id)
	}
	// A field of many words, such as a Chinese sentence, seldom comes again.
	for _, word := range e.scratch {
		dst = appendTerm(dst, e.recall(word))
	}
	return dst
}

func (e *encoder) recall(word string) int32 {
	id, ok := e.knownWords.get(word)
	if !ok {
		id = e.resolve(word)
		e.knownWords.put(word, id)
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
