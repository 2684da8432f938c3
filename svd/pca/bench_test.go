package pca

import (
	"bytes"
	"io"
	"testing"
)

// BenchmarkModel times the uses of a fitted model. Package bench times fitting.
func BenchmarkModel(b *testing.B) {
	x := gaussian(2000, 2000)
	m := mustFit(b, x, 50, Options{Scale: true, Tol: 1e-2})
	file := saved(b, m)
	for _, use := range []struct {
		name string
		run  func() error
	}{
		{"project-row", func() error { _, err := m.Project(x.Slice(0, 1, 0, 2000)); return err }},
		{"project-all", func() error { _, err := m.Project(x); return err }},
		{"unproject", func() error { _, err := m.Unproject(m.Scores); return err }},
		{"save", func() error { return m.Save(io.Discard) }},
		{"load", func() error { _, err := Load(bytes.NewReader(file)); return err }},
	} {
		b.Run("use="+use.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := use.run(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
