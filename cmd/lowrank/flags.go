package main

import (
	"encoding"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
)

// solverFlags are the flags of every command that factors. The number of workers
// needs no passing on: --threads sets the libraries' default.
type solverFlags struct {
	seed uint64
	tol  float64 // zero for the solver's default
}

// register adds the flags. Tolerance says what --tol bounds, and its default.
func (f *solverFlags) register(cmd *cobra.Command, tolerance string) {
	cmd.Flags().Func("tol", "tolerance `T`: "+tolerance, func(text string) (err error) {
		if f.tol, err = strconv.ParseFloat(text, 64); err != nil || !(f.tol >= 0 && f.tol < 1) {
			return errors.New("must be a number between 0 and 1, such as 1e-6")
		}
		return nil
	})
	cmd.Flags().Uint64Var(&f.seed, "seed", 0, "seed `N` of the random start; one seed gives one result at any --threads")
}

// outputPathFlag adds a flag for a place to write to. An empty one, as an unset
// shell variable gives, would lose the results.
func outputPathFlag(cmd *cobra.Command, value *string, name, usage string) {
	cmd.Flags().Func(name, usage, func(path string) error {
		if *value = path; path == "" || path == "-" {
			return errors.New("must be a path")
		}
		return nil
	})
}

// operands checks that the command line has exactly the named arguments.
func operands(names ...string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) < len(names):
			return usagef("missing %s", strings.Join(names[len(args):], " and "))
		case len(args) > len(names):
			return usagef("unexpected argument %q", args[len(names)])
		}
		return nil
	}
}

// choiceFlag adds a flag that takes one of the choices, in any letter case, and
// completes them in the shell. The first is the default.
func choiceFlag(cmd *cobra.Command, value *string, name, usage string, choices ...string) {
	*value = choices[0]
	addChoice(cmd, name, usage, choices, func(choice string) error {
		*value = choice
		return nil
	})
}

// enumFlag is choiceFlag for an option of the library, such as svd.Method, which
// is left as it is unless the flag is given.
func enumFlag(cmd *cobra.Command, value encoding.TextUnmarshaler, name, usage string, choices ...string) {
	addChoice(cmd, name, usage, choices, func(choice string) error { return value.UnmarshalText([]byte(choice)) })
}

func addChoice(cmd *cobra.Command, name, usage string, choices []string, set func(string) error) {
	usage = fmt.Sprintf("%s; `CHOICE` is %s (default %s)", usage, strings.Join(choices, "|"), choices[0])
	cmd.Flags().Func(name, usage, func(text string) error {
		if text = strings.ToLower(text); slices.Contains(choices, text) {
			return set(text)
		}
		return fmt.Errorf("choose from %s", strings.Join(choices, ", "))
	})
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}

// countFlag adds a flag for a whole number from 1 up, whose default is *value
// unless that is zero.
func countFlag(cmd *cobra.Command, value *int, name, usage string) {
	if *value != 0 {
		usage += fmt.Sprintf(" (default %d)", *value)
	}
	cmd.Flags().Func(name, usage, func(s string) (err error) {
		if *value, err = strconv.Atoi(s); err != nil || *value < 1 {
			return errors.New("must be a whole number, 1 or more")
		}
		return nil
	})
}

// shareFlag adds a flag for a number above 0 and at most 1.
func shareFlag(cmd *cobra.Command, value *float64, name, usage string) {
	cmd.Flags().Func(name, usage, func(s string) (err error) {
		if *value, err = strconv.ParseFloat(s, 64); err != nil || !(*value > 0 && *value <= 1) {
			return errors.New("must be a number above 0 and at most 1")
		}
		return nil
	})
}
