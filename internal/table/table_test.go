package table

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"gonum.org/v1/gonum/floats"
)

// show returns a table as "names | key labels | rows".
func show(t *Table) string {
	var labels []string
	if len(t.Fields) > 0 {
		labels = t.Fields[t.Key].Values
	}
	return fmt.Sprint(strings.Join(t.Names, ","), "|", strings.Join(labels, ","), "|", slices.Collect(slices.Chunk(t.Values, t.Cols)))
}

const (
	clean    = "x,y|a,b,c|[[1.5 2] [-3 4000.25] [5 6]]"
	headless = "||[[1.5 2] [-3 4000.25] [5 6]]"
)

var readable = []struct {
	name, text, want string
	opts             Options
}{
	{name: "plain", text: "n,x,y\na,1.5,2\nb,-3,4000.25\nc,5,6\n", want: clean},
	{name: "windows, no last newline", text: "n,x,y\r\na,1.5,2\r\nb,-3,4000.25\r\nc,5,6", want: clean},
	{name: "tabs", text: "n\tx\ty\na\t1.5\t2\nb\t-3\t4000.25\nc\t5\t6\n", want: clean},
	{name: "bars", text: "n | x | y\na | 1.5 | 2\nb | -3 | 4000.25\nc | 5 | 6\n", want: clean},
	{name: "aligned", text: "  n    x        y\n  a  1.5        2 \n  b   -3  4000.25\n  c    5        6\n", want: clean},
	{name: "german", text: "n;x;y\na;1,5;2\nb;-3;4.000,25\nc;5;6\n", want: clean},
	{name: "french", text: "n\tx\ty\na\t1,5\t2\nb\t\u22123\t4\u202f000,25 €\nc\t5\t6\n", want: clean},
	{name: "spaces and decimal commas", text: "n x y\na 1,5 2\nb -3 4000,25\nc 5 6\n", want: clean},
	{name: "quoted decimal commas", text: "n,x,y\na,\"1,5\",2\nb,-3,\"4000,25\"\nc,5,6\n", want: clean},
	{name: "accounts", text: "n,x,y\na,150%,$2\nb,($3.00),\"$4,000.25\"\nc,+5,6.\n", want: clean},
	{name: "excel's hint", text: "sep=;\nn;x;y\na;1.5;2\nb;-3;4000.25\nc;5;6\n", want: clean},
	{name: "titles", text: "Sales, by region\nYear:,2024,\n\n,,\nn,x,y\na,1.5,2\n,,\nb,-3,4000.25\n\nc,5,6\n\n", want: clean},
	{name: "comments", text: "# made by a, b, c\nn,x,y\na,1.5,2\n# later\nb,-3,4000.25\nc,5,6\n", want: clean},
	{name: "margins", text: ",Title,,,\n,n,x,y,\n,a,1.5,2,\n,b,-3,4000.25,\n,c,5,6,\n", want: clean},
	{name: "separator after each row", text: "n,x,y\na,1.5,2,\nb,-3,4000.25,\nc,5,6,\n", want: clean},
	{name: "total", text: "n,x,y\na,1.5,2\nb,-3,4000.25\nc,5,6\nTotal,3.5,4008\n", want: clean},
	{name: "write.csv", text: "\"\",\"x\",\"y\"\n\"a\",1.5,2\n\"b\",-3,4000.25\n\"c\",5,6\n", want: clean},
	{name: "write.table", text: "\"x\" \"y\"\n\"a\" 1.5 2\n\"b\" -3 4000.25\n\"c\" 5 6\n", want: clean},
	{name: "index before labels", text: ",n,x,y\n0,a,1.5,2\n1,b,-3,4000.25\n2,c,5,6\n", want: clean},
	{name: "labels last", text: "x,y,n\n1.5,2,a\n-3,4e3,b\n", want: "x,y|a,b|[[1.5 2] [-3 4000]]"},
	{name: "no header", text: "1.5,2\n-3,4000.25\n5,6\n", want: headless},
	{name: "no header, decimal commas", text: "1,5;2\n-3;4000,25\n5;6\n", want: headless},
	{name: "no header, title", text: "My data\n1.5,2,3\n4,5,6\n", want: "||[[1.5 2 3] [4 5 6]]"},
	{name: "no header, labels", text: "New York 1,1.5,2\nSan Jose 2,3,4\n", want: "|New York 1,San Jose 2|[[1.5 2] [3 4]]"},
	{name: "savetxt", text: "# x y\n1.5e+00 2.0e+00\n3.0e+00 4.0e+00\n", want: "x,y||[[1.5 2] [3 4]]"},
	{name: "savetxt, a remark", text: "# my data\n1 5 3\n4 2 6\n", want: "||[[1 5 3] [4 2 6]]"},
	{name: "typed", text: "1,2,3\n4,5,6\n7,8,10\n", want: "||[[1 2 3] [4 5 6] [7 8 10]]"},
	{name: "arange", text: "0,1,2\n3,4,5\n", want: "||[[0 1 2] [3 4 5]]"},
	{name: "a swap", text: "0,1\n1,0\n", want: "||[[0 1] [1 0]]"},
	{name: "distances", text: "0,1,2\n1,0,1.5\n2,1.5,0\n", want: "||[[0 1 2] [1 0 1.5] [2 1.5 0]]"},
	{name: "an outer product", text: "1,2,3\n0.1,0.2,0.3\n0.5,1,1.5\n", want: "||[[1 2 3] [0.1 0.2 0.3] [0.5 1 1.5]]"},
	{name: "pandas, arange", text: "0,1,2\n0.0,1.0,2.0\n3.0,4.0,5.0\n", want: "0,1,2||[[0 1 2] [3 4 5]]"},
	{name: "commonest first", text: "900,700\n300,200\n90,80\n40,50\n9,20\n8,3\n1,2\n", want: "||[[900 700] [300 200] [90 80] [40 50] [9 20] [8 3] [1 2]]"},
	{name: "a large first row", text: "90.5,70.5,80.5\n" + strings.Repeat("1,2,1\n3,1,4\n", 3), want: "||[[90.5 70.5 80.5]" + strings.Repeat(" [1 2 1] [3 1 4]", 3) + "]"},
	{name: "temperatures", text: "T,P\n300,7\n310,3\n320,4\n", want: "T,P||[[300 7] [310 3] [320 4]]"},
	{name: "typed with spaces", text: "0 1 2\n1 0 3\n4 -3 8\n", want: "||[[0 1 2] [1 0 3] [4 -3 8]]"},
	{name: "points", text: "1,2\n" + strings.Repeat("3,1\n0,4\n", 3), want: "||[[1 2]" + strings.Repeat(" [3 1] [0 4]", 3) + "]"},
	{name: "a sum with a name", text: "n,x,y,note\na,1,2,ok\nb,3,4,ok\nc,4,6,\n", want: "x,y|a,b,c|[[1 2] [3 4] [4 6]]"},
	{name: "days of one month", text: "x,n\n7,1 Jan\n3,2 Jan\n", want: "x|1 Jan,2 Jan|[[7] [3]]"},
	{name: "one row", text: "1,2,3", want: "||[[1 2 3]]"},
	{name: "one column", text: "my value\n1\n2.5\n", want: "my value||[[1] [2.5]]"},
	{name: "one column of decimal commas", text: "x\n1,5\n2,5\n", opts: Options{Decimal: ','}, want: "x||[[1.5] [2.5]]"},
	{name: "pandas", text: ",0,1\n0,7,2\n1,3,4\n", want: "0,1|0,1|[[7 2] [3 4]]"},
	{name: "pandas, no index", text: "0,1,2\n0.5,0.25,1.0\n3.0,4.0,5.0\n", want: "0,1,2||[[0.5 0.25 1] [3 4 5]]"},
	{name: "pandas, two columns", text: "0,1\n" + strings.Repeat("1.0,2.0\n", 6), want: "0,1||[[1 2] [1 2] [1 2] [1 2] [1 2] [1 2]]"},
	{name: "pandas, a class", text: "0,1,label\n3,1,a\n2,2,b\n", want: "0,1|a,b|[[3 1] [2 2]]"},
	{name: "pandas, a named index", text: "n,0,1\n0,7,2\n1,3,4\n", want: "0,1|0,1|[[7 2] [3 4]]"},
	{name: "pandas, two levels of index", text: ",,x,y,z\n0,0,7,2,1\n0,1,3,4,1\n", want: "x,y,z|0,0|[[7 2 1] [3 4 1]]"},
	{name: "pandas, two levels and one column", text: ",,x\n0,0,7\n0,1,3\n", opts: Options{Columns: []string{"x"}}, want: "x|0,0|[[7] [3]]"},
	{name: "pandas, margins", text: "r,x,y,All\na,1,2,3\nb,4,5,9\nAll,5,7,12\n", want: "x,y|a,b|[[1 2] [4 5]]"},
	{name: "a total that is a variable", text: "r,x,y,Total\na,1,2,3\nb,4,5,9\n", want: "x,y,Total|a,b|[[1 2 3] [4 5 9]]"},
	{name: "pivot of names", text: "user,1,2,3\nann,4,5,3\nbo,2,2,1\n", want: "1,2,3|ann,bo|[[4 5 3] [2 2 1]]"},
	{name: "gene ids", text: "sample,7157,672\na,9000,5\nb,2,800\n", want: "7157,672|a,b|[[9000 5] [2 800]]"},
	{name: "R's quoted numbers", text: "\"9\",\"4\"\n7,2\n3,4\n", want: "9,4||[[7 2] [3 4]]"},
	{name: "R's quoted numbers, one short", text: "\"9\" \"4\"\n\"1\" 7 2\n\"2\" 3 4\n", want: "9,4|1,2|[[7 2] [3 4]]"},
	{name: "R's row names, saved twice", text: ",X,y,z\n1,1,7,1\n2,2,3,5\n3,3,3,2\n", want: "y,z|1,2,3|[[7 1] [3 5] [3 2]]"},
	{name: "R's row names, no header", text: "\"1\" 7 2\n\"2\" 3 4\n\"3\" 9 1\n", want: "|1,2,3|[[7 2] [3 4] [9 1]]"},
	{name: "quoted ids", text: "who,y\n\"9\",7\n\"4\",3\nx,3\n", want: "y|9,4,x|[[7] [3] [3]]"},
	{name: "all quoted", text: "x,y\n\"9\",\"7\"\n\"4\",\"3\"\n", want: "x,y||[[9 7] [4 3]]"},
	{name: "years under titles", text: "Source,WDI,,\nUpdated,2024,,\nName,Code,2000,2005\nPeru,PE,7,2\nChad,TD,3,4\n", want: "2000,2005|Peru,Chad|[[7 2] [3 4]]"},
	{name: "word vectors", text: "time 0.5 -0.25 1.5\nday 1.5 2.5 0.5\n", want: "|time,day|[[0.5 -0.25 1.5] [1.5 2.5 0.5]]"},
	{name: "numbered samples", text: "No.,y\n1,7\n2,3\n3,3\n", want: "y|1,2,3|[[7] [3] [3]]"},
	{name: "nitric oxide", text: "NO,y\n4,7\n2,3\n3,3\n", want: "NO,y||[[4 7] [2 3] [3 3]]"},
	{name: "pivot", text: "userId,1,5,9\n1,4,,3\n2,,5,\n", want: "1,5,9|1,2|[[4 NaN 3] [NaN 5 NaN]]"},
	{name: "R's numbered rows", text: "x\ty\n1\t7\t2\n2\t3\t4\n", want: "x,y|1,2|[[7 2] [3 4]]"},
	{name: "years", text: "country,2000,2005\nPeru,7,2\nChad,3,4\n", want: "2000,2005|Peru,Chad|[[7 2] [3 4]]"},
	{name: "wavelengths", text: "sample,400,410.5,420\na,0.1,0.5,0.2\nb,0.3,0.1,0.4\n", want: "400,410.5,420|a,b|[[0.1 0.5 0.2] [0.3 0.1 0.4]]"},
	{name: "wavelengths alone", text: "400,450,500\n0.1,0.2,0.3\n0.4,0.5,0.6\n", want: "400,450,500||[[0.1 0.2 0.3] [0.4 0.5 0.6]]"},
	{name: "years alone", text: "2022,2021,2020\n1900,2,7\n", want: "2022,2021,2020||[[1900 2 7]]"},
	{name: "typed tens", text: "10,20,30\n1,3,2\n2,1,1\n", want: "||[[10 20 30] [1 3 2] [2 1 1]]"},
	{name: "spectra in columns", text: "Wavelength (nm),a,b\n400.5,7,2\n401.1,3,4\n", want: "a,b|400.5,401.1|[[7 2] [3 4]]"},
	{name: "time steps", text: "time,x\n0,7\n0.1,3\n0.2,4\n", want: "x|0,0.1,0.2|[[7] [3] [4]]"},
	{name: "times measured", text: "time,x\n5,7\n8,3\n21,4\n", want: "time,x||[[5 7] [8 3] [21 4]]"},
	{name: "repeated dates", text: "date,x\n20240309,7\n20240309,3\n", want: "x|20240309,20240309|[[7] [3]]"},
	{name: "panel", text: "n,Year,x,y\na,2000,7,2\nb,2000,3,4\n", want: "x,y|a,b|[[7 2] [3 4]]"},
	{name: "a year measured", text: "x,year\n7,2000\n3,2000\n", want: "x,year||[[7 2000] [3 2000]]"},
	{name: "numbered genes", text: "gene,x\n7157,7\n672,3\n100,3\n", want: "x|7157,672,100|[[7] [3] [3]]"},
	{name: "postal codes", text: "zip,x\n02134,7\n10001,3\n", want: "x|02134,10001|[[7] [3]]"},
	{name: "padded numbers", text: "x,y\n02,07\n10,03\n", want: "x,y||[[2 7] [10 3]]"},
	{name: "hours", text: "n,x\n6 h,7\n24 h,3\n", want: "x|6 h,24 h|[[7] [3]]"},
	{name: "days", text: "x,n\n7,31 Jan\n3,1 Feb\n", want: "x|31 Jan,1 Feb|[[7] [3]]"},
	{name: "doses", text: "x,dose\n1,5 mg\n2,5 mg\n3,10 mg\n", want: "x|5 mg,5 mg,10 mg|[[1] [2] [3]]"},
	{name: "total first", text: "n,x,y\nTotal,3.5,4008\na,1.5,2\nb,-3,4000.25\nc,5,6\n", want: clean},
	{name: "autosum", text: "n,x,y\na,1.5,2\nb,-3,4000.25\nc,5,6\n,3.5,4008.25\n", want: clean},
	{name: "sums and means", text: "n,x,y\na,1.5,2\nb,-3,4000.25\nc,5,6\nSum,3.5,4008\nAverage,1.17,1336\n", want: clean},
	{name: "the class average", text: "n,x\naverage,300\ngood,302\naverage,301\n", want: "x|average,good,average|[[300] [302] [301]]"},
	{name: "the word all", text: "n,x,y,z\nall,0,0,9\nb,0,0,1\nc,0,0,2\n", want: "x,y,z|all,b,c|[[0 0 9] [0 0 1] [0 0 2]]"},
	{name: "footnotes", text: "n,x,y\na,1.5,2\nb,-3,4000.25\nc,5,6\n,,\nSource: a survey,,\n\n\"Rounded, in part\"\n", want: clean},
	{name: "an empty last row", text: "n,x,y\na,1,2\n\nb,,\n", want: "x,y|a,b|[[1 2] [NaN NaN]]"},
	{name: "spacer", text: "n,x,,y\na,1.5,,2\nb,-3,,4000.25\nc,5,,6\n", want: clean},
	{name: "markdown", text: "```\n| n | x | y |\n|---|--:|--:|\n| a | 1.5 | 2 |\n| b | -3 | 4000.25 |\n| c | 5 | 6 |\n```\n", want: clean},
	{name: "ids", text: "patient_id,paid,x\n7,1,2\n7,3,4\n", want: "paid,x|7,7|[[1 2] [3 4]]"},
	{name: "counts of the word id", text: "doc,id,date\na,0,1\nb,0,1\n", want: "id,date|a,b|[[0 1] [0 1]]"},
	{name: "dummies", text: "x,y\n1,True\n2,False\n", want: "x,y||[[1 1] [2 0]]"},
	{name: "missing", text: "n,x,y,z\na,,,1\nb,NA,2,3\nc,4,#N/A,nan\n", want: "x,y,z|a,b,c|[[NaN NaN 1] [NaN 2 3] [4 NaN NaN]]"},
	{name: "missing, no header", text: "a,,,,1\nb,1,2,3,4\n", want: "|a,b|[[NaN NaN NaN 1] [1 2 3 4]]"},
	{name: "missing first cell", text: ",2.5,1\n1.5,2,3\n4.5,1,1\n", want: "||[[NaN 2.5 1] [1.5 2 3] [4.5 1 1]]"},
	{name: "quotes", text: "n,x\n\"a \"\"b\"\",\nc\",1\n5\" nail,2\n", want: "x|a \"b\",\nc,5\" nail|[[1] [2]]"},
	{name: "lakhs", text: "x,y\n\"1,23,456\",\"1,234\"\n1,2\n", want: "x,y||[[123456 1234] [1 2]]"},
	{name: "chosen mark", text: "x;y\n1,234;2\n", opts: Options{Decimal: ','}, want: "x,y||[[1.234 2]]"},
	{name: "chosen columns", text: "n,x,y,z\na,1,2,oops\nb,3,4,5\n", opts: Options{Columns: []string{"X", "3"}}, want: "x,y|a,b|[[1 2] [3 4]]"},
	{name: "excluded range", text: "7,2,3,4\n5,6,1,8\n", opts: Options{Exclude: []string{"2-3"}}, want: "1,4||[[7 4] [5 8]]"},
	{name: "chosen labels", text: "n,class,x\na,1,2\nb,0,4\n", opts: Options{Labels: []string{"class"}}, want: "x|1,0|[[2] [4]]"},
	{name: "year as data", text: "year,x\n2000,2\n2001,4\n", opts: Options{Columns: []string{"1-2"}}, want: "year,x||[[2000 2] [2001 4]]"},
	{name: "a model's names", text: "72,67\n90,5\n", opts: Options{Expected: []string{"67", "72"}}, want: "72,67||[[90 5]]"},
	{name: "skip", text: "9,9\nx,y\n1,2\n", opts: Options{Skip: 1}, want: "x,y||[[1 2]]"},
}

