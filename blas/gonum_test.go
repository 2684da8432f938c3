package blas_test

import (
	"testing"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/blas/testblas"
	lapack "gonum.org/v1/gonum/lapack/gonum"
	"gonum.org/v1/gonum/lapack/testlapack"

	"github.com/lowrank-go/lowrank/blas"
	"github.com/lowrank-go/lowrank/internal/testkit"
)

func TestImportChangesNothing(t *testing.T) {
	if _, stock := blas64.Implementation().(gonum.Implementation); !stock {
		t.Fatalf("gonum's BLAS is %T", blas64.Implementation())
	}
}

// TestGonumBLAS runs gonum's suites for real matrices.
func TestGonumBLAS(t *testing.T) { testkit.EachTier(t, withAndWithoutLimits(blasSuites)) }

// withAndWithoutLimits runs f as Implementation is, and with no problem so small
// that it goes to gonum, as nearly all of gonum's own cases would.
func withAndWithoutLimits(f func(*testing.T)) func(*testing.T) {
	return func(t *testing.T) {
		t.Run("usual", f)
		defer blas.LiftLimits()()
		t.Run("eager", f)
	}
}

func blasSuites(t *testing.T) {
	var impl blas.Implementation
	testblas.DasumTest(t, impl)
	testblas.DaxpyTest(t, impl)
	testblas.DcopyTest(t, impl)
	testblas.DdotTest(t, impl)
	testblas.Dnrm2Test(t, impl)
	testblas.DrotTest(t, impl)
	testblas.DrotgTest(t, impl, false)
	testblas.DrotmTest(t, impl)
	testblas.DrotmgTest(t, impl)
	testblas.DscalTest(t, impl)
	testblas.DswapTest(t, impl)
	testblas.IdamaxTest(t, impl)

	testblas.DgbmvTest(t, impl)
	testblas.DgemvTest(t, impl)
	testblas.DgerTest(t, impl)
	testblas.DsbmvTest(t, impl)
	testblas.DspmvTest(t, impl)
	testblas.DsprTest(t, impl)
	testblas.Dspr2Test(t, impl)
	testblas.DsymvTest(t, impl)
	testblas.DsyrTest(t, impl)
	testblas.Dsyr2Test(t, impl)
	testblas.DtbmvTest(t, impl)
	testblas.DtbsvTest(t, impl)
	testblas.DtpmvTest(t, impl)
	testblas.DtpsvTest(t, impl)
	testblas.DtrmvTest(t, impl)
	testblas.DtrsvTest(t, impl)
	testblas.DtxmvTest(t, impl)

	testblas.TestDgemm(t, impl)
	testblas.DsymmTest(t, impl)
	testblas.Dsyr2kTest(t, impl)
	testblas.DsyrkTest(t, impl)
	testblas.DtrmmTest(t, impl)
	testblas.DtrsmTest(t, impl)
}

// TestGonumLAPACK runs gonum's tests of its factorizations on top of ours.
func TestGonumLAPACK(t *testing.T) {
	if testing.Short() {
		t.Skip("gonum's suites have no short form")
	}
	stock := blas64.Implementation()
	t.Cleanup(func() { blas64.Use(stock) })
	blas64.Use(blas.Implementation{})

	var impl lapack.Implementation
	for name, suite := range map[string]func(*testing.T){
		"Dgeqrf": func(t *testing.T) { testlapack.DgeqrfTest(t, impl) },
		"Dgelqf": func(t *testing.T) { testlapack.DgelqfTest(t, impl) },
		"Dgeqp3": func(t *testing.T) { testlapack.Dgeqp3Test(t, impl) },
		"Dorgqr": func(t *testing.T) { testlapack.DorgqrTest(t, impl) },
		"Dormqr": func(t *testing.T) { testlapack.DormqrTest(t, impl) },
		"Dgels":  func(t *testing.T) { testlapack.DgelsTest(t, impl) },
		"Dgetrf": func(t *testing.T) { testlapack.DgetrfTest(t, impl) },
		"Dgetrs": func(t *testing.T) { testlapack.DgetrsTest(t, impl) },
		"Dgetri": func(t *testing.T) { testlapack.DgetriTest(t, impl) },
		"Dpotrf": func(t *testing.T) { testlapack.DpotrfTest(t, impl) },
		"Dpotrs": func(t *testing.T) { testlapack.DpotrsTest(t, impl) },
		"Dpotri": func(t *testing.T) { testlapack.DpotriTest(t, impl) },
		"Dtrtri": func(t *testing.T) { testlapack.DtrtriTest(t, impl) },
		"Dsytrd": func(t *testing.T) { testlapack.DsytrdTest(t, impl) },
		"Dsyev":  func(t *testing.T) { testlapack.DsyevTest(t, impl) },
		"Dgebrd": func(t *testing.T) { testlapack.DgebrdTest(t, impl) },
		"Dgesvd": func(t *testing.T) { testlapack.DgesvdTest(t, impl, 1e-13) },
		"Dgehrd": func(t *testing.T) { testlapack.DgehrdTest(t, impl) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel() // as in gonum, and so that calls are concurrent
			suite(t)
		})
	}
}
