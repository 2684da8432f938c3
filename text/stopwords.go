package text

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/lowrank-go/lowrank/internal/fileio"
)

// ReadStopWords returns the entries of a file of stop words in UTF-8, for
// [Analyzer.StopWords]. Spaces, commas or line breaks separate them, and # or |
// starts a comment.
func ReadStopWords(path string) ([]string, error) {
	entries := []string{}
	err := readFile(path, FileOptions{Format: Lines}, func(line Document) error {
		if comment := strings.IndexAny(line.Text, "#|"); comment >= 0 {
			line.Text = line.Text[:comment]
		}
		entries = append(entries, strings.Fields(line.Text)...)
		return nil
	})
	if errors.Is(err, fileio.ErrNotUTF8) || errors.Is(err, errBinary) {
		return nil, fmt.Errorf("%s: a file of stop words must be text in UTF-8", fileio.DisplayName(path))
	}
	return entries, err
}

// EnglishStopWords returns the default stop words: the function words of English,
// verbs of little meaning, small numbers and single letters. Contractions that
// spell another word without their apostrophe, such as she'll, are not among them.
func EnglishStopWords() []string { return slices.Clone(englishEntries()) }

var englishEntries = sync.OnceValue(func() []string { return strings.Fields(englishStopWords) })

const englishStopWords = `
a an the this that these those each every either neither some any no all both
few fewer many much more most less least several such other others another own same enough

i me my mine myself we us our ours ourselves you your yours yourself yourselves
he him his himself she her hers herself it its itself they them their theirs themselves
anybody anyone anything anywhere everybody everyone everything everywhere
nobody none nothing nowhere somebody someone something somewhere
who whom whose which what whoever whichever whatever when whenever where wherever why how

about above across after against along alongside amid among amongst around as at
before behind below beneath beside besides between beyond by despite down during except
for from in inside into near of off on onto out outside over per since through throughout
till to toward towards under unlike until up upon via with within without

and but or nor so yet although though because if unless whereas whether while whilst than

am is are was were be been being have has had having do does did doing done
can cannot could may might must shall should will would ought
become becomes became becoming seem seems seemed seeming say says said saying
get gets got gotten getting go goes went gone going give gives gave given giving
make makes made making take takes took taken taking put puts

aren't isn't wasn't weren't haven't hasn't hadn't don't doesn't didn't
can't couldn't mustn't shouldn't won't wouldn't
i'm i've you're you've you'll you'd he's he'd she's it'll we've
they're they've they'll they'd that's there's here's what's who's

again almost already also always anyway else elsewhere even ever hence here however
indeed instead just meanwhile moreover mostly namely never nevertheless not now often
once only otherwise perhaps quite rather sometimes somehow still then there thereafter
thereby therefore therein thus together too very whereby wherein etc e.g i.e

one two three four five six seven eight nine ten first last next former latter
b c d e f g h j k l m n o p q r s t u v w x y z
`
