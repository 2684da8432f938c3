package main

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lowrank-go/lowrank/internal/report/browsertest"
)

const nineTitles = "lsa investing_titles.txt -k 3 --weighting count --stop-words investing_stop_words.txt"

// drawReport runs a command line in the top testdata folder, and returns the page.
func drawReport(t *testing.T, line string) string {
	t.Helper()
	page := filepath.Join(t.TempDir(), "page.html")
	cmd := exec.CommandContext(t.Context(), "lowrank", append(strings.Fields(line), "--report", page)...)
	cmd.Dir = filepath.Join("..", "..", "testdata")
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", line, err, output)
	}
	return page
}

func TestReportsInBrowser(t *testing.T) {
	browser := browsertest.Start(t)
	for line, label := range map[string]string{
		"svd sample.mtx -k 5":                             "Singular value",
		"pca usarrests.csv --scale":                       "Massachusetts",
		"pca iris.csv":                                    "setosa (50)",
		"nmf volumes.csv -k 3 --scale":                    "Weight over time",
		nineTitles:                                        "dummies",
		"themes investing_titles.txt -k 2":                "The themes",
		"wordvec investing_titles.txt -k 4 --min-count 1": "investing",
	} {
		path := drawReport(t, line)
		page := browser.Open(t, path)
		if len(page.Faults) > 0 || !slices.Contains(page.Text, label) {
			t.Errorf("%s: want %q and no faults, got %q", line, label, page.Faults)
		}

		// Only the listed figures have their paths checked against the inputs.
		files, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "*.svg"))
		if len(files) != page.Figures {
			t.Errorf("%s: %d figures in the page, and %d files", line, page.Figures, len(files))
		}
		for _, file := range files {
			name := strings.TrimSuffix(strings.TrimPrefix(filepath.Base(file), "page-"), ".svg")
			if !slices.Contains(reportFigures[strings.Fields(line)[0]], name) {
				t.Errorf("%s: reportFigures lacks %s", line, name)
			}
		}
	}
}

var redraw = flag.Bool("redraw", false, "rewrite the picture in docs")

func TestPictureInDocsIsCurrent(t *testing.T) {
	drawn, err := os.ReadFile(strings.TrimSuffix(drawReport(t, nineTitles), ".html") + "-map.svg")
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join("..", "..", "docs", "investing-map.svg")
	if *redraw {
		if err := os.WriteFile(path, drawn, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if kept, err := os.ReadFile(path); err != nil || strings.ReplaceAll(string(kept), "\r", "") != string(drawn) {
		t.Errorf("%s is out of date (%v): run this test with -redraw", path, err)
	}
}
