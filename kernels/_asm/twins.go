package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A kernel need not have an arm64 function. It then gets a constant NAMETwinOnly,
// true where its assembly is missing, which its caller must test.
func twinOnly(k kernel) string { return k.name + "TwinOnly" }

// checkTwins reports a kernel that would be called on arm64 and is not there.
func checkTwins() error {
	paths, err := filepath.Glob("../*.go")
	if err != nil {
		return err
	}
	var source []byte
	for _, path := range paths {
		if strings.HasPrefix(filepath.Base(path), "dispatch_") {
			continue
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		source = append(source, text...)
	}
	for _, f := range families {
		for _, k := range f.kernels {
			if k.arm64 == nil && bytes.Contains(source, []byte(k.name+"Asm(")) && !bytes.Contains(source, []byte(twinOnly(k))) {
				return fmt.Errorf("%s has no arm64 function: write one, or have its caller run the twin if active == Portable || %s", k.name, twinOnly(k))
			}
		}
	}
	return nil
}
