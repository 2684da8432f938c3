package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	docBlock   = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```")
	docCommand = regexp.MustCompile(`(?m)^ *(?:\$ )?((?:[a-z].*\| )?(?:lowrank|go run \./cmd/lowrank) [a-z-].*)$`)
)

// TestDocs runs the command lines of README.md and docs/*.md, which must succeed.
//
// A command line is a line of a fenced block that calls lowrank or "go run
// ./cmd/lowrank", at its start, after "$ " or after a pipe. Those of one page run
// in order, under sh, in an empty folder with a copy of testdata. A block with
// placeholders, or with files that the reader supplies, is fenced as "text" and is
// not run.
func TestDocs(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("there is no sh")
	}
	root := filepath.Join("..", "..")
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	readme, _ := filepath.Glob(filepath.Join(root, "README.md"))
	for _, page := range append(readme, pages...) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(page)
			if err != nil {
				t.Fatal(err)
			}
			dir := t.TempDir()
			if err := os.CopyFS(filepath.Join(dir, "testdata"), os.DirFS(filepath.Join(root, "testdata"))); err != nil {
				t.Fatal(err)
			}
			for _, line := range commandLines(string(text)) {
				cmd := exec.CommandContext(t.Context(), "sh", "-c", line)
				cmd.Dir = dir
				if output, err := cmd.CombinedOutput(); err != nil {
					t.Errorf("%s: %v\n%s", line, err, output)
				}
			}
		})
	}
}

func commandLines(page string) (lines []string) {
	page = strings.NewReplacer("\r\n", "\n", "\\\n", " ").Replace(page)
	for _, block := range docBlock.FindAllStringSubmatch(page, -1) {
		if block[1] == "text" {
			continue
		}
		for _, match := range docCommand.FindAllStringSubmatch(block[2], -1) {
			lines = append(lines, strings.ReplaceAll(match[1], "go run ./cmd/lowrank", "lowrank"))
		}
	}
	return lines
}
