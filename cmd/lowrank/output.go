package main

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/internal/fileio"
	"github.com/lowrank-go/lowrank/internal/matfile"
)

// outputFlags are --json, --out and --format.
type outputFlags struct {
	json   bool
	dir    string
	format string
	names  []string // the factors that --out may write
}

// register adds the flags. Names are the factors that --out writes, such as "u".
// A name with an extension is a file that the command writes itself, at path.
// With no names there is only --json.
func (f *outputFlags) register(cmd *cobra.Command, names ...string) {
	f.names = names
	cmd.Flags().BoolVar(&f.json, "json", false, "print one JSON object instead of the summary")
	if len(names) == 0 {
		return
	}
	outputPathFlag(cmd, &f.dir, "out", "write "+strings.Join(names, ", ")+" to the folder `DIR`")
	cobra.CheckErr(cmd.MarkFlagDirname("out"))
	choiceFlag(cmd, &f.format, "format", "format of the files of --out", "csv", "npy")
}

// path returns the place of a file in the folder of --out.
func (f *outputFlags) path(file string) string { return filepath.Join(f.dir, file) }

// The .npy format has no room for labels, so they go in files beside it.
const (
	rowsSuffix    = "_rows.txt"
	columnsSuffix = "_columns.txt"
)

// check makes sure, before any work, that the files of --out and the others,
// such as those of --save and --report, can be written and are not inputs. It
// skips empty names.
func (f *outputFlags) check(inputs []string, others ...string) error {
	for _, name := range f.names {
		switch {
		case f.dir == "":
		case filepath.Ext(name) != "":
			others = append(others, f.path(name))
		case f.format == "npy":
			others = append(others, f.path(name+".npy"), f.path(name+rowsSuffix), f.path(name+columnsSuffix))
		default:
			others = append(others, f.path(name+".csv"))
		}
	}
	return fileio.CheckOutputs(inputs, others)
}

// A factor is a matrix that --out writes under a name.
type factor struct {
	name       string
	data       mat.Matrix
	rows, cols matfile.Axis
}

// writeAll writes the files of a run: all of them, or none.
func writeAll(groups ...[]fileio.Output) error { return fileio.WriteFiles(slices.Concat(groups...)...) }

// files returns the files of the factors, if --out was given.
func (f *outputFlags) files(factors ...factor) (outputs []fileio.Output) {
	if f.dir == "" {
		return nil
	}
	add := func(file string, write func(io.Writer) error) {
		outputs = append(outputs, fileio.Output{Path: f.path(file), Write: write})
	}
	addLabels := func(file string, axis matfile.Axis) {
		// An earlier run's labels must not be left beside this run's numbers.
		if _, err := os.Stat(f.path(file)); err == nil || axis.Labels != nil && !axis.Numbered {
			add(file, func(w io.Writer) error { return matfile.WriteLabels(w, axis.Labels) })
		}
	}
	for _, x := range factors {
		if f.format == "npy" {
			add(x.name+".npy", func(w io.Writer) error { return matfile.WriteNPY(w, x.data) })
			addLabels(x.name+rowsSuffix, x.rows)
			addLabels(x.name+columnsSuffix, x.cols)
			continue
		}
		add(x.name+".csv", func(w io.Writer) error {
			return matfile.WriteCSV(w, &matfile.Matrix{Data: x.data, Rows: x.rows, Cols: x.cols})
		})
	}
	return outputs
}

// print prints object if --json was given, and otherwise what summary writes, with
// its tab-separated cells aligned. Writes to w do not fail.
func (f *outputFlags) print(cmd *cobra.Command, object any, summary func(w io.Writer)) error {
	if f.json {
		return json.NewEncoder(cmd.OutOrStdout()).Encode(object)
	}
	var text bytes.Buffer
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	summary(w)
	if err := w.Flush(); err != nil {
		return err
	}
	// Labels come from files, and must not be able to command the terminal.
	_, err := cmd.OutOrStdout().Write(bytes.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return ' '
		}
		return r
	}, text.Bytes()))
	return err
}

// saveFlag is --save. Pass its path to outputFlags.check.
type saveFlag struct{ path string }

func (f *saveFlag) register(cmd *cobra.Command) {
	outputPathFlag(cmd, &f.path, "save", "keep the model in `FILE`, an .npz, for lowrank apply")
	cobra.CheckErr(cmd.MarkFlagFilename("save", "npz"))
}

// files returns the file of a model, if --save was given.
func (f *saveFlag) files(save func(io.Writer) error) []fileio.Output {
	if f.path == "" {
		return nil
	}
	return []fileio.Output{{Path: f.path, Write: save}}
}
