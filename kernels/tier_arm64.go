//go:build !purego

package kernels

// Every arm64 CPU that Go supports has NEON.
func assemblyTiers() []Tier { return []Tier{NEON} }
