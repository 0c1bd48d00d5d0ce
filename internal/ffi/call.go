// Package ffi finds the OpenCL library and calls C functions without cgo.
package ffi

import (
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/ebitengine/purego"
)

// Every C argument travels in one machine word, so gocl needs a 64-bit platform.
const _ = unsafe.Sizeof(uintptr(0)) - 8

// MaxArgs is the length of the longest parameter list that can be called.
const MaxArgs = 16

// A Proc is a C function whose address is looked up on first use.
type Proc struct {
	Name string
	// Resolve finds the function. Nil means that the OpenCL library exports it.
	Resolve func(name string) (uintptr, error)

	addr atomic.Uintptr
}

// Addr returns the function's address, which is never zero without an error.
func (p *Proc) Addr() (uintptr, error) {
	if addr := p.addr.Load(); addr != 0 {
		return addr, nil
	}
	resolve := p.Resolve
	if resolve == nil {
		resolve = Symbol
	}
	addr, err := resolve(p.Name)
	p.addr.Store(addr)
	return addr, err
}

// Call6 calls a function of up to six parameters. C ignores the surplus.
//
//go:uintptrescapes
func (p *Proc) Call6(a0, a1, a2, a3, a4, a5 uintptr) (uintptr, error) {
	return p.call([]uintptr{a0, a1, a2, a3, a4, a5})
}

// Call9 calls a function of up to nine parameters.
//
//go:uintptrescapes
func (p *Proc) Call9(a0, a1, a2, a3, a4, a5, a6, a7, a8 uintptr) (uintptr, error) {
	return p.call([]uintptr{a0, a1, a2, a3, a4, a5, a6, a7, a8})
}

// Call16 calls a function of up to sixteen parameters.
//
//go:uintptrescapes
func (p *Proc) Call16(a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15 uintptr) (uintptr, error) {
	return p.call([]uintptr{a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15})
}

func (p *Proc) call(args []uintptr) (r uintptr, err error) {
	addr := p.addr.Load()
	if addr == 0 {
		if addr, err = p.Addr(); err != nil {
			return 0, err
		}
	}
	if indirect.Load() {
		return p.callIndirect(addr, args), nil
	}
	return syscall(addr, args), nil
}

// syscall lets args stay on the stack. purego keeps no reference to them, which the compiler cannot see.
//
//go:nocheckptr
//go:norace
func syscall(addr uintptr, args []uintptr) uintptr {
	at := uintptr(unsafe.Pointer(&args[0]))
	start := *(**uintptr)(unsafe.Pointer(&at)) // with no call between, at which the stack could move
	r, _, _ := purego.SyscallN(addr, unsafe.Slice(start, len(args))...)
	return r
}

// A Hook stands between gocl and the driver. It may change args, and calls next to reach the driver.
type Hook func(name string, args []uintptr, next func() uintptr) uintptr

var (
	indirect atomic.Bool
	hook     atomic.Pointer[Hook]
	serial   atomic.Pointer[sync.Mutex]
)

// SetHook sends every later call through h.
func SetHook(h Hook) {
	hook.Store(&h)
	indirect.Store(true)
}

// Serialize lets only one call run at a time from now on, for a driver that is not thread-safe.
func Serialize() {
	serial.CompareAndSwap(nil, new(sync.Mutex))
	indirect.Store(true)
}

func (p *Proc) callIndirect(addr uintptr, args []uintptr) uintptr {
	if h := hook.Load(); h != nil {
		own := slices.Clone(args)
		return (*h)(p.Name, own, func() uintptr { return callInTurn(addr, own) })
	}
	return callInTurn(addr, args)
}

func callInTurn(addr uintptr, args []uintptr) uintptr {
	if mu := serial.Load(); mu != nil {
		mu.Lock()
		defer mu.Unlock()
	}
	return syscall(addr, args)
}

// Pointer converts an address that C gave, or that stays valid for the length of a call.
func Pointer(addr uintptr) unsafe.Pointer {
	return *(*unsafe.Pointer)(unsafe.Pointer(&addr))
}

// CString returns a NUL-terminated copy of s.
func CString(s string) *byte {
	b := make([]byte, len(s)+1)
	copy(b, s)
	return &b[0]
}

// GoString copies the NUL-terminated string at addr.
func GoString(addr uintptr) string {
	if addr == 0 {
		return ""
	}
	p, n := Pointer(addr), 0
	for *(*byte)(unsafe.Add(p, n)) != 0 {
		n++
	}
	return string(unsafe.Slice((*byte)(p), n))
}
