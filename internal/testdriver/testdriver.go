// Package testdriver stands between gocl and a real driver in tests. It counts the driver's objects,
// lets a test answer any call itself, and can make the driver look like another.
package testdriver

import (
	"maps"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/ffi"
)

// A Call is one call to the driver.
type Call struct {
	Name string
	Args []uintptr
	// Forward makes the real call.
	Forward func() uintptr
}

// A Handler returns the result of a call.
type Handler func(Call) uintptr

var (
	override atomic.Pointer[Handler]

	mu   sync.Mutex
	live = map[string]int{}
)

// Install puts the test driver in place for the rest of the process, with the named disguises.
func Install(disguises ...string) {
	ffi.SetHook(func(name string, args []uintptr, next func() uintptr) uintptr {
		c := Call{name, args, next}
		c = c.through(count)
		for _, name := range disguises {
			c = c.through(disguise(name))
		}
		if h := override.Load(); h != nil {
			c = c.through(*h)
		}
		return c.Forward()
	})
}

func (c Call) through(h Handler) Call {
	return Call{c.Name, c.Args, func() uintptr { return h(c) }}
}

// Override sends every call to h until the test ends, or the returned function is called.
func Override(t testing.TB, h Handler) (stop func()) {
	override.Store(&h)
	stop = func() { override.CompareAndSwap(&h, nil) }
	t.Cleanup(stop)
	return stop
}

// codeAt gives the place of errcode_ret, for the calls that gocl makes which return an object.
var codeAt = map[string]int{
	"clCreateContext": 5, "clCreateCommandQueue": 3, "clCreateBuffer": 4, "clCreateSubBuffer": 4, "clCreateImage": 5,
	"clCreatePipe": 5, "clCreateSampler": 4, "clCreateProgramWithSource": 4, "clCreateProgramWithBinary": 6,
	"clCreateProgramWithIL": 3, "clLinkProgram": 8, "clCreateKernel": 2, "clCreateUserEvent": 1,
	"clEnqueueMapBuffer": 9, "clEnqueueMapImage": 11, "clCreateFromGLBuffer": 3, "clCreateFromGLRenderbuffer": 3,
	"clCreateFromGLTexture": 5,
}

// Fail returns the result of the call failing with a code, without making it.
func (c Call) Fail(code raw.Code) uintptr {
	if i, ok := codeAt[c.Name]; ok {
		Store(c.Args[i], code)
		return 0
	}
	if c.Name == "clSVMAlloc" {
		return 0
	}
	return uintptr(code)
}

// Store writes through a pointer argument, unless that is NULL.
func Store[T any](addr uintptr, v T) {
	if addr != 0 {
		*(*T)(ffi.Pointer(addr)) = v
	}
}

// Load reads through a pointer argument.
func Load[T any](addr uintptr) T { return *(*T)(ffi.Pointer(addr)) }

// Answer returns the result of an info call on one object, with the given value.
func Answer[T any](c Call, value ...T) uintptr {
	n := uintptr(len(value)) * unsafe.Sizeof(value[0])
	Store(c.Args[4], n)
	if c.Args[3] != 0 {
		if c.Args[2] < n {
			return c.Fail(raw.INVALID_VALUE)
		}
		copy(unsafe.Slice((*T)(ffi.Pointer(c.Args[3])), len(value)), value)
	}
	return 0
}

// AnswerText is Answer for a string.
func AnswerText(c Call, text string) uintptr { return Answer(c, []byte(text+"\x00")...) }

// Asks reports whether the call is a query of a device, or of a platform, for param.
func (c Call) Asks(param uintptr) bool {
	return (c.Name == "clGetDeviceInfo" || c.Name == "clGetPlatformInfo") && c.Args[1] == param
}

// eventAt gives the place of the event that an enqueue returns.
var eventAt = map[string]int{
	"NDRangeKernel": 8, "ReadBuffer": 8, "WriteBuffer": 8, "CopyBuffer": 8, "FillBuffer": 8, "MapBuffer": 8,
	"ReadBufferRect": 13, "WriteBufferRect": 13, "CopyBufferRect": 12,
	"ReadImage": 10, "WriteImage": 10, "CopyImage": 8, "FillImage": 7, "MapImage": 10,
	"CopyImageToBuffer": 8, "CopyBufferToImage": 8, "UnmapMemObject": 5, "MigrateMemObjects": 6,
	"MarkerWithWaitList": 3, "BarrierWithWaitList": 3, "AcquireGLObjects": 5, "ReleaseGLObjects": 5,
}

var objectKinds = []struct{ word, kind string }{
	{"Context", "context"}, {"CommandQueue", "queue"}, {"Program", "program"}, {"Kernel", "kernel"}, {"Event", "event"},
	{"Sampler", "sampler"}, {"MemObject", "memory"}, {"Buffer", "memory"}, {"Image", "memory"}, {"Pipe", "memory"},
	{"Texture", "memory"}, {"Renderbuffer", "memory"},
}

// count keeps the number of references that the process holds to each kind of object.
func count(c Call) uintptr {
	r := c.Forward()
	add := func(kind string, n int) {
		mu.Lock()
		defer mu.Unlock()
		if live[kind] += n; live[kind] == 0 {
			delete(live, kind)
		}
	}
	change := 0
	switch name := c.Name; {
	case strings.HasPrefix(name, "clEnqueue"):
		_, isMap := codeAt[name]
		ok := isMap && r != 0 || !isMap && int32(r) == 0
		if i, known := eventAt[name[len("clEnqueue"):]]; ok && known && c.Args[i] != 0 {
			add("event", 1)
		}
		if ok && isMap {
			add("mapping", 1)
		} else if ok && name == "clEnqueueUnmapMemObject" {
			add("mapping", -1)
		}
	case name == "clSVMAlloc" && r != 0:
		add("SVM allocation", 1)
	case name == "clSVMFree":
		add("SVM allocation", -1)
	case (strings.HasPrefix(name, "clCreate") || name == "clLinkProgram") && r != 0, strings.HasPrefix(name, "clRetain"):
		change = 1
	case strings.HasPrefix(name, "clRelease"):
		change = -1
	}
	for _, k := range objectKinds {
		if change != 0 && strings.Contains(c.Name, k.word) {
			add(k.kind, change)
			break
		}
	}
	return r
}

// Live returns the number of references to each kind of driver object that have not been released.
func Live() map[string]int {
	mu.Lock()
	defer mu.Unlock()
	return maps.Clone(live)
}
