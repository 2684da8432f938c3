//go:build !netlib

package backend

// Linked reports whether this build hands its dense arithmetic to a Library.
const Linked = false

// Get returns the linked library, which this build lacks.
func Get() Library { return nil }
