package main

import (
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progressDelay keeps short steps from flashing a bar.
const progressDelay = 300 * time.Millisecond

// A progress is the bar of one step. It shows only on a terminal, and only once
// the step has proved long. One goroutine uses it at a time.
type progress struct {
	title    string
	terminal bool
	start    time.Time
	bar      *progressbar.ProgressBar
}

func newProgress(title string) *progress {
	return &progress{title: title, terminal: term.IsTerminal(int(os.Stderr.Fd())), start: time.Now()}
}

// set shows that done of total units are complete. If the total is not positive
// it is unknown, and the bar is a spinner.
func (p *progress) set(done, total int) {
	if !p.terminal || time.Since(p.start) < progressDelay {
		return
	}
	if total <= 0 {
		total = -1
	} else {
		done = min(done, total-1) // a full bar would stop drawing
	}
	if p.bar == nil {
		p.bar = progressbar.NewOptions(total,
			progressbar.OptionSetWriter(os.Stderr),
			progressbar.OptionSetElapsedTime(false),
			progressbar.OptionSetPredictTime(false),
			progressbar.OptionSetSpinnerChangeInterval(0),
			progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionClearOnFinish())
	}
	// The clock shows life while a solver has nothing converged yet.
	p.bar.Describe(fmt.Sprintf("%s, %.0f s", p.title, time.Since(p.start).Seconds()))
	_ = p.bar.Set(done) // a bar that cannot be drawn is no reason to stop
}

// read is set for the progress that readers report, in bytes or in files.
func (p *progress) read(done, total int64) {
	const steps = 1000
	if total > 0 {
		p.set(int(steps*done/total), steps)
	} else {
		p.set(int(done>>10), 0)
	}
}

// finish erases the bar. Call it before printing anything else.
func (p *progress) finish() {
	if p.bar != nil {
		_ = p.bar.Finish()
		p.bar = nil
	}
}
