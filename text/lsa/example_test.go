package lsa_test

import (
	"context"
	"fmt"
	"log"

	"github.com/lowrank-go/lowrank/text"
	"github.com/lowrank-go/lowrank/text/lsa"
)

// The third document is found although it lacks the word of the query.
func Example() {
	docs := text.Strings(
		"A car needs an engine and wheels.",
		"The car has a loud engine.",
		"An automobile has an engine and wheels.",
		"Bake the bread in an oven.",
		"The oven smells of bread.",
	)
	m, err := lsa.Fit(context.Background(), docs, 2, lsa.Options{})
	if err != nil {
		log.Fatal(err)
	}
	found, err := m.Search("car", 3)
	if err != nil {
		log.Fatal(err)
	}
	for _, doc := range found {
		fmt.Printf("document %s: %.2f\n", doc.Name, doc.Score)
	}
	// Unordered output:
	// document 1: 1.00
	// document 2: 1.00
	// document 3: 1.00
}
