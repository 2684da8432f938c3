package kernels_test

import (
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// TestEncodedInstructions disassembles each instruction that the arm64 generator
// had to encode itself, and compares it with the one that was meant.
func TestEncodedInstructions(t *testing.T) {
	objdump, err := exec.LookPath("aarch64-linux-gnu-objdump")
	if testing.Short() || err != nil && os.Getenv("CI") == "" {
		t.Skip("runs aarch64-linux-gnu-objdump")
	}
	files, err := filepath.Glob("*_arm64.s")
	if err != nil {
		t.Fatal(err)
	}
	var code []byte
	var meant []string
	word := regexp.MustCompile(`WORD \$(\w+)(?: // )?(.*)`)
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range word.FindAllStringSubmatch(string(text), -1) {
			bits, err := strconv.ParseUint(match[1], 0, 32)
			if err != nil {
				t.Fatal(err)
			}
			code, meant = binary.LittleEndian.AppendUint32(code, uint32(bits)), append(meant, match[2])
		}
	}

	path := filepath.Join(t.TempDir(), "code")
	if err := os.WriteFile(path, code, 0o600); err != nil {
		t.Fatal(err)
	}
	listing, err := exec.Command(objdump, "-D", "-b", "binary", "-m", "aarch64", "--no-show-raw-insn", path).Output()
	if err != nil {
		t.Fatal(err)
	}
	lines := regexp.MustCompile(`(?m)^ *[0-9a-f]+:\t(.*)`).FindAllStringSubmatch(string(listing), -1)
	if len(meant) == 0 || len(lines) != len(meant) {
		t.Fatalf("%d instructions from %d words", len(lines), len(meant))
	}
	for i, line := range lines {
		if got := strings.Join(strings.Fields(line[1]), " "); got != meant[i] {
			t.Errorf("%q is encoded as %q", meant[i], got)
		}
	}
}
