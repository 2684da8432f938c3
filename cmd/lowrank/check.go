package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/bench/accuracy"
	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/fileio"
	"github.com/lowrank-go/lowrank/internal/matfile"
	"github.com/lowrank-go/lowrank/internal/operand"
	"github.com/lowrank-go/lowrank/kernels"
	"github.com/lowrank-go/lowrank/nmf"
	"github.com/lowrank-go/lowrank/svd"
)

type checkCommand struct {
	k                       int
	task, factors, baseline string
	update, all             bool
	solver                  solverFlags
	input                   inputFlags
	output                  outputFlags
}

func newCheckCommand() *cobra.Command {
	var c checkCommand
	cmd := &cobra.Command{
		Use:   "check [MATRIX]",
		Short: "Check numeric accuracy against budgets, or against a baseline",
		Long: `Check numeric accuracy, and exit with status 1 if an error is over its budget.

With no arguments, run a gallery of matrices with known answers through every
solver, precision and CPU tier of this program.

With MATRIX, factor it and measure the result. With --factors, measure factors that
another program computed instead: u, s and v (or vt), or w and h, as .npy or .csv.
With --baseline, also compare with the result that --update stored in that file.

` + matrixHelp,
		Example: `  lowrank check
  lowrank check matrix.mtx -k 20 --baseline svd.json --update
  lowrank check matrix.mtx -k 20 --baseline svd.json
  lowrank check matrix.mtx --factors out --tol 1e-6 --baseline svd.json`,
		Args: cobra.MaximumNArgs(1),
		RunE: c.run,
	}
	flags := cmd.Flags()
	rankFlag(cmd, &c.k, "components")
	choiceFlag(cmd, &c.task, "task", "factorization, where kl is NMF by Kullback-Leibler loss", "svd", "nmf", "kl")
	flags.StringVar(&c.factors, "factors", "", "check the factors in the folder `DIR`")
	flags.StringVar(&c.baseline, "baseline", "", "compare with the baseline in `FILE`")
	flags.BoolVar(&c.update, "update", false, "write the baseline, if the other checks pass")
	flags.BoolVar(&c.all, "all", false, "print every measure, not only failures and those nearest their budgets")
	c.solver.register(cmd, "the residual that an SVD promises (default 1e-8; float32 1e-4), or the slack of an NMF's objective (1e-4)")
	c.output.register(cmd)
	c.input.register(cmd)
	cmd.MarkFlagsMutuallyExclusive("rank", "factors")
	cobra.CheckErr(cmd.MarkFlagDirname("factors"))
	return cmd
}

func (c *checkCommand) run(cmd *cobra.Command, args []string) error {
	gallery := len(args) == 0 && c.factors == ""
	for _, name := range []string{"rank", "task", "baseline", "tol", "seed"} {
		if gallery && cmd.Flags().Changed(name) {
			return usagef("--%s needs a MATRIX or --factors", name)
		}
	}
	switch {
	case c.update && c.baseline == "":
		return usagef("--update needs --baseline")
	case c.task != "svd" && (len(args) == 0 || c.baseline == ""):
		return usagef("--task %s needs a MATRIX and --baseline, since only an earlier objective can judge this one", c.task)
	}
	check := c.checkOwn
	if gallery {
		check = checkGallery
	}
	report, err := check(cmd, args)
	if err != nil {
		return err
	}
	failures := len(report.Failures())
	object := checkJSON{blas.Backend().Name, failures == 0, report}
	err = c.output.print(cmd, object, func(w io.Writer) {
		shown := report
		if !c.all {
			shown = report.Summary()
		}
		fmt.Fprintf(w, "%v%d passed, %d failed\n", shown, len(report)-failures, failures)
	})
	if err == nil && failures > 0 {
		return fmt.Errorf("%s failed the check", count(failures, "measure"))
	}
	return err
}

type checkJSON struct {
	Backend  string          `json:"backend"`
	Passed   bool            `json:"passed"`
	Measures accuracy.Report `json:"measures"`
}

func checkGallery(cmd *cobra.Command, _ []string) (all accuracy.Report, err error) {
	err = eachTier(func() error {
		cmd.PrintErrf("Checking the %v tier.\n", kernels.Active())
		report, err := accuracy.Gate(cmd.Context())
		for _, m := range report {
			m.Case += ", " + kernels.Active().String()
			all = append(all, m)
		}
		return err
	})
	return all, err
}