func TestRead(t *testing.T) {
	for _, c := range readable {
		got, err := Read(strings.NewReader(c.text), -1, c.opts)
		if err != nil {
			t.Errorf("%s: %v", c.name, err)
		} else if show(got) != c.want {
			t.Errorf("%s: got %s, want %s", c.name, show(got), c.want)
		}
	}
}

var refused = []struct{ text, want string }{
	{"", "no rows"},
	{"x,y\n", "no rows"},
	{"a,b\nc,d\n", "no column of numbers"},
	{"x,y\n1,2\n3,oops\n4,5\n", `line 3, column 2 ("y"): "oops" is not a number`},
	{"x,y\n1,oops\n3,4\n", `line 2, column 2 ("y")`},
	{"x,y\n1,?\n2,?\n3,?\n4,5\n", `line 2, column 2 ("y")`},
	{"1,oops\n3,4\n5,6\n", "line 1, column 2"},
	{"oops,2,1\n3,4,5\n5,6,7\n", "line 1, column 1"},
	{"x,y\nkg,m\n1,2\n3,4\n", "line 2, column 1"},
	{"x,y\n1,1e999\n3,4\n", "too large"},
	{"x,y,z\n1,2,3\n4,5\n6,7,8\n", "line 3, which begins \"4\": the table has 3 fields"},
	{"x,y\n1,2\n4,5,6\n6,7\n", "line 3"},
	{"7,2\n4,5,6\n6,7,1\n", "line 1"},
	{"a,7\nb,5,6\nc,7,1\nd,1,1\n", "line 1"},
	{"n,x\na,1\n\"b,2\nc,3\n", "line 3: a quotation mark is not closed"},
	{"n,x\na,1\n\"b,2\n\"c\",3\n", "line 3: a quotation mark is not closed"},
	{"x;y\n1,234;2\n", "--decimal"},
	{"x;y\n1.234;2\n", "--decimal"},
	{"x;y\n1,5;2,5\n3;4.5\n", "line 3, column 2"},
	{"x,y\n1.5,2,3\n3,4,5\n", "--skip"},
	{"0,1,2\n5,3,8\n", "--header"},
	{"0,1,2\n5,6,8\n", "--header"},
	{"0,1\n3454,3224\n", "--header"},
	{"x,y\n1,<0.1\n2,<0.5\n3,<0.2\n4,5\n", `line 2, column 2 ("y")`},
	{"x,y\n1,ND\n2,?\n3,ND\n3,?\n4,5\n", `line 2, column 2 ("y")`},
	{"0,1\n3,2\n1,4\n", "--header"},
	{"0,1\n2,3\n1,4\n", "--header"},
	{"1,2,3\n" + strings.Repeat("3,1,2\n", 6), "--header"},
	{"who,2,5,9\n" + strings.Repeat("a,9,1,2\nb,1,9,8\n", 3), "--header"},
	{"7157,672\n" + strings.Repeat("3,1\n0,9\n", 3), "--header"},
	{"400.5,500.5,600.5,700.5,690.5,790.5,890.5\n" + strings.Repeat("3,1,2,5,4,4,1\n", 6), "--header"},
	{"0,1\n0.1,0.99\n0.2,0.98\n0.3,0.95\n0.4,0.92\n0.5,0.87\n0.6,0.82\n", "--header"},
	{"Ann,1850,1920,2050\nBo,2400,2300,2500\nCy,1500,1600,1400\n", "--header"},
	{"x,y,z\n1,2,3\n3,4,1\n\n5 6 7\n", "line 5"},
	{"n,x,y\na,1,2\nb,3,4\n\nc;5;6\n", "line 5"},
	{"n,x,y\na,1,2\n##ing,oops,2\nb,3,4\n", "line 3, column 2"},
	{"user,item,stars\n1,7,4\n1,9,2\n", "--triplets"},
	{"user,film,stars\nann,up,4\nbo,up,2\n", "--triplets"},
	{"[[1. 2. 3. 5.]\n [3. 4. 5. 1.]\n [1. 1. 7. 2.]]\n", `"[[1." is not a number`},
	{"7 2 3;\n3 4 5;\n1 1 7;\n", `"3;" is not a number`},
	{"x,y,z\n1,3 kg,2\n3,4.5 kg,5\n", `"3 kg" is not a number`},
	{"n,x,y\na,1,2\nb,3,4\nc\n", "line 4"},
	{"9.5,7.5,5.5,3.5,1.5\n3.1,8.2,0.4,6.6,2.5\n7.7,1.9,9.3,4.1,5.2\n", "--header"},
	{"nm,400,410.5,420\na,0.1,0.5,0.2\nb,0.3,0.1,0.4\n", "--header"},
	{"n,x\nZ\xfcrich,1\n", "line 2, column 1 (\"n\"): the text is not UTF-8"},
	{"x\x00,\x00y\x00", "utf-16le"},
	{"x,y\n" + strings.Repeat("1,?\n", maxCells) + strings.Repeat("1,2\n", maxCells), `"?"`},
	{"x,y\n" + strings.Repeat("1,2\n", 200_000) + "1,x\n1,y\n", "line 200002, column 2"},
}

