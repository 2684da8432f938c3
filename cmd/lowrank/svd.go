package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/internal/matfile"
	"github.com/lowrank-go/lowrank/svd"
)

type svdCommand struct {
	k      int
	opts   svd.Options
	solver solverFlags
	prep   prepFlags
	input  inputFlags
	save   saveFlag
	report reportFlag
	output outputFlags
}

func newSVDCommand() *cobra.Command {
	var c svdCommand
	cmd := &cobra.Command{
		Use:   "svd MATRIX",
		Short: "Find the largest singular values and their vectors",
		Long: `Find the k largest singular values of a matrix and their vectors, so that
A is close to U diag(s) V'. The matrix is not centred: for that, use pca.

` + matrixHelp,
		Example: `  lowrank svd matrix.mtx.gz -k 20
  lowrank svd table.csv -k 3 --exclude weight --out factors
  lowrank svd ratings.csv --triplets user,film,rating --json
  lowrank svd big.npy -k 100 --method randomized --out factors --format npy`,
		Args: operands("MATRIX"),
		RunE: c.run,
	}
	rankFlag(cmd, &c.k, "singular values")
	registerSVDSolver(cmd, &c.solver, &c.opts.Method, &c.opts.MaxIter)
	c.prep.register(cmd)
	c.output.register(cmd, "u", "s", "v")
	c.save.register(cmd)
	c.report.register(cmd)
	c.input.register(cmd)
	return cmd
}

// registerSVDSolver adds the flags of svd.Options.
func registerSVDSolver(cmd *cobra.Command, solver *solverFlags, method *svd.Method, maxIter *int) {
	enumFlag(cmd, method, "method", "solver", "auto", "lanczos", "randomized", "direct")
	solver.register(cmd, "bound on relative residuals (default 1e-8; float32 1e-4; randomized 1e-2)")
	countFlag(cmd, maxIter, "max-iter", "stop after `N` iterations (default: only when stalled)")
}

func (c *svdCommand) run(cmd *cobra.Command, args []string) error {
	if err := c.output.check(c.input.paths(args[0]), c.report.paths(c.save.path)...); err != nil {
		return err
	}
	m, err := c.input.read(cmd, args[0])
	if err != nil {
		return err
	}
	names := m.Cols.Labels
	steps, err := c.prep.fit(cmd, m)
	if err != nil {
		return err
	}
	if err := fitRank(cmd, m, &c.k); err != nil {
		return err
	}

	bar := newProgress("Factoring")
	c.opts.Seed, c.opts.Tol = c.solver.seed, c.solver.tol
	c.opts.Progress = func(p svd.Progress) { bar.set(p.Converged, p.K) }
	res, solveErr := svd.Truncated(cmd.Context(), m.Data, c.k, c.opts)
	bar.finish()
	if failed(solveErr) {
		return m.Explain(solveErr)
	}

	components := matfile.Numbered("SV", c.k)
	factors := c.output.files(
		factor{"u", res.U, m.Rows, components},
		factor{"s", mat.NewVecDense(c.k, res.Values), components, matfile.Axis{Labels: []string{"value"}, Numbered: true}},
		factor{"v", res.V, m.Cols, components},
	)
	if err := writeAll(factors, c.save.files(svdModel{res, steps, names}.save), c.report.svd(m, res)); err != nil {
		return err
	}
	rows, cols := m.Data.Dims()
	object := svdJSON{rows, cols, res.Method, res.Values, res.Residuals, res.Norm, res.Iterations, res.Converged}
	if err := c.output.print(cmd, object, func(w io.Writer) { summarizeSVD(w, res) }); err != nil {
		return err
	}
	return solveErr
}

type svdJSON struct {
	Rows       int        `json:"rows"`
	Columns    int        `json:"columns"`
	Method     svd.Method `json:"method"`
	Values     []float64  `json:"values"`
	Residuals  []float64  `json:"residuals"`
	Norm       float64    `json:"norm"`
	Iterations int        `json:"iterations"`
	Converged  bool       `json:"converged"`
}

func summarizeSVD(w io.Writer, res *svd.Result) {
	fmt.Fprintln(w, "\tvalue\tshare\tcumulative\tresidual")
	total := 0.0
	for i, share := range res.Shares() {
		total += share
		fmt.Fprintf(w, "%d\t%.10g\t%.2f%%\t%.2f%%\t%.1e\n", i+1, res.Values[i], 100*share, 100*total, res.Residuals[i])
	}
	fmt.Fprintf(w, "%s (method %s). Shares are of the squared Frobenius norm.\n", convergence(res.Converged), res.Method)
}
