//go:build !purego

package roofline

// multiplyAddAsm returns the number of vectors that a round updates.
func multiplyAddAsm(rounds int) (chains int) {
	multiplyAddNEON(rounds)
	return 20
}

func multiplyAddNEON(rounds int)
