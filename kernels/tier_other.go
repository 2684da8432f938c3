//go:build !(amd64 || arm64) || purego

package kernels

func assemblyTiers() []Tier { return nil }
