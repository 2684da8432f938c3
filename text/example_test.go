package text_test

import (
	"context"
	"fmt"
	"log"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lowrank-go/lowrank/text"
)

func ExampleVectorize() {
	docs := text.Strings("The cat chased the mice.", "Cats chase cats!", "Mice hide.")
	v, a, err := text.Vectorize(context.Background(), docs, text.Options{
		Stem:      "english",
		Weighting: text.Count,
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(v.Terms())
	fmt.Println(mat.Formatted(a.Weights))
	// Output:
	// [cat chase mice]
	// ⎡1  1  1⎤
	// ⎢2  1  0⎥
	// ⎣0  0  1⎦
}

func ExampleWords() {
	fmt.Println(slices.Collect(text.Words("Dad’s CAFÉ: 北京大学")))
	// Output: [dads café 北京 京大 大学]
}
