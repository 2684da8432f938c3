package prep

import "github.com/lowrank-go/lowrank/internal/modelfile"

// The arrays that every model of a matrix has, or may have.
const (
	settingsName = "preparation"
	keepName     = "kept_columns"
	scaleName    = "column_divisors"
	namesName    = "column_names"
)

type settings struct {
	Columns  int     `json:"columns"`
	RowTotal float64 `json:"row_total"`
	Log1p    bool    `json:"log1p"`
}

// Put stores the steps in a model, with the names of all the columns of the data
// unless those are nil.
func (s Steps) Put(f *modelfile.File, names []string) {
	f.PutSettings(settingsName, settings{s.Columns, s.RowTotal, s.Log1p})
	if names != nil {
		f.PutStrings(namesName, names)
	}
	if s.Keep != nil {
		f.PutInts(keepName, s.Keep)
	}
	if s.Scale != nil {
		f.PutFloats(scaleName, s.Scale)
	}
}

// Get returns what Put stored. Failures are left in f.Err.
func Get(f *modelfile.File) (s Steps, names []string) {
	var set settings
	f.Settings(settingsName, &set)
	f.Check(set.Columns > 0 && set.RowTotal >= 0, "%s is out of range", settingsName)
	s = Steps{Columns: set.Columns, RowTotal: set.RowTotal, Log1p: set.Log1p}
	if f.Has(namesName) {
		names = f.Strings(namesName, s.Columns)
	}
	if f.Has(keepName) {
		s.Keep = f.Ints(keepName, modelfile.Any)
		last := -1
		for _, j := range s.Keep {
			f.Check(last < j && j < s.Columns, "%s is out of order or range", keepName)
			last = j
		}
	}
	if f.Has(scaleName) {
		s.Scale = f.Floats(scaleName, s.Width())
		for _, divisor := range s.Scale {
			f.Check(divisor > 0, "%s is not positive", scaleName)
		}
	}
	return s, names
}
