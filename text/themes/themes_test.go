package themes

import (
	"bytes"
	"errors"
	"os"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/nmf"
	"github.com/lowrank-go/lowrank/text"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func names(matches []text.Match) []string {
	var list []string
	for _, m := range matches {
		list = append(list, m.Name)
	}
	slices.Sort(list)
	return list
}

var mixed = text.Strings("ant ant bee", "ant bee cat", "", "ant cat", "oak elm", "oak oak elm", "of the", "ant bee")

func TestFit(t *testing.T) {
	for _, loss := range []nmf.Loss{nmf.Frobenius, nmf.KullbackLeibler} {
		m := must(Fit(t.Context(), mixed, 2, Options{Loss: loss}))
		for _, c := range []struct {
			got  []text.Match
			want []string
		}{
			{m.TopTerms(0, 3), []string{"ant", "bee", "cat"}},
			{m.TopTerms(1, 1), []string{"oak"}},
			{m.TopDocuments(1, 2), []string{"5", "6"}},
			{must(m.Search("An elm", 2)), []string{"5", "6"}},
			{must(m.SimilarDocuments("1", 3)), []string{"2", "4", "8"}},
			{must(m.SimilarTerms("ANT", 2)), []string{"bee", "cat"}},
		} {
			if !slices.Equal(names(c.got), c.want) {
				t.Errorf("%v: got %v, want %v", loss, c.got, c.want)
			}
		}
		for _, empty := range []int{2, 6} {
			if row := m.Factors.W.RawRowView(empty); floats.Norm(row, 1) != 0 || len(m.TopThemes(empty, 2)) > 0 {
				t.Errorf("%v: an empty document has themes %v", loss, row)
			}
		}
		if _, err := m.Search("zebra", 1); !errors.Is(err, text.ErrUnknownWords) {
			t.Errorf("an unknown query gives %v", err)
		}

		var file bytes.Buffer
		if err := m.Save(&file); err != nil {
			t.Fatal(err)
		}
		loaded := must(Load(&file))
		if !mat.Equal(loaded.Factors.W, m.Factors.W) || loaded.Factors.Loss != loss || !reflect.DeepEqual(loaded.Factors.Losses, m.Factors.Losses) {
			t.Errorf("%v: the loaded model differs", loss)
		}
		if ids, w, err := loaded.Project(t.Context(), mixed); err != nil || !slices.Equal(ids, m.IDs) || !mat.EqualApprox(w, m.Factors.W, 1e-5) {
			t.Errorf("%v: the corpus projects to %v, %v", loss, w, err)
		}
	}
}

func TestNotConvergedKeepsTheModel(t *testing.T) {
	docs := text.Open("../../testdata/deerwester.csv", text.FileOptions{})
	if m, err := Fit(t.Context(), docs, 3, Options{MaxIter: 1, Tol: 1e-12}); m == nil || !errors.Is(err, nmf.ErrNotConverged) {
		t.Errorf("got %v, %v", m, err)
	}
}

func TestVersion1File(t *testing.T) {
	m := must(Load(bytes.NewReader(must(os.ReadFile("../../testdata/models/themes-v1.npz")))))
	if got := names(must(m.Search("trees", 3))); !slices.Equal(got, []string{"m1", "m2", "m3"}) {
		t.Errorf("found %v", got)
	}
}