func TestRefusals(t *testing.T) {
	for _, c := range refused {
		got, err := Read(strings.NewReader(c.text), -1, Options{})
		if err == nil {
			t.Errorf("%.60q: got %.60s, want an error", c.text, show(got))
		} else if !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.60q: got %q, want %q", c.text, err, c.want)
		}
	}
}

// TestFirstLineOfNumbers puts axes above random rows. None may be read as a row,
// and the rows alone must hardly ever be refused, and never lose their first.
func TestFirstLineOfNumbers(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	line := func(n int, value func(j float64) float64) string {
		fields := make([]string, n)
		for j := range fields {
			fields[j] = strconv.FormatFloat(value(float64(j)), 'g', 6, 64)
		}
		return strings.Join(fields, ",") + "\n"
	}
	kinds := []func(float64) float64{
		func(float64) float64 { return rng.Float64() },
		func(float64) float64 { return float64(1 + rng.IntN(5)) },
		func(j float64) float64 { return j + rng.NormFloat64() },
		func(float64) float64 { return math.Round(math.Exp(3 + rng.NormFloat64()/2)) },
	}
	axes := []func(float64) float64{
		func(j float64) float64 { return 2024 - j },
		func(j float64) float64 { return 4000 - 1.9287*j },
		func(j float64) float64 { return 400 + 10*j },
	}
	const trials = 400
	refusals := 0
	for trial := range trials {
		rows, cols, body := 6+rng.IntN(30), 3+rng.IntN(12), ""
		for range rows {
			body += line(cols, kinds[trial%len(kinds)])
		}
		if got, err := Read(strings.NewReader(body), -1, Options{}); err != nil {
			refusals++

		} else if got.Rows != rows {
			t.Errorf("lost a row of\n%s", body)
		}
		text := line(cols, axes[trial%len(axes)]) + body
		if got, err := Read(strings.NewReader(text), -1, Options{}); err != nil || got.Rows != rows {
			t.Errorf("missed the header (%v) of\n%s", err, text)
		}
	}
	if refusals > trials/100 {
		t.Errorf("refused %d of %d plain tables", refusals, trials)
	}
}

