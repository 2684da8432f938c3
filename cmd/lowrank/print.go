package main

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/lowrank-go/lowrank/internal/table"
)

// count returns a phrase such as "1 row" or "1,259 rows".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return message.NewPrinter(language.English).Sprintf("%d %s", n, noun)
}

// oneLine keeps a label from breaking a line or a column of the summary.
func oneLine(label string) string { return strings.Join(strings.Fields(label), " ") }

// abridge joins the first n of the names on one line, and says how many more there are.
func abridge(names []string, n int) string { return listSome(names, n, oneLine) }

// quoteSome lists the first few names for a message.
func quoteSome(names []string) string { return listSome(names, 5, strconv.Quote) }

func listSome(names []string, n int, format func(string) string) string {
	return table.ListSome(len(names), n, func(i int) string { return format(names[i]) })
}

func convergence(converged bool) string {
	if converged {
		return "Converged"
	}
	return "Not converged"
}

// printValues prints the leading singular values with their shares of the squared
// norm, and the last.
func printValues(w io.Writer, values []float64, norm float64) {
	const shown = 10
	fmt.Fprintln(w, "dimension\tvalue\tshare\tcumulative")
	total := 0.0
	for i, s := range values {
		share := 0.0
		if norm > 0 {
			share = 100 * (s / norm) * (s / norm)
		}
		switch total += share; {
		case i < shown || i == len(values)-1:
			fmt.Fprintf(w, "%d\t%.6g\t%.2f%%\t%.2f%%\n", i+1, s, share, total)
		case i == shown:
			fmt.Fprintln(w, "...\t\t\t")
		}
	}
}

// printCorner prints the first rows and columns of a factor, with their labels.
func printCorner(w io.Writer, x factor, rows, cols int) {
	for j := range cols {
		fmt.Fprintf(w, "\t%s", oneLine(x.cols.Label(j)))
	}
	fmt.Fprintln(w)
	for i := range rows {
		fmt.Fprint(w, oneLine(x.rows.Label(i)))
		for j := range cols {
			fmt.Fprintf(w, "\t% .5g", x.data.At(i, j))
		}
		fmt.Fprintln(w)
	}
}
