package blas

// LiftLimits makes Implementation take problems of any size, until restore is called.
func LiftLimits() (restore func()) {
	eager = true
	return func() { eager = false }
}
