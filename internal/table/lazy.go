package table

import (
	"regexp"
	"sync"
)

// lazyRegexp compiles an expression when it is first used. Compiling them all would
// slow the start of every command, whatever it reads.
func lazyRegexp(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
