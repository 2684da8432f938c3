package decimal

import (
	"math"
	"math/big"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var prefix = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?`)

func checkFloat(t *testing.T, text string) {
	t.Helper()
	number := prefix.FindString(text)
	want, err := strconv.ParseFloat(number, 64)
	if err != nil {
		want, number = 0, ""
	}
	swapped := strings.NewReplacer(".", ",", ",", ".").Replace(text)
	for mark, text := range map[byte]string{'.': text, ',': swapped} {
		got, end := Float([]byte("7"+text), 1, mark)
		if math.Float64bits(got) != math.Float64bits(want) || end-1 != len(number) {
			t.Fatalf("Float(%q) = %v in %d bytes, want %v in %d", text, got, end-1, want, len(number))
		}
	}
}

func FuzzFloat(f *testing.F) {
	for _, seed := range []string{
		"", "-", ".", "+.5", "5.", "-0", "1e", "1e+", "1e5x", "1,5", "1e400", "1e-400", "0e999999999999", "4.9e-324",
		"9007199254740993", "18446744073709551616", "9999999999999999999", "0.000000000000000000000000001",
		"0.00012345678901234567", "1.000000000000000000e+00", "123456789012345678901234567890.5", "1e22", "1e23",
		"0.00000000000000000000", "4503599627370496.5", "4503599627370497.5",
	} {
		f.Add(seed)
	}
	f.Fuzz(checkFloat)
}

func sample(rng *rand.Rand) float64 {
	x := rng.NormFloat64() * math.Pow10(rng.IntN(36)-16)
	if rng.IntN(2) == 0 {
		x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', rng.IntN(17), 64), 64)
	}
	return x
}

func TestFloatRoundsCorrectly(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 10_000 {
		x := sample(rng)
		checkFloat(t, strconv.FormatFloat(x, "efg"[rng.IntN(3)], rng.IntN(22)-1, 64))

		// The hardest numbers lie all but halfway between two floats.
		half := new(big.Float).SetPrec(64).SetFloat64(x)
		half.Add(half, big.NewFloat((math.Nextafter(x, 0)-x)/2))
		checkFloat(t, half.Text('e', 18))
	}
}

func checkAppend(t *testing.T, x float64) {
	want := strconv.FormatFloat(x, 'g', -1, 64)
	if x == math.Trunc(x) && math.Abs(x) < 1e15 {
		want = strconv.FormatInt(int64(x), 10)
	}
	if got := string(Append([]byte("x"), x)); got != "x"+want {
		t.Fatalf("Append gives %s, want x%s", got, want)
	}
}

func FuzzAppend(f *testing.F) {
	for _, seed := range []float64{0, 0.1, -0.5, 3e-5, 1e15, 999999.9999999999, math.NaN(), math.Inf(-1), 5e-324} {
		f.Add(seed)
	}
	f.Fuzz(checkAppend)
}

func TestAppendMatchesStrconv(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 300_000 {
		checkAppend(t, sample(rng))
	}
	for e := -40; e < 40; e++ {
		for _, x := range []float64{math.Pow10(e), math.Ldexp(1, e), math.Ldexp(12345, e), math.Ldexp(float64(rng.Int32()), e)} {
			for _, toward := range []float64{0, x, 2 * x} {
				checkAppend(t, math.Nextafter(x, toward))
			}
		}
	}
}
