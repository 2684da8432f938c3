package fileio

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// CheckOutputs returns an error unless every output can be written without harm
// to an input or another output. It leaves nothing behind. An input may be a file,
// a folder or Stdin. Empty names are skipped.
func CheckOutputs(inputs, outputs []string) error {
	var targets []string
	for _, path := range outputs {
		if path == "" {
			continue
		}
		target := resolve(path)
		for _, other := range targets {
			if within(target, other) || within(other, target) {
				return fmt.Errorf("cannot write %s: another output takes the same name", path)
			}
		}
		targets = append(targets, target)
		if err := checkOutput(inputs, path, target); err != nil {
			return fmt.Errorf("cannot write %s: %w", path, cause(err))
		}
	}
	return nil
}

func checkOutput(inputs []string, path, target string) error {
	old, err := os.Stat(path)
	if err != nil {
		old, err = os.Stat(target) // path may pass through a folder that is yet to be made
	}
	switch {
	case err == nil && old.IsDir(), os.IsPathSeparator(path[len(path)-1]):
		return errors.New("it is a folder")
	case errors.Is(err, fs.ErrNotExist):
		return checkFolder(filepath.Dir(target))
	case err != nil:
		return err
	case !old.Mode().IsRegular():
		return nil
	}
	for _, input := range inputs {
		info, err := os.Stat(input)
		if input == Stdin {
			info, err = os.Stdin.Stat()
		}
		if err == nil && (os.SameFile(info, old) || info.IsDir() && within(target, resolve(input))) {
			return errors.New("that would overwrite an input")
		}
	}
	if old.Mode().Perm()&0o222 == 0 {
		return errors.New("it is read-only")
	}
	return checkFolder(filepath.Dir(target))
}

// checkFolder tries to create a file in dir, or in its nearest parent that exists.
func checkFolder(dir string) error {
	f, err := createTemp(dir)
	if parent := filepath.Dir(dir); errors.Is(err, fs.ErrNotExist) && parent != dir {
		if _, err := os.Lstat(dir); err != nil {
			return checkFolder(parent)
		}
	}
	unfinished.Lock()
	defer unfinished.Unlock()
	discard(f)
	return err
}

// within reports whether path is dir or lies below it.
func within(path, dir string) bool {
	const sep = string(filepath.Separator)
	return strings.HasPrefix(path+sep, strings.TrimSuffix(dir, sep)+sep)
}
