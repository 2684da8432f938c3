package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/internal/fileio"
	"github.com/lowrank-go/lowrank/internal/matfile"
	"github.com/lowrank-go/lowrank/internal/modelfile"
	"github.com/lowrank-go/lowrank/internal/par"
	"github.com/lowrank-go/lowrank/internal/prep"
)

// A modelKind is what apply does with the models of one command.
type modelKind struct {
	// output is the name of the one factor that apply computes, as in "scores".
	output string
	// apply loads the model, reads the file at c.path and returns the factor, whose
	// name is then filled in. It passes an error from loading to c.modelError.
	apply func(c *applyCommand, cmd *cobra.Command, model io.Reader) (factor, error)
}

var modelKinds = map[string]modelKind{
	svdKind:   {"scores", applySVD},
	"pca":     {"scores", applyPCA},
	nmfKind:   {"w", applyNMF},
	"lsa":     {"documents", textKinds["lsa"].apply},
	"themes":  {"w", textKinds["themes"].apply},
	"wordvec": {"documents", textKinds["wordvec"].apply},
}

type applyCommand struct {
	modelPath, path string
	input           inputFlags
	corpus          corpusFlags
	save            saveFlag
	output          outputFlags
	grown           []fileio.Output // the model that --save has added to
}

func newApplyCommand() *cobra.Command {
	var c applyCommand
	cmd := &cobra.Command{
		Use:   "apply MODEL FILE",
		Short: "Project new rows or documents with a saved model",
		Long: `Project the rows or documents of FILE with a MODEL that --save wrote.

FILE is read as the model's own command reads it, and prepared as the training
data was. Columns are matched by name if both sides have names, so they may come
in any order and among others. Otherwise they are matched by position.`,
		Example: `  lowrank pca train.csv --scale -k 3 --save model.npz
  lowrank apply model.npz new.csv --out projected
  lowrank apply model.npz new.csv --json`,
		Args: operands("MODEL", "FILE"),
		RunE: c.run,
	}
	c.output.register(cmd, "scores")
	cmd.Flags().Lookup("out").Usage = "write the result to the folder `DIR`, as scores, w or documents by the kind of model"
	c.input.register(cmd)
	c.corpus.registerFields(cmd)
	c.save.register(cmd)
	cmd.Flags().Lookup("save").Usage = "add the documents to a model from lsa, and keep the larger model in `FILE`"
	return cmd
}

func (c *applyCommand) run(cmd *cobra.Command, args []string) error {
	c.modelPath, c.path = args[0], args[1]
	if c.modelPath == fileio.Stdin && c.path == fileio.Stdin {
		return usagef("MODEL and FILE cannot both be standard input")
	}
	return withModel(c.modelPath, func(name string, model io.Reader) error { return c.runKind(cmd, name, model) })
}

// withModel calls use on the kind and the contents of a model file.
func withModel(path string, use func(kind string, model io.Reader) error) error {
	model, err := fileio.Open(path, nil)
	if err != nil {
		return err
	}
	defer model.Close()
	whole, size, err := model.ReaderAt()
	if err != nil {
		return modelError(path, err)
	}
	kind, err := modelfile.KindOf(io.NewSectionReader(whole, 0, size))
	if err != nil {
		return modelError(path, err)
	}
	return use(kind, io.NewSectionReader(whole, 0, size))
}

func (c *applyCommand) runKind(cmd *cobra.Command, name string, model io.Reader) error {
	kind, ok := modelKinds[name]
	if !ok {
		return c.modelError(fmt.Errorf("apply cannot use a model of kind %q", name))
	}
	if err := checkFlagsForKind(cmd, name); err != nil {
		return err
	}
	c.output.names = []string{kind.output}
	if err := c.output.check(append(c.input.paths(c.path), c.modelPath), c.save.path); err != nil {
		return err
	}

	result, applyErr := kind.apply(c, cmd, model)
	if failed(applyErr) {
		return applyErr
	}
	result.name = kind.output
	if err := writeAll(c.output.files(result), c.grown); err != nil {
		return err
	}
	var object map[string]any
	if c.output.json {
		object = map[string]any{"kind": name, "labels": result.rows.Labels, "components": result.cols.Labels, kind.output: rowsOf(result.data)}
	}
	if err := c.output.print(cmd, object, func(w io.Writer) { summarizeApplied(w, result) }); err != nil {
		return err
	}
	return applyErr
}

// modelError names the model's file in an error from loading it.
func modelError(path string, err error) error {
	return fmt.Errorf("%s: %w", fileio.DisplayName(path), err)
}

func (c *applyCommand) modelError(err error) error { return modelError(c.modelPath, err) }

// readMatrix reads FILE with the columns of a model that was fitted to that many,
// which had these names or none.
func (c *applyCommand) readMatrix(cmd *cobra.Command, cols int, names []string) (*matfile.Matrix, error) {
	if !c.input.opts.Transpose {
		c.input.opts.Table.Expected = names
	}
	m, err := c.input.read(cmd, c.path)
	if err != nil {
		return nil, err
	}
	// A long table mentions only the columns in which it has entries.
	notes, err := matchColumns(m, cols, names, len(c.input.opts.Triplets) > 0)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", fileio.DisplayName(c.path), err)
	}
	for _, note := range notes {
		cmd.PrintErrln(note)
	}
	return m, nil
}

// prepared returns the data of m after the steps that a model was fitted with.
func prepared(steps prep.Steps, m *matfile.Matrix) (mat.Matrix, error) {
	p := par.New(0)
	defer p.Close()
	x, err := steps.Apply(p, m.Data)
	return x, m.Explain(err)
}

func rowsOf(a mat.Matrix) [][]float64 {
	n, _ := a.Dims()
	rows := make([][]float64, n)
	for i := range rows {
		rows[i] = mat.Row(nil, i, a)
	}
	return rows
}

func summarizeApplied(w io.Writer, result factor) {
	const mostRows, mostCols = 10, 6
	rows, cols := result.data.Dims()
	printCorner(w, result, min(rows, mostRows), min(cols, mostCols))
	if rows > mostRows || cols > mostCols {
		fmt.Fprintf(w, "This is the start of %s and %s: --out or --json gives all.\n", count(rows, "row"), count(cols, "column"))
	}
}