// TestManyBlocks has quoted newlines across the blocks' edges, and rows longer
// than a block.
func TestManyBlocks(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, size := range [][2]int{{30_000, 2}, {15, 16_000}} {
		var text bytes.Buffer
		var labels []string
		var values []float64
		w := csv.NewWriter(&text)
		_ = w.Write(slices.Repeat([]string{"name"}, size[1]+1))
		for i := range size[0] {
			labels = append(labels, fmt.Sprintf("a\n\"%d\",\nb", i))
			record := []string{labels[i]}
			for range size[1] {
				values = append(values, rng.NormFloat64())
				record = append(record, strconv.FormatFloat(values[len(values)-1], 'g', -1, 64))
			}
			_ = w.Write(record)
		}
		w.Flush()
		got, err := Read(iotest.HalfReader(&text), int64(text.Len()), Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got.Rows != size[0] || !slices.Equal(got.Values, values) || !slices.Equal(got.Fields[0].Values, labels) {
			t.Errorf("a %v table does not read back", size)
		}
	}
}

func TestTriplets(t *testing.T) {
	const ratings = "[7 007] [b a] [0 1 0] [0 1 1] [4.5 3 1]"
	for _, c := range []struct{ text, names, want string }{
		{"user,film,rating,when\n7,b,4.5,x\n007,a,3,y\n7,a,1,z\n", "user,film,rating", ratings},
		{"rating;film;user\n4,5;b;7\n3;a;007\n1;a;7\n", "user,film,rating", ratings},
		{"7::b::4.5\n007::a::3\n7::a::1\n", "1,2,3", ratings},
		{"1\t2\t3\n1\t1\t5\n", "1,2,3", "[1] [2 1] [0 0] [0 1] [3 5]"},
		{"0 1 2\n5 3 1\n", "1,2,3", "[0 5] [1 3] [0 1] [0 1] [2 1]"},
		{"0,1,2\n5,3,1\n", "0,1,2", "[5] [3] [0] [0] [1]"},
		{"0,1,2\n5,3,1\n", "1,2,3", "--header"},
		{"Likes\nwho,what\nann 1,tea\nbo 2,tea\n", "who,what", "[ann 1 bo 2] [tea] [0 1] [0 0] [1 1]"},
		{"who,what,n\nann,tea,\nbo,tea,\n", "who,what,n", "[ann bo] [tea] [0 1] [0 0] [NaN NaN]"},
		{"ann,tea\nbo,tea\n", "1,2", "--header"},
		{"a,b\n1,2\n,3\n", "a,b", "line 3, column 1 (\"a\"): the id is empty"},
		{"a,b\n1,2\n", "a,c", `there is no column "c": the columns are "a", "b"`},
		{"a,b\n1,2\n", "a,1", "different"},
	} {
		x, err := ReadTriplets(strings.NewReader(c.text), -1, strings.Split(c.names, ","), Options{})
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(x.Rows.Values, x.Cols.Values, x.I, x.J, x.Values)
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%q: got %s, want %s", c.text, got, c.want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range readable {
		f.Add(c.text, uint8(c.opts.Header))
	}
	for _, c := range refused {
		f.Add(c.text[:min(len(c.text), 100)], uint8(0))
	}
	f.Fuzz(func(t *testing.T, text string, choices uint8) {
		opts := Options{Header: Header(choices & 3 % 3), Decimal: "\x00.,,"[choices>>2&3], Separator: "\x00, :"[choices>>4&3], Skip: int(choices >> 7)}
		if x, err := ReadTriplets(strings.NewReader(text), -1, []string{"2", "1", "3"}, opts); err == nil {
			if len(x.I) != len(x.Values) || int(slices.Max(x.J)) != len(x.Cols.Values)-1 {
				t.Fatalf("inconsistent triplets: %+v", x)
			}
		}
		got, err := Read(strings.NewReader(text), int64(len(text)), opts)
		if err != nil {
			return
		}
		numbers := slices.DeleteFunc(slices.Clone(got.Values), math.IsNaN)
		if len(got.Values) != got.Rows*got.Cols || len(numbers)+got.Missing != len(got.Values) ||
			slices.ContainsFunc(got.Fields, func(f Field) bool { return len(f.Values) != got.Rows }) {
			t.Fatalf("inconsistent table: %+v", got)
		}
	})
}

// FuzzCell holds the short cut for plain numbers to the two full readings.
func FuzzCell(f *testing.F) {
	for _, text := range []string{"12", "-1.5", "1.234", "1.234e5", "1.2345", "1e3", ".5", "5.", "1,234", "+1.23", "1.234.567"} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, field []byte) {
		c, point, comma := readCell(field), parseNumber(field, '.'), parseNumber(field, ',')
		if c.class != missing && !floats.Same([]float64{c.point, c.comma}, []float64{point, comma}) {
			t.Errorf("%q is %v, want %v and %v", field, c, point, comma)
		}
	})
}
