//go:build unix

package main

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func interrupt(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
		t.Errorf("the command ended with %v, want exit status 130", err)
	}
}

func TestInterruptWhileReading(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "lowrank", "svd", "-")
	stdin, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	// This is more than a pipe holds, so the command is reading when it returns.
	if _, err := io.WriteString(stdin, strings.Repeat("7,2\n", 1<<19)); err != nil {
		t.Fatal(err)
	}
	interrupt(t, cmd)
}

// TestInterruptWhileWriting makes the last output a pipe, which holds the command
// at a point where the others are written but must not yet be in place.
func TestInterruptWhileWriting(t *testing.T) {
	dir := t.TempDir()
	u, v := filepath.Join(dir, "u.csv"), filepath.Join(dir, "v.csv")
	if err := errors.Join(os.WriteFile(u, []byte("old"), 0o666), unix.Mkfifo(v, 0o666)); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), "lowrank", "svd", "-", "--out", dir)
	cmd.Stdin = strings.NewReader(strings.Repeat("1,", 1<<16))
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	pipe, err := os.Open(v)
	if err != nil {
		t.Fatal(err)
	}
	defer pipe.Close()
	interrupt(t, cmd)

	entries, _ := os.ReadDir(dir)
	if text, _ := os.ReadFile(u); len(entries) != 2 || string(text) != "old" {
		t.Errorf("the folder has %v, and u.csv %q", entries, text)
	}
}
