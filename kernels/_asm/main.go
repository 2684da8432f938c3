// This program writes the assembly of package kernels, and the Go that declares
// it and picks a variant. Each kernel is written once, over element type and
// vector width. Run it with go generate in the parent folder.
package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
)

// A kernel is one routine, generated for every target. Scalars cross the call
// as float64 and arrays as pointers, so that all variants share a signature.
// Strides count elements.
type kernel struct {
	name      string
	signature string // parameters and results, as Go writes them
	amd64     func(*gen)
	arm64     func(*neon) // may be nil: see twinOnly
	only64    bool        // there is no float32 variant
}

// targets returns the targets for which k is generated.
func (k kernel) targets() []target {
	return slices.DeleteFunc(slices.Clone(targets), func(t target) bool { return k.only64 && t.elem == 4 })
}

// A family is the kernels of one assembly file.
type family struct {
	name    string
	kernels []kernel
}

var families = []family{
	centerFamily,
	eigenFamily,
	magnitudeFamily,
	matvecFamily,
	narrowFamily,
	poissonFamily,
	reflectFamily,
	screenFamily,
	sparseFamily,
	surveyFamily,
	tileFamily,
	updateFamily,
	vectorFamily,
}

func main() {
	log.SetFlags(0)

	if err := checkTwins(); err != nil {
		log.Fatal(err)
	}
	files, err := dispatchFiles()
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range families {
		if files[f.name+"_amd64.s"], err = assemble(f); err != nil {
			log.Fatalf("%s: %v", f.name, err)
		}
		if text, err := assembleNEON(f); err != nil {
			log.Fatalf("%s: %v", f.name, err)
		} else if text != nil {
			files[f.name+"_arm64.s"] = text
		}
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join("..", name), text, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

// upperRegister matches the vector registers that only AVX-512 has. avo hands
// them out to any function that runs short.
var upperRegister = regexp.MustCompile(`\b[XY](1[6-9]|[23][0-9])\b`)

func assemble(f family) ([]byte, error) {
	ctx := build.NewContext()
	ctx.ConstraintExpr("!purego")
	for _, k := range f.kernels {
		for _, t := range k.targets() {
			ctx.Function(k.name + t.suffix())
			ctx.Attributes(attr.NOSPLIT)
			// avo cannot import unsafe, and any pointer has the same layout.
			ctx.SignatureExpr("func" + strings.ReplaceAll(k.signature, "unsafe.Pointer", "*byte"))
			g := newGen(ctx, t)
			k.amd64(g)
			g.VZEROUPPER()
			g.RET()
		}
	}
	file, err := ctx.Result()
	if err != nil {
		return nil, err
	}
	if err := pass.Compile.Execute(file); err != nil {
		return nil, err
	}
	text, err := printer.NewGoAsm(printer.Config{Name: "kernels/_asm"}).Print(file)
	if err != nil {
		return nil, err
	}
	for fn := range bytes.SplitSeq(text, []byte("\nTEXT ·")) {
		name, _, _ := bytes.Cut(fn, []byte("("))
		if bytes.Contains(name, []byte("AVX2")) && upperRegister.Match(fn) {
			return nil, fmt.Errorf("%s needs more than 16 vector registers", name)
		}
	}
	return text, nil
}
