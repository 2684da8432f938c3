package wordvec_test

import (
	"context"
	"fmt"
	"log"

	"github.com/lowrank-go/lowrank/text"
	"github.com/lowrank-go/lowrank/text/wordvec"
)

func Example() {
	docs := text.Strings(
		"He is a king.", "A king is royal.", "She is a queen.", "A queen is royal.",
		"He is a man.", "A man is mortal.", "She is a woman.", "A woman is mortal.",
	)
	var opts wordvec.Options
	opts.MinCount = 1
	m, err := wordvec.Fit(context.Background(), docs, 8, opts)
	if err != nil {
		log.Fatal(err)
	}
	best, err := m.Analogy("man", "king", "woman", 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(best[0].Name)
	// Output: queen
}
