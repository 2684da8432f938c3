// Package text turns documents into the sparse matrices that packages lsa,
// themes and wordvec factor.
//
// A [Corpus] is read once and tokenised in parallel. An [Analyzer] makes terms of
// its words, and the terms that are common enough form a [Vocabulary]. From there
// [Vectorize] gives the weighted matrix of documents by terms, and [Cooccur] the
// matrix of terms by the terms near them. Both hold the vocabulary and the
// non-zeros in memory, but not the text, and give the same bits with any number
// of workers.
package text