// A candidate is a factorization under check.
type candidate struct {
	report   accuracy.Report // what needs no baseline
	baseline func() (*accuracy.Baseline, error)
	compare  func(*accuracy.Baseline) accuracy.Report
}

// checkOwn checks the user's matrix or factors.
func (c *checkCommand) checkOwn(cmd *cobra.Command, args []string) (accuracy.Report, error) {
	baseline, err := c.openBaseline(args)
	if err != nil {
		return nil, err
	}
	m := &matfile.Matrix{}
	if len(args) > 0 {
		if m, err = c.input.read(cmd, args[0]); err != nil {
			return nil, err
		}
	}
	if c.factors == "" {
		if err := fitRank(cmd, m, &c.k); err != nil {
			return nil, err
		}
	}
	opts := accuracy.Options{Name: c.task, Tol: c.solver.tol, Float32: operand.Is32(m.Data), KullbackLeibler: c.task == "kl"}
	find := c.nmfCandidate
	if c.task == "svd" {
		find = c.svdCandidate
	}
	found, err := find(cmd.Context(), m.Data, opts)
	if err != nil {
		return nil, m.Explain(err)
	}
	if c.update && len(found.report.Failures()) == 0 {
		if baseline, err = found.baseline(); err != nil {
			return nil, m.Explain(err)
		}
		if err := fileio.WriteFile(c.baseline, baseline.Write); err != nil {
			return nil, err
		}
		cmd.PrintErrf("Wrote the baseline %s.\n", c.baseline)
	}
	if baseline == nil {
		return found.report, nil
	}
	return append(found.report, found.compare(baseline)...), nil
}

// openBaseline reads the baseline to compare with, if there is one, or makes sure
// that --update can write it.
func (c *checkCommand) openBaseline(args []string) (*accuracy.Baseline, error) {
	switch {
	case c.update:
		inputs := factorFiles(c.factors, "u", "s", "v", "vt", "w", "h")
		for _, path := range args {
			inputs = append(inputs, c.input.paths(path)...)
		}
		return nil, fileio.CheckOutputs(inputs, []string{c.baseline})
	case c.baseline == "":
		return nil, nil
	}
	baseline, err := accuracy.ReadBaseline(c.baseline)
	if err != nil {
		return nil, fmt.Errorf("%w (--update writes one)", err)
	}
	return baseline, nil
}

func (c *checkCommand) svdCandidate(ctx context.Context, a mat.Matrix, opts accuracy.Options) (candidate, error) {
	var f accuracy.SVD
	if c.factors != "" {
		var err error
		if f, err = readSVD(c.factors); err != nil {
			return candidate{}, err
		}
		// Other solvers promise no more of their vectors than of their residuals.
		opts.Float32 = opts.Float32 || operand.Is32(f.U)
		opts.Orthogonality = max(opts.Tol, 1e-8)
	} else {
		// A run that stops short fails by its residuals.
		res, err := svd.Truncated(ctx, a, c.k, svd.Options{Tol: opts.Tol, Seed: c.solver.seed})
		if failed(err) {
			return candidate{}, err
		}
		f = accuracy.SVD{U: res.U, V: res.V, Values: res.Values}
	}
	return candidate{
		report:   accuracy.MeasureSVD(a, f, opts),
		baseline: func() (*accuracy.Baseline, error) { return accuracy.NewSVDBaseline(ctx, a, f) },
		compare:  func(b *accuracy.Baseline) accuracy.Report { return b.CompareSVD(f, opts) },
	}, nil
}

func (c *checkCommand) nmfCandidate(ctx context.Context, a mat.Matrix, opts accuracy.Options) (candidate, error) {
	var f accuracy.NMF
	if c.factors != "" {
		var err error
		if f, err = readNMF(c.factors); err != nil {
			return candidate{}, err
		}
	} else {
		settings := nmf.Options{Seed: c.solver.seed}
		if opts.KullbackLeibler {
			settings.Loss = nmf.KullbackLeibler
		}
		fit, err := nmf.Factorize(ctx, a, c.k, settings)
		if failed(err) {
			return candidate{}, err
		}
		f = accuracy.NMF{W: fit.W, H: fit.H}
	}
	return candidate{
		baseline: func() (*accuracy.Baseline, error) { return accuracy.NewNMFBaseline(a, f, opts) },
		compare:  func(b *accuracy.Baseline) accuracy.Report { return b.CompareNMF(a, f, opts) },
	}, nil
}
