package mem

import (
	"syscall"
	"unsafe"
)

func adviseHugePages(b []byte) {
	skip := int(-uintptr(unsafe.Pointer(unsafe.SliceData(b))) % hugePage)
	b = b[skip:]
	// This is only advice: a kernel without huge pages refuses it, at no loss.
	_ = syscall.Madvise(b[:len(b)&^(hugePage-1)], syscall.MADV_HUGEPAGE)
}
