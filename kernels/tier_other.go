//go:build !amd64 || purego

package kernels

func assemblyTiers() []Tier { return nil }
