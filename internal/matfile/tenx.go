package matfile

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
)

// tenX is the files of a Cell Ranger matrix folder.
type tenX struct{ matrix, features, barcodes string }

// findTenX allows a prefix on each name, as the Gene Expression Omnibus adds.
func findTenX(dir string) (tenX, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return tenX{}, err
	}
	var files tenX
	for _, want := range []struct {
		path          *string
		name, pattern string
	}{
		{&files.matrix, "matrix.mtx", `matrix\.mtx`},
		{&files.features, "features.tsv or genes.tsv", `(features|genes)\.tsv`},
		{&files.barcodes, "barcodes.tsv", `barcodes\.tsv`},
	} {
		pattern := regexp.MustCompile(`(?i)^((?:[^.].*)?` + want.pattern + `)(\.gz|\.bz2|\.zst)?$`)
		stem := ""
		for _, e := range entries {
			switch match := pattern.FindStringSubmatch(e.Name()); {
			case match == nil, match[1] == stem: // a packed copy of the one found
			case stem != "":
				return tenX{}, fmt.Errorf("%s: the folder has both %s and %s: keep one sample in a folder", dir, stem, match[1])
			default:
				stem, *want.path = match[1], filepath.Join(dir, e.Name())
			}
		}
		if stem == "" {
			return tenX{}, fmt.Errorf("%s: a folder must be a 10x Genomics matrix, but this has no %s", dir, want.name)
		}
	}
	return files, nil
}

// readTenX returns cells as rows, and genes as columns labelled by their symbols.
func readTenX(dir string, opts Options) (*Matrix, error) {
	files, err := findTenX(dir)
	if err != nil {
		return nil, err
	}
	m, err := readFile(files.matrix, opts)
	if err != nil {
		return nil, err
	}
	m.Transpose()
	cells, genes := m.Data.Dims()
	barcodes, err := readLabels(files.barcodes, opts.Encoding, cells, "cell")
	if err != nil {
		return nil, err
	}
	features, err := readLabels(files.features, opts.Encoding, genes, "feature")
	if err != nil {
		return nil, err
	}
	barcodes[0].Name = "barcode"
	for j, name := range []string{"id", "gene", "type"}[:min(3, len(features))] {
		features[j].Name = name
	}
	m.Rows = axisOf(barcodes...)
	m.Cols = Axis{Name: "gene", Labels: distinct(features[min(1, len(features)-1)].Values), Fields: features}
	m.notef("cells as rows, labelled by barcode, and genes as columns")
	return m, nil
}

// distinct adds -1, -2 and so on to repeated names, as scanpy does, so that
// columns can be matched by name.
func distinct(names []string) []string {
	taken := make(map[string]bool, len(names))
	for _, name := range names {
		taken[name] = true
	}
	uses := make(map[string]int, len(names))
	unique := make([]string, len(names))
	for i, name := range names {
		unique[i] = name
		for n := uses[name]; n > 0 && taken[unique[i]]; n++ {
			unique[i], uses[name] = name+"-"+strconv.Itoa(n), n
		}
		taken[unique[i]] = true
		uses[name]++
	}
	return unique
}
