package pca

import (
	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/internal/prep"
	"github.com/lowrank-go/lowrank/svd"
)

// A Model is k principal components of n rows and p variables. The variables are
// the columns of the data, or with Options.TopVariable those in Kept.
type Model struct {
	// Rotation is p x k. Its orthonormal columns are the principal axes, each with
	// its entry of largest magnitude positive.
	Rotation *mat.Dense
	// Scores is n x k: the centred and scaled data times Rotation, whitened if
	// that was asked for. It is nil in a loaded model.
	Scores *mat.Dense
	// StdDev holds the standard deviation along each axis, with n - 1 as the
	// divisor, descending.
	StdDev []float64
	// Proportion holds each component's share of the variance of all p variables,
	// and Cumulative the running total. Both are zero if the data has no variance.
	Proportion, Cumulative []float64

	// Center and Scale hold what was subtracted from each variable, and what it was
	// then divided by. Each is nil if that was not done.
	Center, Scale []float64
	// Constant lists the variables that have the same value in every row.
	Constant []int
	// Kept lists the columns that Options.TopVariable chose, ascending. It is nil
	// if every column is a variable.
	Kept []int
	// Names is for the caller to set, to a name for each column of the data, if
	// they should be saved with the model.
	Names []string

	// These are as in [svd.Result], for the centred and scaled data.
	Residuals  []float64
	Method     svd.Method
	Iterations int
	Converged  bool

	steps     prep.Steps
	whitening []float64 // the divisor of each score, zero for a null axis; nil for none
	workers   int
}

// Columns returns the number of columns of the data that was fitted.
func (m *Model) Columns() int { return m.steps.Columns }
