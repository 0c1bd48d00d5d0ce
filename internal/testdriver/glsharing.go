package testdriver

import (
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/gocl/gocl/cl/raw"
	"github.com/gocl/gocl/internal/ffi"
	"github.com/gocl/gocl/internal/gl"
	"github.com/gocl/gocl/internal/query"
)

// GLSharing gives a driver cl_khr_gl_sharing the way that NVIDIA's has it: over GLX alone, and listed
// only through cl_khr_gl_event. It moves the data at the acquire's and the release's places in the
// driver's queue, so a command that is out of order gives wrong values. It must be in place before
// devices are listed.
type GLSharing struct {
	mu       sync.Mutex
	contexts map[uintptr]int // the references of those that share
	objects  map[uintptr]*glObject
}

type glObject struct {
	gl.Object
	acquired   bool
	context    uintptr
	references int
}

// Handle is the Handler.
func (s *GLSharing) Handle(c Call) uintptr {
	const glVendor = 0x1F00
	switch {
	case c.Name == "clGetDeviceInfo" && c.Asks(raw.DEVICE_EXTENSIONS):
		return AnswerText(c, realText(c)+" cl_khr_gl_event")
	case c.Name == "glGetString" && c.Args[0] == glVendor:
		return uintptr(unsafe.Pointer(&pretendedVendor[0]))
	case c.Name == "clGetExtensionFunctionAddressForPlatform" && strings.Contains(ffi.GoString(c.Args[1]), "GL"):
		return 1 // never called
	case c.Name == "clGetGLContextInfoKHR":
		return drivingDevice(c)
	case c.Name == "clCreateContext":
		return s.createContext(c)
	case c.Name == "clRetainContext", c.Name == "clReleaseContext", c.Name == "clRetainMemObject", c.Name == "clReleaseMemObject":
		s.refer(c)
	case c.Name == "clCreateFromGLBuffer":
		return s.create(c, gl.Ref{Target: gl.Buffer, Name: uint32(c.Args[2])}, c.Args[3])
	case c.Name == "clCreateFromGLRenderbuffer":
		return s.create(c, gl.Ref{Target: gl.Renderbuffer, Name: uint32(c.Args[2])}, c.Args[3])
	case c.Name == "clCreateFromGLTexture":
		return s.create(c, gl.Ref{Target: gl.Enum(c.Args[2]), Level: int(c.Args[3]), Name: uint32(c.Args[4])}, c.Args[5])
	case c.Name == "clEnqueueAcquireGLObjects", c.Name == "clEnqueueReleaseGLObjects":
		handles, acquire := unsafe.Slice((*uintptr)(ffi.Pointer(c.Args[2])), uint32(c.Args[1])), strings.Contains(c.Name, "Acquire")
		for _, handle := range handles {
			if s.move(raw.CommandQueue(c.Args[0]), handle, acquire) != nil {
				return c.Fail(raw.INVALID_GL_OBJECT)
			}
		}
		if c.Args[5] != 0 && raw.EnqueueMarkerWithWaitList(raw.CommandQueue(c.Args[0]), 0, nil, (*raw.Event)(ffi.Pointer(c.Args[5]))) != nil {
			return c.Fail(raw.OUT_OF_RESOURCES)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, handle := range handles {
			s.objects[handle].acquired = acquire
		}
		return 0
	}
	return c.Forward()
}

var pretendedVendor = []byte("NVIDIA, in truth another\x00")

// realText returns the driver's own answer to an info call on one object.
func realText(c Call) string {
	var pin runtime.Pinner
	defer pin.Unpin()
	text, asked := make([]byte, 64<<10), slices.Clone(c.Args)
	pin.Pin(&text[0])
	c.Args[2], c.Args[3] = uintptr(len(text)), uintptr(unsafe.Pointer(&text[0]))
	c.Forward()
	copy(c.Args, asked)
	return query.Text(text)
}

func property(list, name uintptr) uintptr {
	for ; list != 0 && Load[uintptr](list) != 0; list += 16 {
		if Load[uintptr](list) == name {
			return Load[uintptr](list + 8)
		}
	}
	return 0
}

// drivingDevice names the platform's last device.
func drivingDevice(c Call) uintptr {
	devices, _ := query.List(func(n uint32, list *raw.DeviceID, count *uint32) error {
		return raw.GetDeviceIDs(raw.PlatformID(property(c.Args[0], raw.CONTEXT_PLATFORM)), raw.DEVICE_TYPE_ALL, n, list, count)
	})
	if property(c.Args[0], raw.GLX_DISPLAY_KHR) == 0 || len(devices) == 0 {
		return c.Fail(raw.INVALID_GL_SHAREGROUP_REFERENCE_KHR)
	}
	return Answer(c, devices[len(devices)-1])
}

func (s *GLSharing) createContext(c Call) uintptr {
	list := c.Args[0]
	shares := property(list, raw.GL_CONTEXT_KHR) != 0
	if shares {
		if property(list, raw.GLX_DISPLAY_KHR) == 0 {
			return c.Fail(raw.INVALID_OPERATION)
		}
		c.Args[0] = 0
	}
	handle := c.Forward()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.contexts == nil {
		s.contexts, s.objects = map[uintptr]int{}, map[uintptr]*glObject{}
	}
	// An earlier context may have had this handle, and have ended while calls did not come here.
	maps.DeleteFunc(s.objects, func(_ uintptr, o *glObject) bool { return o.context == handle })
	if delete(s.contexts, handle); shares && handle != 0 {
		s.contexts[handle] = 1
	}
	return handle
}

// refer counts the references of a context that shares, or of a shared object.
func (s *GLSharing) refer(c Call) {
	s.mu.Lock()
	defer s.mu.Unlock()
	handle, change := c.Args[0], 1
	if strings.HasPrefix(c.Name, "clRelease") {
		change = -1
	}
	switch o, isContext := s.objects[handle], strings.HasSuffix(c.Name, "Context"); {
	case !isContext && o != nil:
		if o.references += change; o.references == 0 {
			if delete(s.objects, handle); o.acquired {
				panic("testdriver: an object is freed while it is acquired, after which NVIDIA's driver hangs")
			}
		}
	case isContext && s.contexts[handle] > 0:
		s.contexts[handle] += change
		for _, o := range s.objects {
			if o.context == handle && s.contexts[handle] == 0 {
				panic("testdriver: a context is released before its shared objects, which hangs NVIDIA's driver")
			}
		}
	}
}

// withGL runs f on the thread's OpenGL context.
func withGL(f func(*gl.Context) error) error {
	g, err := gl.Current()
	if err != nil {
		return err
	}
	defer g.Close()
	return f(g)
}

func (s *GLSharing) create(c Call, r gl.Ref, code uintptr) uintptr {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.contexts[c.Args[0]] == 0 {
		panic("testdriver: " + c.Name + " on a context that does not share, which crashes real drivers")
	}
	var o gl.Object
	var handle raw.Mem
	err := withGL(func(g *gl.Context) (err error) {
		if o, err = g.Describe(r); err == nil {
			handle, err = allocate(raw.Context(c.Args[0]), raw.MemFlags(c.Args[1]), &o)
		}
		return err
	})
	if err != nil {
		Store(code, raw.INVALID_GL_OBJECT)
		return 0
	}
	s.objects[uintptr(handle)] = &glObject{Object: o, context: c.Args[0], references: 1}
	Store(code, raw.SUCCESS)
	return uintptr(handle)
}

func allocate(context raw.Context, flags raw.MemFlags, o *gl.Object) (raw.Mem, error) {
	if o.Target == gl.Buffer {
		return raw.CreateBuffer(context, flags, uintptr(o.Size[0]), nil)
	}
	kind, dimensions := o.Image()
	desc := raw.ImageDesc{
		ImageType: kind, ImageWidth: uintptr(o.Size[0]), ImageHeight: uintptr(o.Size[1]), ImageDepth: uintptr(o.Size[2]),
		ImageArraySize: uintptr(o.Size[dimensions-1]),
	}
	return raw.CreateImage(context, flags, &o.CL, &desc, nil)
}

// move refuses to acquire an object twice, and to release one that is not acquired.
func (s *GLSharing) move(q raw.CommandQueue, handle uintptr, acquire bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	o := s.objects[handle]
	if o == nil || o.acquired == acquire {
		return raw.INVALID_GL_OBJECT
	}
	if !acquire && withGL(func(*gl.Context) error { return nil }) != nil {
		return nil // NVIDIA's driver releases on any thread; here the data cannot follow
	}
	forBuffer, forImage, inGL := raw.EnqueueReadBuffer, raw.EnqueueReadImage, (*gl.Context).Upload
	if acquire {
		forBuffer, forImage, inGL = raw.EnqueueWriteBuffer, raw.EnqueueWriteImage, (*gl.Context).Download
	}
	return withGL(func(g *gl.Context) error {
		return inGL(g, &o.Object, func(b []byte) error {
			if o.Target == gl.Buffer {
				return forBuffer(q, raw.Mem(handle), raw.TRUE, 0, uintptr(len(b)), unsafe.Pointer(&b[0]), 0, nil, nil)
			}
			region := [6]uintptr{3: uintptr(o.Size[0]), uintptr(o.Size[1]), uintptr(o.Size[2])}
			return forImage(q, raw.Mem(handle), raw.TRUE, &region[0], &region[3], 0, 0, unsafe.Pointer(&b[0]), 0, nil, nil)
		})
	})
}
