package kernels

import (
	"os"
	"slices"
	"strings"
	"unsafe"

	"github.com/lowrank-go/lowrank/internal/mem"
)

// Float is the element type of every kernel.
type Float interface{ float32 | float64 }

// A Tier is a family of kernels that needs certain CPU features.
type Tier uint8

// The tiers.
const (
	Portable Tier = iota // plain Go
	AVX2                 // amd64 with AVX2, FMA and BMI2
	AVX512               // amd64 with AVX-512 F, DQ, BW and VL as well
	NEON                 // arm64
)

// String returns the name by which LOWRANK_CPU knows the tier.
func (t Tier) String() string {
	return [...]string{"portable", "avx2", "avx512", "neon"}[t]
}

var active = startTier(os.Getenv("LOWRANK_CPU"))

// startTier returns the supported tier of that name, or else the fastest.
func startTier(name string) Tier {
	tiers := Tiers()
	for _, t := range tiers {
		if strings.EqualFold(name, t.String()) {
			return t
		}
	}
	return tiers[len(tiers)-1]
}

// Tiers returns the tiers that this binary can run on this CPU, slowest first.
func Tiers() []Tier { return append([]Tier{Portable}, assemblyTiers()...) }

// Active returns the tier in use.
func Active() Tier { return active }

// Use switches the whole process to a tier and returns the one it replaces. It
// serves tests and benchmarks, and must not be called while any kernel runs.
// It panics if t is not among Tiers.
func Use(t Tier) (previous Tier) {
	if !slices.Contains(Tiers(), t) {
		panic("kernels: tier not supported by this CPU or build")
	}
	previous, active = active, t
	return previous
}

// Lanes returns how many elements of T one vector of the active tier holds.
func Lanes[T Float]() int {
	return vectorBytes[active] / mem.SizeOf[T]()
}

var vectorBytes = [...]int{Portable: 16, AVX2: 32, AVX512: 64, NEON: 16}

// A variant names the assembly for one tier and element type.
type variant uint8

const (
	avx2F64   = variant(AVX2) << 1
	avx2F32   = avx2F64 | 1
	avx512F64 = variant(AVX512) << 1
	avx512F32 = avx512F64 | 1
	neonF64   = variant(NEON) << 1
	neonF32   = neonF64 | 1
)

func variantOf[T Float]() variant {
	if mem.SizeOf[T]() == 4 {
		return variant(active)<<1 | 1
	}
	return variant(active) << 1
}

func ptr[E any](s []E) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(s)) }
