package themes

import (
	"io"

	"github.com/lowrank-go/lowrank/internal/modelfile"
	"github.com/lowrank-go/lowrank/nmf"
	"github.com/lowrank-go/lowrank/text"
	"github.com/lowrank-go/lowrank/text/internal/store"
)

const kind = "themes"

type fitSettings struct {
	Loss          nmf.Loss `json:"loss"`
	Dead          int      `json:"dead"`
	RelativeError float64  `json:"relative_error"`
	Objective     float64  `json:"objective"`
	Converged     bool     `json:"converged"`
}

// Save writes the model as an .npz file.
func (m *Model) Save(w io.Writer) error {
	f, fit := modelfile.New(kind), m.Factors
	store.PutVectorizer(f, m.Vectorizer)
	f.PutSettings("fit", fitSettings{fit.Loss, fit.Dead, fit.RelativeError, fit.Objective, fit.Converged})
	f.PutStrings("ids", m.IDs)
	f.PutFloats("weights", fit.Weights)
	f.PutFloats("losses", fit.Losses)
	f.PutMatrix("w", fit.W)
	f.PutMatrix("h", fit.H)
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
	var s fitSettings
	f.Settings("fit", &s)
	fit := &nmf.Result{
		Weights: f.Floats("weights", modelfile.Any), Losses: f.Floats("losses", modelfile.Any),
		Dead: s.Dead, RelativeError: s.RelativeError, Objective: s.Objective, Converged: s.Converged,
	}
	fit.Loss, fit.Iterations = s.Loss, len(fit.Losses)
	m := &Model{Vectorizer: store.GetVectorizer(f, v), IDs: f.Strings("ids", modelfile.Any), Factors: fit}
	k := len(fit.Weights)
	fit.W, fit.H = f.Matrix("w", len(m.IDs), k), f.Matrix("h", k, len(v.Terms()))
	m.init()
	return m
}
