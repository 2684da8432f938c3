package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/internal/fileio"
	"github.com/lowrank-go/lowrank/internal/matfile"
	"github.com/lowrank-go/lowrank/internal/prep"
	"github.com/lowrank-go/lowrank/nmf"
)

type nmfCommand struct {
	k, top, recommend int
	ks                []int // to choose from
	missing           string
	startW, startH    string
	predict, test     string
	opts              nmf.Options
	solver            solverFlags
	prep              prepFlags
	input             inputFlags
	save              saveFlag
	report            reportFlag
	output            outputFlags
}

// The files of --out that list cells. Each is written only if there are such cells.
const (
	imputedFile         = "imputed.csv"
	predictionsFile     = "predictions.csv"
	recommendationsFile = "recommendations.csv"
)

func newNMFCommand() *cobra.Command {
	c := nmfCommand{top: 5, recommend: 10}
	cmd := &cobra.Command{
		Use:   "nmf MATRIX",
		Short: "Find the additive features of a non-negative matrix",
		Long: `Find k features of a non-negative matrix, so that A is close to W H with W and
H non-negative too. A row of H says which columns make up a feature, and a column
of W how much of it each row has. Empty cells of a table are skipped and imputed.

` + matrixHelp,
		Example: `  lowrank nmf volumes.csv -k 5 --scale
  lowrank nmf volumes.csv --choose-k 1-8 --out factors
  lowrank nmf counts.mtx.gz -k 20 --loss kl --save model.npz
  lowrank nmf ratings.csv --triplets user,film,rating --missing unstored --out films`,
		Args: operands("MATRIX"),
		RunE: c.run,
	}
	flags, o := cmd.Flags(), &c.opts
	rankFlag(cmd, &c.k, "features")
	flags.Func("choose-k", "take the k that best predicts held-out cells, from a `LIST` such as 2-6,8,10", func(text string) (err error) {
		c.ks, err = parseRanks(text)
		return err
	})
	cmd.MarkFlagsMutuallyExclusive("rank", "choose-k")
	enumFlag(cmd, &o.Loss, "loss", "what to minimise; kl suits counts", "frobenius", "kl")
	enumFlag(cmd, &o.Method, "method", "solver", "auto", "hals", "mu")
	c.solver.register(cmd, "relative change of the loss in an iteration (default 1e-4)")
	countFlag(cmd, &o.MaxIter, "max-iter", "stop after `N` iterations (default 2000; mu 20000)")
	enumFlag(cmd, &o.Start, "start", "first guess", "nndsvd", "random")
	flags.StringVar(&c.startW, "start-w", "", "start from the W in `FILE`")
	flags.StringVar(&c.startH, "start-h", "", "start from the H in `FILE`")
	restartsFlag(cmd, &o.Restarts)
	weightFlag(cmd, &o.L1W, "l1-w", "penalty `X` that gives each row fewer features; try 1")
	weightFlag(cmd, &o.L1H, "l1-h", "penalty `X` that gives each feature fewer columns; try 1")
	weightFlag(cmd, &o.L2, "l2", "penalty `X` on the squared weights of the features; try 0.01")
	choiceFlag(cmd, &c.missing, "missing", "which cells are unknown; unstored is for ratings", "empty", "unstored")
	weightFlag(cmd, &o.Shrink, "shrink", "draw rows and columns toward their average as `X` cells would (default: chosen if cells are missing)")
	countFlag(cmd, &c.top, "top", "list `N` columns and rows for each feature")
	rangeFlag(cmd, &c.recommend, "recommend", "with --missing unstored, list each row's `N` best unseen columns", 0, math.MaxUint16)
	flags.StringVar(&c.predict, "predict", "", "predict the cells that `FILE` lists; it is read as MATRIX is, but needs no VALUE")
	flags.StringVar(&c.test, "test", "", "predict the cells that `FILE` lists, and compare with its values")
	cmd.MarkFlagsMutuallyExclusive("predict", "test")
	c.prep.register(cmd)
	cmd.MarkFlagsMutuallyExclusive("test", "normalize-rows") // the values would be in other units
	flags.BoolVar(&c.prep.opts.Scale, "scale", false, "then divide each column by its root mean square")
	c.output.register(cmd, "w", "h", imputedFile, predictionsFile, recommendationsFile)
	c.save.register(cmd)
	c.report.register(cmd)
	c.input.register(cmd)
	return cmd
}

// parseRanks reads a list such as "2-6,8,10".
func parseRanks(text string) (ks []int, err error) {
	const most = 1000
	for part := range strings.SplitSeq(text, ",") {
		from, to, isRange := strings.Cut(part, "-")
		if !isRange {
			to = from
		}
		lo, errLo := strconv.Atoi(strings.TrimSpace(from))
		hi, errHi := strconv.Atoi(strings.TrimSpace(to))
		if errLo != nil || errHi != nil || lo < 1 || hi < lo || hi-lo >= most-len(ks) {
			return nil, fmt.Errorf("must be up to %d numbers from 1 on, as in 2-6,8,10", most)
		}
		for i := range hi - lo + 1 {
			ks = append(ks, lo+i)
		}
	}
	slices.Sort(ks)
	return slices.Compact(ks), nil
}

