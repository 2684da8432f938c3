package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/lowrank-go/lowrank/internal/matfile"
)

const exitNotConverged = 3

// commandJob runs the command from a file to files. Starting it is part of the time.
func (r request) commandJob(command string) job {
	setting := strconv.Itoa(int(r.setting))
	args := []string{r.task, r.path, "-k", strconv.Itoa(r.k), "--out", r.out}
	switch r.task {
	case "wordvec":
		args = append(args, "--max-words", setting)
	case "nmf":
		args = append(args, "--format", "npy", "--max-iter", setting, "--tol", "1e-300")
	case "lsa":
		args = append(args, "--format", "npy", "--scaled") // as the peer's vectors are
	case "svd":
		args = append(args, "--format", "npy", "--json")
	default:
		args = append(args, "--format", "npy")
	}
	return func() (func() error, error) {
		printed, err := exec.Command(command, args...).Output()
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			err = fmt.Errorf("%w: %s", err, exit.Stderr)
			if r.task == "nmf" && exit.ExitCode() == exitNotConverged {
				err = nil
			}
		}
		return func() error { return r.convert(printed) }, err
	}
}

// convert makes an answer of the files that the command wrote. The checker reads
// those of wordvec itself.
func (r request) convert(printed []byte) error {
	files := map[string][]string{
		"svd": {"u", "v"}, "pca": {"scores", "rotation"}, "nmf": {"w", "h"}, "lsa": {"documents"}, "themes": {"w"},
	}
	for i, name := range files[r.task] {
		file, err := matfile.Read(filepath.Join(r.out, name+".npy"), matfile.Options{})
		if err != nil {
			return err
		}
		side := file.Data
		switch name {
		case "h":
			side = side.T()
		case "u":
			var result struct{ Values []float64 }
			if err := json.Unmarshal(printed, &result); err != nil {
				return err
			}
			side = scaled(side, result.Values)
		}
		if err := writeDense(r.out, []string{"left", "right"}[i], side); err != nil {
			return err
		}
	}
	return nil
}
