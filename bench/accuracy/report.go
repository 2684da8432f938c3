package accuracy

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"text/tabwriter"
)

// A Measure is one error beside its budget.
type Measure struct {
	Solver string
	Case   string
	// Metric is "value", "largest", "residual", "quotient", "orthogonality",
	// "centring", "subspace" or "objective". It is "answer" where the solver failed
	// to give one, and "refusal" where it had to return an error.
	Metric string
	// Error and Budget are those of the component that used most of its budget.
	Error, Budget float64
	// Note says what went wrong, if the figures do not.
	Note string
}

// Passed reports whether the error is within the budget. A NaN is not.
func (m Measure) Passed() bool { return m.Error <= m.Budget }

// share returns the part of the budget that the error takes, and never NaN.
func (m Measure) share() float64 {
	switch share := m.Error / m.Budget; {
	case !math.IsNaN(share):
		return share
	case m.Passed():
		return 0
	}
	return math.Inf(1)
}

// MarshalJSON writes an error that is not finite as null, which JSON allows.
func (m Measure) MarshalJSON() ([]byte, error) {
	finite := func(x float64) *float64 {
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return nil
		}
		return &x
	}
	return json.Marshal(struct {
		Solver string   `json:"solver"`
		Case   string   `json:"case"`
		Metric string   `json:"metric"`
		Error  *float64 `json:"error"`
		Budget *float64 `json:"budget"`
		Passed bool     `json:"passed"`
		Note   string   `json:"note,omitempty"`
	}{m.Solver, m.Case, m.Metric, finite(m.Error), finite(m.Budget), m.Passed(), m.Note})
}

// A Report is a list of measures.
type Report []Measure

// Failures returns the measures that did not pass.
func (r Report) Failures() Report {
	var failed Report
	for _, m := range r {
		if !m.Passed() {
			failed = append(failed, m)
		}
	}
	return failed
}

// Err returns nil if every measure passed, and otherwise an error that lists the
// failures. An empty report has shown nothing, and fails.
func (r Report) Err() error {
	if failed := r.Failures(); len(failed) > 0 || len(r) == 0 {
		return fmt.Errorf("accuracy: %d of %d measures passed\n%s", len(r)-len(failed), len(r), failed)
	}
	return nil
}

// Summary returns every failure, and for each solver and metric that had none
// the measure that came closest to its budget.
func (r Report) Summary() Report {
	var summary Report
	place := map[[2]string]int{}
	for _, m := range r {
		key := [2]string{m.Solver, m.Metric}
		switch i, seen := place[key]; {
		case !seen:
			place[key], summary = len(summary), append(summary, m)
		case !summary[i].Passed() && !m.Passed():
			summary = append(summary, m)
		case m.share() > summary[i].share():
			summary[i] = m
		}
	}
	return summary
}

// String returns the report as a table.
func (r Report) String() string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "solver\tmetric\tcase\terror\tbudget\tresult")
	for _, m := range r {
		result := "ok"
		if !m.Passed() {
			result = strings.TrimSpace("FAIL " + m.Note)
		}
		fmt.Fprintf(w, "%s\t%s\t%s\t%.2e\t%.2e\t%s\n", m.Solver, m.Metric, m.Case, m.Error, m.Budget, result)
	}
	_ = w.Flush() // a strings.Builder does not fail
	return text.String()
}

// labelled fills in the solver and the case of every measure.
func (r Report) labelled(solver, name string) Report {
	for i := range r {
		r[i].Solver, r[i].Case = solver, name
	}
	return r
}

// worst returns the measure of the component, of n, that uses most of its budget.
func worst(metric string, n int, component func(i int) (err, budget float64)) Measure {
	var most Measure
	for i := range n {
		m := Measure{Metric: metric}
		if m.Error, m.Budget = component(i); i == 0 || m.share() > most.share() {
			most = m
		}
	}
	return most
}

// noAnswer is the report on a solver that gave nothing that can be measured.
func noAnswer(err error) Report {
	return Report{{Metric: "answer", Error: math.NaN(), Note: err.Error()}}
}
