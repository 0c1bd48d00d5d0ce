// Package gl is the little of OpenGL that sharing needs, called without cgo: it finds the current
// context, describes buffers, textures and renderbuffers, and copies their contents.
package gl

import (
	"errors"
	"runtime"
	"sync"
	"unsafe"

	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/ffi"
)

// ErrNoContext reports that the thread has no OpenGL context, or not the one that is needed.
var ErrNoContext = errors.New("the OpenGL context is not current on this thread")

// appleShareGroup is CL_CONTEXT_PROPERTY_USE_CGL_SHAREGROUP_APPLE, which the Khronos registry lacks.
const appleShareGroup = 0x10000000

// A system is an interface between OpenGL and a window system, with the names of its functions.
type system struct {
	name      string
	libraries []string
	context   string
	// display returns what OpenCL needs beside the context, under displayProperty.
	display         string
	displayProperty raw.ContextProperties
	lookUp          string // empty if the library exports every function
}

func systemsOf(goos string) []system {
	egl := func(libraries ...string) system {
		return system{"EGL", libraries, "eglGetCurrentContext", "eglGetCurrentDisplay", raw.EGL_DISPLAY_KHR, "eglGetProcAddress"}
	}
	switch goos {
	case "windows":
		wgl := system{"WGL", []string{"opengl32.dll"}, "wglGetCurrentContext", "wglGetCurrentDC", raw.WGL_HDC_KHR, "wglGetProcAddress"}
		return []system{wgl, egl("libEGL.dll")}
	case "darwin":
		framework := []string{"/System/Library/Frameworks/OpenGL.framework/OpenGL"}
		return []system{{"CGL", framework, "CGLGetCurrentContext", "CGLGetShareGroup", appleShareGroup, ""}}
	default:
		glx := system{"GLX", []string{"libGLX.so.0", "libGL.so.1"}, "glXGetCurrentContext", "glXGetCurrentDisplay", raw.GLX_DISPLAY_KHR, "glXGetProcAddressARB"}
		return []system{glx, egl("libEGL.so.1", "libEGL.so")}
	}
}

// A library is a system that this machine has.
type library struct {
	system
	*ffi.Library
	getContext, getDisplay, getProc ffi.Proc
}

var libraries = sync.OnceValue(func() (found []*library) {
	for _, s := range systemsOf(runtime.GOOS) {
		if lib, err := ffi.Open(s.context, s.libraries...); err == nil {
			found = append(found, &library{
				system: s, Library: lib,
				getContext: ffi.Proc{Name: s.context, Resolve: lib.Symbol},
				getDisplay: ffi.Proc{Name: s.display, Resolve: lib.Symbol},
				getProc:    ffi.Proc{Name: s.lookUp, Resolve: lib.Symbol},
			})
		}
	}
	return found
})

func (l *library) current() uintptr {
	handle, _ := l.getContext.Call6(0, 0, 0, 0, 0, 0) // Open has found the symbol
	return handle
}

// resolve finds a function of the current context.
func (l *library) resolve(name string) (uintptr, error) {
	if l.lookUp != "" {
		// For the functions of OpenGL 1.1, which its library exports, WGL answers -1 to 3.
		addr, _ := l.getProc.Call6(uintptr(unsafe.Pointer(ffi.CString(name))), 0, 0, 0, 0, 0)
		if int(addr) < -1 || int(addr) > 3 {
			return addr, nil
		}
	}
	return l.Symbol(name)
}

// Current returns the context that is current on the calling thread.
func Current() (*Context, error) {
	for _, l := range libraries() {
		if handle := l.current(); handle != 0 {
			return newContext(l, handle)
		}
	}
	return nil, ErrNoContext
}

// System returns "GLX", "EGL", "WGL" or "CGL".
func (c *Context) System() string { return c.lib.name }

// Properties returns the names and values that tie an OpenCL context to this one, which is current.
func (c *Context) Properties() ([]raw.ContextProperties, error) {
	display, err := c.lib.getDisplay.Call6(c.handle, 0, 0, 0, 0, 0) // only CGL's has a parameter
	properties := []raw.ContextProperties{c.lib.displayProperty, raw.ContextProperties(display)}
	if c.lib.displayProperty != appleShareGroup {
		properties = append(properties, raw.GL_CONTEXT_KHR, raw.ContextProperties(c.handle))
	}
	return properties, err
}
