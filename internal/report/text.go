package report

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// clean returns s as one line of valid UTF-8 that cannot reorder its neighbours.
func clean(s string) string {
	return strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return ' '
		}
		return r
	}, s)), " ")
}

// asciiWidths holds the advances of Arial and Helvetica from the space to the
// tilde, in thousandths of an em.
var asciiWidths = [...]int16{
	278, 278, 355, 556, 556, 889, 667, 191, 333, 333, 389, 584, 278, 333, 278, 278,
	556, 556, 556, 556, 556, 556, 556, 556, 556, 556, 278, 278, 584, 584, 584, 556,
	1015, 667, 667, 722, 722, 667, 611, 778, 722, 278, 500, 667, 556, 833, 722, 778,
	667, 778, 722, 667, 611, 722, 667, 944, 667, 667, 611, 278, 278, 278, 469, 556,
	333, 556, 556, 500, 556, 556, 278, 556, 556, 222, 222, 500, 222, 833, 556, 556,
	556, 556, 333, 500, 278, 556, 500, 722, 500, 500, 500, 334, 260, 334, 584,
}

// ems estimates the width of one grapheme. The reader's fonts are unknown, so
// canvas.text fits each label to the estimate, which need only be near.
func ems(grapheme string) float64 {
	if grapheme[0] >= utf8.RuneSelf {
		grapheme = norm.NFD.String(grapheme)
	}
	r, _ := utf8.DecodeRuneInString(grapheme)
	switch kind := width.LookupRune(r).Kind(); {
	case r >= ' ' && r <= '~':
		return float64(asciiWidths[r-' ']) / 1000
	case unicode.Is(unicode.So, r): // emoji
		return 1.2
	case kind == width.EastAsianWide, kind == width.EastAsianFullwidth, r == '…':
		return 1
	case unicode.Is(unicode.Arabic, r):
		return 0.46
	case unicode.IsUpper(r):
		return 0.7
	}
	w := 0.57
	for _, mark := range grapheme {
		if unicode.Is(unicode.Mc, mark) { // a vowel sign that takes room
			w += 0.3
		}
	}
	return w
}

// textWidth returns the width of clean text at a font size.
func textWidth(s string, size float64) float64 {
	var w float64
	for g := graphemes.FromString(s); g.Next(); {
		w += ems(g.Value())
	}
	return w * size
}

// shorten cleans s and, if it is wider than room, cuts it between graphemes.
func shorten(s string, size, room float64) string {
	const longest = 4096 // bytes; a label may be a whole document
	s = clean(s[:min(len(s), longest)])
	var w float64
	fits := 0
	for g := graphemes.FromString(s); g.Next(); {
		if w += ems(g.Value()) * size; w > room {
			return strings.TrimSpace(s[:fits]) + "…"
		}
		if w+size <= room {
			fits = g.End()
		}
	}
	return s
}

// roomFor returns the room that a label needs, up to most.
func roomFor(s string, most float64) float64 {
	return min(most, textWidth(shorten(s, fontSize, figureWidth), fontSize)+1)
}

// count formats a number of things with commas between the thousands.
func count(n int) string { return message.NewPrinter(language.English).Sprint(n) }

// percent formats a share of one.
func percent(share float64) string { return strconv.FormatFloat(100*share, 'f', 1, 64) + "%" }

// number formats v to some significant digits, with a short exponent if any.
func number(v float64, digits int) string {
	if v == 0 {
		return "0" // of either sign
	}
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'e', digits-1, 64), 64)
	mantissa, exponent, ok := strings.Cut(strconv.FormatFloat(v, 'g', -1, 64), "e")
	if !ok {
		return mantissa
	}
	power, _ := strconv.Atoi(exponent)
	return mantissa + "e" + strconv.Itoa(power)
}
