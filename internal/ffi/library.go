package ffi

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/gocl/gocl/internal/signals"
)

// ErrNoLibrary reports that no OpenCL library could be loaded.
var ErrNoLibrary = errors.New("no OpenCL library")

// A Library is a loaded shared library. It is never unloaded.
type Library struct {
	Name   string
	handle uintptr
}

// Open loads the first of the named libraries that exports the symbol.
// Its error gives the reason for each of them, on one line.
func Open(symbol string, names ...string) (*Library, error) {
	var reasons []string
	for _, name := range names {
		restore := signals.Guard()
		handle, err := open(name)
		restore()
		if err == nil {
			lib := &Library{name, handle}
			if _, err = lib.Symbol(symbol); err == nil {
				return lib, nil
			}
		}
		reason := strings.Join(strings.Fields(err.Error()), " ")
		if !strings.Contains(reason, name) {
			reason = name + ": " + reason
		}
		reasons = append(reasons, reason)
	}
	return nil, errors.New(strings.Join(reasons, "; "))
}

// Symbol returns the address of an exported function, or an error that matches errors.ErrUnsupported.
func (l *Library) Symbol(name string) (uintptr, error) {
	addr, err := symbol(l.handle, name)
	if err != nil || addr == 0 || slices.Contains(hidden, name) {
		return 0, fmt.Errorf("%s has no %s: %w", l.Name, name, errors.ErrUnsupported)
	}
	return addr, nil
}

var hidden []string

// Hide makes libraries seem to lack some functions, for a test. It must come before their first call.
func Hide(names ...string) { hidden = names }

// OpenCL loads the OpenCL library, once.
var OpenCL = sync.OnceValues(func() (*Library, error) {
	names, origin := candidates(runtime.GOOS), ""
	if name := os.Getenv("GOCL_LIBRARY"); name != "" {
		names, origin = []string{name}, " at GOCL_LIBRARY"
	}
	lib, err := Open("clGetPlatformIDs", names...)
	if err != nil {
		return nil, fmt.Errorf("%w%s (%w)", ErrNoLibrary, origin, err)
	}
	return lib, nil
})

// Symbol returns the address of a function that the OpenCL library exports.
func Symbol(name string) (uintptr, error) {
	lib, err := OpenCL()
	if err != nil {
		return 0, err
	}
	return lib.Symbol(name)
}

// candidates lists where each system keeps the OpenCL library, in order of preference.
func candidates(goos string) []string {
	switch goos {
	case "windows":
		return []string{"OpenCL.dll"}
	case "darwin", "ios":
		return []string{"/System/Library/Frameworks/OpenCL.framework/OpenCL"}
	case "android":
		// There is no standard loader: each vendor ships the API under a name of its own.
		var names []string
		for _, dir := range []string{"", "/vendor/lib64/", "/vendor/lib64/egl/", "/system/vendor/lib64/", "/system/lib64/"} {
			for _, file := range []string{"libOpenCL.so", "libGLES_mali.so", "libmali.so", "libPVROCL.so", "libOpenCL-pixel.so"} {
				names = append(names, dir+file)
			}
		}
		return names
	default:
		return []string{"libOpenCL.so.1", "libOpenCL.so"}
	}
}

var fflush = sync.OnceValue(func() *Proc {
	lib, err := Open("fflush", libc())
	if err != nil {
		return nil
	}
	return &Proc{Name: "fflush", Resolve: lib.Symbol}
})

// FlushStdio empties the C library's output buffers. Go exits without doing so, which would lose what
// a driver has printed.
func FlushStdio() {
	if p := fflush(); p != nil {
		_, _ = p.Call6(0, 0, 0, 0, 0, 0) // Open has found the symbol
	}
}

func libc() string {
	switch runtime.GOOS {
	case "windows":
		return "ucrtbase.dll"
	case "darwin", "ios":
		return "/usr/lib/libSystem.B.dylib"
	case "android":
		return "libc.so"
	default:
		return "libc.so.6"
	}
}
