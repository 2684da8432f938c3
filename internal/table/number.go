package table

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"
	"unicode"

	"github.com/lowrank-go/lowrank/internal/decimal"
)

// A class is what a cell may be.
type class uint8

const (
	word    class = iota
	missing       // empty, or NA and its like
	number
)

// A cell is a field, read with each decimal mark.
type cell struct {
	class        class
	point, comma float64 // NaN if it is no number with that mark
}

// value returns the number, with a decimal point if that is possible.
func (c cell) value() float64 {
	if math.IsNaN(c.point) {
		return c.comma
	}
	return c.point
}

func (c cell) integer() bool { return c.class == number && c.value() == math.Trunc(c.value()) }

// ambiguous is true of 1,234 and 1.234.
func (c cell) ambiguous() bool { return c.point < c.comma || c.point > c.comma }

func readCell(field []byte) cell {
	if isMissing(field) {
		return cell{missing, math.NaN(), math.NaN()}
	}
	// Nearly every cell is plain, and its point cannot be one that groups thousands.
	if x, end := decimal.Float(field, 0, '.'); end == len(field) {
		point := bytes.IndexByte(field, '.')
		if point < 0 {
			return cell{number, x, x}
		}
		if _, end := decimal.Uint(field, point+1); end-point != 4 {
			return cell{number, x, math.NaN()}
		}
	}
	c := cell{number, parseNumber(field, '.'), parseNumber(field, ',')}
	if math.IsNaN(c.value()) {
		c.class = word
	}
	return c
}

// isMissing knows how R, pandas, databases and spreadsheets write no value.
func isMissing(field []byte) bool {
	if len(field) > 4 {
		return false
	}
	switch string(field) {
	case "", "NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "-nan", "NULL", "null", `\N`:
		return true
	}
	return false
}

// namedNumbers are the words that stand for numbers.
var namedNumbers = map[string]float64{
	"TRUE": 1, "True": 1, "true": 1, "FALSE": 0, "False": 0, "false": 0,
	"Inf": math.Inf(1), "inf": math.Inf(1), "Infinity": math.Inf(1), "+Inf": math.Inf(1),
	"-Inf": math.Inf(-1), "-inf": math.Inf(-1), "-Infinity": math.Inf(-1),
}

// parseNumber returns the value of a field as a spreadsheet may show it, or NaN:
// with grouped digits, a currency or percent sign, or brackets for a minus.
func parseNumber(field []byte, mark byte) float64 {
	if x, end := decimal.Float(field, 0, mark); end == len(field) && end > 0 {
		return x
	}
	if x, ok := namedNumbers[string(field)]; ok {
		return x
	}
	if len(field) == 0 || field[0]|0x20-'a' < 26 {
		return math.NaN()
	}
	isOrnament := func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Sc, r) }
	text, sign := bytes.TrimFunc(field, isOrnament), 1.0
	for _, minus := range [][2]string{{"(", ")"}, {"-", ""}, {"\u2212", ""}, {"", "-"}} {
		if rest, ok := bytes.CutPrefix(text, []byte(minus[0])); ok && bytes.HasSuffix(rest, []byte(minus[1])) {
			text, sign = bytes.TrimFunc(rest[:len(rest)-len(minus[1])], isOrnament), -1
			break
		}
	}
	text, percent := bytes.CutSuffix(text, []byte("%"))
	var space [40]byte
	plain := ungroup(space[:0], bytes.TrimSpace(text), mark)
	if percent {
		plain = append(plain, "e-2"...) // rounds once, where dividing would twice
	}
	if x, end := decimal.Float(plain, 0, mark); end == len(plain) && end > 0 && plain[0] != '-' {
		return sign * x
	}
	return math.NaN()
}

// ungroup copies text to dst without the marks between its groups of digits. It
// leaves them in unless the groups are thousands, or Indian lakhs and crores.
func ungroup(dst, text []byte, mark byte) []byte {
	first, at := decimal.Uint(text, 0)
	if first == 0 || at > 3 {
		return append(dst[:0], text...)
	}
	for _, gap := range []string{",", ".", " ", "'", "\u2019", "\u00a0", "\u202f", "\u2009"} {
		if gap[0] == mark {
			continue
		}
		dst = append(dst[:0], text[:at]...)
		rest, size := text[at:], 0
		for bytes.HasPrefix(rest, []byte(gap)) && (size == 0 || size == 3 || size == 2 && gap == ",") {
			rest = rest[len(gap):]
			_, size = decimal.Uint(rest, 0)
			dst, rest = append(dst, rest[:size]...), rest[size:]
			if size == 0 {
				break
			}
		}
		if size == 3 {
			return append(dst, rest...)
		}
	}
	return append(dst[:0], text...)
}

// A notation is how a table writes numbers.
type notation struct {
	// mark is the decimal mark, or zero if neither is the more likely.
	mark byte
	// known is set if the file or the user has shown that mark is right.
	known bool
}

// parse returns the value of a field in a column of numbers, or NaN if it is missing.
func (n notation) parse(field []byte) (float64, error) {
	if isMissing(field) {
		return math.NaN(), nil
	}
	if n.known {
		if x := parseNumber(field, n.mark); !math.IsNaN(x) {
			return x, nil
		}
	}
	switch c := readCell(field); {
	case c.class == word:
		if _, err := strconv.ParseFloat(string(field), 64); errors.Is(err, strconv.ErrRange) {
			return 0, fmt.Errorf("%.40q is too large for a float64", field)
		}
		return 0, fmt.Errorf("%.40q is not a number: correct it, or pass the column to --exclude or --label-columns", field)
	case n.known:
		return 0, fmt.Errorf("%.40q is not a number with %q as the decimal mark: correct it, or set --decimal", field, n.mark)
	case !c.ambiguous():
		return c.value(), nil
	case n.mark == '.' && bytes.IndexByte(field, ',') < 0:
		return c.point, nil
	default:
		return 0, fmt.Errorf("%.40q may be %v or %v: name the decimal mark with --decimal point or --decimal comma", field, c.point, c.comma)
	}
}
