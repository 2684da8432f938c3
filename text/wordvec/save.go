package wordvec

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/lowrank-go/lowrank/internal/chunk"
	"github.com/lowrank-go/lowrank/internal/modelfile"
	"github.com/lowrank-go/lowrank/text"
	"github.com/lowrank-go/lowrank/text/internal/store"
)

// WriteText writes the vectors in the text format of word2vec, which gensim and
// others read: their number and length, then a word and its vector on each line,
// commonest first. A space within a word becomes an underscore.
func (m *Model) WriteText(w io.Writer) error {
	if _, err := fmt.Fprintln(w, m.Vectors.Rows, m.Vectors.Cols); err != nil {
		return err
	}
	return chunk.Write(w, m.Vectors.Rows, 64, func(lines []byte, lo, hi int) []byte {
		for i := lo; i < hi; i++ {
			lines = m.appendLine(lines, i)
		}
		return lines
	})
}

func (m *Model) appendLine(dst []byte, i int) []byte {
	dst = append(dst, strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return '_'
		}
		return r
	}, m.Vocabulary.Terms()[i])...)
	for _, x := range m.Vectors.Row(i) {
		dst = strconv.AppendFloat(append(dst, ' '), float64(x), 'g', -1, 32)
	}
	return append(dst, '\n')
}

const kind = "wordvec"

type countSettings struct {
	Words    int `json:"words"`
	NonZeros int `json:"nonzeros"`
}

// Save writes the model as an .npz file.
func (m *Model) Save(w io.Writer) error {
	f := modelfile.New(kind)
	store.PutVocabulary(f, m.Vocabulary)
	store.PutSpectrum(f, store.Spectrum{Values: m.Values, Residuals: m.Residuals, Norm: m.Norm, Converged: m.Converged})
	f.PutSettings("counts", countSettings{m.Words, m.NonZeros})
	f.PutDense("vectors", m.Vectors)
	return f.Write(w)
}

// Load reads a model that Save wrote.
func Load(r io.Reader) (*Model, error) { return LoadWith(r, nil) }

// LoadWith is Load for a model that was fitted with a custom tokenizer, which a
// file cannot hold.
func LoadWith(r io.Reader, tokenizer text.Tokenizer) (*Model, error) {
	return store.Read(r, kind, tokenizer, get)
}

func get(f *modelfile.File, v *text.Vocabulary) *Model {
	var counts countSettings
	f.Settings("counts", &counts)
	s := store.GetSpectrum(f)
	m := &Model{
		Vocabulary: v, Vectors: f.Dense[float32]("vectors", len(v.Terms()), len(s.Values)),
		Values: s.Values, Residuals: s.Residuals, Norm: s.Norm, Converged: s.Converged,
		Words: counts.Words, NonZeros: counts.NonZeros,
	}
	m.init()
	return m
}
