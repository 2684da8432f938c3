package text

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/lowrank-go/lowrank/internal/testkit"
)

func TestWords(t *testing.T) {
	for text, want := range map[string]string{
		"":                              "",
		" -- ... ___ 🙂 ":                "",
		"Rich Dad's Guide: What, then?": "rich dads guide what then",
		"dad's dad’s DAD‘S dadʼs dad´s dad＇s": "dads dads dads dads dads dads",
		"café cafe\u0301 CAFÉ CAFE\u0301":     "café café café café",
		"Straße STRASSE":                      "strasse strasse",
		"ΟΔΟΣ οδος":                           "οδοσ οδοσ",
		"İzmir I\u0307zmir izmir":             "izmir izmir izmir",
		"ﬁne ＦＩＮＥ fi\u00adne \ufefffine 𝐅ine": "fine fine fine fine fine",
		"a\u00a0b\u200bc—d:e：f":               "a b c d e f",
		"U.S. 3.5% of 1,200,000, the 1980's":  "u.s 3.5 of 1,200,000 the 1980s",
		"red,green;blue e-mail snake_case":    "red green blue e mail snake_case",
		"'quoted' \"Привет, Мир\"":            "quoted привет мир",
		"हिन्दी भाषा":                         "हिन्दी भाषा",
		"北京大学":                                "北京 京大 大学",
		"同步A股首秀：港股(图)":                        "同步 a 股首 首秀 港股 图",
		"コーヒー ｺｰﾋｰ":                           "コー ーヒ ヒー コー ーヒ ヒー",
		"LG전자는 \u1112\u1161\u11ab국":           "lg 전자 자는 한국",
		"bad\xffbyte":                         "bad byte",
		strings.Repeat("x", 201) + " y":       "y",
	} {
		if got := strings.Join(slices.Collect(Words(text)), " "); got != want {
			t.Errorf("Words(%q) = %q, want %q", text, got, want)
		}
	}
}

// checkShortcuts compares the cutting into fields, and the dictionaries, with the rules
// applied to a whole text.
func checkShortcuts(t rapid.TB, text string) {
	var want []string
	fieldWords(text, func(word string) bool {
		want = append(want, word)
		return true
	})
	got := slices.Collect(Words(text))
	// Marks that follow a separator attach to it, and so may differ.
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) && !strings.ContainsAny(text, "'`") && !slices.Equal(got, want) {
		t.Fatalf("the fields of %q give %q, and the whole gives %q", text, got, want)
	}
	r, err := Analyzer{StopWords: []string{"a"}}.compile()
	if err != nil {
		t.Fatal(err)
	}
	var terms []string
	e := encoder{rules: r, number: func(term string) int32 {
		terms = append(terms, term)
		return int32(len(terms) - 1)
	}}
	got = slices.DeleteFunc(got, func(word string) bool { return word == "a" })
	for range 2 {
		var decoded []string
		for _, id := range e.encode(nil, text) {
			decoded = append(decoded, terms[id])
		}
		if !slices.Equal(decoded, got) {
			t.Fatalf("%q encodes as %q, want %q", text, decoded, got)
		}
	}
}

func TestShortcuts(t *testing.T) {
	for _, alphabet := range []string{"aB1 .,;:\"_-\n\x00", "aaaaabB' .é\u0301’北京ｺ\u00ad"} {
		testkit.Check(t, func(t *rapid.T) {
			checkShortcuts(t, rapid.StringOfN(rapid.RuneFrom([]rune(alphabet)), 20, 900, -1).Draw(t, "text"))
		})
	}
}

func FuzzWords(f *testing.F) {
	f.Add("Dad’s 3.5 U.S. 北京大学 cafe\u0301 abcdefghijklmno abcdefghijklmnop \xff")
	f.Add("a.b,c 1,2;3 x\"y _a_.b")
	f.Fuzz(func(t *testing.T, text string) { checkShortcuts(t, text) })
}

func TestDictionary(t *testing.T) {
	var d dictionary
	want := map[string]int32{}
	for i := range int32(5000) {
		s := strings.Repeat("\x00", int(i%19)) + strconv.Itoa(int(i/19))
		if _, ok := d.get(s); ok {
			t.Fatalf("%q is found before it is put", s)
		}
		d.put(s, i)
		want[s] = i
	}
	for s, i := range want {
		if id, ok := d.get(s); !ok || id != i {
			t.Fatalf("get(%q) = %d, %v, want %d", s, id, ok, i)
		}
	}
	if !maps.Equal(maps.Collect(d.filter(func(int32) bool { return true })), want) {
		t.Error("the strings do not come back as they were put")
	}
}

func TestEncoderForgets(t *testing.T) {
	e := encoder{rules: &rules{}, number: func(term string) int32 { return int32(len(term)) }}
	for i := range maxRemembered + 1 {
		e.knownFields.put(strconv.Itoa(i), 0)
	}
	if got := e.encode(nil, "7 seven"); !slices.Equal(got, []int32{1, 5}) || e.knownFields.size() > 3 {
		t.Errorf("got %v, with %d fields remembered", got, e.knownFields.size())
	}
}
