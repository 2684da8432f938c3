package mem

import (
	"math"
	"unsafe"

	"golang.org/x/sys/windows"
)

func physical() float64 {
	var kilobytes uint64
	installed := windows.NewLazySystemDLL("kernel32.dll").NewProc("GetPhysicallyInstalledSystemMemory")
	if ok, _, _ := installed.Call(uintptr(unsafe.Pointer(&kilobytes))); ok == 0 {
		return math.Inf(1)
	}
	return float64(kilobytes) * 1024
}
