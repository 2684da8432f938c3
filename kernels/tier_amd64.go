//go:build !purego

package kernels

import "golang.org/x/sys/cpu"

func assemblyTiers() []Tier {
	x := &cpu.X86
	switch {
	case !x.HasAVX2 || !x.HasFMA || !x.HasBMI2:
		return nil
	case !x.HasAVX512F || !x.HasAVX512DQ || !x.HasAVX512BW || !x.HasAVX512VL:
		return []Tier{AVX2}
	}
	return []Tier{AVX2, AVX512}
}

// maskWindow is read by the AVX2 kernels: a load that starts n bytes before its
// middle is the mask of a vector's first n bytes.
var maskWindow = [8]int64{-1, -1, -1, -1} //nolint:unused // read by assembly
