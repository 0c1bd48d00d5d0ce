package signals

import (
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
)

const onStack = 0x0001

// action is libSystem's struct sigaction.
type action struct {
	handler uintptr
	_       uint32 // mask
	flags   int32
}

var sigactionAddr = sync.OnceValues(func() (uintptr, error) {
	return purego.Dlsym(purego.RTLD_DEFAULT, "sigaction")
})

func sigaction(sig int, set, old *action) {
	if addr, err := sigactionAddr(); err == nil {
		purego.SyscallN(addr, uintptr(sig), uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(old)))
	}
}
