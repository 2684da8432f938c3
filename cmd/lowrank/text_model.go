package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/internal/fileio"
	"github.com/lowrank-go/lowrank/internal/matfile"
	"github.com/lowrank-go/lowrank/text"
	"github.com/lowrank-go/lowrank/text/lsa"
	"github.com/lowrank-go/lowrank/text/themes"
	"github.com/lowrank-go/lowrank/text/wordvec"
)

// A textModel is a model from lsa, themes or wordvec.
type textModel interface {
	Project(context.Context, text.Corpus) ([]string, *mat.Dense, error)
	SimilarTerms(word string, n int) ([]text.Match, error)
	Save(io.Writer) error
}

func vocabularyOf(m textModel) *text.Vocabulary {
	switch m := m.(type) {
	case *lsa.Model:
		return m.Vectorizer.Vocabulary
	case *themes.Model:
		return m.Vectorizer.Vocabulary
	}
	return m.(*wordvec.Model).Vocabulary
}

// A textKind is a kind of text model.
type textKind struct {
	load   func(io.Reader) (textModel, error)
	column string // starts the name of each column that apply computes
}

var textKinds = map[string]textKind{
	"lsa":     {func(r io.Reader) (textModel, error) { return lsa.Load(r) }, dimPrefix},
	"themes":  {func(r io.Reader) (textModel, error) { return themes.Load(r) }, themePrefix},
	"wordvec": {func(r io.Reader) (textModel, error) { return wordvec.Load(r) }, dimPrefix},
}

const (
	dimPrefix   = "dim"
	themePrefix = "theme"
)

// loadTextModel loads the model in a file, whichever its kind.
func loadTextModel(path string) (m textModel, err error) {
	err = withModel(path, func(name string, r io.Reader) error {
		kind, ok := textKinds[name]
		if !ok {
			return modelError(path, fmt.Errorf("the model is of kind %q, not lsa, themes or wordvec", name))
		}
		if m, err = kind.load(r); err != nil {
			return modelError(path, err)
		}
		return nil
	})
	return m, err
}

// checkFlagsForKind refuses a flag of apply that a kind of model would ignore.
func checkFlagsForKind(cmd *cobra.Command, kind string) (err error) {
	_, isText := textKinds[kind]
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		applies := !isText
		switch flag.Name {
		case "json", "out", "format", "threads", "encoding":
			applies = true
		case "corpus-format", "text-field", "id-field":
			applies = isText
		case "save":
			applies = kind == "lsa"
		}
		if !applies {
			err = usagef("--%s does not apply to a model of kind %s", flag.Name, kind)
		}
	})
	return err
}

func (k textKind) apply(c *applyCommand, cmd *cobra.Command, r io.Reader) (factor, error) {
	m, err := k.load(r)
	if err != nil {
		return factor{}, c.modelError(err)
	}
	project := m.Project
	space, isLSA := m.(*lsa.Model)
	if isLSA && c.save.path != "" {
		project = space.Add
	}
	c.corpus.opts.Encoding, c.corpus.opts.Usual = c.input.opts.Encoding, vocabularyOf(m).Fields
	ids, vectors, err := project(cmd.Context(), c.corpus.open(c.path))
	if c.corpus.finish(); err != nil {
		return factor{}, err
	}
	cmd.PrintErrf("Read %s from %s.\n", documentCount(vectors), fileio.DisplayName(c.path))
	if isLSA {
		c.grown = c.save.files(space.Save)
	}
	_, cols := vectors.Dims()
	return factor{data: vectors, rows: documentAxis(ids), cols: matfile.Numbered(k.column, cols)}, nil
}
