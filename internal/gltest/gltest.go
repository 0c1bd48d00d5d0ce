// Package gltest makes OpenGL contexts with no window and no cgo, for tests and benchmarks on Linux.
package gltest

import (
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"github.com/gocl/gocl/internal/ffi"
	"github.com/gocl/gocl/internal/gl"
)

// A System is a kind of context.
type System string

// The kinds of context.
const (
	EGL  System = "EGL"  // OpenGL's core profile, on the first device that EGL lists
	GLES System = "GLES" // OpenGL ES, likewise
	GLX  System = "GLX"  // the compatibility profile, on DISPLAY or else on an Xvfb of its own
)

// A Context is current on the thread that made it, which keeps its goroutine until Destroy.
type Context struct {
	*gl.Context
	System System

	native
}

// native is a context as its system knows it.
type native struct {
	makeCurrent func(current bool) bool
	destroy     func()
}

// New makes a context, and makes it current.
func New(s System) (*Context, error) {
	runtime.LockOSThread()
	create := newGLX
	if s != GLX {
		create = func() (native, error) { return newEGL(s == GLES) }
	}
	c, err := create()
	if err == nil && !c.makeCurrent(true) {
		err = errors.New("it cannot be made current")
	}
	var current *gl.Context
	if err == nil {
		current, err = gl.Current()
	}
	if err != nil {
		runtime.UnlockOSThread()
		return nil, fmt.Errorf("gltest: create %s context: %w", s, err)
	}
	return &Context{current, s, c}, nil
}

// MakeCurrent makes the context current on the calling thread, or leaves the thread with none.
func (c *Context) MakeCurrent(current bool) {
	if !c.makeCurrent(current) {
		panic("gltest: the current context cannot be changed")
	}
}

// Destroy ends the context.
func (c *Context) Destroy() {
	c.MakeCurrent(false)
	c.destroy()
	runtime.UnlockOSThread()
}

// Get calls a function whose last parameter receives one integer.
func (c *Context) Get(function string, args ...uintptr) uint32 {
	answer := make([]uint32, 4)
	CallWith(c, function, answer, args...)
	return answer[0]
}

// CallWith calls a function whose last parameter points to data.
func CallWith[T any](c *Context, function string, data []T, args ...uintptr) {
	var pin runtime.Pinner
	defer pin.Unpin()
	pin.Pin(unsafe.SliceData(data))
	c.Call(function, append(args[:len(args):len(args)], uintptr(unsafe.Pointer(unsafe.SliceData(data))))...)
}

// A library calls C functions by name. One that is missing is a fault of the test machine.
type library func(name string) (uintptr, error)

func open(symbol, name, debianPackage string) (library, error) {
	lib, err := ffi.Open(symbol, name)
	if err != nil {
		return nil, fmt.Errorf("%w (apt install %s)", err, debianPackage)
	}
	return lib.Symbol, nil
}

//go:uintptrescapes
func (l library) call(name string, args ...uintptr) uintptr {
	var a [6]uintptr
	copy(a[:], args)
	r, err := (&ffi.Proc{Name: name, Resolve: l}).Call6(a[0], a[1], a[2], a[3], a[4], a[5])
	if err != nil {
		panic(err)
	}
	return r
}
