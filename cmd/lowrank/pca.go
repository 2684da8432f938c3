package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/internal/matfile"
	"github.com/lowrank-go/lowrank/svd"
	"github.com/lowrank-go/lowrank/svd/pca"
)

type pcaCommand struct {
	k      int
	share  float64 // zero unless --variance chooses k
	opts   pca.Options
	solver solverFlags
	prep   prepFlags
	input  inputFlags
	save   saveFlag
	report pcaReport
	output outputFlags
}

func newPCACommand() *cobra.Command {
	var c pcaCommand
	cmd := &cobra.Command{
		Use:   "pca MATRIX",
		Short: "Find principal components",
		Long: `Find the principal components of a matrix, as R's prcomp does. Rows are
observations and columns are variables: use --transpose for data such as
genes x samples. Columns are centred, and sparse data stays sparse.

` + matrixHelp,
		Example: `  lowrank pca table.csv --scale
  lowrank pca table.csv --variance 0.9 --out components --save model.npz
  lowrank pca genes_by_samples.tsv --transpose -k 5
  lowrank pca counts.mtx.gz --normalize-rows --log1p --top-variable 2000 -k 50`,
		Args: operands("MATRIX"),
		RunE: c.run,
	}
	flags := cmd.Flags()
	rankFlag(cmd, &c.k, "components")
	shareFlag(cmd, &c.share, "variance", "find the fewest components that hold this `SHARE` of the variance, such as 0.9")
	cmd.MarkFlagsMutuallyExclusive("rank", "variance")
	flags.BoolVar(&c.opts.Scale, "scale", false, "divide each column by its standard deviation")
	flags.BoolVar(&c.opts.NoCenter, "no-center", false, "leave the mean in each column")
	flags.BoolVar(&c.opts.Whiten, "whiten", false, "divide the scores by their standard deviations")
	c.prep.register(cmd)
	registerSVDSolver(cmd, &c.solver, &c.opts.Method, &c.opts.MaxIter)
	c.output.register(cmd, "rotation", "scores", "sdev")
	c.save.register(cmd)
	c.report.register(cmd)
	c.input.register(cmd)
	return cmd
}

func (c *pcaCommand) run(cmd *cobra.Command, args []string) error {
	if err := c.output.check(c.input.paths(args[0]), c.report.paths(c.save.path)...); err != nil {
		return err
	}
	m, err := c.input.read(cmd, args[0])
	if err != nil {
		return err
	}
	if err := c.report.chooseGroups(m.Rows); err != nil {
		return err
	}
	model, solveErr := c.fit(cmd, m)
	if failed(solveErr) {
		return m.Explain(solveErr)
	}
	model.Names = m.Cols.Labels
	c.prep.narrow(cmd, m, model.Kept)
	constant := m.Cols.Select(model.Constant).Labels
	if len(constant) > 0 && !c.opts.NoCenter {
		cmd.PrintErrf("No variance in %s, which can add nothing: %s.\n", count(len(constant), "column"), quoteSome(constant))
	}

	vars, k := model.Rotation.Dims()
	components := matfile.Numbered("PC", k)
	rotation := factor{"rotation", model.Rotation, m.Cols, components}
	importance := mat.NewDense(3, k, slices.Concat(model.StdDev, model.Proportion, model.Cumulative)).T()
	factors := c.output.files(
		rotation,
		factor{"scores", model.Scores, m.Rows, components},
		factor{"sdev", importance, components, matfile.Axis{Labels: []string{"sdev", "proportion", "cumulative"}, Numbered: true}},
	)
	if err := writeAll(factors, c.save.files(model.Save), c.report.pca(m, model, c.opts)); err != nil {
		return err
	}
	rows, _ := m.Data.Dims()
	object := pcaJSON{rows, vars, model.Method, model.StdDev, model.Proportion, model.Cumulative, constant, model.Residuals, model.Iterations, model.Converged}
	if err := c.output.print(cmd, object, func(w io.Writer) { summarizePCA(w, model, rotation) }); err != nil {
		return err
	}
	return solveErr
}

func (c *pcaCommand) fit(cmd *cobra.Command, m *matfile.Matrix) (*pca.Model, error) {
	steps := c.prep.opts
	if !cmd.Flags().Changed("rank") {
		c.k = min(c.k, cmp.Or(steps.TopVariable, c.k))
	}
	if err := cmp.Or(fitRank(cmd, m, &c.k), c.prep.checkSize(m)); err != nil {
		return nil, err
	}
	bar := newProgress("Factoring")
	defer bar.finish()
	c.opts.NormalizeRows, c.opts.Log1p, c.opts.TopVariable = steps.NormalizeRows, steps.Log1p, steps.TopVariable
	c.opts.Seed, c.opts.Tol = c.solver.seed, c.solver.tol
	c.opts.Progress = func(p svd.Progress) { bar.set(p.Converged, p.K) }
	if c.share > 0 {
		return pca.FitShare(cmd.Context(), m.Data, c.share, c.opts)
	}
	return pca.Fit(cmd.Context(), m.Data, c.k, c.opts)
}

type pcaJSON struct {
	Rows       int        `json:"rows"`
	Columns    int        `json:"columns"`
	Method     svd.Method `json:"method"`
	StdDev     []float64  `json:"sdev"`
	Proportion []float64  `json:"proportion"`
	Cumulative []float64  `json:"cumulative"`
	Constant   []string   `json:"constant"`
	Residuals  []float64  `json:"residuals"`
	Iterations int        `json:"iterations"`
	Converged  bool       `json:"converged"`
}

func summarizePCA(w io.Writer, model *pca.Model, rotation factor) {
	if model.StdDev[0] == 0 {
		fmt.Fprintln(w, "The data has no variance: all its rows are the same, so there are no components.")
		return
	}
	fmt.Fprintln(w, "\tsdev\tproportion\tcumulative")
	for i, sdev := range model.StdDev {
		fmt.Fprintf(w, "PC%d\t%.8g\t%.2f%%\t%.2f%%\n", i+1, sdev, 100*model.Proportion[i], 100*model.Cumulative[i])
	}
	const mostVariables, mostComponents = 20, 6
	if vars, k := model.Rotation.Dims(); vars <= mostVariables {
		fmt.Fprintln(w, "\nRotation")
		printCorner(w, rotation, vars, min(k, mostComponents))
	}
	if !model.Converged {
		fmt.Fprintf(w, "Not converged (method %s).\n", model.Method)
	}
}

func applyPCA(c *applyCommand, cmd *cobra.Command, r io.Reader) (factor, error) {
	model, err := pca.Load(r)
	if err != nil {
		return factor{}, c.modelError(err)
	}
	m, err := c.readMatrix(cmd, model.Columns(), model.Names)
	if err != nil {
		return factor{}, err
	}
	scores, err := model.Project(m.Data)
	return factor{data: scores, rows: m.Rows, cols: matfile.Numbered("PC", len(model.StdDev))}, m.Explain(err)
}
