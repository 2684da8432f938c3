//go:build netlib

package backend

// Replace puts l in place of the linked library until restore is called.
func Replace(l Library) (restore func()) {
	old := library
	library = func() Library { return l }
	return func() { library = old }
}
