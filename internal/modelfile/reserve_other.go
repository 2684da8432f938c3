//go:build !linux

package modelfile

import "os"

func reserve(*os.File, int64) {}
