// Lowrank factors matrices and text: truncated SVD, PCA, NMF, latent semantic
// analysis, themes and word vectors. Run "lowrank --help" for its commands.
//
// Each command has a file of its own. Its RunE returns a usageError for a wrong
// command line, and an error that wraps ErrNotConverged only after it has written
// its results.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/lowrank-go/lowrank/internal/fileio"
	"github.com/lowrank-go/lowrank/svd"
)

// Exit statuses.
const (
	exitDone         = 0
	exitFailed       = 1 // bad input, or a failed check
	exitUsage        = 2
	exitNotConverged = 3 // results were still written
	exitSignal       = 128
)

func main() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan int)
	go func() { done <- run(ctx) }()

	// A signal does not wait for the command, which may be blocked on a pipe.
	var status int
	select {
	case status = <-done:
	case s := <-signals:
		fileio.Abandon()
		fmt.Fprintln(os.Stderr, "\nlowrank: interrupted")
		number, _ := s.(syscall.Signal)
		status = exitSignal + int(number)
	}
	cancel()
	os.Exit(status)
}

// run runs the command line and returns the exit status.
func run(ctx context.Context) int {
	root := newRoot()
	// Whatever fails before a command starts is the fault of the command line.
	started := false
	for _, cmd := range root.Commands() {
		if runE := cmd.RunE; runE != nil {
			cmd.RunE = func(cmd *cobra.Command, args []string) error {
				started = true
				return runE(cmd, args)
			}
		}
	}
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return exitDone
	}
	if ctx.Err() != nil {
		return exitFailed // main has reported the signal
	}
	fmt.Fprintln(os.Stderr, "lowrank:", err)
	switch {
	case !started || errors.As(err, new(usageError)):
		fmt.Fprintf(os.Stderr, "Run '%s --help' for usage.\n", cmd.CommandPath())
		return exitUsage
	case errors.Is(err, svd.ErrNotConverged):
		return exitNotConverged
	}
	return exitFailed
}

func newRoot() *cobra.Command {
	var threads int
	root := &cobra.Command{
		Use:   "lowrank",
		Short: "Fast truncated SVD, PCA and NMF of matrices and text",
		Long: `Fast truncated SVD, PCA and NMF of matrices and text.

Results go to standard output, and progress and messages to standard error.
The exit status is 0 when done, 1 for bad input or a failed check, 2 for wrong
usage, and 3 if the solver did not converge (results are still written).`,
		Example: `  lowrank svd matrix.mtx -k 20 --out factors
  lowrank pca table.csv --scale
  lowrank themes articles.txt -k 10`,
		Version:       moduleVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(*cobra.Command, []string) error {
			const most = 4096
			if threads < 0 || threads > most {
				return usagef("--threads is %d, but must be from 1 to %d, or 0 for every processor", threads, most)
			}
			// Readers and solvers all take their number of workers from here.
			runtime.GOMAXPROCS(threads)
			return nil
		},
	}
	root.PersistentFlags().IntVar(&threads, "threads", 0, "use `N` threads (default: one for each processor)")
	root.AddCommand(
		newSVDCommand(), newPCACommand(), newNMFCommand(), newApplyCommand(),
		newLSACommand(), newThemesCommand(), newWordvecCommand(), newSearchCommand(), newSimilarCommand(),
		newCheckCommand(), newBenchCommand(), newVersionCommand(),
	)
	for _, cmd := range root.Commands() {
		cmd.Flags().SortFlags = false
	}
	return root
}

// A usageError is a wrong command line, as opposed to bad input.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// failed reports whether a solver's error left it without a result.
func failed(err error) bool { return err != nil && !errors.Is(err, svd.ErrNotConverged) }
