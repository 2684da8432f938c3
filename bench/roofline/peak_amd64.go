//go:build !purego

package roofline

import "github.com/lowrank-go/lowrank/kernels"

// multiplyAddAsm returns the number of vectors that a round updates.
func multiplyAddAsm(rounds int) (chains int) {
	if kernels.Active() == kernels.AVX512 {
		multiplyAddAVX512(rounds)
	} else {
		multiplyAddAVX2(rounds)
	}
	return 12
}

func multiplyAddAVX2(rounds int)
func multiplyAddAVX512(rounds int)
