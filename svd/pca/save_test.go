package pca

import (
	"bytes"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/internal/matfile"
	"github.com/lowrank-go/lowrank/svd"
)

func saved(t testing.TB, m *Model) []byte {
	t.Helper()
	var b bytes.Buffer
	if err := m.Save(&b); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

func TestSaveAndLoad(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	x := filled(30, 9, func(_, j int) float64 { return float64(rng.IntN(1 + j)) })
	for _, opts := range []Options{{}, {NoCenter: true}, {Scale: true, Whiten: true}, {NormalizeRows: true, Log1p: true, TopVariable: 5}} {
		m := mustFit(t, x, 3, opts)
		m.Names = strings.Fields("a b c d e f g h 九")
		loaded, err := Load(bytes.NewReader(saved(t, m)))
		if err != nil {
			t.Fatal(err)
		}
		scores, err := loaded.Project(x)
		if err != nil {
			t.Fatal(err)
		}
		near(t, "scores", scores, m.Scores, 1e-12)
		if loaded.Scores = m.Scores; !reflect.DeepEqual(loaded, m) {
			t.Errorf("%+v: loaded\n%+v\nsaved\n%+v", opts, loaded, m)
		}
		if m.Names = m.Names[1:]; m.Save(&bytes.Buffer{}) == nil {
			t.Error("saved too few names")
		}
	}
}

func sample(t *testing.T, name string) *matfile.Matrix {
	t.Helper()
	m, err := matfile.Read("../../testdata/"+name, matfile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestPublishedFigures(t *testing.T) {
	arrests := mustFit(t, sample(t, "usarrests.csv").Data, 4, Options{Scale: true})
	near(t, "USArrests", vector(arrests.StdDev), vector([]float64{1.5748783, 0.9948694, 0.5971291, 0.4164494}), 5e-8)

	var variances mat.Dense
	sdev := vector(mustFit(t, sample(t, "iris.csv").Data, 4, Options{}).StdDev)
	variances.MulElem(sdev, sdev)
	near(t, "iris", &variances, vector([]float64{4.22824171, 0.24267075, 0.07820950, 0.02383509}), 5e-9)
}

// The file must never be written again: it stands for the models that users keep.
func TestVersion1OpensWhole(t *testing.T) {
	f, err := os.Open("../../testdata/models/pca-v1.npz")
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	got, err := Load(f)
	if err != nil {
		t.Fatal(err)
	}
	data := sample(t, "usarrests.csv")
	want := mustFit(t, data.Data, 2, Options{Scale: true, Whiten: true, NormalizeRows: true, Log1p: true, TopVariable: 3})
	scores, err := got.Project(data.Data)
	if err != nil {
		t.Fatal(err)
	}
	near(t, "scores", scores, want.Scores, 1e-10)
	near(t, "rotation", got.Rotation, want.Rotation, 1e-10)
	for _, pair := range [][2][]float64{
		{got.StdDev, want.StdDev}, {got.Proportion, want.Proportion}, {got.Cumulative, want.Cumulative},
		{got.Center, want.Center}, {got.Scale, want.Scale}, {got.Residuals, want.Residuals},
	} {
		near(t, "a vector", vector(pair[0]), vector(pair[1]), 1e-10)
	}
	if !reflect.DeepEqual(got.Names, data.Cols.Labels) || !reflect.DeepEqual(got.Kept, want.Kept) || got.Method != svd.Direct || got.Iterations != 1 || !got.Converged {
		t.Errorf("got %+v", got)
	}
}
