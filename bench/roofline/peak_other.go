//go:build purego || !(amd64 || arm64)

package roofline

func multiplyAddAsm(int) (chains int) { panic("roofline: this build has no assembly") }
