package main

import (
	"encoding"
	"errors"
	"fmt"
	"math"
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
	numberFlag(cmd, &f.tol, "tol", "tolerance `T`: "+tolerance, "a number between 0 and 1, such as 1e-6", func(x float64) bool { return x >= 0 && x < 1 })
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

// numberFlag adds a flag for a finite number that is valid, as rule puts it in
// words. Its help gives *value as the default, unless that is zero.
func numberFlag[T int | float64](cmd *cobra.Command, value *T, name, usage, rule string, valid func(T) bool) {
	if *value != 0 {
		usage += fmt.Sprintf(" (default %v)", *value)
	}
	cmd.Flags().Func(name, usage, func(text string) error {
		x, err := strconv.ParseFloat(text, 64)
		if *value = T(x); err != nil || float64(*value) != x || math.IsInf(x, 0) || !valid(*value) {
			return errors.New("must be " + rule)
		}
		return nil
	})
}

func countFlag(cmd *cobra.Command, value *int, name, usage string) {
	numberFlag(cmd, value, name, usage, "a whole number, 1 or more", func(n int) bool { return n >= 1 })
}

func naturalFlag(cmd *cobra.Command, value *int, name, usage string) {
	numberFlag(cmd, value, name, usage, "a whole number, 0 or more", func(n int) bool { return n >= 0 })
}

func rangeFlag(cmd *cobra.Command, value *int, name, usage string, least, most int) {
	rule := fmt.Sprintf("a whole number from %d to %d", least, most)
	numberFlag(cmd, value, name, usage, rule, func(n int) bool { return n >= least && n <= most })
}

func shareFlag(cmd *cobra.Command, value *float64, name, usage string) {
	numberFlag(cmd, value, name, usage, "a number above 0 and at most 1", func(x float64) bool { return x > 0 && x <= 1 })
}

func weightFlag(cmd *cobra.Command, value *float64, name, usage string) {
	numberFlag(cmd, value, name, usage, "a number, 0 or more", func(x float64) bool { return x >= 0 })
}

// rankFlag adds -k to a command that reads a matrix. See fitRank.
func rankFlag(cmd *cobra.Command, k *int, things string) {
	cmd.Flags().IntVarP(k, "rank", "k", 10, "find `K` "+things+"; the default is lowered to fit a small matrix")
}

func restartsFlag(cmd *cobra.Command, n *int) {
	rangeFlag(cmd, n, "restarts", "make `N` more runs from random starts, and keep the best", 0, math.MaxUint16)
}
