package themes_test

import (
	"context"
	"fmt"
	"log"

	"github.com/lowrank-go/lowrank/text"
	"github.com/lowrank-go/lowrank/text/themes"
)

func Example() {
	docs := text.Strings(
		"A car needs an engine and wheels.",
		"The car has a loud engine.",
		"This car has new wheels.",
		"Bake bread, more bread, in an oven.",
		"The oven smells of bread.",
	)
	m, err := themes.Fit(context.Background(), docs, 2, themes.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for theme := range 2 {
		fmt.Println(theme, m.TopTerms(theme, 1)[0].Name)
	}
	fmt.Println("the last document is of theme", m.TopThemes(4, 1)[0].Index)
	// Output:
	// 0 car
	// 1 bread
	// the last document is of theme 1
}
