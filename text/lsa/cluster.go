package lsa

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A Cluster holds the documents and the terms that have the same signs in some
// dimensions.
type Cluster struct {
	// Signs has a + or a - for each of the dimensions.
	Signs string
	// Documents and Terms are rows of the model. The terms that lie farthest out in
	// those dimensions come first, and are the cluster's label.
	Documents, Terms []int
	// Borderline lists those of Documents that could as well be in another cluster,
	// because a coordinate is within 1% of that dimension's root mean square from zero.
	Borderline []int
}

const borderline = 0.01

// DefaultDims returns dimensions 2 and 3, or those of them that the model has. The
// first dimension has one sign throughout, so it separates nothing.
func (m *Model) DefaultDims() []int { return []int{2, 3}[:min(2, len(m.Values)-1)] }

// Clusters groups the documents and the terms by their signs in the dimensions,
// which are counted from 1 and default to [Model.DefaultDims].
//
// Clusters come in the order of their signs, + first, and each has a document. A
// document or term with no weight in the dimensions is in none.
func (m *Model) Clusters(dims ...int) ([]Cluster, error) {
	k := len(m.Values)
	if len(dims) == 0 {
		dims = m.DefaultDims()
	}
	for i, d := range dims {
		switch {
		case d < 1 || d > k:
			return nil, fmt.Errorf("lsa: cannot cluster by dimension %d: the model has dimensions 1 to %d", d, k)
		case slices.Contains(dims[:i], d):
			return nil, fmt.Errorf("lsa: cannot cluster by dimension %d twice", d)
		}
	}
	_, vectors := m.Documents()
	docs, terms := m.orthants(vectors, dims), m.orthants(m.Terms, dims)
	margins := make([]float64, len(dims))
	for j, d := range dims {
		column := mat.Col(nil, d-1, vectors)
		margins[j] = borderline * floats.Norm(column, 2) / math.Sqrt(float64(len(column)))
	}

	var clusters []Cluster
	for _, signs := range slices.Sorted(maps.Keys(docs)) {
		c := Cluster{Signs: signs}
		for _, doc := range docs[signs] {
			c.Documents = append(c.Documents, doc.row)
			for j, d := range dims {
				if math.Abs(vectors.At(doc.row, d-1)) < margins[j] {
					c.Borderline = append(c.Borderline, doc.row)
					break
				}
			}
		}
		slices.SortFunc(terms[signs], func(a, b point) int { return cmp.Or(cmp.Compare(b.length, a.length), a.row-b.row) })
		for _, term := range terms[signs] {
			c.Terms = append(c.Terms, term.row)
		}
		clusters = append(clusters, c)
	}
	return clusters, nil
}

// A point is a row of U or V, with its scaled length in the chosen dimensions. That
// is rounded, so that terms which always occur together stay in order.
type point struct {
	row    int
	length float32
}

// orthants groups the rows of vectors by their signs.
func (m *Model) orthants(vectors *mat.Dense, dims []int) map[string][]point {
	groups := map[string][]point{}
	rows, _ := vectors.Dims()
	signs, noise := make([]byte, len(dims)), m.noise()
	for i := range rows {
		squares := 0.0
		for j, d := range dims {
			x := vectors.At(i, d-1) * m.Values[d-1]
			squares += x * x
			// A zero must not take its sign from rounding error.
			if signs[j] = '+'; x < -noise {
				signs[j] = '-'
			}
		}
		if length := math.Sqrt(squares); length > noise {
			groups[string(signs)] = append(groups[string(signs)], point{i, float32(length)})
		}
	}
	return groups
}