// An nmfRun is a fit with all that the command reports of it.
type nmfRun struct {
	*nmf.Result
	m         *matfile.Matrix
	raw       mat.Matrix // m.Data before it was prepared
	steps     prep.Steps
	features  matfile.Axis
	trials    []nmf.Trial // of --choose-k
	predicted *predictions
	top       int
	recommend int // zero unless the unstored cells are missing
}

func (c *nmfCommand) run(cmd *cobra.Command, args []string) error {
	if err := c.output.check(append(c.input.paths(args[0]), c.startW, c.startH, c.predict, c.test), c.report.paths(c.save.path)...); err != nil {
		return err
	}
	m, err := c.input.read(cmd, args[0])
	if err != nil {
		return err
	}
	model := nmfModel{names: m.Cols.Labels, unstored: c.missing == "unstored"}
	r := &nmfRun{m: m, raw: m.Data, top: c.top}
	c.prep.opts.Missing = m.Missing > 0
	if model.steps, err = c.prep.fit(cmd, m); err != nil {
		return err
	}
	r.steps = model.steps
	if model.unstored {
		r.recommend = c.recommend
	}
	if c.predict != "" || c.test != "" {
		if r.predicted, err = c.readPairs(cmd, m); err != nil {
			return err
		}
	}
	solveErr := c.solve(cmd, r, missingCells(m, model.unstored))
	if failed(solveErr) {
		return m.Explain(solveErr)
	}
	if r.Dead > 0 {
		cmd.PrintErrf("The fit has no use for %s of the %d: they are zero. Lower -k, or the penalties.\n", count(r.Dead, "feature"), c.k)
	}

	model.Model, model.weights = r.Model, r.Weights
	if err := writeAll(c.files(cmd, r), c.save.files(model.save), c.report.nmf(r, c.opts)); err != nil {
		return err
	}
	var object any
	if c.output.json {
		object = r.json()
	}
	if err := c.output.print(cmd, object, r.summarize); err != nil {
		return err
	}
	return solveErr
}

// solve chooses k if it is asked to, and sets r.Result.
func (c *nmfCommand) solve(cmd *cobra.Command, r *nmfRun, missing nmf.Missing) (err error) {
	o := &c.opts
	o.Seed, o.Tol, o.Missing = c.solver.seed, c.solver.tol, missing
	if o.Shrink == 0 && cmd.Flags().Changed("shrink") {
		o.Shrink = -1
	}
	if err := errors.Join(readStart(c.startW, &o.W), readStart(c.startH, &o.H)); err != nil {
		return err
	}
	rows, cols := r.m.Data.Dims()
	switch {
	case cmd.Flags().Changed("rank"):
	case c.ks != nil:
		c.k = slices.Max(c.ks)
	case o.H != nil:
		c.k, _ = o.H.Dims()
	case o.W != nil:
		_, c.k = o.W.Dims()
	default:
		c.k = min(c.k, rows, cols)
	}
	if err := checkSize(r.m, c.k, nmfCopies); err != nil {
		return err
	}

	bar, iterations := newProgress("Factoring"), 0
	defer bar.finish()
	o.Progress = func(nmf.Progress) {
		iterations++
		bar.set(iterations, 0)
	}
	if c.ks != nil {
		if c.k, r.trials, err = nmf.ChooseK(cmd.Context(), r.m.Data, c.ks, *o); err != nil {
			return err
		}
	}
	r.features = matfile.Numbered("F", c.k)
	r.Result, err = nmf.Factorize(cmd.Context(), r.m.Data, c.k, *o)
	return err
}

// readStart reads a starting factor, if there is a path.
func readStart(path string, start *mat.Matrix) error {
	if path == "" {
		return nil
	}
	m, err := matfile.Read(path, matfile.Options{})
	if err == nil {
		*start = m.Data
	}
	return err
}

// files returns the files of --out. It names those that are there but are not this
// run's: they may be the user's own, so they stay.
func (c *nmfCommand) files(cmd *cobra.Command, r *nmfRun) []fileio.Output {
	if c.output.dir == "" {
		return nil
	}
	files := c.output.files(factor{"w", r.W, r.m.Rows, r.features}, factor{"h", r.H, r.features, r.m.Cols})
	add := func(wanted bool, file string, write func(io.Writer) error) {
		path := c.output.path(file)
		if wanted {
			files = append(files, fileio.Output{Path: path, Write: write})
		} else if _, err := os.Stat(path); err == nil {
			cmd.PrintErrf("%s is not from this run, and was left as it is.\n", path)
		}
	}
	add(r.m.Missing > 0 && !isSparse(r.m.Data), imputedFile, r.writeImputed)
	add(r.predicted != nil, predictionsFile, r.writePredictions)
	add(r.recommend > 0, recommendationsFile, r.writeRecommendations)
	return files
}
