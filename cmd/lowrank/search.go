package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lowrank-go/lowrank/text"
	"github.com/lowrank-go/lowrank/text/wordvec"
)

// A documentModel is a text model that keeps its documents.
type documentModel interface {
	Search(query string, n int) ([]text.Match, error)
	SimilarDocuments(id string, n int) ([]text.Match, error)
}

// rankFlags are the flags of the commands that print a ranked list.
type rankFlags struct {
	top int
	out outputFlags
}

func (f *rankFlags) register(cmd *cobra.Command, things string) {
	f.top = 10
	countFlag(cmd, &f.top, "top", "list the `N` nearest "+things)
	f.out.register(cmd)
}

func (f *rankFlags) print(cmd *cobra.Command, thing string, matches []text.Match) error {
	result := struct {
		Matches []text.Match `json:"matches"`
	}{matches}
	return f.out.print(cmd, result, func(w io.Writer) {
		fmt.Fprintf(w, "cosine\t%s\n", thing)
		for _, m := range matches {
			fmt.Fprintf(w, "%.4f\t%s\n", m.Score, oneLine(m.Name))
		}
	})
}

// modelAndWords checks that the command line has a model and at least one word.
func modelAndWords(name string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		return operands("MODEL", name)(cmd, args[:min(2, len(args))])
	}
}

func newSearchCommand() *cobra.Command {
	var (
		flags rankFlags
		byID  bool
	)
	cmd := &cobra.Command{
		Use:   "search MODEL QUERY...",
		Short: "Find the documents of a saved model that are nearest to a query",
		Long: `List the documents of a model from lsa or themes that are nearest to a query, by
cosine. They need not share a word with it.`,
		Example: `  lowrank search articles.npz "interest rates" --top 20
  lowrank search articles.npz --id business/001`,
		Args: modelAndWords("QUERY"),
		RunE: func(cmd *cobra.Command, args []string) error {
			loaded, err := loadTextModel(args[0])
			if err != nil {
				return err
			}
			m, ok := loaded.(documentModel)
			if !ok {
				return fmt.Errorf("%s holds word vectors, and no documents: use similar", args[0])
			}
			query, search := strings.Join(args[1:], " "), m.Search
			if byID {
				search = m.SimilarDocuments
			}
			matches, err := search(query, flags.top)
			if err != nil {
				return err
			}
			if _, unknown := vocabularyOf(loaded).Encode(query); len(unknown) > 0 && !byID {
				cmd.PrintErrf("Left out as stop words or unknown: %s.\n", abridge(unknown, 10))
			}
			return flags.print(cmd, "document", matches)
		},
	}
	cmd.Flags().BoolVar(&byID, "id", false, "QUERY is the id of a document of the model")
	flags.register(cmd, "documents")
	return cmd
}

func newSimilarCommand() *cobra.Command {
	var (
		flags rankFlags
		minus []string
	)
	cmd := &cobra.Command{
		Use:   "similar MODEL WORD...",
		Short: "Find the terms of a saved model that are nearest to a word",
		Long: `List the terms of a model from wordvec, lsa or themes that are nearest to a word,
by cosine. Word vectors can also be added and subtracted, which solves analogies.`,
		Example: `  lowrank similar wiki.npz violin
  lowrank similar wiki.npz king woman --minus man`,
		Args: modelAndWords("WORD"),
		RunE: func(cmd *cobra.Command, args []string) error {
			m, err := loadTextModel(args[0])
			if err != nil {
				return err
			}
			var matches []text.Match
			switch vectors, ok := m.(*wordvec.Model); {
			case ok:
				matches, err = vectors.Nearest(args[1:], minus, flags.top)
			case len(args) > 2 || len(minus) > 0:
				err = errors.New("only a model from wordvec can add and subtract words")
			default:
				matches, err = m.SimilarTerms(args[1], flags.top)
			}
			if err != nil {
				return err
			}
			return flags.print(cmd, "term", matches)
		},
	}
	cmd.Flags().StringArrayVar(&minus, "minus", nil, "subtract the vector of `WORD`; may be repeated")
	flags.register(cmd, "terms")
	return cmd
}
