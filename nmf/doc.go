// Package nmf factors a non-negative matrix into two non-negative ones, A ≈ W H.
//
// Each of the k features is a row of H, which says what the feature is made of,
// and a column of W, which says how much of it each row of A has. Since features
// only add, they tend to be parts that a person can name: the themes of texts,
// the programs of cells, the sources of a mixture.
//
// [Factorize] fits dense and sparse matrices in either precision, under the
// Frobenius or the Kullback-Leibler loss, with optional penalties and missing
// cells. [Model.Project] places new rows, and [ChooseK] compares numbers of
// features on held-out cells.
package nmf
