package signals

import (
	"syscall"
	"unsafe"
)

const onStack = 0x08000000

// action is the kernel's struct sigaction, which does not depend on the C library.
type action struct {
	handler uintptr
	flags   uint64
	_       [2]uint64 // restorer and mask
}

func sigaction(sig int, set, old *action) {
	const maskSize = 8
	// Only a bad signal number fails, and leaves old as it was.
	_, _, _ = syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(sig),
		uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(old)), maskSize, 0, 0)
}
