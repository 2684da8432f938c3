package svd

import (
	"errors"
	"fmt"
	"strings"

	"github.com/lowrank-go/lowrank/internal/operand"
)

// ErrNotConverged is wrapped by the error of a run that stopped short of its
// tolerance. Such a run still returns its best result.
var ErrNotConverged = operand.ErrNotConverged

// A Method is a way to compute the factorization.
type Method int

const (
	// Auto picks Lanczos or Direct, whichever a cost model expects to be faster.
	Auto Method = iota
	// Lanczos is thick-restart block Lanczos on the Gram operator of the shorter
	// side.
	Lanczos
	// Randomized is a randomized range finder with a block Krylov space. It is
	// faster than Lanczos, and promises only the values, to a loose tolerance.
	Randomized
	// Direct forms the Gram matrix of the shorter side and solves its
	// eigenproblem. It suits small matrices and k near full rank.
	Direct
)

var methodNames = [...]string{"auto", "lanczos", "randomized", "direct"}

// String returns the name of the method in lower case.
func (m Method) String() string {
	if m < 0 || int(m) >= len(methodNames) {
		return fmt.Sprintf("Method(%d)", int(m))
	}
	return methodNames[m]
}

// MarshalText returns the name of the method.
func (m Method) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText sets the method from its name, in any letter case.
func (m *Method) UnmarshalText(text []byte) error {
	for i, name := range methodNames {
		if strings.EqualFold(string(text), name) {
			*m = Method(i)
			return nil
		}
	}
	return fmt.Errorf("unknown method %q: choose from %s", text, strings.Join(methodNames[:], ", "))
}

// Options adjust a factorization. The zero value gives the defaults.
type Options struct {
	Method Method

	// Tol is the tolerance. With r = max(|A v - s u|, |A'u - s v|), a triplet has
	// converged when r <= max(Tol * min(s1, 100 s), 100 eps s1), where s1 is the
	// largest value and eps the precision of the input. The default is 1e-8, or
	// 1e-4 for float32 input.
	//
	// For Randomized it bounds a cautious estimate of each value's relative error
	// instead, and the default is 1e-2.
	Tol float64

	// MaxIter limits the block products with A'A, once there have been enough to
	// span k vectors. The default is reached only by a run that has stalled.
	MaxIter int

	// Passes, for Randomized, replaces the tolerance by a fixed number of power
	// steps on a sketch of k + Oversample columns. The result is the best in the
	// span of all the steps, and falling short of Tol is then no error.
	Passes int

	// Oversample, for Randomized, is the number of columns of the sketch beyond k.
	// With Passes the default is 10, and a negative number asks for none. If
	// neither is set the sketch is narrow and deep, which is fastest.
	Oversample int

	// Seed selects the random start. Zero is a seed like any other. One seed
	// gives the same bits with any number of workers.
	Seed uint64

	// Workers is the number of goroutines, the caller's among them. The default is
	// GOMAXPROCS.
	Workers int

	// Progress, if not nil, is called on the caller's goroutine after each block
	// product.
	Progress func(Progress)
}

// Progress is the state of a run.
type Progress struct {
	Iterations int // block products with A'A so far
	Converged  int // triplets that had converged at the last check
	K          int // triplets wanted
}

// maxDirect is the longest short side for which Direct may be asked when k is
// far below it. The Gram matrix then takes 2 GiB.
const maxDirect = 1 << 14

// check returns an error for options that make no sense for k triplets of a
// matrix whose shorter side is n.
func (o Options) check(n, k int) error {
	switch {
	case o.Method < Auto || o.Method > Direct:
		return fmt.Errorf("unknown method %d", int(o.Method))
	case !(o.Tol >= 0 && o.Tol < 1):
		return fmt.Errorf("the tolerance is %v, but must be below 1, and positive or zero for the default", o.Tol)
	case o.MaxIter < 0 || o.Passes < 0 || o.Workers < 0:
		return fmt.Errorf("MaxIter, Passes and Workers are %d, %d and %d, but none may be negative", o.MaxIter, o.Passes, o.Workers)
	case o.Method != Randomized && (o.Passes != 0 || o.Oversample != 0):
		return errors.New("passes and oversampling apply only to the randomized method")
	case o.Method == Direct && n > max(maxDirect, 4*k):
		return fmt.Errorf("the direct method is limited to a shorter side of %d, and this matrix has %d: use auto or lanczos", maxDirect, n)
	}
	return nil
}
