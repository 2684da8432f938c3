package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/bench/accuracy"
	"github.com/lowrank-go/lowrank/internal/fileio"
	"github.com/lowrank-go/lowrank/internal/matfile"
	"github.com/lowrank-go/lowrank/internal/npy"
)

// factorFiles returns the files in dir that hold a factor with one of the names.
func factorFiles(dir string, names ...string) (paths []string) {
	for _, name := range names {
		for _, format := range []string{".npy", ".csv"} {
			path := filepath.Join(dir, name+format)
			if _, err := os.Stat(path); dir != "" && err == nil {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// readFactor reads the one file in dir with one of the names. It takes vt, which
// is how numpy gives V, to be transposed.
func readFactor(dir string, names ...string) (mat.Matrix, error) {
	paths := factorFiles(dir, names...)
	switch {
	case len(paths) == 0:
		return nil, fmt.Errorf("%s has neither %s.npy nor %[2]s.csv", dir, names[0])
	case len(paths) > 1:
		return nil, fmt.Errorf("both %s and %s hold %s: remove one", paths[0], paths[1], names[0])
	}
	if v := readVector(paths[0]); v != nil {
		return v, nil
	}
	m, err := matfile.Read(paths[0], matfile.Options{Transpose: len(factorFiles(dir, "vt")) > 0 && names[0] == "v"})
	if err != nil {
		return nil, err
	}
	return m.Data, nil
}

// readVector returns the array in a .npy file of one dimension. For any other
// file it returns nil, and leaves the complaint to the reader of matrices.
func readVector(path string) *mat.VecDense {
	f, err := fileio.Open(path, nil)
	if err != nil {
		return nil
	}
	defer f.Close()
	r, err := npy.NewReader(f, f.Size)
	if err != nil || len(r.Shape) != 1 || r.Len() == 0 {
		return nil
	}
	values, err := r.Numbers[float64]()
	if err != nil {
		return nil
	}
	return mat.NewVecDense(len(values), values)
}

func readSVD(dir string) (accuracy.SVD, error) {
	u, errU := readFactor(dir, "u")
	s, errS := readFactor(dir, "s")
	v, errV := readFactor(dir, "v", "vt")
	if err := cmp.Or(errU, errS, errV); err != nil {
		return accuracy.SVD{}, err
	}
	return accuracy.SVD{U: u, V: v, Values: mat.DenseCopyOf(s).RawMatrix().Data}, nil
}

func readNMF(dir string) (accuracy.NMF, error) {
	w, errW := readFactor(dir, "w")
	h, errH := readFactor(dir, "h")
	return accuracy.NMF{W: w, H: h}, cmp.Or(errW, errH)
}
