package main

import (
	"errors"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"lowrank": main})
}

// TestScripts runs testdata/script/*.txtar. Beyond testscript's own commands:
//
//	status N PROGRAM ARGS...   runs a program, which must exit with status N
//	near FILE WANT TOL         the files (or stdout) match, numbers within TOL
//
// $TESTDATA is the testdata folder at the top of the repository.
func TestScripts(t *testing.T) {
	params := scriptParams(t)
	params.Dir = filepath.Join("testdata", "script")
	testscript.Run(t, params)
}

func scriptParams(t *testing.T) testscript.Params {
	t.Helper()
	testdata, err := filepath.Abs(filepath.Join("..", "..", "testdata"))
	if err != nil {
		t.Fatal(err)
	}
	return testscript.Params{
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("TESTDATA", testdata)
			env.Setenv("LOWRANK_CPU", os.Getenv("LOWRANK_CPU"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": scriptStatus, "near": scriptNear},
	}
}

func scriptStatus(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 2 {
		ts.Fatalf("usage: status N PROGRAM ARGS...")
	}
	status := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

var scriptNumber = regexp.MustCompile(`-?\d+(\.\d+)?(e[-+]?\d+)?`)

func scriptNear(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) != 3 {
		ts.Fatalf("usage: near FILE WANT TOL")
	}
	tol, err := strconv.ParseFloat(args[2], 64)
	ts.Check(err)
	got, want := ts.ReadFile(args[0]), ts.ReadFile(args[1])
	if scriptNumber.ReplaceAllString(got, "0") != scriptNumber.ReplaceAllString(want, "0") {
		ts.Fatalf("got\n%s\nwant\n%s", got, want)
	}
	wanted := scriptNumber.FindAllString(want, -1)
	for i, text := range scriptNumber.FindAllString(got, -1) {
		x, _ := strconv.ParseFloat(text, 64)
		y, _ := strconv.ParseFloat(wanted[i], 64)
		if math.Abs(x-y) > tol*max(1, math.Abs(y)) {
			ts.Fatalf("got %s, want %s, in\n%s", text, wanted[i], got)
		}
	}
}
